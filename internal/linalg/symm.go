package linalg

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
)

// symmetricOperator multiplies a few vectors by a symmetric matrix that is given by its upper triangle.
// The product waits for memory, so each block is read once and used for both triangles while in cache.
type symmetricOperator struct {
	upper    dense.Mat[float64]
	diagonal dense.Mat[float64] // the diagonal blocks, whole, one under another
	scale    float64
}

// A block of this size stays in the second-level cache. It was the fastest on orders 1,024 and 3,000.
const symmRows, symmCols = 48, 1024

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
	columns := dense.Of(n, b, scratch.Take[float64](&arena, n*b))
	dense.Transpose(columns, x)
	parts := parallel.Parts(n/(4*symmRows), dense.Nanos[float64](b, n, n))
	partials := dense.Borrow[float64](&arena, parts*b, n)
	parallel.Each(parts, func(part int) {
		var arena scratch.Arena
		defer arena.Release()
		sums, own := partials.RowRange(part*b, (part+1)*b), dense.Of(symmRows, b, scratch.Take[float64](&arena, symmRows*b))
		sums.Clear()
		lo, hi := dense.TriangleSpan(n, symmRows, part, parts)
		for i := lo; i < hi; i += symmRows {
			end := min(i+symmRows, hi)
			own := own.RowRange(0, end-i)
			Gemm(own, s.diagonal.Slice(i, end, 0, end-i), columns.RowRange(i, end), dense.Serial)
			for j := end; j < n; j += symmCols {
				block := s.upper.Slice(i, end, j, min(j+symmCols, n))
				Gemm(own, block, columns.RowRange(j, j+block.Cols), dense.Add|dense.Serial|dense.Cached)
				Gemm(sums.ColRange(j, j+block.Cols), x.ColRange(i, end), block, dense.Add|dense.Serial|dense.Cached)
			}
			for r := range own.Rows {
				for v, sum := range own.Row(r) {
					sums.Row(v)[i+r] += sum
				}
			}
		}
	})
	dst.Clear()
	dense.AddShards(dst, partials)
	dense.Scale(dst, dst, s.scale)
}
