// Package linalg is dense linear algebra on row-major matrices: products, Cholesky factors and
// symmetric eigenproblems. Blocking and threading are written once, here; the arithmetic runs on simd
// tiles, or in OpenBLAS where it is linked and the problem is heavy. Callers check shapes and values.
package linalg

import (
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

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

// Uncleared is New with arbitrary contents, for a caller that writes every element.
func Uncleared[T simd.Float](rows, cols int) Mat[T] {
	return Of(rows, cols, scratch.Uncleared[T](rows*cols))
}

// Borrow returns a matrix with arbitrary contents from the arena. Its rows start on cache lines, an
// odd number apart so that a column does not crowd into one cache set.
func Borrow[T simd.Float](arena *scratch.Arena, rows, cols int) Mat[T] {
	line := 64 / simd.Size[T]()
	stride := ((cols+line-1)/line | 1) * line
	return Mat[T]{rows, cols, scratch.Take[T](arena, rows*stride), stride}
}

// RoundUp returns the least multiple of step that is at least n.
func RoundUp(n, step int) int { return (n + step - 1) / step * step }

// Row returns row i.
func (m Mat[T]) Row(i int) []T { return m.Data[i*m.Stride:][:m.Cols] }

// At returns the element at row i and column j.
func (m Mat[T]) At(i, j int) T { return m.Data[i*m.Stride+j] }

func (m Mat[T]) from(i, j int) []T { return m.Data[min(i*m.Stride+j, len(m.Data)):] }

// Slice views rows [i0, i1) and columns [j0, j1).
func (m Mat[T]) Slice(i0, i1, j0, j1 int) Mat[T] {
	return Mat[T]{i1 - i0, j1 - j0, m.from(i0, j0), m.Stride}
}

// RowRange views rows [lo, hi).
func (m Mat[T]) RowRange(lo, hi int) Mat[T] { return m.Slice(lo, hi, 0, m.Cols) }

// ColRange views columns [lo, hi).
func (m Mat[T]) ColRange(lo, hi int) Mat[T] { return m.Slice(0, m.Rows, lo, hi) }

// Clear sets every element to zero.
func (m Mat[T]) Clear() {
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

// Clone returns a contiguous copy.
func (m Mat[T]) Clone() Mat[T] { return Convert[T](m) }

// Transposed returns a contiguous copy of the transpose.
func (m Mat[T]) Transposed() Mat[T] {
	t := Uncleared[T](m.Cols, m.Rows)
	Transpose(t, m)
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
	dst := Uncleared[D](src.Rows, src.Cols)
	Scale(dst, src, 1)
	return dst
}

// Scale sets dst to src·scale, converting between precisions. dst may be src.
func Scale[D, S simd.Float](dst Mat[D], src Mat[S], scale float64) {
	for i := range src.Rows {
		simd.Scale(dst.Row(i), src.Row(i), scale)
	}
}

// Accumulate adds weight·x to sum.
func Accumulate[T simd.Float](sum Mat[float64], x Mat[T], weight float64) {
	for i := range x.Rows {
		simd.Accumulate(sum.Row(i), x.Row(i), weight)
	}
}

// transposeBlock keeps both sides of a transposition in the first-level cache.
const transposeBlock = 64

// Transpose sets dst to the transpose of src, which it must not overlap.
func Transpose[T simd.Float](dst, src Mat[T]) {
	for i := 0; i < src.Rows; i += transposeBlock {
		for j := 0; j < src.Cols; j += transposeBlock {
			simd.Transpose(dst.from(j, i), dst.Stride, src.from(i, j), src.Stride,
				min(transposeBlock, src.Rows-i), min(transposeBlock, src.Cols-j))
		}
	}
}

// Mirror copies the upper triangle of a square matrix to the lower.
func (m Mat[T]) Mirror() {
	const side = 16
	parallel.For(m.Rows, side, 0.2*float64(m.Rows*m.Rows), func(lo, hi int) {
		for ; lo < hi; lo += side {
			end := min(lo+side, hi)
			Transpose(m.Slice(lo, end, 0, lo), m.Slice(0, lo, lo, end))
			m.Slice(lo, end, lo, end).mirrorSmall()
		}
	})
}

func (m Mat[T]) mirrorSmall() {
	for i := range m.Rows {
		for j := range i {
			m.Data[i*m.Stride+j] = m.At(j, i)
		}
	}
}
