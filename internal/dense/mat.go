// Package dense holds the row-major matrix that every numeric package works on, the description of a
// product that both linear-algebra back ends take, and products with a sparse left operand.
package dense

import (
	"math"
	"unsafe"

	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Epsilon is the spacing of float64 at 1.
const Epsilon = 0x1p-52

// Mat is a view of a row-major matrix. It converts to and from blas64.General.
type Mat[T simd.Float] struct {
	Rows, Cols int
	Data       []T
	Stride     int
}

// Of views contiguous data as a matrix.
func Of[T simd.Float](rows, cols int, data []T) Mat[T] { return Mat[T]{rows, cols, data, cols} }

// New returns a contiguous matrix of zeros.
func New[T simd.Float](rows, cols int) Mat[T] { return Of(rows, cols, scratch.Make[T](rows*cols)) }

// Borrow returns a matrix with arbitrary contents from the arena. Its rows start on cache lines, an
// odd number apart so that a column does not crowd into one cache set.
func Borrow[T simd.Float](arena *scratch.Arena, rows, cols int) Mat[T] {
	return Mat[T]{rows, cols, scratch.Take[T](arena, rows*oddLines[T](cols)), oddLines[T](cols)}
}

// Reuse returns a matrix of the shape of a borrowed one, in the same memory, with arbitrary contents.
func Reuse[T simd.Float](m Mat[float64]) Mat[T] {
	data := unsafe.Slice((*T)(unsafe.Pointer(&m.Data[0])), len(m.Data)*8/simd.Size[T]())
	return Mat[T]{m.Rows, m.Cols, data, oddLines[T](m.Cols)}
}

// oddLines rounds n elements up to an odd number of cache lines.
func oddLines[T simd.Float](n int) int {
	line := 64 / simd.Size[T]()
	return ((n+line-1)/line | 1) * line
}

// RoundUp returns the least multiple of step that is at least n.
func RoundUp(n, step int) int { return (n + step - 1) / step * step }

// EvenStep returns a multiple of unit that cuts n into the fewest nearly equal steps of at most limit, before rounding up.
func EvenStep(n, limit, unit int) int {
	steps := (n + limit - 1) / limit
	return RoundUp((n+steps-1)/steps, unit)
}

// UnitScale returns a power of two that brings size near 1. Scaling by it is exact.
func UnitScale(size float64) float64 {
	_, exponent := math.Frexp(size)
	return math.Ldexp(1, -max(-1000, min(exponent, 1000)))
}

// Row returns row i.
func (m Mat[T]) Row(i int) []T { return m.Data[i*m.Stride:][:m.Cols] }

// At returns the element at row i and column j.
func (m Mat[T]) At(i, j int) T { return m.Data[i*m.Stride+j] }

// From returns the storage from row i and column j to its end.
func (m Mat[T]) From(i, j int) []T { return m.Data[min(i*m.Stride+j, len(m.Data)):] }

// Slice views rows [i0, i1) and columns [j0, j1).
func (m Mat[T]) Slice(i0, i1, j0, j1 int) Mat[T] {
	return Mat[T]{i1 - i0, j1 - j0, m.From(i0, j0), m.Stride}
}

// RowRange views rows [lo, hi).
func (m Mat[T]) RowRange(lo, hi int) Mat[T] { return m.Slice(lo, hi, 0, m.Cols) }

// ColRange views columns [lo, hi).
func (m Mat[T]) ColRange(lo, hi int) Mat[T] { return m.Slice(0, m.Rows, lo, hi) }

// HasOddStride reports whether the rows are an odd number of cache lines apart, as Borrow lays them out. A column then
// spreads over all the cache's sets.
func (m Mat[T]) HasOddStride() bool { return m.Stride*simd.Size[T]()%128 == 64 }

// Ahead describes the matrix for prefetching.
func (m Mat[T]) Ahead() simd.Ahead { return simd.AheadOf(m.Data, m.Stride, m.Rows, m.Cols) }

// Clear sets every element to zero.
func (m Mat[T]) Clear() {
	if m.Stride == m.Cols {
		clear(m.Data[:m.Rows*m.Cols])
		return
	}
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

// Clone returns a contiguous copy.
func (m Mat[T]) Clone() Mat[T] {
	c := New[T](m.Rows, m.Cols)
	parallel.For(m.Rows, 1, 0.05*float64(m.Rows*m.Cols*simd.Size[T]()), func(lo, hi int) { Copy(c.RowRange(lo, hi), m.RowRange(lo, hi)) })
	return c
}

// Transposed returns a contiguous copy of the transpose.
func (m Mat[T]) Transposed() Mat[T] {
	t := New[T](m.Cols, m.Rows)
	ParallelTranspose(t, m)
	return t
}

// Trace returns the sum of the diagonal.
func (m Mat[T]) Trace() (sum T) {
	for i := range m.Rows {
		sum += m.At(i, i)
	}
	return sum
}

// AddDiagonal adds x to each element of the diagonal.
func (m Mat[T]) AddDiagonal(x T) {
	for i := range m.Rows {
		m.Row(i)[i] += x
	}
}

// Convert returns a contiguous copy in precision D.
func Convert[D, S simd.Float](src Mat[S]) Mat[D] {
	dst := New[D](src.Rows, src.Cols)
	Scale(dst, src, 1)
	return dst
}

// Scale sets dst to src·scale, converting between precisions. dst may be src.
func Scale[D, S simd.Float](dst Mat[D], src Mat[S], scale float64) {
	if n := src.Rows * src.Cols; dst.Stride == src.Cols && src.Stride == src.Cols {
		simd.Scale(dst.Data[:n], src.Data[:n], scale)
		return
	}
	for i := range src.Rows {
		simd.Scale(dst.Row(i), src.Row(i), scale)
	}
}

// ParallelScale is Scale in parallel, if the matrix is large enough.
func ParallelScale[D, S simd.Float](dst Mat[D], src Mat[S], scale float64) {
	parallel.For(src.Rows, 1, 0.3*float64(src.Rows*src.Cols), func(lo, hi int) { Scale(dst.RowRange(lo, hi), src.RowRange(lo, hi), scale) })
}

// Copy sets dst to src.
func Copy[T simd.Float](dst, src Mat[T]) {
	for i := range src.Rows {
		copy(dst.Row(i), src.Row(i))
	}
}

// ScaleUpper sets the upper triangle of dst to that of src times scale.
func ScaleUpper[T simd.Float](dst Mat[T], src Mat[float64], scale float64) {
	parallel.For(src.Rows, 1, 0.2*float64(src.Rows*src.Rows), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			simd.Scale(dst.Row(i)[i:], src.Row(i)[i:], scale)
		}
	})
}

// Accumulate adds weight·x to sum.
func Accumulate[T simd.Float](sum Mat[float64], x Mat[T], weight float64) {
	if sum.Stride == x.Cols && x.Stride == x.Cols {
		simd.Accumulate(sum.Data, x.Data[:x.Rows*x.Cols], weight)
		return
	}
	for i := range x.Rows {
		simd.Accumulate(sum.Row(i), x.Row(i), weight)
	}
}

// SumOfSquares returns the squared Frobenius norm of the symmetric matrix with the given upper triangle.
func SumOfSquares(a Mat[float64]) (sum float64) {
	rows := make([]float64, a.Rows)
	parallel.For(a.Rows, 1, 0.1*float64(a.Rows*a.Rows), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := a.Row(i)[i:]
			rows[i] = 2*simd.Dot(row, row) - row[0]*row[0]
		}
	})
	for _, squares := range rows {
		sum += squares
	}
	return sum
}
