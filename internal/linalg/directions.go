package linalg

import (
	"math"

	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/simd"
)

// UnitScale returns a power of two that brings size near 1. Scaling by it loses nothing.
func UnitScale(size float64) float64 {
	_, exponent := math.Frexp(size)
	return math.Ldexp(1, -max(-1000, min(exponent, 1000)))
}

// Normalize scales x to unit length, and reports whether it has any.
func Normalize[T simd.Float](x []T) bool {
	length := math.Sqrt(float64(simd.Dot(x, x)))
	if length > 0 {
		simd.Scale(x, x, 1/length)
	}
	return length > 0
}

// Orient negates each row whose largest element is negative, and reports whether all are finite.
func Orient[T simd.Float](rows Mat[T]) bool {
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

// sign returns the sign of the element of largest size: the first of them, where several differ only
// by rounding, so that the choice does not depend on the back end. It is 0 unless all are finite.
func sign[T simd.Float](x []T) float64 {
	low, high := simd.Extremes(x)
	bar := max(high, -low) * (1 - 1e-6)
	if min(high, -low) < bar {
		return math.Copysign(1, float64(high+low))
	}
	for _, v := range x {
		if v <= -bar || v >= bar {
			return math.Copysign(1, float64(v)+0)
		}
	}
	return 0
}
