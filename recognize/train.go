package recognize

import (
	"cmp"
	"context"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/recognize/internal/classic"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/standard"
)

// Options are the settings of training. The zero value is a good choice.
type Options struct {
	Recipe Recipe
	// FalseAccept is the share of strangers' images that may get a name, above 0 and up to 1. The default
	// is 0.01. Calibration errs low, and 1 names every image.
	FalseAccept float64
	// Progress may be nil.
	Progress Progress
}

func (o Options) falseAccept() (float64, error) {
	if !(o.FalseAccept >= 0 && o.FalseAccept <= 1) {
		return 0, fault.New(fault.ErrSetting, "the false-accept rate is %v; it must be a share, such as 0.01 for 1%%", o.FalseAccept)
	}
	return cmp.Or(o.FalseAccept, 0.01), nil
}

// Train returns the model of the given faces, which show two people or more. One image of a person is
// enough for the standard recipe. An image that cannot be read stops it, with that image's path.
func Train(ctx context.Context, faces []Face, opts Options) (*Model, error) {
	t, err := newTraining(ctx, faces, opts)
	if err != nil {
		return nil, err
	}
	done := opts.Progress.counter("fitting", 1)
	matcher, err := t.fit(ctx, t.gallery, forUse)
	if err != nil {
		return nil, err
	}
	done()
	return newModel(t.pipeline, matcher, t.people, t.falseAccept), nil
}

// training is labelled faces, read into features.
type training struct {
	*pipeline
	falseAccept float64
	people      []string
	gallery     gallery.Gallery
}

func newTraining(ctx context.Context, faces []Face, opts Options) (t training, err error) {
	if t.falseAccept, err = opts.falseAccept(); err != nil {
		return t, err
	}
	if t.pipeline, err = newPipeline(opts.Recipe); err != nil {
		return t, err
	}
	var owners []int
	if owners, t.people, err = number(faces, nil); err != nil {
		return t, err
	}
	if len(t.people) == 1 {
		return t, fault.New(fault.ErrClasses, "every image shows %q, and telling people apart needs at least two", t.people[0])
	}
	features, err := t.extractAll(ctx, faces, opts.Progress)
	if err == nil {
		t.gallery, _ = gallery.New(features, owners)
	}
	return t, err
}

// purpose says what a fit is for, which matters only to the papers' recipes.
type purpose int

const (
	forUse       purpose = iota
	forClosedSet         // needs no threshold, which would cost four more fits
	forOpenSet           // has some of the people left out
)

func (p *pipeline) fit(ctx context.Context, g gallery.Gallery, why purpose) (gallery.Matcher, error) {
	if p.classic == nil {
		return standard.Fit(g)
	}
	fit := classic.Fit
	if why == forOpenSet {
		fit = classic.FitFewer
	}
	matcher, err := fit(p.classic, g)
	if err == nil && why != forClosedSet {
		err = matcher.Calibrate(ctx, g)
	}
	return matcher, err
}
