package native

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// substitutionOrder is the side of the largest triangle that is solved without splitting it. Such a
// triangle and a panel of the solution stay in the second-level cache.
const substitutionOrder = 288

// trsm overwrites B with U⁻¹B, or with U⁻ᵀB under TransA. It substitutes, and never multiplies by the
// inverse of a block, which would lose backward stability when U is ill-conditioned.
func trsm(u, b matrix, mode dense.Mode) {
	forward := mode.Has(dense.TransA)
	switch {
	case b.Cols == 1 && u.Rows > 100: // shorter rows do not repay a call for each
		trsv(u, b, forward)
		return
	case u.Rows <= substitutionOrder:
		substitute(u, b, forward)
		return
	case b.Cols <= thinCols:
		trsmThin(u, b, forward)
		return
	}
	h := splitPoint(u.Rows)
	u11, u12, u22 := quarters(u, h)
	b1, b2 := b.RowRange(0, h), b.RowRange(h, b.Rows)
	if forward {
		trsm(u11, b1, mode)
		gemm(b2, u12, b1, dense.TransA|dense.Subtract)
		trsm(u22, b2, mode)
	} else {
		trsm(u22, b2, mode)
		gemm(b1, u12, b2, dense.Subtract)
		trsm(u11, b1, mode)
	}
}

// trsv solves for one column, with the vector lanes along the rows of U.
func trsv(u, b matrix, forward bool) {
	var arena scratch.Arena
	defer arena.Release()
	x := dense.Of(1, b.Rows, scratch.Take[float64](&arena, b.Rows))
	dense.Transpose(x, b)
	if x := x.Data; forward {
		for i := range x {
			x[i] /= u.At(i, i)
			simd.Accumulate(x[i+1:], u.Row(i)[i+1:], -x[i])
		}
	} else {
		for i := len(x) - 1; i >= 0; i-- {
			x[i] = (x[i] - simd.Dot(x[i+1:], u.Row(i)[i+1:])) / u.At(i, i)
		}
	}
	dense.Transpose(b, x)
}

// With up to thinCols columns a solve is bound by memory bandwidth, so it reads U along its rows, thinBlock at a time.
const thinCols, thinBlock = 16, 96

// trsmThin looks one block ahead: while one task finishes and solves a block, the others apply what was solved before it.
// Going forward they subtract the previous block's terms from all later rows. Going backward they subtract the terms
// of all solved rows from the next block.
func trsmThin(u, b matrix, forward bool) {
	type span struct{ lo, hi int }
	n, panel := u.Rows, simd.Panel[float64]()
	subtract := func(rows, solved span) {
		a, aRow, aCol := u.From(rows.lo, solved.lo), u.Stride, 1
		if forward {
			a, aRow, aCol = u.From(solved.lo, rows.lo), 1, u.Stride
		}
		for j := 0; j < b.Cols && solved.lo < solved.hi; j += panel {
			simd.Tile(rows.hi-rows.lo, min(panel, b.Cols-j), solved.hi-solved.lo, -1, a, aRow, aCol, b.From(solved.lo, j), b.Stride, b.From(rows.lo, j), b.Stride, true)
		}
	}
	for step := 0; step < n; step += thinBlock {
		i := step
		if !forward {
			i = dense.RoundUp(n, thinBlock) - thinBlock - step
		}
		end := min(i+thinBlock, n)
		above, below := span{max(0, i-thinBlock), i}, span{end, n}
		previous, rows, solved := above, below, above
		if !forward {
			previous, rows, solved = span{end, min(end+thinBlock, n)}, above, below
		}
		parts := min(4*parallel.Parts(n, 2*dense.Nanos[float64](rows.hi-rows.lo, b.Cols, solved.hi-solved.lo)), (rows.hi-rows.lo+11)/12)
		parallel.Each(1+parts, func(part int) {
			if part == 0 {
				subtract(span{i, end}, previous)
				substitute(u.Slice(i, end, i, end), b.RowRange(i, end), forward)
			} else {
				lo, hi := parallel.Span(rows.hi-rows.lo, 12, part-1, parts)
				subtract(span{rows.lo + lo, rows.lo + hi}, solved)
			}
		})
	}
}

// substitute solves a panel of columns at a time. A tile subtracts from each block of rows what the solved
// rows contribute, and simd.Substitute then solves the block.
func substitute(u, b matrix, forward bool) {
	var arena scratch.Arena
	defer arena.Release()
	n, panel := u.Rows, simd.Panel[float64]()
	blocks := diagonalBlocks(&arena, u, forward)
	parallel.For(b.Cols, panel, dense.Nanos[float64](n, b.Cols, n), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		x := dense.Of(n, panel, scratch.Take[float64](&arena, n*panel))
		for j := lo; j < hi; j += panel {
			cols := min(panel, hi-j)
			for step := 0; step < n; step += scalarOrder {
				i := step
				if !forward {
					i = dense.RoundUp(n, scalarOrder) - scalarOrder - step
				}
				m, rows := min(scalarOrder, n-i), b.From(i, j)
				if forward {
					simd.Tile(m, cols, i, -1, u.From(0, i), 1, u.Stride, x.Data, panel, rows, b.Stride, true)
				} else {
					simd.Tile(m, cols, n-i-m, -1, u.From(i, i+m), u.Stride, 1, x.From(i+m, 0), panel, rows, b.Stride, true)
				}
				simd.Substitute(m, cols, blocks[i*scalarOrder:], rows, b.Stride, x.From(i, 0), !forward)
			}
		}
	})
}

// diagonalBlocks packs the diagonal blocks of Uᵀ, or of U from its last row up, for simd.Substitute.
// The block that starts at row i is at i·scalarOrder.
func diagonalBlocks(arena *scratch.Arena, u matrix, forward bool) []float64 {
	blocks := scratch.Take[float64](arena, u.Rows*scalarOrder)
	for first := 0; first < u.Rows; first += scalarOrder {
		m := min(scalarOrder, u.Rows-first)
		block, packed := u.From(first, first), blocks[first*scalarOrder:]
		start, rowStep, colStep := 0, 1, u.Stride
		if !forward {
			start, rowStep, colStep = (m-1)*(u.Stride+1), -u.Stride, -1
		}
		for i := range m {
			for j := range i + 1 {
				packed[j] = block[start+i*rowStep+j*colStep]
			}
			packed[i], packed = 1/packed[i], packed[i+1:]
		}
	}
	return blocks
}
