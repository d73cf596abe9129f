package subspace

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/kernels"
)

// Model maps samples to features. [Linear], [Bilinear], [Pipeline] and random projections are models.
type Model interface {
	// Transform returns a row of features for each row of x.
	Transform(x mat.Matrix) (*mat.Dense, error)
}

// Method is a way to learn a [Model]: any method of this package, a [Chain] of them, [Fixed] or [Fixed32].
// [MethodFunc] makes a Method of your own.
type Method interface {
	learn(ctx context.Context, x mat.Matrix, labels []int) (Model, error)
}

// Fit learns from the rows of x and, where the method wants them, their labels. The model has the type
// that the method's own Fit returns.
//
// If ctx ends first, Fit returns its error within about 0.2 s, and no longer reads x. A factorisation that
// cannot be interrupted, such as one in LAPACK, then runs to its end in the background.
func Fit(ctx context.Context, method Method, x mat.Matrix, labels []int) (Model, error) {
	if method == nil {
		return nil, fault.New(fault.ErrSetting, "the method is nil")
	} else if err := ctx.Err(); err != nil {
		return nil, err
	}
	model, err := method.learn(ctx, x, labels)
	if err != nil {
		return nil, err
	}
	return model, nil
}

// MethodFunc is a method of your own. It gets the samples as they were given, or as the step before it in a
// chain has transformed them, and must not modify them. [NewLinear] and [NewBilinear] make models.
type MethodFunc func(ctx context.Context, x mat.Matrix, labels []int) (Model, error)

func (f MethodFunc) learn(ctx context.Context, x mat.Matrix, labels []int) (Model, error) {
	if f == nil {
		return nil, fault.New(fault.ErrSetting, "the MethodFunc is nil")
	}
	model, err := f(ctx, x, labels)
	if err == nil && model == nil {
		err = fault.New(fault.ErrEmpty, "the MethodFunc returned no model and no error")
	}
	return model, err
}

// Fixed is a step that has nothing to learn, such as a random projection.
type Fixed struct{ Model Model }

func (f Fixed) learn(context.Context, mat.Matrix, []int) (Model, error) {
	if f.Model == nil {
		return nil, errUnfitted
	}
	return f.Model, nil
}

// Model32 is a model whose features are float32, such as a Gabor bank.
type Model32 interface {
	Transform(x mat.Matrix) (*kernels.Dense32, error)
}

// Fixed32 is [Fixed] for a [Model32]. The next step gets its features in float32. It is also the [Model]
// that a [Pipeline] holds for that step.
type Fixed32 struct{ Model Model32 }

func (f Fixed32) learn(context.Context, mat.Matrix, []int) (Model, error) {
	if f.Model == nil {
		return nil, errUnfitted
	}
	return f, nil
}

// Transform returns the model's features in float64.
func (f Fixed32) Transform(x mat.Matrix) (*mat.Dense, error) { return Pipeline{f}.Transform(x) }

// Chain fits each method on the features that those before it give.
type Chain []Method

// Fit learns from the rows of x and, where a method wants them, their labels.
func (c Chain) Fit(x mat.Matrix, labels []int) (Pipeline, error) {
	return c.fit(context.Background(), x, labels)
}

func (c Chain) learn(ctx context.Context, x mat.Matrix, labels []int) (Model, error) {
	return c.fit(ctx, x, labels)
}

func (c Chain) fit(ctx context.Context, x mat.Matrix, labels []int) (Pipeline, error) {
	if len(c) == 0 {
		return nil, fault.New(fault.ErrSetting, "the chain has no method")
	}
	var models Pipeline
	for i, method := range c {
		model, err := Fit(ctx, method, x, labels)
		if err == nil && i < len(c)-1 {
			x, err = transform(ctx, model, x)
		}
		if err != nil && err == ctx.Err() { //nolint:errorlint // callers compare the context's own error
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("step %d of %d: %w", i+1, len(c), err)
		}
		models = append(models, model)
	}
	return models, nil
}
