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

// The generic scale counts for so many pairs of people, and adds so many degrees of freedom. Both were chosen on
// ORL, aligned Yale, Yale B and LFW.
const genericPairs, genericFreedom = 100, 1

// generic is the tail of strangers under the standard recipe. Its scale is within a tenth of that of ORL, aligned
// Yale and Yale B. Its centre is what a shared camera adds there when the gallery's common direction is not removed.
var generic = Tail{Centre: 0.27, Scale: 0.09, Freedom: mostFreedom}

// Problem is a gallery and the recipe that is fitted to it.
type Problem struct {
	// Gallery holds the features as Fit takes them.
	Gallery gallery.Gallery
	Fit     func(context.Context, gallery.Gallery) (*match.Matcher, error)
	// Standard says that the features are offsets from the mean face, on which the generic constants hold.
	Standard bool
	// LeastPeople is the fewest for whom the recipe can be calibrated at all.
	LeastPeople int
}

// Solve calibrates the matcher that was fitted to the whole gallery.
func (p Problem) Solve(ctx context.Context, fitted *match.Matcher) (c Calibration, err error) {
	if len(p.Gallery.Members) < p.LeastPeople {
		return c, nil
	}
	weights := outlierWeights(p.Gallery, p.Standard)
	if c.Strangers, err = p.strangers(ctx, weights); err != nil {
		return c, err
	}
	if p.Standard {
		c.Outliers, err = standardOutliers(ctx, p.Gallery, weights, genericRadius)
	} else {
		c.Outliers, err = asCloseAsOwnImages(ctx, p.Gallery, fitted.Space, weights, c.Strangers)
	}
	return c, err
}

// strangers models the scores of people who are left out of the fit. Two who score far too high against each
// other are one person, or share a camera of their own. Both get an outlier's weight of 1, and the later one is no
// longer counted, so that the others keep their thresholds.
func (p Problem) strangers(ctx context.Context, outlierWeights []float64) (*Tail, error) {
	g, few := p.Gallery, len(p.Gallery.Members) < leastToCompare
	// The scores of two or three people can only add caution to what their own images show.
	if len(g.Members) == 1 || few && (p.Standard || slices.ContainsFunc(g.Members, func(rows []int) bool { return len(rows) == 1 })) {
		return nil, nil
	}
	// Outliers score low against the others, which would hide the tail.
	usual := slices.DeleteFunc(gallery.Sequence(len(g.Members)), func(person int) bool { return !few && outlierWeights[person] == 1 })
	if len(usual) < leastToCompare {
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
	if far != nil && len(usual) >= leastToCompare && s.people < mostStrangers { // among more, one person changes nothing
		if s, err = p.crossValidate(ctx, usual); err != nil {
			return nil, err
		}
		tail, _ = fitTail(s.similarities)
	}

	// A normal distribution whose centre and scale come from n values predicts the next as Student's t with n−1
	// degrees of freedom, and a scale that is √(1 + 1/n) times wider. Under the standard recipe the centre is known
	// to be about 0, so neither correction applies, and the generic scale guards against a small one by luck.
	freedom, pairs := float64(s.images), float64(s.people*(s.people-1)/2)
	if p.Standard {
		freedom += genericFreedom
		tail.Scale = max(tail.Scale, (pairs*tail.Scale+genericPairs*generic.Scale)/(pairs+genericPairs))
	} else {
		tail.Scale *= math.Sqrt(1 + 1/float64(s.people))
		if freedom--; !few {
			freedom = min(freedom, pairs-1)
		}
	}
	tail.Freedom = max(1, min(freedom, mostFreedom))
	return &tail, nil
}

// fitTail takes the median as the centre, and the scale from the mean of the upper half. A pair of people whose
// mean lies far above the rest is one person, or as good as; it is left out, and returned. A lone high score, as from a misfiled
// image, is clipped. So neither moves the thresholds of others.
func fitTail(pairs [][]float64) (tail Tail, far []int) {
	const farScales = 5 // Student's t passes this once in 15,000 draws
	t := distuv.StudentsT{Sigma: 1, Nu: mostFreedom}
	all := slices.Sorted(slices.Values(slices.Concat(pairs...)))
	middle, quartile := median(all), stat.Quantile(0.75, stat.Empirical, all, nil)
	fence := middle + farScales*(quartile-middle)/t.Quantile(0.75)

	var kept []float64
	for i, pair := range pairs {
		if len(pairs) < 4*leastToCompare || stat.Mean(pair, nil) <= fence {
			kept = append(kept, pair...)
		} else {
			far = append(far, i)
		}
	}
	slices.Sort(kept)
	tail, upper := Tail{Centre: median(kept), Freedom: mostFreedom}, kept[len(kept)/2:]
	meanAbs := 2 * t.Prob(0) * mostFreedom / (mostFreedom - 1) // E|t|
	for _, similarity := range upper {
		tail.Scale += math.Max(0, min(similarity, fence)-tail.Centre) / float64(len(upper)) / meanAbs
	}
	return tail, far
}
