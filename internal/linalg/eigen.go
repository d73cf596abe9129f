package linalg

import (
	"cmp"
	"context"
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Eigen is some eigenvalues and, one to a column, their vectors.
type Eigen struct {
	Values  []float64
	Vectors dense.Mat[float64]
}

// End is an end of the spectrum. Results start from it.
type End float64

// The values are the sign that brings that end to the top.
const (
	Largest  End = 1
	Smallest End = -1
)

var errOverflow = fault.New(fault.ErrNotFinite, "the values are so large that their products overflow; scale them down")

// Syev returns k eigenpairs of the symmetric matrix whose upper triangle is in a, for k from 1 to its order.
// Ours stops soon after the context ends, and LAPACK when it has finished.
func Syev(ctx context.Context, a dense.Mat[float64], k int, end End) (Eigen, error) {
	return solveScaled(ctx, a, k, end, triesLanczos(a.Rows, k))
}

// direct is Syev by reduction to tridiagonal form alone.
func direct(ctx context.Context, a dense.Mat[float64], k int, end End) (Eigen, error) {
	return solveScaled(ctx, a, k, end, false)
}

func solveScaled(ctx context.Context, a dense.Mat[float64], k int, end End, tryLanczos bool) (Eigen, error) {
	n, size := a.Rows, upperMaxAbs(a)
	if !(size <= math.MaxFloat64) { // an infinity can hang LAPACK
		return Eigen{}, errOverflow
	}
	s, scale := stepSyevAll, float64(end)*dense.UnitScale(size)
	if 2*k <= n {
		s = stepSyevRange
	}
	// Lanczos scales after it multiplies, so it needs room for the squares of the elements.
	tryLanczos = tryLanczos && size > 1e-100 && size < 1e100
	e := Eigen{make([]float64, k), dense.New[float64](n, k)}
	if solved := tryLanczos && byLanczos(ctx, e, a, scale) || lapackFor(s, n).Syev(ctx, e.Values, e.Vectors, a, scale); !solved || ctx.Err() != nil {
		return Eigen{}, cmp.Or(ctx.Err(), fault.New(fault.ErrNoConvergence, "eigenvalues of a %d×%d matrix", n, n))
	}
	for i := range e.Values {
		e.Values[i] = e.Values[i]/scale + 0 // adding zero turns −0 into 0
	}
	if !simd.Finite(e.Values) {
		return Eigen{}, errOverflow
	}
	return e, nil
}

// upperMaxAbs returns the largest size in the upper triangle, or NaN unless all are finite.
func upperMaxAbs(a dense.Mat[float64]) float64 {
	var arena scratch.Arena
	defer arena.Release()
	sizes := scratch.Take[float64](&arena, a.Rows)
	parallel.For(a.Rows, 1, 0.1*float64(a.Rows*a.Rows), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			sizes[i] = simd.MaxAbs(a.Row(i)[i:])
		}
	})
	return simd.MaxAbs(sizes)
}

// byLanczos fills e with the largest pairs of scale·A, and reports whether they converged and are
// proven to be the largest.
func byLanczos(ctx context.Context, e Eigen, a dense.Mat[float64], scale float64) bool {
	var arena scratch.Arena
	defer arena.Release()
	// Past n/2 products the direct method would have been faster. With fewer than 8 vectors a product takes
	// as long, since it waits for memory.
	pairs, ok := Lanczos{
		Apply: newSymmetricOperator(&arena, a, scale).apply, Order: a.Rows, Block: 8, Tolerance: 8 * dense.Epsilon, Budget: a.Rows / 2,
	}.Largest(ctx, len(e.Values))
	if !ok || !checkInertia(a, scale, pairs) {
		return false
	}
	copy(e.Values, pairs.Values)
	dense.ParallelTranspose(e.Vectors, pairs.Rows)
	return true
}

// checkInertia proves that scale·A has no eigenvalue above the least of the pairs but theirs.
// With a shift just above that value, shift·I − scale·A must be positive definite once the pairs' own directions
// are lifted out of the way.
func checkInertia(a dense.Mat[float64], scale float64, pairs RitzPairs) bool {
	margin := 4 * math.Sqrt(float64(a.Rows)) * dense.Epsilon * pairs.Norm
	shift := pairs.Values[len(pairs.Values)-1] + margin
	var squares float64
	for i := range a.Rows {
		row := a.Row(i)[i:]
		squares += 2*simd.Dot(row, row) - row[0]*row[0]
	}
	// The squares of all the eigenvalues add up to those of the elements, which often settles it.
	others := squares*scale*scale*(1+4*float64(a.Rows)*dense.Epsilon) - simd.Dot(pairs.Values, pairs.Values)
	if shift >= 0 && others <= shift*shift {
		return true
	}
	lifts := pairs.Rows.Clone()
	for i, value := range pairs.Values {
		simd.Scale(lifts.Row(i), lifts.Row(i), math.Sqrt(value-shift+pairs.Norm))
	}
	var arena scratch.Arena
	defer arena.Release()
	shifted := dense.Borrow[float64](&arena, a.Rows, a.Rows)
	dense.ScaleUpper(shifted, a, -scale)
	shifted.AddDiagonal(shift)
	Syrk(shifted, lifts, dense.TransA|dense.Add)
	return Potrf(shifted) < 0
}
