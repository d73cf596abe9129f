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
// It does not modify a. Our solver stops soon after the context ends, but LAPACK's runs to completion.
func Syev(ctx context.Context, a dense.Mat[float64], k int, end End) (Eigen, error) {
	return solveScaled(ctx, a, k, end, triesLanczos(a.Rows, k))
}

// direct is Syev by reduction to tridiagonal form alone.
func direct(ctx context.Context, a dense.Mat[float64], k int, end End) (Eigen, error) {
	return solveScaled(ctx, a, k, end, false)
}

// solveScaled scales A by ±2ⁿ, so that its largest element is near 1 and the wanted end of the spectrum is on top.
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
	solved := tryLanczos && byLanczos(ctx, e, a, scale)
	if !solved {
		solved = lapackFor(s, n).Syev(ctx, e.Values, e.Vectors, a, scale)
	}
	if !solved || ctx.Err() != nil {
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

// upperMaxAbs returns the largest magnitude in the upper triangle, or NaN unless all are finite.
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
