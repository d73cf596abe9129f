package linalg

import (
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Normalize scales x to unit length, and reports whether its length was above zero.
func Normalize[T simd.Float](x []T) bool {
	length := math.Sqrt(float64(simd.Dot(x, x)))
	if length > 0 {
		simd.Scale(x, x, 1/length)
	}
	return length > 0
}

// Orient negates each row whose element of largest magnitude is negative, and reports whether all are finite.
func Orient[T simd.Float](rows dense.Mat[T]) bool {
	var failure parallel.Failure
	parallel.For(rows.Rows, 1, 0.2*float64(rows.Rows*rows.Cols), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			switch row := rows.Row(i); sign(row) {
			case -1:
				simd.Scale(row, row, -1)
			case 0:
				failure.Set(i, errOverflow)
			}
		}
	})
	return failure.Err() == nil
}

// OrientColumns is Orient for vectors in columns.
func OrientColumns(m dense.Mat[float64]) bool {
	const strip = 32
	var arena scratch.Arena
	defer arena.Release()
	signs, nanos := scratch.Take[float64](&arena, m.Cols), 0.4*float64(m.Rows*m.Cols)
	parallel.For(m.Cols, strip, nanos, func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		rows := dense.Borrow[float64](&arena, min(strip, hi-lo), m.Rows)
		for ; lo < hi; lo += strip {
			rows := rows.RowRange(0, min(strip, hi-lo))
			dense.Transpose(rows, m.ColRange(lo, lo+rows.Rows))
			for i := range rows.Rows {
				signs[lo+i] = sign(rows.Row(i))
			}
		}
	})
	parallel.For(m.Rows, 1, nanos/2, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			simd.Multiply(m.Row(i), m.Row(i), signs)
		}
	})
	return !slices.Contains(signs, 0)
}

// sign returns the sign of the element of largest magnitude: the first of them, where several differ only
// by rounding, so that the choice does not depend on the back end. It is 0 unless all are finite.
func sign[T simd.Float](x []T) float64 {
	low, high := simd.Extremes(x)
	threshold := max(high, -low) * (1 - 1e-6)
	if min(high, -low) < threshold {
		return math.Copysign(1, float64(high+low))
	}
	for _, v := range x {
		if v <= -threshold || v >= threshold {
			return math.Copysign(1, float64(v)+0)
		}
	}
	return 0
}
