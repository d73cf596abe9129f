package native

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/simd"
)

// scalarOrder is the side of the diagonal blocks that trsm and sygst solve element by element.
// It is two of the tile's strips of six rows.
const scalarOrder = 12

// unblockedOrder is the largest matrix that potrf factors a row at a time.
const unblockedOrder = 64

// splitPoint returns a row near the middle of a triangle, rounded so that it does not cut a tile's strip of rows.
func splitPoint(n int) int {
	return dense.RoundUp(n/2, min(2*scalarOrder, dense.RoundUp(n/4, scalarOrder)))
}

// quarters views the three blocks of an upper triangle that is split at h.
func quarters(m matrix, h int) (topLeft, topRight, bottomRight matrix) {
	n := m.Rows
	return m.Slice(0, h, 0, h), m.Slice(0, h, h, n), m.Slice(h, n, h, n)
}

// potrf overwrites the upper triangle of A with U, where A = UᵀU, by the recursive Cholesky factorisation of
// LAPACK's dpotrf2. It returns −1, or the first pivot that is not positive.
func potrf(a matrix) (failed int) {
	if a.Rows <= unblockedOrder {
		return potf2(a)
	}
	h := splitPoint(a.Rows)
	a11, a12, a22 := quarters(a, h)
	if failed := potrf(a11); failed >= 0 {
		return failed
	}
	trsm(a11, a12, dense.TransA)
	gemm(a22, a12, a12, dense.TransA|dense.Subtract|dense.Upper)
	if failed := potrf(a22); failed >= 0 {
		return h + failed
	}
	return -1
}

// potf2 is the unblocked, left-looking form, as in LAPACK's dpotf2.
func potf2(a matrix) (failed int) {
	for i := range a.Rows {
		row := a.Row(i)[i:]
		simd.SubtractRows(row, a.Data[i:], a.Stride, a.Data[i:], a.Stride, i)
		if !(row[0] > 0) {
			return i
		}
		root := math.Sqrt(row[0])
		simd.Scale(row, row, 1/root)
		row[0] = root
	}
	return -1
}
