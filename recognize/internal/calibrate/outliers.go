package calibrate

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/match"
)

const (
	// leastToCompare is the fewest people among whom an outlier shows. With fewer, each is treated as one.
	leastToCompare = 4
	// A person's weight rises from 0 to 1 between so many standard deviations from the median.
	usualDeviations, outlierDeviations = 3, 4

	// These hold for the standard recipe, and were chosen on the sets of [generic], uncropped Yale and generated faces.

	// genericRadius is the length of the part of a template that is the person's own.
	genericRadius = 7.2
	// widestGap is the most by which the similarity among a person's images exceeds that of strangers. It raises
	// the strangers' only to highestCentre, since frames of one video say nothing of how a face varies.
	widestGap, highestCentre = 1.0, 0.9
)

// outlierWeights returns, for each person, how sure it is that their images are unlike the others', from 0 to 1.
// It looks at the angle between a person's mean and the others', and at the length of what the mean does not share
// with theirs. Where faces are compared by distance, a short length marks a dim camera; for standard features only
// a long one matters.
func outlierWeights(g gallery.Gallery, standard bool) []float64 {
	people := len(g.Members)
	if people < leastToCompare {
		return slices.Repeat([]float64{1}, people)
	}
	means, total := g.Means().Rows, make([]float64, g.Rows.Cols)
	noise, angles, lengths := noiseOfMeans(g, means), make([]float64, people), make([]float64, people)
	for person := range people {
		lengths[person] = math.Sqrt(gallery.SquaredLength(means.Row(person)))
		linalg.Normalize(means.Row(person))
		simd.Accumulate(total, means.Row(person), 1)
	}
	shortness := make([]float64, people)
	own, others := make([]float64, means.Cols), make([]float64, means.Cols)
	for person, length := range lengths {
		simd.Scale(own, means.Row(person), 1)
		simd.Center(others, total, own, 1)
		linalg.Normalize(others)
		angles[person] = math.Acos(max(-1, min(1, simd.Dot(own, others))))
		apart := length * math.Sin(angles[person])
		lengths[person], shortness[person] = math.Sqrt(max(0, apart*apart-noise[person])), 1/max(apart, 1e-100)
	}
	// Among the people of one camera, the angles vary by about 7% and the lengths by 14%.
	angles, lengths, shortness = robustScores(angles, 0.07), robustScores(lengths, 0.14), robustScores(shortness, 0.14)
	weights := make([]float64, people)
	for person := range weights {
		deviations := max(angles[person], lengths[person])
		if !standard {
			deviations = max(deviations, shortness[person])
		}
		weights[person] = max(0, min(1, (deviations-usualDeviations)/(outlierDeviations-usualDeviations)))
	}
	return weights
}

