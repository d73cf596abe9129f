package subspace

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/kernels"
)

// Model maps samples to features. [Linear], [Bilinear], [Pipeline] and random projections are models.
type Model interface {
	// Transform returns a row of features for each row of x.
	Transform(x mat.Matrix) (*mat.Dense, error)
}

// Method is a step of a [Chain]: any method of this package, or [Fixed].
type Method interface {
	step(x mat.Matrix, labels []int) (Model, error)
}

func (p PCA) step(x mat.Matrix, labels []int) (Model, error)            { return p.Fit(x, labels) }
func (l LDA) step(x mat.Matrix, labels []int) (Model, error)            { return l.Fit(x, labels) }
func (l LPP) step(x mat.Matrix, labels []int) (Model, error)            { return l.Fit(x, labels) }
func (c ICA) step(x mat.Matrix, labels []int) (Model, error)            { return c.Fit(x, labels) }
func (f Fisherfaces) step(x mat.Matrix, labels []int) (Model, error)    { return f.Fit(x, labels) }
func (l Laplacianfaces) step(x mat.Matrix, labels []int) (Model, error) { return l.Fit(x, labels) }

func (t TwoSided) step(x mat.Matrix, labels []int) (Model, error) {
	images, ok := x.(*kernels.Stack)
	if !ok {
		return nil, fault.New(fault.ErrShape, "TwoSided needs a Stack of images, so it can only come first")
	}
	return t.Fit(images, labels)
}

// Fixed is a step that has nothing to learn, such as a random projection.
type Fixed struct{ Model Model }

func (f Fixed) step(mat.Matrix, []int) (Model, error) {
	if f.Model == nil {
		return nil, errUnfitted
	}
	return f.Model, nil
}

// Chain fits each method on the features that those before it give.
type Chain []Method

// Fit learns from the rows of x and, where a method wants them, their labels.
func (c Chain) Fit(x mat.Matrix, labels []int) (Pipeline, error) {
	if len(c) == 0 {
		return nil, fault.New(fault.ErrSetting, "the chain has no method")
	}
	var models Pipeline
	for i, method := range c {
		if method == nil {
			return nil, fault.New(fault.ErrSetting, "step %d of the chain is nil", i+1)
		}
		model, err := method.step(x, labels)
		if err == nil && i < len(c)-1 {
			x, err = model.Transform(x)
		}
		if err != nil {
			return nil, fmt.Errorf("step %d of %d: %w", i+1, len(c), err)
		}
		models = append(models, model)
	}
	return models, nil
}

// Pipeline is the fitted steps of a chain, which are inspected and marshalled one by one.
type Pipeline []Model

// Transform runs the rows of x through every step, and returns the first error of any.
func (p Pipeline) Transform(x mat.Matrix) (y *mat.Dense, err error) {
	if len(p) == 0 || slices.Contains(p, nil) {
		return nil, errUnfitted
	}
	for _, model := range p {
		if y, err = model.Transform(x); err != nil {
			return nil, err
		}
		x = y
	}
	return y, nil
}
