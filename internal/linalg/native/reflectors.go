package native

import (
	"context"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// backTransform multiplies eigenvectors of the tridiagonal matrix by the reduction's Householder
// reflectors, as LAPACK's dormtr does. It takes them in blocks, in the compact WY form
// H₀H₁… = I − UᵀTU, where U holds a block's vectors as rows and T⁻¹ is the unit upper triangle of UUᵀ.
func (r *reduction) backTransform(ctx context.Context, z matrix) {
	var arena scratch.Arena
	defer arena.Release()
	// Forming T costs as much as applying the block to block/2 columns.
	block := min(96, dense.RoundUp(min(r.n/12, z.Cols/4)+1, 12))
	t := dense.Borrow[float64](&arena, r.done, block)
	reflectors := func(i int) (u, factor matrix) {
		end := min(i+block, r.done)
		return r.a.Slice(i, end, i, r.n), t.Slice(i, end, 0, end-i)
	}
	parallel.For(r.done, block, dense.Nanos[float64](r.done, 2*block, r.n), func(lo, hi int) {
		for ; lo < hi; lo += block {
			u, t := reflectors(lo)
			gemm(t, u, u, dense.TransB|dense.Upper|dense.Serial)
			invertUnitUpper(t)
		}
	})

	// Each task takes a strip of columns through every block, packed so that no product copies it.
	panel, nanos := simd.Panel[float64](), dense.Nanos[float64](r.n, z.Cols, 2*r.done)
	width := min(stripCols, dense.RoundUp(z.Cols/(4*parallel.Parts(z.Cols, nanos))+1, panel))
	parallel.For(z.Cols, width, nanos, func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		strip, inner, mixed := takePanels(&arena, r.n, width), takePanels(&arena, block, width), takePanels(&arena, block, width)
		for ; lo < hi; lo += width {
			cols := min(width, hi-lo)
			for j := 0; j < cols; j += panel {
				dense.Copy(strip.panel(j), z.ColRange(lo+j, lo+min(j+panel, cols)))
			}
			for i := dense.RoundUp(r.done, block) - block; i >= 0 && ctx.Err() == nil; i -= block {
				u, t := reflectors(i)
				for k := 0; k < u.Cols; k += depthStep {
					for j := 0; j < cols; j += panel {
						simd.Tile(u.Rows, min(panel, cols-j), min(depthStep, u.Cols-k), 1, u.From(0, k), u.Stride, 1, strip.panel(j).From(i+k, 0), panel, inner.panel(j).Data, panel, k > 0)
					}
				}
				for j := 0; j < cols; j += panel {
					simd.Tile(u.Rows, min(panel, cols-j), u.Rows, 1, t.Data, t.Stride, 1, inner.panel(j).Data, panel, mixed.panel(j).Data, panel, false)
				}
				for k := 0; k < u.Cols; k += 2 * rowStep {
					for j := 0; j < cols; j += panel {
						simd.Tile(min(2*rowStep, u.Cols-k), min(panel, cols-j), u.Rows, -1, u.From(0, k), 1, u.Stride, mixed.panel(j).Data, panel, strip.panel(j).From(i+k, 0), panel, true)
					}
				}
			}
			for j := 0; j < cols; j += panel {
				dense.Copy(z.ColRange(lo+j, lo+min(j+panel, cols)), strip.panel(j).ColRange(0, min(panel, cols-j)))
			}
		}
	})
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
