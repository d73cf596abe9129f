package calibrate

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/match"
)

// These hold for the standard recipe, and were chosen on the sets of [generic], uncropped Yale and generated faces.
const (
	// genericRadius is the length of the person-specific part of a template, which is the mean of their features.
	genericRadius = 7.2
	// The strangers' centre is taken to be at most maxGap below the median similarity among a person's own images.
	// That raises it only as far as maxCentre, since frames of one video say nothing of how a face varies.
	maxGap, maxCentre = 1.0, 0.9
)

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
			tail.Centre = max(tail.Centre, min(median(among)-maxGap, maxCentre))
		}
		tail.Scale *= 1 + tail.Centre - generic.Centre // it is twice as wide on uncropped Yale, whose centre is 0.9
		outliers = append(outliers, Outlier{person, weight, tail})
	}
	return outliers, nil
}

// TemplateOutliers returns the outliers of a gallery of standard features. The templates are offsets from the gallery's
// centre, not yet normalised, and their median length serves as the radius of standardOutliers.
func TemplateOutliers(ctx context.Context, features gallery.Gallery, templates gallery.Rows) ([]Outlier, error) {
	if templates.Rows < minPeopleToCompare {
		return nil, nil
	}
	lengths := make([]float64, templates.Rows)
	for person := range lengths {
		lengths[person] = math.Sqrt(gallery.SquaredLength(templates.Row(person)))
	}
	return standardOutliers(ctx, gallery.OnePerPerson(templates), outlierWeights(features, true), max(1e-20, median(lengths)))
}

// leaveOneOutOutliers gives the tails of outliers under a recipe of which nothing is known beforehand. At a rate
// of 1%, an image must be as close to such a person as their own images are to each other, by the median of
// their leave-one-out similarities. A person with one image has none, and gets no tail.
func leaveOneOutOutliers(ctx context.Context, g gallery.Gallery, space match.Space, weights []float64, strangers *Tail) (outliers []Outlier, err error) {
	for person, weight := range weights {
		if weight == 0 || len(g.Members[person]) == 1 {
			continue
		}
		own, err := leaveOneOut(ctx, space, g, person)
		if err != nil {
			return nil, err
		}
		tail := Tail{Scale: stat.StdDev(own, nil), Freedom: maxFreedom}
		if strangers != nil {
			tail.Scale = strangers.Scale
		}
		tail.Centre = median(own) - tail.upperQuantile(0.01)
		outliers = append(outliers, Outlier{person, weight, tail})
	}
	return outliers, nil
}

// leaveOneOut returns the similarity of each of one person's images to the rest of them.
func leaveOneOut(ctx context.Context, space match.Space, g gallery.Gallery, person int) ([]float64, error) {
	rows := gallery.Select(g.Rows, gallery.EvenlySpaced(g.Members[person], 2*maxImages))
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