// noiseOfMeans returns what the variation among each person's n images adds to the squared length of their mean:
// their variance over n. A person with one image gets the median variance of the others.
func noiseOfMeans(g gallery.Gallery, means gallery.Rows) []float64 {
	noise := make([]float64, len(g.Members))
	var variances []float64
	for person, rows := range g.Members {
		if n := float64(len(rows)); n > 1 {
			sample := gallery.Spaced(rows, mostImages)
			for _, row := range sample {
				noise[person] += gallery.SquaredDistance(g.Rows.Row(row), means.Row(person)) / float64(len(sample)) / (n - 1)
			}
			variances = append(variances, n*noise[person])
		}
	}
	if variances != nil {
		usual := median(variances)
		for person, rows := range g.Members {
			if len(rows) == 1 {
				noise[person] = usual
			}
		}
	}
	return noise
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// robustScores returns (x − median)/σ. σ comes from the median absolute deviation, and in a small sample
// mostly from the fraction of the median that it is expected to be.
func robustScores(values []float64, expectedFraction float64) []float64 {
	const madToSigma, expectedWeight = 1.4826, 8
	middle, n, scores := median(values), float64(len(values)), make([]float64, len(values))
	for i, v := range values {
		scores[i] = math.Abs(v - middle)
	}
	seen, expected := madToSigma*median(scores), expectedFraction*middle
	sigma := max(1e-30, math.Sqrt((n*seen*seen+expectedWeight*expected*expected)/(n+expectedWeight)))
	for i, v := range values {
		scores[i] = (v - middle) / sigma
	}
	return scores
}

// standardOutliers gives the tails of outliers whose features are offsets from the mean face. A person's own part
// of a template T has about the given length r. The rest belongs to the camera and the framing, so a stranger who
// shares those has a cosine of about 1 − r²/|T|². Where a person's images hardly differ, strangers differ less too.
func standardOutliers(ctx context.Context, g gallery.Gallery, weights []float64, radius float64) (outliers []Outlier, err error) {
	for person, weight := range weights {
		if weight == 0 {
			continue
		}
		own, _ := g.Subset(g.Members[person])
		shared := 1 - radius*radius/max(radius*radius, gallery.SquaredLength(own.Means().Rows.Data))
		tail := generic
		tail.Centre = max(tail.Centre, match.Mean.Similarity(shared))
		if own.Rows.Rows > 1 {
			among, err := leaveOneOut(ctx, match.Space{Classifier: match.Mean}, g, person)
			if err != nil {
				return nil, err
			}
			tail.Centre = max(tail.Centre, min(median(among)-widestGap, highestCentre))
		}
		tail.Scale *= 1 + tail.Centre - generic.Centre // it is twice as wide on uncropped Yale, whose centre is 0.9
		outliers = append(outliers, Outlier{person, weight, tail})
	}
	return outliers, nil
}

// AmongTemplates returns the outliers of a gallery of standard features whose templates, before they were brought to unit length, are
// offsets from the gallery's centre. The radius is then that of the usual template.
func AmongTemplates(ctx context.Context, features gallery.Gallery, templates gallery.Rows) ([]Outlier, error) {
	if templates.Rows < leastToCompare {
		return nil, nil
	}
	lengths := make([]float64, templates.Rows)
	for person := range lengths {
		lengths[person] = math.Sqrt(gallery.SquaredLength(templates.Row(person)))
	}
	return standardOutliers(ctx, gallery.OnePerPerson(templates), outlierWeights(features, true), max(1e-20, median(lengths)))
}

// asCloseAsOwnImages gives the tails of outliers under a recipe of which nothing is known beforehand. At a rate
// of 1%, an image must be as close to such a person as their own images are to each other, by the median of
// their leave-one-out similarities. A person with one image has none, and gets no tail.
func asCloseAsOwnImages(ctx context.Context, g gallery.Gallery, space match.Space, weights []float64, strangers *Tail) (outliers []Outlier, err error) {
	for person, weight := range weights {
		if weight == 0 || len(g.Members[person]) == 1 {
			continue
		}
		own, err := leaveOneOut(ctx, space, g, person)
		if err != nil {
			return nil, err
		}
		tail := Tail{Scale: stat.StdDev(own, nil), Freedom: mostFreedom}
		if strangers != nil {
			tail.Scale = strangers.Scale
		}
		tail.Centre = median(own) - tail.exceeded(0.01)
		outliers = append(outliers, Outlier{person, weight, tail})
	}
	return outliers, nil
}

// leaveOneOut returns the similarity of each of one person's images to the rest of them.
func leaveOneOut(ctx context.Context, space match.Space, g gallery.Gallery, person int) ([]float64, error) {
	rows := gallery.Select(g.Rows, gallery.Spaced(g.Members[person], 2*mostImages))
	points, err := space.Embed(ctx, rows)
	if err != nil {
		return nil, err
	}
	own := make([]float64, rows.Rows)
	for i := range own {
		rest, _ := gallery.New(gallery.Select(points, slices.Delete(gallery.Sequence(rows.Rows), i, i+1)), make([]int, rows.Rows-1))
		if space.Classifier == match.Mean {
			rest = rest.Means()
		}
		own[i] = space.Classifier.Similarity((&match.Matcher{Space: space, Points: rest}).Score(points.Row(i), 0))
	}
	return own, nil
}
