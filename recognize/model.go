package recognize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

// Model is a fitted recipe, the people that it knows, and a threshold. It never changes, and is safe for
// concurrent use. Get one from [Train] or [Load].
type Model struct {
	pipeline    *pipeline
	matcher     gallery.Matcher
	people      []string
	falseAccept float64
	threshold   float64
}

// ErrNotEnrolled is a name that the model does not know.
var ErrNotEnrolled = errors.New("no such person")

var errUntrained = fault.New(fault.ErrEmpty, "the model was neither trained nor loaded")

func newModel(p *pipeline, matcher gallery.Matcher, people []string, falseAccept float64) *Model {
	return &Model{p, matcher, people, falseAccept, threshold(matcher, falseAccept)}
}

// belowEveryScore is small enough that subtracting it keeps the order of scores.
const belowEveryScore = -1e6

func threshold(matcher gallery.Matcher, falseAccept float64) float64 {
	if falseAccept == 1 {
		return belowEveryScore
	}
	return matcher.Threshold(falseAccept)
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
		people[i] = Person{name, len(m.matcher.Gallery().Members[i])}
	}
	return people
}

// Recipe returns the recipe, with its defaults filled in.
func (m *Model) Recipe() Recipe {
	if m.pipeline == nil {
		return Recipe{}
	}
	return m.pipeline.recipe
}

// Threshold returns the least score that gets a name.
func (m *Model) Threshold() float64 { return m.threshold }

// FalseAccept returns the rate that the threshold was calibrated for.
func (m *Model) FalseAccept() float64 { return m.falseAccept }

// Enroll returns the model with more images, of new people or known ones, and a threshold to match.
// The standard recipe gives just the model that training on all the images would. Other recipes keep the
// basis that they were trained with. progress may be nil.
func (m *Model) Enroll(ctx context.Context, faces []Face, progress Progress) (*Model, error) {
	if m.pipeline == nil {
		return nil, errUntrained
	}
	owners, people, err := number(faces, m.people)
	if err != nil {
		return nil, err
	}
	features, err := m.pipeline.extractAll(ctx, faces, progress)
	if err != nil {
		return nil, err
	}
	entries, err := m.matcher.Entries(features)
	if err != nil {
		return nil, err
	}
	return m.with(m.matcher.Gallery().Plus(entries, owners), people)
}

// Forget returns the model without a person's name and images. Under the standard recipe, nothing of
// them remains. Other recipes keep their basis, which still reflects everyone it was trained on.
//
// Errors are ErrNotEnrolled, and ErrClasses for the last person.
func (m *Model) Forget(name string) (*Model, error) {
	gone := slices.Index(m.people, canonical(name))
	if gone < 0 {
		return nil, fmt.Errorf("%w: %q", ErrNotEnrolled, name)
	}
	if len(m.people) == 1 {
		return nil, fault.New(fault.ErrClasses, "%q is the only person left; delete the model instead", name)
	}
	all := m.matcher.Gallery()
	rest, _ := all.Subset(all.Where(func(_, person int) bool { return person != gone }))
	return m.with(rest, slices.Concat(m.people[:gone], m.people[gone+1:]))
}

func (m *Model) with(g gallery.Gallery, people []string) (*Model, error) {
	matcher, err := m.matcher.With(g)
	if err != nil {
		return nil, err
	}
	return newModel(m.pipeline, matcher, people, m.falseAccept), nil
}
