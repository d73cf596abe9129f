package recognize

import (
	"cmp"
	"context"

	"github.com/facekern/facekern/recognize/imageset"
	"github.com/facekern/facekern/recognize/internal/calibrate"
	"github.com/facekern/facekern/recognize/internal/chain"
	"github.com/facekern/facekern/recognize/internal/features"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/match"
	"github.com/facekern/facekern/recognize/internal/prior"
	"github.com/facekern/facekern/subspace"
)

// pipeline is a recipe's choice for each of four stages. A model keeps what the first makes of each image, and
// fits the other three again whenever its people change.
type pipeline struct {
	recipe Recipe

	// Extract: from an image in the frame, or else from the caller. A fixed projection may follow.
	frame imageset.Frame
	// tightCrops says that the training images were seen to be crops, so that only the face of a wide photograph counts.
	tightCrops bool
	extractor  features.Extractor
	external   Extractor
	projection subspace.Pipeline

	// Transform: by the generic prior on faces, if so marked, and then by the learned steps.
	usesPrior bool
	steps     chain.Settings

	// Score. space has no steps yet.
	space match.Space
	// removeCommonFrom is the gallery size, in people, from which their mean direction is removed. 0 is never.
	removeCommonFrom int
	copies           copyRule

	// Calibrate.
	minPeople int
}

// newPipeline takes the length of external features, which other recipes ignore.
func newPipeline(recipe Recipe, length int) (p *pipeline, err error) {
	r, steps, err := recipe.complete()
	if err != nil {
		return nil, err
	}
	if r.Features != External {
		r.Images = cmp.Or(r.Images, Crops)
	}
	p = &pipeline{
		recipe: r, frame: imageset.Frame{Rows: r.Rows, Cols: r.Cols, Crop: r.Crop},
		steps: chain.Settings{Steps: steps, Rows: 1, Cols: length, Heat: r.Heat, Ridge: r.Ridge, Neighbors: r.Neighbors, Seed: r.Seed},
		space: match.Space{Classifier: match.Classifier(r.Classifier)}, copies: sameDistance,
		minPeople: 6, // with fewer, a cross-validation fold has too few directions to represent the full fit
	}
	if p.space.Classifier.Angular() {
		p.copies = sameDirection
	}
	if startsOnImages(steps) {
		p.frame.Resampling = imageset.Nearest
	}
	switch {
	case r.IsStandard():
		p.usesPrior, p.space.Classifier, p.copies, p.minPeople = true, match.Mean, samePicture, 1
		p.removeCommonFrom = 4 // with fewer, the mean direction is mostly the people's own
		p.extractor, err = features.NewPooled(r.Rows, r.Cols)
	case r.Features == "gabor":
		p.extractor, err = features.NewMagnitudes(r.Rows, r.Cols)
	case r.Features == "pixels":
		p.extractor = features.Pixels{Rows: r.Rows, Cols: r.Cols}
	case !p.steps.Learns():
		p.minPeople = 1
	}
	if err != nil {
		return nil, err
	} else if p.extractor != nil {
		p.steps.Rows, p.steps.Cols = p.extractor.Shape()
	}
	p.projection, err = p.steps.Leading()
	return p, err
}

// rawWidth is the number of features before the projection, and width the number that a model keeps.
func (p *pipeline) rawWidth() int { return p.steps.Rows * p.steps.Cols }
func (p *pipeline) width() int    { return chain.Width(p.projection, p.rawWidth()) }

// prepare returns features as the learned steps take them.
func (p *pipeline) prepare(ctx context.Context, rows gallery.Rows) (gallery.Rows, error) {
	if p.usesPrior {
		return prior.Apply(ctx, rows)
	}
	return rows, nil
}

// fit learns from a gallery of prepared features, with fewer dims than the recipe asks for if it must.
func (p *pipeline) fit(ctx context.Context, g gallery.Gallery) (*match.Matcher, error) {
	steps, err := p.steps.FitAvailable(ctx, g.Rows, g.Owners)
	return p.matcher(ctx, g, steps, err)
}

// fitStrict is fit for a first training, where asking for more dims than the data has is an error.
func (p *pipeline) fitStrict(ctx context.Context, g gallery.Gallery) (*match.Matcher, error) {
	if len(g.Members) == 1 {
		return p.fit(ctx, g)
	}
	steps, err := p.steps.Fit(ctx, g.Rows, g.Owners)
	return p.matcher(ctx, g, steps, err)
}

func (p *pipeline) matcher(ctx context.Context, g gallery.Gallery, steps subspace.Pipeline, err error) (*match.Matcher, error) {
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	space := p.space
	space.Steps = steps
	return match.Fit(ctx, space, g, p.removeCommonFrom > 0 && len(g.Members) >= p.removeCommonFrom)
}

// calibrate takes the prepared gallery that m was fitted to.
func (p *pipeline) calibrate(ctx context.Context, g gallery.Gallery, m *match.Matcher) (calibrate.Calibration, error) {
	part := *p
	part.removeCommonFrom = min(p.removeCommonFrom, 1) // each fold must be fitted as the full gallery was
	return calibrate.Problem{Gallery: g, Fit: part.fit, Standard: p.usesPrior, MinPeople: p.minPeople}.Solve(ctx, m)
}

// belowEveryScore is the threshold that accepts everything. It is finite, and small enough in magnitude that margins
// from it keep the order of the scores.
const belowEveryScore = -1e6

// thresholds turns the calibration's similarities at a rate into scores. A copy of an enrolled image passes any.
func (p *pipeline) thresholds(similarities []float64, rate float64) []float64 {
	scores := make([]float64, len(similarities))
	for i, similarity := range similarities {
		scores[i] = belowEveryScore
		if rate < 1 {
			scores[i] = max(belowEveryScore, min(p.copies.score, p.space.Classifier.Score(similarity)))
		}
	}
	return scores
}
