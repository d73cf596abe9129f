package testkit

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/kernels"
)

var checks = []struct {
	name string
	run  func(*testing.T, *trial)
}{
	{"empty input", emptyInput},
	{"not finite", notFinite},
	{"overflow", overflow},
	{"one sample", oneSample},
	{"one class", oneClass},
	{"wrong width", wrongWidth},
	{"views equal copies", views},
	{"precisions agree", precisions},
	{"batch equals rows", batchEqualsRows},
	{"input unchanged", inputUnchanged},
	{"save and load", saveAndLoad},
	{"zero value", zeroValue},
	{"destinations", destinations},
	{"256 goroutines", concurrentUse},
	{"any number of threads", threads},
	{"largest entry positive", oriented},
	{"small calls start no goroutines", noGoroutines},
}

func emptyInput(t *testing.T, c *trial) {
	for _, x := range Absent() {
		for _, err := range c.errorsOn(x) {
			require.ErrorIs(t, err, kernels.ErrEmpty, "%T", x)
		}
	}
}

func notFinite(t *testing.T, c *trial) {
	d := c.Rows * c.Cols
	for _, at := range [][2]int{{0, 0}, {0, d - 1}, {c.N / 2, d / 3}, {c.N - 1, 0}, {c.N - 1, d - 1}} {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			x := mat.DenseCopyOf(c.x)
			x.Set(at[0], at[1], bad)
			for _, err := range c.errorsOn(In(c.single, x)) {
				require.ErrorIs(t, err, kernels.ErrNotFinite)
				require.ErrorContains(t, err, fmt.Sprintf("row %d, column %d", at[0], at[1]))
			}
			require.ErrorIs(t, Err(transform(c.model, In(c.single, Span(x, at[0], at[0]+1)))), kernels.ErrNotFinite)
		}
	}
}

func overflow(t *testing.T, c *trial) {
	limit := map[bool]float64{false: math.MaxFloat64, true: math.MaxFloat32}[c.single]
	x := In(c.single, Affine(c.x, 0.99*limit/MaxAbs(c.x), 0))
	for _, fresh := range []bool{false, true} {
		model, err := c.model, error(nil)
		if fresh {
			model, err = c.fit(x, c.labels)
		}
		var y mat.Matrix
		if err == nil {
			y, err = transform(model, x)
		}
		if err != nil {
			require.ErrorIs(t, err, kernels.ErrNotFinite)
		} else {
			require.True(t, MaxAbs(y) > 0 && MaxAbs(y) <= math.MaxFloat64, "features as large as %g", MaxAbs(y))
		}
	}
}

func oneSample(t *testing.T, c *trial) {
	err := Err(c.fit(In(c.single, Span(c.x, 0, 1)), c.labels[:1]))
	if c.Learns {
		require.True(t, errors.Is(err, kernels.ErrComponents) || errors.Is(err, kernels.ErrClasses), err)
	} else {
		require.NoError(t, err)
	}
}

func oneClass(t *testing.T, c *trial) {
	if labels := make([]int, c.N); c.Compares {
		require.ErrorIs(t, Err(c.fit(c.x, labels)), kernels.ErrClasses)
		require.ErrorIs(t, Err(c.fit(c.x, c.labels[1:])), kernels.ErrShape)
		require.ErrorIs(t, Err(c.fit(c.x, nil)), kernels.ErrShape)
	} else {
		require.Positive(t, MaxAbs(c.refit(c.x, labels)))
	}
}

func wrongWidth(t *testing.T, c *trial) {
	for _, d := range []int{1, c.Rows*c.Cols - 1, c.Rows*c.Cols + 1} {
		require.ErrorIs(t, Err(transform(c.model, In(c.single, mat.NewDense(2, d, nil)))), kernels.ErrShape)
	}
	require.ErrorIs(t, Err(transform(c.model, kernels.NewDense32(2, c.Rows*c.Cols, []float32{1}))), kernels.ErrShape)
}

func views(t *testing.T, c *trial) {
	for _, view := range []mat.Matrix{Strided(c.x), In(c.single, c.x.T()).T(), Images(c.x, c.Rows), struct{ mat.Matrix }{c.x}} {
		Close(t, c.features, Must(transform(c.model, view)), c.Rounding, "transform", reflect.TypeOf(view))
		Close(t, c.features, c.refit(view, c.labels), c.Rounding, "fit", reflect.TypeOf(view))
	}
}

func precisions(t *testing.T, c *trial) {
	other := In(!c.single, c.x)
	Close(t, c.features, Must(transform(c.model, other)), singleRounding)
	Close(t, c.features, c.refit(other, c.labels), max(c.Rounding, singleRounding))
}

func batchEqualsRows(t *testing.T, c *trial) {
	for i := range c.N {
		Within(t, Span(c.features, i, i+1), Must(transform(c.model, In(c.single, Span(c.x, i, i+1)))), c.Rounding*MaxAbs(c.features), i)
	}
}

