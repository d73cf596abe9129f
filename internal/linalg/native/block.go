package native

import (
	"cmp"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/simd"
)

// block is a part of a product whose B fits the second-level cache and is not transposed.
type block[T simd.Float] struct {
	dense.Product[T]
	firstCol    int // within the whole product
	add         bool
	transposedA dense.Mat[T] // room for some rows of op(A), if they are to be copied

	// The tiles prefetch the next rows of A, then the B of the next block, and then what the caller asked for.
	next           dense.Product[T] // has no columns if there is none
	aheadA, aheadB simd.Ahead
}

// sweep passes the rows of A over B.
func (b *block[T]) sweep() {
	m, _, k := b.Dims()
	step := max(rowStep, b.transposedA.Rows)
	for i := 0; i < m; i += step {
		end := min(i+step, m)
		if !b.Mode.Has(dense.TransA) {
			if !b.Mode.Has(dense.Cached) {
				b.aheadA = b.A.RowRange(end, min(end+step, m)).Ahead()
			}
			b.strip(i, end-i, b.A.From(i, 0), b.A.Stride, 1)
		} else if t := b.transposedA; t.Data != nil {
			simd.Transpose(t.Data, t.Stride, b.A.From(0, i), b.A.Stride, k, end-i)
			b.strip(i, end-i, t.Data, t.Stride, 1)
		} else {
			b.strip(i, end-i, b.A.From(0, i), 1, b.A.Stride)
		}
	}
}

// strip computes rows [i, i+rows) of C. Element (r, c) of those rows of op(A) is a[r·aRow + c·aCol].
func (b *block[T]) strip(i, rows int, a []T, aRow, aCol int) {
	_, n, k := b.Dims()
	alpha, _ := b.Scalars()
	panel, line := simd.Panel[T](), 64/simd.Size[T]()
	for j := 0; j < n; j += panel {
		right, cols := b.B.Data[j/panel*cmp.Or(b.PanelStride, panel):], min(panel, n-j)
		if !b.Mode.Has(dense.Upper) || i+rows <= b.firstCol+j {
			simd.TileAhead(rows, cols, k, alpha, a, aRow, aCol, right, b.B.Stride, b.C.Data[i*b.C.Stride+j:], b.C.Stride, b.add, b.ahead())
			continue
		}
		// On the diagonal, each group of six rows skips the cache lines that lie wholly in the lower triangle.
		for r := 0; r < rows; r += 6 {
			skip := max(0, (i+r)/line*line-b.firstCol-j)
			if skip >= cols {
				break
			}
			simd.TileAhead(min(6, rows-r), cols-skip, k, alpha, a[r*aRow:], aRow, aCol,
				right[skip:], b.B.Stride, b.C.Data[(i+r)*b.C.Stride+j+skip:], b.C.Stride, b.add, b.ahead())
		}
	}
}

// ahead returns what the next tile prefetches.
func (b *block[T]) ahead() *simd.Ahead {
	switch {
	case !b.aheadA.Done():
		return &b.aheadA
	case !b.aheadB.Done():
	case b.next.C.Cols == 0:
		return &b.Ahead
	case b.next.PanelStride == 0:
		b.aheadB, b.next.C.Cols = b.next.B.Ahead(), 0
	default: // a panel at a time
		_, n, k := b.next.Dims()
		b.aheadB = dense.Of(k, simd.Panel[T](), b.next.B.Data).Ahead()
		b.next = b.next.Part(0, 0, min(n, simd.Panel[T]()), n, 0, k)
	}
	return &b.aheadB
}
