package match

import (
	"cmp"
	"context"
	"math"

	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/recognize/internal/chain"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/subspace"
)

// Classifier says how an image is scored against a person.
type Classifier string

// The classifiers.
const (
	// Nearest scores 1 − d/unit, for the distance d to the person's nearest image.
	Nearest Classifier = "nearest"
	// Cosine scores the greatest cosine to any of the person's images.
	Cosine Classifier = "cosine"
	// Mean scores the cosine to the mean of the person's images.
	Mean Classifier = "mean"
	// Bayes orders the people by naive Bayes. Its probabilities say nothing of strangers, so it scores as Nearest.
	Bayes Classifier = "bayes"
)

// Angular reports whether scores are cosines.
func (c Classifier) Angular() bool { return c == Cosine || c == Mean }

// Similarity maps a score to a scale on which strangers' scores are nearly normal: Fisher's transformation of a
// cosine, or minus the logarithm of a distance.
func (c Classifier) Similarity(score float64) float64 {
	const highest = 1 - 1e-12
	if score = min(score, highest); c.Angular() {
		return math.Atanh(max(score, -highest))
	}
	return -math.Log1p(-score)
}

// Score is the inverse of Similarity.
func (c Classifier) Score(similarity float64) float64 {
	if c.Angular() {
		return math.Tanh(similarity)
	}
	return -math.Expm1(-similarity)
}

// Space is the fitted map from features to the points that are compared.
type Space struct {
	Classifier Classifier
	Steps      subspace.Pipeline
	// Unit is the typical distance between two images, which makes the scores of different fits comparable.
	Unit float64
	// Under Mean, a point z becomes z − Centre, then z − (z·Common)·Common, and then has unit length. Either
	// vector may be nil.
	Centre []float64
	Common []float32
}

// Embed returns the points for the given features. The result may be the features themselves.
func (s Space) Embed(ctx context.Context, features gallery.Rows) (gallery.Rows, error) {
	z, err := chain.Apply(ctx, s.Steps, features)
	if err != nil || s.Classifier != Mean {
		return z, err
	} else if len(s.Steps) == 0 {
		z = z.Clone()
	}
	s.normalize(z)
	return z, nil
}

func (s Space) normalize(z gallery.Rows) {
	along := make([]float64, len(s.Common))
	for i := range z.Rows {
		row := z.Row(i)
		before := simd.MaxAbs(row)
		if s.Centre != nil {
			simd.Center(row, row, s.Centre, 1)
		}
		if s.Common != nil {
			simd.Scale(along, s.Common, float64(simd.Dot(row, s.Common)))
			simd.Center(row, row, along, 1)
		}
		// A point at the centre is left with only rounding error, which has no meaningful direction.
		if simd.MaxAbs(row) <= 1e-5*before || !linalg.Normalize(row) {
			clear(row)
		}
	}
}

// commonDirection returns the mean direction of n unit templates. It holds what their photographs share, such
// as the camera and the framing. About 1/n of it is each person's own, so only (n−1)/n is to be removed.
func commonDirection(templates gallery.Rows) []float32 {
	mean, common := samples.Of("", templates).Mean(), make([]float32, templates.Cols)
	if !linalg.Normalize(mean) {
		return nil
	}
	simd.Scale(common, mean, math.Sqrt(1-1/float64(templates.Rows)))
	return common
}

// typicalDistance is the root mean square distance between two of the points.
func typicalDistance(points gallery.Rows) float64 {
	mean, scatter := samples.Of("", points).MeanAndScatter()
	return cmp.Or(math.Sqrt(2*scatter/float64(points.Rows)), math.Sqrt(simd.Dot(mean, mean)), 1)
}

// Between returns the score of one point against another.
func (s Space) Between(x, y []float32) float64 {
	squared := gallery.SquaredDistance(x, y)
	if !s.Classifier.Angular() {
		return 1 - math.Sqrt(squared)/s.Unit
	}
	xx, yy := gallery.SquaredLength(x), gallery.SquaredLength(y)
	if xx == 0 || yy == 0 {
		return 0
	}
	return min(1, (xx+yy-squared)/(2*math.Sqrt(xx)*math.Sqrt(yy)))
}
