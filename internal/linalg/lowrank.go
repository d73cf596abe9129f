package linalg

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// lowRankSygv finds the k largest pairs of A·v = λ·UᵀU·v if A is semi-definite and of low rank, as a between-class
// scatter is. With A = FᵀF, the vectors are U⁻¹ times the left singular vectors of G = U⁻ᵀFᵀ, so nothing takes n³ steps.
func lowRankSygv(ctx context.Context, a, u dense.Mat[float64], k int) (e Eigen, ok bool) {
	var arena scratch.Arena
	defer arena.Release()
	f, ok := lowRankFactor(&arena, a)
	if !ok || f.Rows < k {
		return e, false
	}
	g, small := f.Transposed(), dense.Borrow[float64](&arena, f.Rows, f.Rows)
	Trsm(u, g, dense.TransA)
	Syrk(small, g, dense.TransA)
	// Squaring G leaves errors of ε·λ₁/λₖ along the leading vectors, which a Cholesky QR factorisation then removes.
	e, err := Syev(ctx, small, k, Largest)
	if err != nil || !(e.Values[k-1] > max(1e-6*e.Values[0], 1e-280)) {
		return e, false
	}
	rows, overlaps := f.RowRange(0, k), small.Slice(0, k, 0, k)
	Gemm(rows, e.Vectors, g, dense.TransA|dense.TransB)
	Syrk(overlaps, rows, 0)
	if Potrf(overlaps) >= 0 {
		return e, false
	}
	Trsm(overlaps, rows, dense.TransA)
	e.Vectors = rows.Transposed()
	Trsm(u, e.Vectors, 0)
	return e, true
}

// lowRankFactor is the Cholesky factorisation with diagonal pivoting, as in LAPACK's dpstrf, of A scaled to a unit
// diagonal. It succeeds if a few rows give every element of A to within rounding. Failing costs under a thirtieth
// of the dense solution.
func lowRankFactor(arena *scratch.Arena, a dense.Mat[float64]) (f dense.Mat[float64], ok bool) {
	n, tolerance := a.Rows, singularBelow(a.Rows)
	f = dense.Borrow[float64](arena, min(n/8, 128), n)
	scales, remaining, weights := scratch.Zeros[float64](arena, n), scratch.Zeros[float64](arena, n), scratch.Take[float64](arena, f.Rows)
	for i := range n {
		if remaining[i] = a.At(i, i); remaining[i] != 0 && !(remaining[i] > 1e-100 && remaining[i] < 1e100) {
			return f, false
		}
		scales[i] = min(1e140, 1/math.Sqrt(math.Abs(remaining[i]))) // a zero on the diagonal needs a row of zeros
	}
	for rank := range f.Rows {
		pivot, most := 0, 0.0
		for i, d := range remaining {
			if d *= scales[i] * scales[i]; d > most {
				pivot, most = i, d
			}
		}
		if most <= tolerance {
			return f.RowRange(0, rank), residualWithin(f.RowRange(0, rank), a, scales, tolerance)
		}
		row := f.Row(rank)
		for i := range pivot {
			row[i] = a.At(i, pivot)
		}
		copy(row[pivot:], a.Row(pivot)[pivot:])
		for i := range rank {
			weights[i] = f.At(i, pivot)
		}
		Gemv(row, f.RowRange(0, rank), weights[:rank], dense.TransA|dense.Subtract|dense.Serial)
		simd.Scale(row, row, 1/math.Sqrt(remaining[pivot]))
		for i, v := range row {
			remaining[i] -= v * v
		}
	}
	return f, false
}

// residualWithin reports whether every element of A − FᵀF, times the scales of its row and column, is within the tolerance.
func residualWithin(f, a dense.Mat[float64], scales []float64, tolerance float64) bool {
	const strip = 24
	var failed atomic.Bool
	n := a.Rows
	parallel.For(n, strip, dense.Nanos[float64](n, n, f.Rows+8), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		work := dense.Borrow[float64](&arena, strip, n-lo)
		for ; lo < hi && !failed.Load(); lo += strip {
			rows := work.Slice(0, min(strip, hi-lo), 0, n-lo)
			Gemm(rows, f.ColRange(lo, lo+rows.Rows), f.ColRange(lo, n), dense.TransA|dense.Serial|dense.Cached)
			for r := range rows.Rows {
				i, row := lo+r, rows.Row(r)[r:]
				simd.Center(row, a.Row(i)[i:], row, scales[i])
				if simd.Multiply(row, row, scales[i:]); !(simd.MaxAbs(row) <= tolerance) {
					failed.Store(true)
				}
			}
		}
	})
	return !failed.Load()
}
