package subspace

import (
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// project sets out to (x − mean)·basisᵀ, computed in precision T. It centres a block at a time, and
// multiplies it while it is in cache. mean may be nil.
func project[T simd.Float](out dense.Mat[float64], x, basis *samples.Matrix, mean []float64) {
	const narrow = 64
	if x.Cols <= narrow && x.Rows >= 4*narrow && mean != nil {
		if flat, ok := x.AsOneRow(); ok {
			projectNarrow[T](out, &flat, basis, mean)
			return
		}
	}
	height := dense.EvenStep(x.Rows, 240, 6)
	width := max(256, min(4096, (64<<10)/height)/256*256)
	chunks, nanos := (x.Cols+width-1)/width, dense.Nanos[T](min(x.Rows, height), out.Cols, x.Cols)
	linalg.Spread(out, height, chunks, nanos, func(dst dense.Mat[float64], first, lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		width := min(width, x.Cols)
		block, sums := dense.Borrow[T](&arena, dst.Rows, width), dense.Borrow[T](&arena, dst.Rows, dst.Cols)
		spare := samples.Spare[T](&arena, basis, dst.Cols, width)
		dst.Clear()
		for j := lo * width; j < min(hi*width, x.Cols) && x.Err() == nil; j += width {
			n := min(width, x.Cols-j)
			samples.Load(block.ColRange(0, n), x, first, j, mean)
			linalg.Gemm(sums, block.ColRange(0, n), samples.Block(spare.ColRange(0, n), basis, 0, j), dense.TransB|dense.Serial)
			dense.Accumulate(dst, sums, 1)
		}
	})
}

// projectNarrow is project for rows so short that a call for each would cost more than its arithmetic. It
// takes the samples as one long row, and centres many at once against a mean that is repeated.
func projectNarrow[T simd.Float](out dense.Mat[float64], flat, basis *samples.Matrix, mean []float64) {
	d, k := len(mean), out.Cols
	height := dense.RoundUp(1024/d, 6) // both blocks stay in the first-level cache
	repeated, columns := slices.Repeat(mean, height), dense.Convert[T](basis.Float64().Transposed())
	parallel.For(out.Rows, height, dense.Nanos[T](out.Rows, max(k, 16), d), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		block, sums := scratch.Take[T](&arena, height*d), scratch.Take[T](&arena, height*k)
		for ; lo < hi && flat.Err() == nil; lo += height {
			n := min(height, hi-lo)
			samples.LoadRow(block[:n*d], flat, 0, lo*d, repeated, 1)
			dst := out.RowRange(lo, lo+n)
			if direct, ok := any(&dst).(*dense.Mat[T]); ok {
				linalg.Gemm(*direct, dense.Of(n, d, block), columns, dense.Serial|dense.Cached)
			} else {
				linalg.Gemm(dense.Of(n, k, sums), dense.Of(n, d, block), columns, dense.Serial|dense.Cached)
				dense.Scale(dst, dense.Of(n, k, sums), 1)
			}
		}
	})
}
