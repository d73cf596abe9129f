package calibrate

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/match"
)

// The fitted scale is shrunk towards that of generic, which has the weight of genericPairs pairs of people and adds
// genericFreedom degrees of freedom. Both were chosen on ORL, aligned Yale, Yale B and LFW.
const genericPairs, genericFreedom = 100, 1

// generic is the tail of strangers under the standard recipe. Its scale is within a tenth of that of ORL, aligned
// Yale and Yale B. Its centre is what a shared camera adds there when the gallery's common direction is not removed.
var generic = Tail{Centre: 0.27, Scale: 0.09, Freedom: maxFreedom}

// Problem is a gallery and the recipe that is fitted to it.
type Problem struct {
	// Gallery holds the features as Fit takes them.
	Gallery gallery.Gallery
	Fit     func(context.Context, gallery.Gallery) (*match.Matcher, error)
	// Standard says that the features are offsets from the mean face, on which the generic constants hold.
	Standard bool
	// MinPeople is the fewest for whom the recipe can be calibrated at all.
	MinPeople int
}

// Solve calibrates the matcher that was fitted to the whole gallery.
func (p Problem) Solve(ctx context.Context, fitted *match.Matcher) (c Calibration, err error) {
	if len(p.Gallery.Members) < p.MinPeople {
		return c, nil
	}
	weights := outlierWeights(p.Gallery, p.Standard)
	if c.Strangers, err = p.strangers(ctx, weights); err != nil {
		return c, err
	}
	if p.Standard {
		c.Outliers, err = standardOutliers(ctx, p.Gallery, weights, genericRadius)
	} else {
		c.Outliers, err = leaveOneOutOutliers(ctx, p.Gallery, fitted.Space, weights, c.Strangers)
	}
	return c, err
}

// strangers fits the tail of the scores of people who are left out of the fit. Two who score far too high against each
// other are one person, or share a camera of their own. It overwrites the outlierWeights of both with 1, and leaves the
// later one out of the sample, so that the others keep their thresholds.
func (p Problem) strangers(ctx context.Context, outlierWeights []float64) (*Tail, error) {
	g, few := p.Gallery, len(p.Gallery.Members) < minPeopleToCompare
	// Two or three people are all treated as outliers. Their scores against each other serve only to raise the
	// thresholds of leaveOneOutOutliers, which needs two images of each.
	hasOneImage := func(rows []int) bool { return len(rows) == 1 }
	if len(g.Members) == 1 || few && (p.Standard || slices.ContainsFunc(g.Members, hasOneImage)) {
		return nil, nil
	}
	// Outliers score low against the others, which would hide the tail.
	usual := slices.DeleteFunc(gallery.Sequence(len(g.Members)), func(person int) bool { return !few && outlierWeights[person] == 1 })
	if len(usual) < minPeopleToCompare {
		usual = gallery.Sequence(len(g.Members))
	}
	s, err := p.crossValidate(ctx, usual)
	if err != nil {
		return nil, err
	}
	tail, far := fitTail(s.similarities)
	for _, i := range far {
		pair := s.pairs[i]
		outlierWeights[pair[0]], outlierWeights[pair[1]] = 1, 1
		usual = slices.DeleteFunc(usual, func(person int) bool { return person == max(pair[0], pair[1]) })
	}
	if far != nil && len(usual) >= minPeopleToCompare && s.people < maxStrangers { // among more, one person changes nothing
		if s, err = p.crossValidate(ctx, usual); err != nil {
			return nil, err
		}
		tail, _ = fitTail(s.similarities)
	}
	tail = p.predictive(tail, s, few)
	return &tail, nil
}

// predictive widens a tail that was fitted to s, to allow for the sampling error of the fit.
//
// A normal distribution whose centre and scale come from n values predicts the next as Student's t with n−1
// degrees of freedom, and a scale that is √(1 + 1/n) times wider. Under the standard recipe the centre is known
// to be about 0, so neither correction applies, and the generic scale guards against a scale that is small by chance.
func (p Problem) predictive(tail Tail, s sample, few bool) Tail {
	freedom, pairs := float64(s.images), float64(s.people*(s.people-1)/2)
	if p.Standard {
		freedom += genericFreedom
		tail.Scale = max(tail.Scale, (pairs*tail.Scale+genericPairs*generic.Scale)/(pairs+genericPairs))
	} else {
		tail.Scale *= math.Sqrt(1 + 1/float64(s.people))
		freedom--
		if !few {
			freedom = min(freedom, pairs-1)
		}
	}
	tail.Freedom = max(1, min(freedom, maxFreedom))
	return tail
}

// fitTail is a robust fit of Student's t to the similarities, which come in a list for each pair of people. The centre
// is the median, and the scale is the mean deviation of the upper half divided by E|t|.
//
// A pair whose mean is above an outlier fence is probably one person: it is left out, and its index is returned in far.
// A single score above the fence, as from a misfiled image, is winsorised. So neither moves the thresholds of others.
func fitTail(pairs [][]float64) (tail Tail, far []int) {
	const farScales = 5 // Student's t exceeds this once in 15,000 draws
	t := distuv.StudentsT{Sigma: 1, Nu: maxFreedom}
	all := slices.Sorted(slices.Values(slices.Concat(pairs...)))
	middle, quartile := median(all), stat.Quantile(0.75, stat.Empirical, all, nil)
	fence := middle + farScales*(quartile-middle)/t.Quantile(0.75)

	var kept []float64
	for i, pair := range pairs {
		if len(pairs) < 4*minPeopleToCompare || stat.Mean(pair, nil) <= fence {
			kept = append(kept, pair...)
		} else {
			far = append(far, i)
		}
	}
	slices.Sort(kept)
	tail, upper := Tail{Centre: median(kept), Freedom: maxFreedom}, kept[len(kept)/2:]
	meanAbs := 2 * t.Prob(0) * maxFreedom / (maxFreedom - 1) // E|t|
	for _, similarity := range upper {
		tail.Scale += math.Max(0, min(similarity, fence)-tail.Centre) / float64(len(upper)) / meanAbs
	}
	return tail, far
}
