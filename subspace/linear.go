package subspace

import (
	"context"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
)

// Linear is the map y = Basis·(x − Mean) from d values to k. It is safe for concurrent use.
type Linear struct {
	mean   []float64
	basis  samples.Matrix // k×d; float32 only where the data was, and that is accurate enough
	values []float64
	// totalVariance is that of the data, in a model from PCA, and otherwise zero.
	totalVariance float64
	derived       *derived
}

// derived caches quantities that are computed from a model on first use.
type derived struct {
	scoresOnce, gramOnce sync.Once
	meanScores           []float64
	gramFactor           dense.Mat[float64]
	dependent            bool
}

func newLinear(basis samples.Matrix, mean, values []float64, totalVariance float64) *Linear {
	return &Linear{mean, basis, values, totalVariance, &derived{}}
}

// meanScores returns Basis·Mean.
func (m *Linear) meanScores() []float64 {
	m.derived.scoresOnce.Do(func() {
		scores := dense.New[float64](1, m.basis.Rows)
		project[float64](scores, new(samples.Of("", dense.Of(1, len(m.mean), m.mean))), &m.basis, nil)
		m.derived.meanScores = scores.Data
	})
	return m.derived.meanScores
}

// gramFactor returns the Cholesky factor of Basis·Basisᵀ.
func (m *Linear) gramFactor() (dense.Mat[float64], error) {
	d := m.derived
	d.gramOnce.Do(func() {
		d.gramFactor = gram[float64](&m.basis, nil, nil)
		d.dependent = linalg.Cholesky(d.gramFactor, 1e-13) != nil
	})
	if d.dependent {
		return d.gramFactor, fault.New(fault.ErrNotPositiveDefinite, "the directions are not independent")
	}
	return d.gramFactor, nil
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
		return nil, samples.Of("mean", dense.Of(1, len(mean), mean)).NonFiniteError()
	}
	m := newLinear(b.Flat().Clone(), make([]float64, b.Cols), nil, 0)
	copy(m.mean, mean)
	return m, nil
}

// finish returns the model of basis, after flipping signs in place so that the largest entry of each row is positive.
func finish[T simd.Float](basis dense.Mat[T], mean, values []float64) (*Linear, error) {
	if !linalg.Orient(basis) {
		return nil, errOverflow
	}
	return newLinear(samples.Of("basis", basis), mean, values, 0), nil
}

// Dims returns d and k.
func (m *Linear) Dims() (in, out int) { return m.basis.Cols, m.basis.Rows }

// Mean returns a copy of the d values that are subtracted from each sample.
func (m *Linear) Mean() []float64 { return slices.Clone(m.mean) }

// Basis returns a copy of the directions as a k×d matrix, best first.
func (m *Linear) Basis() *mat.Dense { return samples.Dense(m.basis.Float64()) }

// Values returns a copy of each direction's eigenvalue, or nil if the method has none.
func (m *Linear) Values() []float64 { return slices.Clone(m.values) }

// VarianceRatios returns the fraction of the data's total variance that each direction explains, for a
// model from PCA. It is nil for other models, and for those stored by the first release.
func (m *Linear) VarianceRatios() []float64 {
	if m.totalVariance == 0 {
		return nil
	}
	return floats.ScaleTo(make([]float64, len(m.values)), 1/m.totalVariance, m.values)
}

// Truncate returns the model of the first k directions, which shares this one's storage.
// The error is ErrComponents.
func (m *Linear) Truncate(k int) (*Linear, error) {
	if k < 1 || k > m.basis.Rows {
		return nil, fault.New(fault.ErrComponents, "%d asked for, and the model has 1 to %d", k, m.basis.Rows)
	}
	return newLinear(m.basis.RowRange(0, k), m.mean, m.values[:min(k, len(m.values))], m.totalVariance), nil
}

// Transform maps each row of the n×d matrix x, and returns n×k. A sparse x costs only its non-zeros.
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
	single, _ := samples.Raw[float32](m.basis)
	double, _ := samples.Raw[float64](m.basis)
	switch rows, sparse := in.Sparse(); {
	case sparse && m.basis.Single():
		sparseProject(out, rows, single, m.meanScores())
	case sparse:
		sparseProject(out, rows, double, m.meanScores())
	case m.basis.Single() && in.Single():
		project[float32](out, &in, &m.basis, m.mean)
	default: // float64 input keeps its precision through a float32 basis, and its range too
		project[float64](out, &in, &m.basis, m.mean)
	}
	if in.Err() != nil || !samples.Finite(out) {
		return in.NonFiniteError()
	}
	return nil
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
	gramFactor, err := m.gramFactor()
	if err != nil {
		return nil, err
	}
	weights := y.Float64().Transposed()
	linalg.Potrs(gramFactor, weights)
	x := combine[float64](weights.Transposed(), &m.basis, nil)
	for i := range x.Rows {
		simd.Accumulate(x.Row(i), m.mean, 1)
	}
	if !samples.Finite(x) {
		return nil, y.NonFiniteError()
	}
	return samples.Dense(x), nil
}

// compose returns the model whose basis is weights·Basis, with m's mean.
func (m *Linear) compose(ctx context.Context, weights dense.Mat[float64], values []float64) (model *Linear, err error) {
	if basis := m.basis.Until(ctx); basis.Single() {
		model, err = finish(combine[float32](weights, &basis, nil), m.mean, values)
	} else {
		model, err = finish(combine[float64](weights, &basis, nil), m.mean, values)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return model, err
}
