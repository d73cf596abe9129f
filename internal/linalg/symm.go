package linalg

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
)

// symmetricOperator multiplies a few vectors by a symmetric matrix that is given by its upper triangle.
// The product is bound by memory bandwidth, so each block is read once and used for both triangles while in cache.
type symmetricOperator struct {
	upper    dense.Mat[float64]
	diagonal dense.Mat[float64] // the diagonal blocks, whole, one under another
	scale    float64
}

// A strip of symmRows rows stays in the second-level cache, symmCols columns at a time.
const symmRows, symmCols = 96, 384

func newSymmetricOperator(arena *scratch.Arena, upper dense.Mat[float64], scale float64) symmetricOperator {
	s := symmetricOperator{upper, dense.Borrow[float64](arena, upper.Rows, symmRows), scale}
	for i := 0; i < upper.Rows; i += symmRows {
		end := min(i+symmRows, upper.Rows)
		block := s.diagonal.Slice(i, end, 0, end-i)
		dense.Copy(block, upper.Slice(i, end, i, end))
		block.Mirror()
	}
	return s
}

// apply sets each row of dst to scale·A times that row of x.
func (s symmetricOperator) apply(dst, x dense.Mat[float64]) {
	var arena scratch.Arena
	defer arena.Release()
	n, b := x.Cols, x.Rows
	takeColumns := func(rows int) dense.Mat[float64] {
		return dense.Of(rows, dense.RoundUp(b, 8), scratch.Take[float64](&arena, rows*dense.RoundUp(b, 8))).ColRange(0, b)
	}
	parts := parallel.Parts(n/symmRows, dense.Nanos[float64](b, n, n))
	columns, sums := takeColumns(n), takeColumns(parts*n)
	dense.Transpose(columns, x)
	parallel.Each(parts, func(part int) {
		const mode = dense.Add | dense.Serial | dense.Cached
		sums := sums.RowRange(part*n, (part+1)*n)
		sums.Clear()
		// Strips get shorter down the triangle, so the parts take them in zigzag order: 0, 1, …, 1, 0.
		for i := 0; i < n; i += symmRows {
			if phase := i / symmRows % (2 * parts); min(phase, 2*parts-1-phase) != part {
				continue
			}
			end := min(i+symmRows, n)
			Gemm(sums.RowRange(i, end), s.diagonal.Slice(i, end, 0, end-i), columns.RowRange(i, end), mode)
			for j := end; j < n; j += symmCols {
				block := s.upper.Slice(i, end, j, min(j+symmCols, n))
				Gemm(sums.RowRange(i, end), block, columns.RowRange(j, j+block.Cols), mode)
				next := s.upper.Slice(i, end, j+block.Cols, min(j+2*symmCols, n))
				GemmAhead(sums.RowRange(j, j+block.Cols), block, columns.RowRange(i, end), mode|dense.TransA, next.Ahead())
			}
		}
	})
	parallel.For(n, 64, 0.3*float64(sums.Rows*b), func(lo, hi int) {
		total := sums.RowRange(lo, hi)
		for from := n; from < sums.Rows; from += n {
			dense.Accumulate(total, sums.RowRange(from+lo, from+hi), 1)
		}
		dense.Scale(total, total, s.scale)
		dense.Transpose(dst.ColRange(lo, hi), total)
	})
}
