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

// singular is the share of its diagonal element below which a Cholesky pivot is taken for rounding.
const singular = 1e-11

// factorWithRidge replaces b by the Cholesky factor of b + ρI. It tries the given ρ first, then ever larger
// ones from least on, and returns the one that served.
func factorWithRidge(b dense.Mat[float64], ridge, least float64) (float64, error) {
	var arena scratch.Arena
	defer arena.Release()
	original := dense.Borrow[float64](&arena, b.Rows, b.Cols)
	dense.ScaleUpper(original, b, 1)
	for range 8 {
		if b.AddDiagonal(ridge); linalg.Cholesky(b, singular) == nil {
			return ridge, nil
		}
		dense.ScaleUpper(b, original, 1)
		ridge = max(100*ridge, least)
	}
	return 0, fault.New(fault.ErrNotPositiveDefinite, "no ridge makes the right-hand matrix invertible")
}

// solvePencil solves A·v = λ·B·v for semi-definite A and B, and overwrites A. Where B is singular, as it is
// for images with a black border, it leaves out the directions that neither matrix sees. From the largest
// end, it also leaves out those that A does not see, unless they are asked for.
func solvePencil(ctx context.Context, a, b dense.Mat[float64], asked, usual int, end linalg.End) (directions, error) {
	return orAbandon(ctx, a.Rows, func() (directions, error) { return pencilDirections(ctx, a, b, asked, usual, end) })
}

func pencilDirections(ctx context.Context, a, b dense.Mat[float64], asked, usual int, end linalg.End) (directions, error) {
	if !(a.Trace()+b.Trace() > faintest) {
		return directions{}, errNoDirection
	}
	zero := 1e-9 * typicalValue(a, b)
	u, span := b.Clone(), dense.Mat[float64]{}
	if linalg.FactorPencil(u, singular, min(cmp.Or(asked, usual)+1, b.Rows)) != nil {
		both := a.Clone()
		dense.Accumulate(both, b, 1)
		scales := equilibrate(both)
		e, err := linalg.Syev(ctx, both, both.Rows, linalg.Largest)
		if err != nil {
			return directions{}, err
		}
		span = e.Vectors.ColRange(0, rank(e.Values, 1e-13*e.Values[0], both.Rows))
		scaleRows(span, scales)
		a, u = restricted(a, span), restricted(b, span)
		least, ridge := leastRidge*both.Trace()/float64(both.Rows), 0.0
		if end == linalg.Largest { // B may vanish where A does not, and those directions must lead
			ridge = least
		}
		if _, err := factorWithRidge(u, ridge, least); err != nil {
			return directions{}, err
		}
	}
	k, err := choose(asked, usual, a.Rows)
	if err != nil {
		return directions{}, err
	}
	e, err := pairsWithoutTies(ctx, a, u, k, end, zero)
	if err == nil && end == linalg.Largest {
		// A ratio of scatters under Epsilon is rounding, whatever the rest are.
		discriminating := rank(e.Values, max(zero, dense.Epsilon), a.Rows)
		if discriminating == 0 || asked == 0 {
			k, err = choose(asked, usual, discriminating)
		}
	}
	if err != nil {
		return directions{}, err
	}
	e = linalg.Eigen{Values: e.Values[:k], Vectors: e.Vectors.ColRange(0, k)}
	d := directions{e.Vectors.Transposed(), e.Values}
	if span.Data != nil {
		d.rows = dense.New[float64](k, span.Rows)
		linalg.Gemm(d.rows, e.Vectors, span, dense.TransA|dense.TransB)
	}
	for i := range k {
		row := d.rows.Row(i)
		simd.Scale(row, row, dense.UnitScale(simd.MaxAbs(row))) // or its squares could overflow
		linalg.Normalize(row)
		d.values[i] = max(0, d.values[i])
	}
	return d, nil
}

// typicalValue is the mean of Aⱼⱼ/(Aⱼⱼ + Bⱼⱼ): a scale for the eigenvalues that no column's unit changes.
func typicalValue(a, b dense.Mat[float64]) (mean float64) {
	for j := range a.Rows {
		if element := a.At(j, j); element > 0 {
			mean += element / (element + b.At(j, j)) / float64(a.Rows)
		}
	}
	return mean
}

// equilibrate scales a semi-definite matrix to a unit diagonal, and returns the scales, if the diagonal spans
// so many orders that its small rows would pass for rounding. Otherwise it returns nil.
func equilibrate(m dense.Mat[float64]) (scales []float64) {
	graded, trace := false, m.Trace()
	scales = make([]float64, m.Rows)
	for j := range scales {
		if element := m.At(j, j); element > faintest {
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

// pairsWithoutTies returns at least k pairs of A·v = λ·UᵀU·v. Values within the tolerance of each other, or
// of zero, count as equal. Any mixture of their vectors is a solution too, so in place of the one that
// rounding chose it takes the orthogonal ones, shortest first.
func pairsWithoutTies(ctx context.Context, a, u dense.Mat[float64], k int, end linalg.End, tolerance float64) (linalg.Eigen, error) {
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

// orthogonalize rotates the columns among themselves until they are orthogonal, shortest first.
func orthogonalize(ctx context.Context, columns dense.Mat[float64]) error {
	v, overlaps := columns.Clone(), dense.New[float64](columns.Cols, columns.Cols)
	dense.Scale(v, v, dense.UnitScale(simd.MaxAbs(v.Data)))
	linalg.Syrk(overlaps, v, dense.TransA)
	rotation, err := linalg.Syev(ctx, overlaps, overlaps.Rows, linalg.Smallest)
	if err == nil {
		linalg.Gemm(columns, v, rotation.Vectors, 0)
	}
	return err
}

// restricted returns QᵀMQ.
func restricted(m, q dense.Mat[float64]) dense.Mat[float64] {
	half, whole := dense.New[float64](m.Rows, q.Cols), dense.New[float64](q.Cols, q.Cols)
	linalg.Gemm(half, m, q, 0)
	linalg.Gemm(whole, q, half, dense.TransA)
	return whole
}
