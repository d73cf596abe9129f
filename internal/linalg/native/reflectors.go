package native

import (
	"context"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// backTransform overwrites the eigenvectors Z of the tridiagonal matrix with Q·Z, where Q is the product of
// the reduction's Householder reflectors, as LAPACK's dormtr does.
func (r *reduction) backTransform(ctx context.Context, z matrix) {
	var arena scratch.Arena
	defer arena.Release()
	// Forming T costs as much as applying the block to block/2 columns.
	block := min(96, dense.RoundUp(min(r.n/12, z.Cols/4)+1, 12))
	q := newCompactWY(&arena, r.a.Slice(0, r.done, 0, r.n), block)

	// Each task takes a strip of columns through every block, packed so that no product copies it.
	nanos := dense.Nanos[float64](r.n, z.Cols, 2*r.done)
	width := min(stripCols, dense.RoundUp(z.Cols/(4*parallel.Parts(z.Cols, nanos))+1, simd.Panel[float64]()))
	parallel.For(z.Cols, width, nanos, func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		strip, uz, tuz := takePanels(&arena, r.n, width), takePanels(&arena, block, width), takePanels(&arena, block, width)
		for ; lo < hi; lo += width {
			columns := z.ColRange(lo, min(lo+width, hi))
			strip.pack(columns)
			for i := dense.RoundUp(r.done, block) - block; i >= 0 && ctx.Err() == nil; i -= block {
				q.applyBlock(i, strip, columns.Cols, uz, tuz)
			}
			strip.unpack(columns)
		}
	})
}

// compactWY holds Householder reflectors in blocks. The product of a block is H₀H₁… = I − UᵀTU, where U has
// the block's vectors as rows and T⁻¹ is the unit upper triangle of UUᵀ.
type compactWY struct {
	vectors matrix // one to a row
	factors matrix // the T of each block, one under another
	block   int    // reflectors in a block
}

// newCompactWY forms the T of each block, as LAPACK's dlarft does.
func newCompactWY(arena *scratch.Arena, vectors matrix, block int) compactWY {
	q := compactWY{vectors, dense.Borrow[float64](arena, vectors.Rows, block), block}
	parallel.For(vectors.Rows, block, dense.Nanos[float64](vectors.Rows, 2*block, vectors.Cols), func(lo, hi int) {
		for ; lo < hi; lo += block {
			u, t := q.blockAt(lo)
			gemm(t, u, u, dense.TransB|dense.Upper|dense.Serial)
			invertUnitUpper(t)
		}
	})
	return q
}

// blockAt views the block that starts at reflector i. U leaves out its first i columns, which are zero.
func (q compactWY) blockAt(i int) (u, t matrix) {
	end := min(i+q.block, q.vectors.Rows)
	return q.vectors.Slice(i, end, i, q.vectors.Cols), q.factors.Slice(i, end, 0, end-i)
}

// applyBlock overwrites the first cols columns of Z with (I − UᵀTU)·Z, for the block that starts at reflector i,
// as LAPACK's dlarfb does. uz and tuz are work space for U·Z and T·U·Z.
func (q compactWY) applyBlock(i int, z panels, cols int, uz, tuz panels) {
	u, t := q.blockAt(i)
	panel := simd.Panel[float64]()
	for k := 0; k < u.Cols; k += depthStep {
		for j := 0; j < cols; j += panel {
			simd.Tile(u.Rows, min(panel, cols-j), min(depthStep, u.Cols-k),
				1, u.From(0, k), u.Stride, 1, z.panel(j).From(i+k, 0), panel, uz.panel(j).Data, panel, k > 0)
		}
	}
	for j := 0; j < cols; j += panel {
		simd.Tile(u.Rows, min(panel, cols-j), u.Rows,
			1, t.Data, t.Stride, 1, uz.panel(j).Data, panel, tuz.panel(j).Data, panel, false)
	}
	for k := 0; k < u.Cols; k += 2 * rowStep {
		for j := 0; j < cols; j += panel {
			simd.Tile(min(2*rowStep, u.Cols-k), min(panel, cols-j), u.Rows,
				-1, u.From(0, k), 1, u.Stride, tuz.panel(j).Data, panel, z.panel(j).From(i+k, 0), panel, true)
		}
	}
}

// stripCols is enough columns that reading the reflectors from memory is hidden behind the arithmetic.
const stripCols = 128

// invertUnitUpper overwrites t with the inverse of its upper triangle, whose diagonal it takes as ones.
func invertUnitUpper(t matrix) {
	for i := t.Rows - 1; i >= 0; i-- {
		row := t.Row(i)
		clear(row[:i])
		row[i] = 1
		for r := len(row) - 1; r > i; r-- {
			weight, solved := -row[r], t.Row(r)
			row[r] = weight
			for j := r + 1; j < len(row); j++ {
				row[j] += weight * solved[j]
			}
		}
	}
}
