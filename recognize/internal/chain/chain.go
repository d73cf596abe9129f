package chain

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/subspace"
)

// Settings is a recipe's steps and what they depend on.
type Settings struct {
	Steps []Step
	// Rows and Cols are the shape of one image's features, for a step that works on matrices.
	Rows, Cols int

	Heat, Ridge float64
	Neighbors   int
	Seed        uint64
}

// Leading returns the recipe's first step if it is a random projection, and otherwise nil. It is applied as
// images are read, so that the wide features of a large gallery are never held together.
func (s Settings) Leading() (subspace.Pipeline, error) {
	if s.first() == 0 {
		return nil, nil
	}
	projection, err := s.projection(0, s.Rows*s.Cols)
	return subspace.Pipeline{projection}, err
}

// first is the number of the first step that Fit covers.
func (s Settings) first() int {
	if len(s.Steps) > 0 && s.Steps[0].random != nil {
		return 1
	}
	return 0
}

// Learns reports whether there is any step to fit.
func (s Settings) Learns() bool { return s.first() < len(s.Steps) }

// WithoutLearning returns the settings with the leading projection alone.
func (s Settings) WithoutLearning() Settings {
	s.Steps = s.Steps[:s.first()]
	return s
}

// Fit learns the steps after the leading projection. labels may be nil.
func (s Settings) Fit(ctx context.Context, x gallery.Rows, labels []int) (subspace.Pipeline, error) {
	if !s.Learns() {
		return nil, nil
	}
	var methods subspace.Chain
	for i := s.first(); i < len(s.Steps); i++ {
		methods = append(methods, s.method(i))
	}
	fitted, err := subspace.Fit(ctx, methods, gallery.Dense(x), labels)
	if err != nil {
		if cause := errors.Unwrap(err); len(methods) == 1 && cause != nil { // "step 1 of 1" says nothing
			err = cause
		}
		return nil, err
	}
	return fitted.(subspace.Pipeline), nil
}

// FitAvailable is Fit for a gallery that may have fewer directions than the recipe asks for, as when people
// have left it. Each method then keeps its default number, and if there is none to find, no step is fitted.
func (s Settings) FitAvailable(ctx context.Context, x gallery.Rows, labels []int) (subspace.Pipeline, error) {
	fitted, err := s.Fit(ctx, x, labels)
	if errors.Is(err, fault.ErrComponents) {
		s.Steps = slices.Clone(s.Steps)
		for i, step := range s.Steps {
			if step.random == nil {
				s.Steps[i] = Step{method: step.method}
			}
		}
		fitted, err = s.Fit(ctx, x, labels)
	}
	if errors.Is(err, fault.ErrComponents) || errors.Is(err, fault.ErrClasses) {
		return nil, nil
	}
	return fitted, err
}

// method adapts the i-th step to a recognizer, whose features and stored bases are float32.
func (s Settings) method(i int) subspace.MethodFunc {
	return func(ctx context.Context, x mat.Matrix, labels []int) (subspace.Model, error) {
		data, err := samples.View("the features", x)
		switch {
		case err != nil:
			return nil, err
		case s.Steps[i].random != nil:
			return s.projection(i, data.Cols)
		case s.Steps[i].OnImages():
			x = kernels.NewStack(data.Rows, s.Rows, s.Cols, data.Float64().Data)
		case !data.Single():
			x = gallery.Dense(dense.Convert[float32](data.Float64()))
		}
		model, err := subspace.Fit(ctx, s.Steps[i].learner(s), x, labels)
		if linear, ok := model.(*subspace.Linear); ok { // it must answer alike before and after saving
			return subspace.NewLinear(gallery.Dense(gallery.ToFloat32(linear.Basis())), linear.Mean())
		}
		return model, err
	}
}

// Apply runs x through fitted steps, of which there may be none. The result may be x itself.
func Apply(ctx context.Context, steps subspace.Pipeline, x gallery.Rows) (gallery.Rows, error) {
	if len(steps) == 0 {
		return x, nil
	}
	const batch = 960
	var out gallery.Rows
	for lo := 0; lo < x.Rows; lo += batch {
		rows := x.RowRange(lo, min(lo+batch, x.Rows))
		for _, step := range steps {
			y, err := step.Transform(gallery.Dense(rows))
			if err := cmp.Or(ctx.Err(), err); err != nil {
				return out, err
			}
			rows = gallery.ToFloat32(y)
		}
		if x.Rows <= batch {
			return rows, nil
		} else if lo == 0 {
			out = dense.New[float32](x.Rows, rows.Cols)
		}
		copy(out.From(lo, 0), rows.Data)
	}
	return out, nil
}

// Width returns the number of values that fitted steps make of an input of width in.
func Width(steps subspace.Pipeline, in int) int {
	if len(steps) == 0 {
		return in
	}
	_, out := steps[len(steps)-1].(interface{ Dims() (in, out int) }).Dims()
	return out
}

// maxRandomEntries bounds the random matrix, whose size comes from a recipe that may be untrusted.
const maxRandomEntries = 1 << 29

// projection draws the i-th step's random matrix for inputs of the given width.
func (s Settings) projection(i, width int) (*randproj.Projection, error) {
	k := cmp.Or(s.Steps[i].first, min(1000, width))
	if k > maxRandomEntries/width {
		return nil, fault.New(fault.ErrTooLarge, "a projection from %d values to %d has over %d entries; ask for fewer dims or a smaller size", width, k, maxRandomEntries)
	}
	return randproj.New(*s.Steps[i].random, width, k, s.Seed+uint64(i))
}

// learner returns the method of a step that is not random.
func (t Step) learner(s Settings) subspace.Method {
	if !t.OnImages() {
		return t.onVectors(t, s)
	}
	var two subspace.TwoSided
	if t.left != nil {
		two.Left = t.left(t.first, s)
	}
	if t.right != nil {
		two.Right = t.right(t.second, s)
	}
	return two
}
