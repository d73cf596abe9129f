package recognize

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/recognize/imageset"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/match"
)

// Options are the settings of training. The zero value is a good choice.
type Options struct {
	Recipe Recipe
	// FalseAccept is the fraction of strangers' images that may get a name, above 0 and up to 1. The default
	// is 0.01, and 1 names every image. [Model.WithFalseAccept] changes it later.
	FalseAccept float64
	// Extractor, if set, replaces the recipe's features. A model file does not hold it: see [Model.WithExtractor].
	Extractor Extractor
	// Progress may be nil.
	Progress Progress
}

func checkRate(rate float64) error {
	if !(rate > 0 && rate <= 1) {
		return fault.New(fault.ErrSetting, "the false-accept rate is %v; it must be a fraction, such as 0.01 for 1%%", rate)
	}
	return nil
}

// pipeline builds the pipeline for the options. That can mean reading some faces, so it also returns the faces with
// those results cached.
func (o Options) pipeline(ctx context.Context, faces []Face) (*pipeline, []Face, error) {
	external := o.Extractor != nil || o.Recipe.Features == External || len(faces) > 0 && faces[0].Vector != nil
	if !external {
		p, err := newPipeline(o.Recipe, 0)
		if err == nil && o.Recipe.Images == "" && o.Recipe.IsStandard() && o.Recipe.Crop == (imageset.Crop{}) {
			p.recipe.Images, faces, err = decideImages(ctx, faces)
			p.tightCrops = p.recipe.Images == Crops
		}
		return p, faces, err
	}
	if o.Recipe.Features = cmp.Or(o.Recipe.Features, External); o.Recipe.Features != External {
		return nil, nil, fault.New(fault.ErrSetting, "the recipe asks for %s, and the features come from elsewhere", o.Recipe.Features)
	} else if len(faces) == 0 {
		return nil, nil, errNoImages
	}
	// The first vector gives the length of all.
	faces = slices.Clone(faces)
	var failure error
	err := runWorkers(ctx, 1, func(int) error {
		v, err := faces[0].vector(0, o.Extractor)
		faces[0].Vector = slices.Clone(v)
		return err
	}, func(_ int, err error) { failure = err })
	if err := cmp.Or(err, failure); err != nil {
		return nil, nil, err
	}
	p, err := newPipeline(o.Recipe, len(faces[0].Vector))
	if err == nil {
		p.external = o.Extractor
	}
	return p, faces, err
}

// Train returns the model of the given faces. For the standard recipe, one image of one person is enough.
// It decides whether they are crops or photographs: see Recipe.Images. Blank images are left out, and so are photographs
// without one clear face; see [Model.Warnings] for those and for people who seem to be enrolled twice.
//
// If images cannot be read, the error joins one for each, with its path. If ctx ends, Train returns its error
// within about 0.2 s, without waiting for a call of Face.Open or of the Extractor.
func Train(ctx context.Context, faces []Face, opts Options) (*Model, error) {
	t, err := newTraining(ctx, faces, opts)
	if err != nil {
		return nil, err
	}
	done := opts.Progress.counter("fitting", 1)
	m, err := t.model(ctx, t.fitStrict)
	if err != nil {
		return nil, err
	}
	done()
	return m, nil
}

// training is labelled faces, read into features.
type training struct {
	*pipeline
	falseAccept float64
	people      []string
	gallery     gallery.Gallery
	// files names the last rows of the gallery, which were just read.
	files    []string
	warnings []Warning
}

func newTraining(ctx context.Context, faces []Face, opts Options) (t training, err error) {
	t.falseAccept = cmp.Or(opts.FalseAccept, 0.01)
	if err := checkRate(t.falseAccept); err != nil {
		return t, err
	}
	if t.pipeline, faces, err = opts.pipeline(ctx, faces); err != nil {
		return t, err
	}
	return t, t.add(ctx, faces, opts.Progress)
}

// add reads more faces into the gallery, and leaves out those that show no one clearly.
func (t *training) add(ctx context.Context, faces []Face, progress Progress) error {
	if _, _, err := numberPeople(faces, nil); err != nil { // report a missing name before any image is read
		return err
	}
	all, err := t.readAll(ctx, faces, progress)
	if err != nil {
		return err
	}
	var kept []Face
	var reasons []error
	for i, face := range faces {
		if kind, reason := all.whyLeftOut(i, face); reason != nil {
			t.warn(kind, face, i)
			reasons = append(reasons, reason)
			all.failures[i] = nil
			continue
		}
		if t.tightCrops && all.locations[i].face != nil {
			t.warn(WidePhotograph, face, i)
		}
		copy(all.rows.Row(len(kept)), all.rows.Row(i))
		kept, t.files = append(kept, face), append(t.files, face.label(i))
	}
	if err := all.err(); err != nil {
		return err
	} else if kept == nil {
		return errors.Join(reasons...)
	}
	owners, people, err := numberPeople(kept, t.people)
	t.people, t.gallery = people, t.gallery.Plus(all.rows.RowRange(0, len(kept)), owners)
	return err
}

// warn records a warning about the i-th face.
func (t *training) warn(kind WarningKind, face Face, i int) {
	t.warnings = append(t.warnings, Warning{Kind: kind, People: []string{canonical(face.Person)}, Files: []string{face.label(i)}})
}

// whyLeftOut returns the reason to skip the i-th face with a warning, or nil. Other failures end the training.
func (b batch) whyLeftOut(i int, face Face) (WarningKind, error) {
	switch {
	case errors.Is(b.failures[i], ErrNoFace):
		return NoFace, b.failures[i]
	case b.locations[i].crowded:
		return SeveralFaces, face.wrapError(i, ErrSeveralFaces)
	case b.blank[i]:
		return Blank, face.wrapError(i, fault.New(fault.ErrEmpty, "the image is blank"))
	}
	return "", nil
}

// model fits and calibrates.
func (t training) model(ctx context.Context, fit func(context.Context, gallery.Gallery) (*match.Matcher, error)) (_ *Model, err error) {
	m, prepared := &Model{pipeline: t.pipeline, people: t.people, gallery: t.gallery}, t.gallery
	if prepared.Rows, err = t.prepare(ctx, t.gallery.Rows); err != nil {
		return nil, err
	}
	if m.matcher, err = fit(ctx, prepared); err != nil {
		return nil, err
	}
	if m.calibration, err = t.calibrate(ctx, prepared, m.matcher); err != nil {
		return nil, err
	}
	if m.warnings, err = t.duplicates(ctx, m); err != nil {
		return nil, err
	}
	m.warnings = slices.Concat(t.warnings, m.warnings)
	m.setRate(t.falseAccept)
	return m, nil
}