func inputUnchanged(t *testing.T, c *trial) {
	x, labels := In(c.single, c.x), slices.Clone(c.labels)
	model := Must(c.fit(x, labels))
	before := Must(transform(model, x))
	Within(t, c.x, x, 0)
	require.Equal(t, c.labels, labels)
	if single, ok := x.(*kernels.Dense32); ok {
		clear(single.RawMatrix32().Data)
	} else {
		x.(*mat.Dense).Zero()
	}
	Within(t, before, Must(transform(model, c.x)), 0, "the model aliases its input")
}

func saveAndLoad(t *testing.T, c *trial) {
	stored, ok := c.model.(Stored)
	if !ok {
		t.Skip("only a pointer to it can be loaded")
	}
	Within(t, c.features, Must(transform(Reloaded(t, stored), c.x)), 0)
	RefusesDamage(t, stored)
}

func zeroValue(t *testing.T, c *trial) {
	for _, model := range []any{zero(c.model), reflect.Zero(reflect.TypeOf(c.model)).Interface()} {
		require.ErrorIs(t, Err(transform(model, c.x)), kernels.ErrEmpty)
		if stored, ok := model.(Stored); ok {
			require.ErrorIs(t, Err(stored.MarshalBinary()), kernels.ErrEmpty)
		}
	}
}

func destinations(t *testing.T, c *trial) {
	n, k := c.features.Dims()
	dirty := func(rows, cols int) destination {
		junk := Fill(rows, cols, func(int, int) float64 { return math.NaN() })
		return pickDestination(t, c.model, Strided(junk), Single(junk))
	}
	for _, dst := range []destination{dirty(n, k), pickDestination(t, c.model, &mat.Dense{}, &kernels.Dense32{})} {
		require.NoError(t, dst.fill(c.x))
		Within(t, c.features, dst, 0)
	}
	require.ErrorIs(t, dirty(n+1, k).fill(c.x), kernels.ErrShape)
	require.ErrorIs(t, dirty(n, k+1).fill(c.x), kernels.ErrShape)
	require.ErrorIs(t, pickDestination(t, c.model, nil, nil).fill(c.x), kernels.ErrEmpty)

	d := c.Rows * c.Cols
	double, single := make([]float64, n*(d+k)), make([]float32, n*(d+k))
	dst := pickDestination(t, c.model, mat.NewDense(n, k, double[n*d-1:][:n*k]), kernels.NewDense32(n, k, single[n*d-1:][:n*k]))
	var x mat.Matrix = mat.NewDense(n, d, double[:n*d])
	if _, ok := dst.Matrix.(*kernels.Dense32); ok {
		x = kernels.NewDense32(n, d, single[:n*d])
	}
	require.ErrorIs(t, dst.fill(x), kernels.ErrShape, "dst overlaps x by one element")
}

// concurrentUse has one goroutine in eight fit its own model while the rest use the same one.
func concurrentUse(t *testing.T, c *trial) {
	few, want := In(c.single, Span(c.x, 0, 5)), Span(c.features, 0, 5)
	for _, got := range Crowd(func(i int) mat.Matrix {
		if i%8 == 0 {
			return Must(transform(Must(c.fit(c.x, c.labels)), few))
		}
		return Must(transform(c.model, few))
	}) {
		Within(t, want, got, c.Rounding*MaxAbs(want))
	}
}

func threads(t *testing.T, c *trial) {
	large := newTrial(c.Subject, c.large, c.single)
	for _, n := range Threads {
		OnThreads(n, func() { Close(t, large.features, large.refit(large.x, large.labels), c.Rounding, n, "threads") })
	}
}

func oriented(t *testing.T, c *trial) {
	switch model := c.model.(type) {
	case interface{ Basis() *mat.Dense }:
		Oriented(t, model.Basis())
	case interface {
		Left() *kernels.Eigen
		Right() *kernels.Eigen
	}:
		for _, side := range []*kernels.Eigen{model.Left(), model.Right()} {
			if side != nil {
				Oriented(t, side.Vectors.T())
			}
		}
	default:
		t.Skip("no learned directions")
	}
}

func noGoroutines(t *testing.T, c *trial) {
	x := In(c.single, Span(c.x, 0, 1))
	require.Zero(t, Goroutines(func() { Must(transform(c.model, x)) }))
}

// FillsInPlace requires that TransformTo, once warmed up, allocates under 1% of its input and output counted as float32.
func FillsInPlace(t *testing.T, model any, x mat.Matrix) {
	NeedPools(t)
	dst := pickDestination(t, model, &mat.Dense{}, &kernels.Dense32{})
	bytes := Steady(func() { require.NoError(t, dst.fill(x)) })
	n, d := x.Dims()
	_, k := dst.Dims()
	t.Logf("%T on %T: %.0f bytes", model, x, bytes)
	require.Less(t, bytes, 0.04*float64(n*(d+k)))
}
