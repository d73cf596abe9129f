package dense

import (
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/simd"
)

// transposeBlock keeps both sides of a transposition in the first-level cache.
const transposeBlock = 64

// Transpose sets dst to the transpose of src, which it must not overlap. It uses one thread.
func Transpose[T simd.Float](dst, src Mat[T]) {
	for i := 0; i < src.Rows; i += transposeBlock {
		for j := 0; j < src.Cols; j += transposeBlock {
			simd.Transpose(dst.From(j, i), dst.Stride, src.From(i, j), src.Stride,
				min(transposeBlock, src.Rows-i), min(transposeBlock, src.Cols-j))
		}
	}
}

// ParallelTranspose is Transpose in parallel, if the matrix is large enough.
func ParallelTranspose[T simd.Float](dst, src Mat[T]) {
	nanos := 0.4 * float64(src.Rows) * float64(src.Cols)
	if parallel.Parts(src.Cols/transposeBlock, nanos) == 1 {
		Transpose(dst, src)
		return
	}
	parallel.For(src.Cols, transposeBlock, nanos, func(lo, hi int) { Transpose(dst.RowRange(lo, hi), src.ColRange(lo, hi)) })
}

// Mirror copies the upper triangle of a square matrix to the lower.
func (m Mat[T]) Mirror() {
	const side = 16
	if m.Rows <= side {
		m.mirrorSmall()
		return
	}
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
