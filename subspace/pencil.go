package subspace

import (
	"cmp"
	"context"
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// directions are solutions of an eigenproblem, best first.
type directions struct {
	rows   dense.Mat[float64] // of unit length
	values []float64
}

// pivotTolerance is the fraction of its diagonal element below which a Cholesky pivot counts as zero.
const pivotTolerance = 1e-11

// factorWithRidge overwrites b with the Cholesky factor of b + ρI, and returns ρ. It tries ρ = ridge first.
// After each failure it multiplies ρ by 100, and raises it to least if it is smaller.
func factorWithRidge(b dense.Mat[float64], ridge, least float64) (float64, error) {
	var arena scratch.Arena
	defer arena.Release()
	original := dense.Borrow[float64](&arena, b.Rows, b.Cols)
	dense.ScaleUpper(original, b, 1)
	for range 8 {
		if b.AddDiagonal(ridge); linalg.Cholesky(b, pivotTolerance) == nil {
			return ridge, nil
		}
		dense.ScaleUpper(b, original, 1)
		ridge = max(100*ridge, least)
	}
	return 0, fault.New(fault.ErrNotPositiveDefinite, "no ridge makes the right-hand matrix invertible")
}

// solveGeneralized solves A·v = λ·B·v for positive semi-definite A and B, and returns unit directions from
// the given end of the spectrum. It may overwrite A.
//
// Where B is singular, as it is for images with a black border, it leaves out the common null space of A and B.
// From the largest end it also leaves out the directions with λ = 0, unless they are requested.
func solveGeneralized(ctx context.Context, a, b dense.Mat[float64], requested, defaultK int, end linalg.End) (directions, error) {
	return runCancellable(ctx, a.Rows, func() (directions, error) { return generalizedDirections(ctx, a, b, requested, defaultK, end) })
}

// generalizedDirections is the body of solveGeneralized.
func generalizedDirections(ctx context.Context, a, b dense.Mat[float64], requested, defaultK int, end linalg.End) (directions, error) {
	if !(a.Trace()+b.Trace() > minScatter) {
		return directions{}, errNoDirection
	}
	tolerance := 1e-9 * eigenvalueScale(a, b)
	pairs := min(cmp.Or(requested, defaultK)+1, b.Rows) // one extra shows whether the last is tied
	p, err := newDefinitePencil(ctx, a, b, pairs, end)
	if err != nil {
		return directions{}, err
	}
	k, err := numComponents(requested, defaultK, p.a.Rows)
	if err != nil {
		return directions{}, err
	}
	e, err := sygvBreakingTies(ctx, p.a, p.u, k, end, tolerance)
	if err != nil {
		return directions{}, err
	}
	if end == linalg.Largest {
		// A ratio of scatters under Epsilon is rounding error, whatever the other eigenvalues are.
		nonZero := numericalRank(e.Values, max(tolerance, dense.Epsilon), p.a.Rows)
		if nonZero == 0 || requested == 0 {
			if k, err = numComponents(requested, defaultK, nonZero); err != nil {
				return directions{}, err
			}
		}
	}
	return p.unitDirections(e, k), nil
}

// definitePencil is the problem A·v = λ·UᵀU·v, for an invertible upper triangular U.
type definitePencil struct {
	a, u dense.Mat[float64]
	// q, unless it is empty, is the basis that the problem was restricted to: v stands for Q·v.
	q dense.Mat[float64]
}

// newDefinitePencil factors B = UᵀU, for a solve of the given number of pairs. If B is singular, it restricts
// both matrices to the range of A + B, and adds a ridge to B where that needs one.
func newDefinitePencil(ctx context.Context, a, b dense.Mat[float64], pairs int, end linalg.End) (definitePencil, error) {
	if u := b.Clone(); linalg.FactorPencil(u, pivotTolerance, pairs) == nil {
		return definitePencil{a: a, u: u}, nil
	}
	sum := a.Clone()
	dense.Accumulate(sum, b, 1)
	scales := equilibrate(sum)
	e, err := linalg.Syev(ctx, sum, sum.Rows, linalg.Largest)
	if err != nil {
		return definitePencil{}, err
	}
	q := e.Vectors.ColRange(0, numericalRank(e.Values, 1e-13*e.Values[0], sum.Rows))
	scaleRows(q, scales)
	p := definitePencil{a: congruence(a, q), u: congruence(b, q), q: q}

	least, ridge := minRidge*sum.Trace()/float64(sum.Rows), 0.0
	if end == linalg.Largest { // B may vanish where A does not, and those directions must come first
		ridge = least
	}
	_, err = factorWithRidge(p.u, ridge, least)
	return p, err
}

// unitDirections returns the first k eigenvectors in the original coordinates, at unit length, with their
// eigenvalues clamped at zero.
func (p definitePencil) unitDirections(e linalg.Eigen, k int) directions {
	vectors := e.Vectors.ColRange(0, k)
	d := directions{vectors.Transposed(), e.Values[:k]}
	if p.q.Data != nil {
		d.rows = dense.New[float64](k, p.q.Rows)
		linalg.Gemm(d.rows, vectors, p.q, dense.TransA|dense.TransB)
	}
	for i := range k {
		row := d.rows.Row(i)
		simd.Scale(row, row, dense.UnitScale(simd.MaxAbs(row))) // so that its squares cannot overflow
		linalg.Normalize(row)
		d.values[i] = max(0, d.values[i])
	}
	return d
}

// eigenvalueScale is the mean of Aⱼⱼ/(Aⱼⱼ + Bⱼⱼ): a scale for the eigenvalues that no column's unit changes.
func eigenvalueScale(a, b dense.Mat[float64]) (mean float64) {
	for j := range a.Rows {
		if element := a.At(j, j); element > 0 {
			mean += element / (element + b.At(j, j)) / float64(a.Rows)
		}
	}
	return mean
}

// equilibrate scales the semi-definite m in place to a unit diagonal (Jacobi scaling), and returns the scales.
// It does so only if m is so graded that its small rows would pass for rounding error, and otherwise returns nil.
func equilibrate(m dense.Mat[float64]) (scales []float64) {
	graded, trace := false, m.Trace()
	scales = make([]float64, m.Rows)
	for j := range scales {
		if element := m.At(j, j); element > minScatter {
			scales[j], graded = 1/math.Sqrt(element), graded || element < wellResolved*trace
		}
	}
	if !graded {
		return nil
	}
	scaleRows(m, scales)
	scaleColumns(m, scales)
	return scales
}

// sygvBreakingTies returns at least k eigenpairs of A·v = λ·UᵀU·v, and may overwrite A. Eigenvalues within the
// tolerance of each other, or of zero, count as repeated. Rounding would decide the basis of a repeated
// eigenvalue's eigenspace, so it is replaced by the one that is also orthogonal, shortest vector first.
func sygvBreakingTies(ctx context.Context, a, u dense.Mat[float64], k int, end linalg.End, tolerance float64) (linalg.Eigen, error) {
	e, err := linalg.Sygv(ctx, a.Clone(), u, min(k+1, a.Rows), end)
	if err != nil {
		return e, err
	}
	tolerance = max(tolerance, resolution(a.Rows)*e.Values[0])
	tied := func(i int) bool { // with the value before
		return math.Abs(e.Values[i]-e.Values[i-1]) <= tolerance || max(e.Values[i], e.Values[i-1]) <= tolerance
	}
	if k+1 < a.Rows && tied(k) {
		if e, err = linalg.Sygv(ctx, a, u, a.Rows, end); err != nil {
			return e, err
		}
	}
	for first, next := 0, 1; first < k && err == nil; first, next = next, next+1 {
		for next < len(e.Values) && tied(next) {
			next++
		}
		if next-first > 1 {
			err = orthogonalize(ctx, e.Vectors.ColRange(first, next))
			if max(e.Values[first], e.Values[next-1]) <= tolerance {
				clear(e.Values[first:next])
			}
		}
	}
	return e, err
}

// orthogonalize overwrites the columns V with VQ, where Q holds the eigenvectors of VᵀV. They are then
// orthogonal, shortest first.
func orthogonalize(ctx context.Context, columns dense.Mat[float64]) error {
	v, vtv := columns.Clone(), dense.New[float64](columns.Cols, columns.Cols)
	dense.Scale(v, v, dense.UnitScale(simd.MaxAbs(v.Data)))
	linalg.Syrk(vtv, v, dense.TransA)
	rotation, err := linalg.Syev(ctx, vtv, vtv.Rows, linalg.Smallest)
	if err == nil {
		linalg.Gemm(columns, v, rotation.Vectors, 0)
	}
	return err
}

// congruence returns QᵀMQ.
func congruence(m, q dense.Mat[float64]) dense.Mat[float64] {
	mq, qtmq := dense.New[float64](m.Rows, q.Cols), dense.New[float64](q.Cols, q.Cols)
	linalg.Gemm(mq, m, q, 0)
	linalg.Gemm(qtmq, q, mq, dense.TransA)
	return qtmq
}
