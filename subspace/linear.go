package subspace

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Linear is the map y = Basis·(x − Mean) from d values to k. It is safe for concurrent use.
type Linear struct {
	mean   []float64
	basis  samples.Matrix // k×d; float32 only where the data was and the answer stays right
	values []float64
}

var (
	errUnfitted = fault.New(fault.ErrEmpty, "the model has not been fitted")
	errOverflow = fault.New(fault.ErrNotFinite, "the directions overflow; scale the data nearer to 1")
)

// NewLinear returns the model with a copy of the given k×d basis, a direction to a row, and of a mean of
// d values, which may be nil. Errors are ErrEmpty, ErrShape and ErrNotFinite.
func NewLinear(basis mat.Matrix, mean []float64) (*Linear, error) {
	b, err := samples.View("basis", basis)
	if err != nil {
		return nil, err
	}
	if _, err := b.MaxAbs(); err != nil {
		return nil, err
	}
	if mean != nil && len(mean) != b.Cols {
		return nil, fault.New(fault.ErrShape, "a mean of %d values for directions of %d", len(mean), b.Cols)
	}
	if !simd.Finite(mean) {
		return nil, samples.Of("mean", dense.Of(1, len(mean), mean)).Blame()
	}
	m := &Linear{mean: make([]float64, b.Cols), basis: b.Flat().Clone()}
	copy(m.mean, mean)
	return m, nil
}

// finish orients the directions of a new model.
func finish[T simd.Float](basis dense.Mat[T], mean, values []float64) (*Linear, error) {
	if !linalg.Orient(basis) {
		return nil, errOverflow
	}
	return &Linear{mean, samples.Of("basis", basis), values}, nil
}

// Dims returns d and k.
func (m *Linear) Dims() (in, out int) { return m.basis.Cols, m.basis.Rows }

// Mean returns a copy of the d values that are subtracted from each sample.
func (m *Linear) Mean() []float64 { return slices.Clone(m.mean) }

// Basis returns a copy of the directions as a k×d matrix, best first.
func (m *Linear) Basis() *mat.Dense { return samples.Dense(m.basis.Float64()) }

// Values returns a copy of each direction's eigenvalue, or nil if the method has none.
func (m *Linear) Values() []float64 { return slices.Clone(m.values) }

// Truncate returns the model of the first k directions, which shares this one's storage.
// The error is ErrComponents.
func (m *Linear) Truncate(k int) (*Linear, error) {
	if k < 1 || k > m.basis.Rows {
		return nil, fault.New(fault.ErrComponents, "%d asked for, and the model has 1 to %d", k, m.basis.Rows)
	}
	return &Linear{m.mean, m.basis.RowRange(0, k), m.values[:min(k, len(m.values))]}, nil
}

// Transform maps each row of the n×d matrix x, and returns n×k.
//
// Errors are ErrEmpty, ErrShape, ErrNotFinite and ErrTooLarge.
func (m *Linear) Transform(x mat.Matrix) (*mat.Dense, error) { return samples.Fresh(m.TransformTo, x) }

// TransformTo is Transform into dst, which is n×k or empty. After an error, its contents are arbitrary.
func (m *Linear) TransformTo(dst *mat.Dense, x mat.Matrix) error {
	if m == nil || m.mean == nil {
		return errUnfitted
	}
	in, err := samples.ViewWidth("x", x, m.basis.Cols)
	if err != nil {
		return err
	}
	out, err := samples.Output(dst, in, m.basis.Rows)
	if err != nil {
		return err
	}
	// Float64 input keeps its precision through a float32 basis, and its range too.
	if m.basis.Single() && in.Single() {
		project[float32](out, &in, m)
	} else {
		project[float64](out, &in, m)
	}
	if !samples.Finite(out) {
		return in.Blame()
	}
	return nil
}

// project centres a block at a time, and multiplies it while it is in cache.
func project[T simd.Float](out dense.Mat[float64], x *samples.Matrix, m *Linear) {
	height := dense.EvenStep(x.Rows, 240, 6)
	width := max(256, min(4096, (64<<10)/height)/256*256)
	chunks, nanos := (x.Cols+width-1)/width, dense.Nanos[T](min(x.Rows, height), out.Cols, x.Cols)
	linalg.Spread(out, height, chunks, nanos, func(dst dense.Mat[float64], first, lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		width := min(width, x.Cols)
		block, sums := dense.Borrow[T](&arena, dst.Rows, width), dense.Borrow[T](&arena, dst.Rows, dst.Cols)
		spare := samples.Spare[T](&arena, &m.basis, dst.Cols, width)
		dst.Clear()
		for j := lo * width; j < min(hi*width, x.Cols); j += width {
			n := min(width, x.Cols-j)
			samples.Load(block.ColRange(0, n), x, first, j, m.mean)
			linalg.Gemm(sums, block.ColRange(0, n), samples.Block(spare.ColRange(0, n), &m.basis, 0, j), dense.TransB|dense.Serial)
			dense.Accumulate(dst, sums, 1)
		}
	})
}

// Reconstruct returns, for each row of the n×k scores, the point nearest to the mean that has those
// scores. For PCA that is the best approximation of the original sample, whitened or not.
//
// Errors are those of Transform, and ErrNotPositiveDefinite if the directions are not independent.
func (m *Linear) Reconstruct(scores mat.Matrix) (*mat.Dense, error) {
	if m == nil || m.mean == nil {
		return nil, errUnfitted
	}
	y, err := samples.ViewWidth("scores", scores, m.basis.Rows)
	if err != nil {
		return nil, err
	}
	if err := samples.CheckResult[float64](y.Rows, m.basis.Cols); err != nil {
		return nil, err
	}
	overlaps, weights := gram[float64](&m.basis, nil), y.Float64().Transposed()
	if linalg.Cholesky(overlaps, 1e-13) != nil {
		return nil, fault.New(fault.ErrNotPositiveDefinite, "the directions are not independent")
	}
	linalg.Potrs(overlaps, weights)
	x := combine[float64](weights.Transposed(), &m.basis, nil)
	for i := range x.Rows {
		simd.Accumulate(x.Row(i), m.mean, 1)
	}
	if !samples.Finite(x) {
		return nil, y.Blame()
	}
	return samples.Dense(x), nil
}

// mixed returns the model whose directions are the given combinations of m's, one to a row.
func (m *Linear) mixed(weights dense.Mat[float64], values []float64) (*Linear, error) {
	if m.basis.Single() {
		return finish(combine[float32](weights, &m.basis, nil), m.mean, values)
	}
	return finish(combine[float64](weights, &m.basis, nil), m.mean, values)
}
