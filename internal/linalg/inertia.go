package linalg

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// checkInertia proves that the pairs are the largest of scale·A. By Sylvester's law of inertia, they are if
// shift·I − scale·A, with the pairs deflated and the shift at the least of their values, is positive definite.
// It overwrites the matrix that work returns, which has A's shape.
func checkInertia(work func() dense.Mat[float64], a dense.Mat[float64], scale float64, pairs RitzPairs) bool {
	root, least := math.Sqrt(float64(a.Rows)), pairs.Values[len(pairs.Values)-1]
	// The margin is the error that the direct method would leave in the eigenvalues anyway.
	shift, squares := least+4*root*dense.Epsilon*pairs.Norm, dense.SumOfSquares(a)*scale*scale
	// Σλ² = ‖A‖²_F bounds the other eigenvalues, which often makes a factorisation unnecessary.
	others := squares*(1+4*float64(a.Rows)*dense.Epsilon) - simd.Dot(pairs.Values, pairs.Values)
	if shift >= 0 && others <= shift*shift {
		return true
	}
	// Float32 takes half the time. Its shift is lowered by more than its rounding, so it needs a gap after the pairs.
	rounding := 0x1p-20 * (2*math.Sqrt(squares) + root*(math.Abs(least)+pairs.Norm))
	if pairs.Next < least-2*rounding {
		single := dense.Reuse[float32](work())
		deflate(single, a, scale, least-rounding, pairs)
		if definite32(single) {
			return true
		}
	}
	deflate(work(), a, scale, shift, pairs)
	return Potrf(work()) < 0
}

// deflate sets the upper triangle of dst to shift·I − scale·A, with the pairs' eigenvalues moved to their Norm
// (Hotelling's deflation).
func deflate[T simd.Float](dst dense.Mat[T], a dense.Mat[float64], scale, shift float64, pairs RitzPairs) {
	var arena scratch.Arena
	defer arena.Release()
	scaled := dense.Borrow[T](&arena, len(pairs.Values), a.Rows)
	for i, value := range pairs.Values {
		simd.Scale(scaled.Row(i), pairs.Rows.Row(i), math.Sqrt(max(0, value-shift+pairs.Norm)))
	}
	dense.ScaleUpper(dst, a, -scale)
	dst.AddDiagonal(T(shift))
	Syrk(dst, scaled, dense.TransA|dense.Add)
}

// definite32 reports whether the right-looking Cholesky factorisation of A succeeds, and overwrites A. Each block of
// rows is factored in float64, and the updates, which are nearly all the work, are in float32.
func definite32(a dense.Mat[float32]) bool {
	const block = 96
	var arena scratch.Arena
	defer arena.Release()
	wide := dense.Borrow[float64](&arena, block, a.Cols)
	for n := a.Rows; n > 0; n = a.Rows {
		h := min(block, n)
		rows := wide.Slice(0, h, 0, n)
		dense.ParallelScale(rows, a.RowRange(0, h), 1)
		if Potrf(rows.ColRange(0, h)) >= 0 {
			return false
		}
		Trsm(rows.ColRange(0, h), rows.ColRange(h, n), dense.TransA)
		dense.ParallelScale(a.RowRange(0, h), rows, 1)
		Syrk(a.Slice(h, n, h, n), a.Slice(0, h, h, n), dense.TransA|dense.Subtract)
		a = a.Slice(h, n, h, n)
	}
	return true
}
