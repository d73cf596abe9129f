package testkit

import (
	"cmp"
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/kernels"
)

// Shape is a number of images and their size.
type Shape struct{ N, Rows, Cols int }

// Subject is a model under test, for [Check].
type Subject struct {
	Name string
	// Fit returns something with a Transform method, for samples that are images of the given shape.
	Fit func(x mat.Matrix, labels []int, shape Shape) (any, error)
	// Learns says that Fit reads x, and Compares that it needs two classes.
	Learns, Compares bool
	// Rounding is how far two fits may differ, as a fraction of the largest feature. The default is 10⁻⁸.
	Rounding float64
}

// trial is a subject on data of one shape and precision.
type trial struct {
	Subject
	Shape
	large    Shape
	single   bool
	x        mat.Matrix
	labels   []int
	model    any
	features mat.Matrix
}

const (
	classes        = 4
	singleRounding = 2e-4
)

// Check runs every check in both precisions. The large shape must be enough to start threads.
func Check(t *testing.T, s Subject, small, large Shape) {
	for _, single := range []bool{false, true} {
		t.Run(fmt.Sprintf("%s/float32=%v", s.Name, single), func(t *testing.T) {
			c := newTrial(s, small, single)
			c.large = large
			for _, check := range checks {
				t.Run(check.name, func(t *testing.T) { check.run(t, c) })
			}
		})
	}
}

func newTrial(s Subject, shape Shape, single bool) *trial {
	if s.Rounding = cmp.Or(s.Rounding, 1e-8); single {
		s.Rounding = max(s.Rounding, singleRounding)
	}
	x, labels := Classes(shape.N, shape.Rows*shape.Cols, classes)
	c := &trial{Subject: s, Shape: shape, single: single, x: In(single, x), labels: labels}
	c.model = Must(c.fit(c.x, labels))
	c.features = Must(transform(c.model, c.x))
	return c
}

func (c *trial) fit(x mat.Matrix, labels []int) (any, error) { return c.Fit(x, labels, c.Shape) }

// refit returns the features of the trial's samples under a model fitted afresh on x.
func (c *trial) refit(x mat.Matrix, labels []int) mat.Matrix {
	return Must(transform(Must(c.fit(x, labels)), c.x))
}

// errorsOn returns the errors of Transform on x and, if the subject learns, of Fit.
func (c *trial) errorsOn(x mat.Matrix) []error {
	errs := []error{Err(transform(c.model, x))}
	if c.Learns {
		errs = append(errs, Err(c.fit(x, c.labels)))
	}
	return errs
}

type (
	transformer[M mat.Matrix] interface{ Transform(mat.Matrix) (M, error) }
	filler[M mat.Matrix]      interface{ TransformTo(M, mat.Matrix) error }
)

func transform(model any, x mat.Matrix) (mat.Matrix, error) {
	if m, ok := model.(transformer[*kernels.Dense32]); ok {
		return m.Transform(x)
	}
	return model.(transformer[*mat.Dense]).Transform(x)
}

// destination is a buffer of the type that a model fills.
type destination struct {
	mat.Matrix
	fill func(x mat.Matrix) error
}

// into wraps dst, or reports that the model cannot fill one of its type.
func into[M mat.Matrix](model any, dst M) (destination, bool) {
	m, ok := model.(filler[M])
	return destination{dst, func(x mat.Matrix) error { return m.TransformTo(dst, x) }}, ok
}

// pickDestination returns whichever buffer the model can fill, and skips the test if it has no TransformTo.
func pickDestination(t *testing.T, model any, double *mat.Dense, single *kernels.Dense32) destination {
	dst, ok := into(model, double)
	if !ok {
		if dst, ok = into(model, single); !ok {
			t.Skip("no TransformTo")
		}
	}
	return dst
}
