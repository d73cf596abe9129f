package recognize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/recognize/internal/calibrate"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/match"
)

// Model is a fitted recipe, the people that it knows, and a threshold for each. It never changes, and is safe
// for concurrent use. Get one from [Train] or [Load].
type Model struct {
	pipeline    *pipeline
	people      []string
	gallery     gallery.Gallery // each image's features, as extracted
	matcher     *match.Matcher
	calibration calibrate.Calibration
	// version1 marks a fit that was read from a file of that version; see migrate.go.
	version1 bool

	falseAccept          float64
	toIdentify, toVerify []float64 // each person's thresholds at that rate
	warnings             []Warning
}

// ErrNotEnrolled is a name that the model does not know.
var ErrNotEnrolled = errors.New("no such person")

var errUntrained = fault.New(fault.ErrEmpty, "the model was neither trained nor loaded")

func (m *Model) setRate(rate float64) {
	m.falseAccept = rate
	m.toIdentify = m.pipeline.thresholds(m.calibration.IdentifyThresholds(len(m.people), rate), rate)
	m.toVerify = m.pipeline.thresholds(m.calibration.VerifyThresholds(len(m.people), rate), rate)
}

// Person is someone whom a model knows.
type Person struct {
	Name   string `json:"name"`
	Images int    `json:"images"`
}

// People returns everyone in the order of enrolment.
func (m *Model) People() []Person {
	people := make([]Person, len(m.people))
	for i, name := range m.people {
		people[i] = Person{name, len(m.gallery.Members[i])}
	}
	return people
}

func (m *Model) person(name string) (int, error) {
	if person := slices.Index(m.people, canonical(name)); person >= 0 {
		return person, nil
	}
	return 0, fmt.Errorf("%w: %q", ErrNotEnrolled, name)
}

// Recipe returns the recipe, with its defaults filled in.
func (m *Model) Recipe() Recipe {
	if m.pipeline == nil {
		return Recipe{}
	}
	return m.pipeline.recipe
}

// Threshold returns the least score that gets a name. Some people may need more: see [Model.Thresholds].
func (m *Model) Threshold() float64 {
	if m.pipeline == nil {
		return 0
	}
	return slices.Min(m.toIdentify)
}

// Thresholds returns the score that gets each name, in the order of [Model.People]. It is higher for a person
// whose images are unlike the others', since a stranger before the same camera would resemble them too.
func (m *Model) Thresholds() []float64 { return slices.Clone(m.toIdentify) }

// FalseAccept returns the rate that the thresholds are set for.
func (m *Model) FalseAccept() float64 { return m.falseAccept }

// WithFalseAccept returns the model with thresholds for another rate, above 0 and up to 1. Nothing is fitted.
// The error is ErrSetting.
func (m *Model) WithFalseAccept(rate float64) (*Model, error) {
	if m.pipeline == nil {
		return nil, errUntrained
	} else if err := checkRate(rate); err != nil {
		return nil, err
	}
	changed := *m
	changed.setRate(rate)
	return &changed, nil
}

// WithExtractor returns a model of external features that also takes images, through the extractor that it was
// trained with. A model needs this after [Load]. The error is ErrSetting, for a model with features of its own.
func (m *Model) WithExtractor(extract Extractor) (*Model, error) {
	if m.Recipe().Features != External {
		return nil, fault.New(fault.ErrSetting, "the model was not trained on features from elsewhere")
	}
	changed, p := *m, *m.pipeline
	p.external, changed.pipeline = extract, &p
	return &changed, nil
}

// Warnings returns what the call of [Train] or [Model.Enroll] that made this model found in its images. They are
// not saved.
func (m *Model) Warnings() []Warning { return slices.Clone(m.warnings) }

// Enroll returns the model with more images, of new people or known ones. It is the model that training on all
// the images would give. progress may be nil, and errors are those of [Train].
func (m *Model) Enroll(ctx context.Context, faces []Face, progress Progress) (*Model, error) {
	if m.pipeline == nil {
		return nil, errUntrained
	}
	t := training{pipeline: m.pipeline, falseAccept: m.falseAccept, people: m.people, gallery: m.gallery}
	if err := t.add(ctx, faces, progress); err != nil {
		return nil, err
	}
	grown, err := t.model(ctx, t.fit)
	if err == nil && m.keepsOldBasis() {
		grown.inheritOldBasis(m)
	}
	return grown, err
}

// Forget returns the model that training without the person would give, so that nothing in it depends on them.
//
// Errors are ErrNotEnrolled, ErrClasses for the last person, and ErrOldBasis.
func (m *Model) Forget(name string) (*Model, error) {
	return m.ForgetContext(context.Background(), name)
}

// ForgetContext is [Model.Forget] under a context.
func (m *Model) ForgetContext(ctx context.Context, name string) (*Model, error) {
	gone, err := m.person(name)
	switch {
	case err != nil:
		return nil, err
	case len(m.people) == 1:
		return nil, fault.New(fault.ErrClasses, "%q is the only person left; delete the model instead", name)
	case m.keepsOldBasis():
		return nil, fmt.Errorf("%w; train again without %q", ErrOldBasis, name)
	}
	t := training{pipeline: m.pipeline, falseAccept: m.falseAccept, people: slices.Concat(m.people[:gone], m.people[gone+1:])}
	t.gallery, _ = m.gallery.Subset(m.gallery.Where(func(_, person int) bool { return person != gone }))
	return t.model(ctx, t.fit)
}
