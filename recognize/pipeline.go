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
	// commonFrom is the number of people from which their common direction is removed, or 0 for never.
	commonFrom int
	copies     copyRule

	// Calibrate.
	leastPeople int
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
		leastPeople: 6, // with fewer, a fit that leaves some out has too few directions to tell of the whole
	}
	if p.space.Classifier.Angular() {
		p.copies = sameDirection
	}
	if startsOnImages(steps) {
		p.frame.Resampling = imageset.Nearest
	}
	switch {
	case r.IsStandard():
		p.usesPrior, p.space.Classifier, p.copies, p.leastPeople = true, match.Mean, samePicture, 1
		p.commonFrom = 4 // with fewer, it is mostly their own
		p.extractor, err = features.NewPooled(r.Rows, r.Cols)
	case r.Features == "gabor":
		p.extractor, err = features.NewMagnitudes(r.Rows, r.Cols)
	case r.Features == "pixels":
		p.extractor = features.Pixels{Rows: r.Rows, Cols: r.Cols}
	case !p.steps.Learns():
		p.leastPeople = 1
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

// fit learns from a gallery of prepared features, with as many directions as its people have.
func (p *pipeline) fit(ctx context.Context, g gallery.Gallery) (*match.Matcher, error) {
	steps, err := p.steps.FitWhatExists(ctx, g.Rows, g.Owners)
	return p.matcher(ctx, g, steps, err)
}

// fitAsAsked is fit for a first training, where dims that do not exist are the caller's mistake.
func (p *pipeline) fitAsAsked(ctx context.Context, g gallery.Gallery) (*match.Matcher, error) {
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
	return match.Fit(ctx, space, g, p.commonFrom > 0 && len(g.Members) >= p.commonFrom)
}

// calibrate takes the prepared gallery that m was fitted to.
func (p *pipeline) calibrate(ctx context.Context, g gallery.Gallery, m *match.Matcher) (calibrate.Calibration, error) {
	part := *p
	part.commonFrom = min(p.commonFrom, 1) // a fit on some of the people must be like that on all
	return calibrate.Problem{Gallery: g, Fit: part.fit, Standard: p.usesPrior, LeastPeople: p.leastPeople}.Solve(ctx, m)
}

// belowEveryScore is small enough that subtracting it keeps the order of scores.
const belowEveryScore = -1e6

// thresholds turns the calibration's similarities at a rate into scores. A copy of an enrolled image passes any.
func (p *pipeline) thresholds(similarities []float64, rate float64) []float64 {
	scores := make([]float64, len(similarities))
	for i, similarity := range similarities {
		if scores[i] = belowEveryScore; rate < 1 {
			scores[i] = max(belowEveryScore, min(p.copies.score, p.space.Classifier.Score(similarity)))
		}
	}
	return scores
}
