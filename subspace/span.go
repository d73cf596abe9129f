package subspace

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// With fewer samples than values, every direction worth having is a combination of the samples. Methods
// then work on the N×N Gram matrix, and combine the samples at the end.

const blockCols = 256

// wide reports whether to use the Gram form.
func wide(x samples.Matrix) bool { return x.Rows < x.Cols }

// trainingData refuses data too large for both forms before it copies any.
func trainingData(x mat.Matrix) (samples.Matrix, error) {
	err := samples.CheckPresent("x", x)
	if err == nil {
		rows, cols := x.Dims()
		err = fault.CheckOrder(min(rows, cols), "reduce the dimension first, by pooling or a random projection")
	}
	if err != nil {
		return samples.Matrix{}, err
	}
	return samples.View("x", x)
}

// gram returns the inner products of the rows of x. Unless mean is nil, it fills mean and centres the
// rows first. Products are in precision T, and their sum over blocks of columns is in float64.
func gram[T simd.Float](x *samples.Matrix, mean []float64) dense.Mat[float64] {
	n := x.Rows
	parts, mode := parallel.Parts(x.Cols/blockCols, dense.Nanos[T](n, n, x.Cols)), dense.Serial
	if parts == 1 || 8*parts*n > x.Cols { // sums for each thread would rival the data
		parts, mode = 1, 0
	}
	sums := make([]dense.Mat[float64], parts)
	parallel.Each(parts, func(part int) {
		var arena scratch.Arena
		defer arena.Release()
		sums[part] = dense.New[float64](n, n)
		block, share := dense.Borrow[T](&arena, n, 2*blockCols*4/simd.Size[T]()), dense.Mat[T]{}
		if simd.Size[T]() == 4 {
			share = dense.Of(n, n, scratch.Zeros[T](&arena, n*n))
		}
		for lo, hi := parallel.Span(x.Cols, 16, part, parts); lo < hi; lo += block.Cols {
			block := block.ColRange(0, min(block.Cols, hi-lo))
			if mean != nil {
				x.MeanOf(mean[lo:lo+block.Cols], lo)
			}
			samples.Load(block, x, 0, lo, mean)
			if double, ok := any(&block).(*dense.Mat[float64]); ok {
				linalg.Syrk(sums[part], *double, mode|dense.Add)
			} else {
				linalg.Syrk(share, block, mode)
				dense.Accumulate(sums[part], share, 1)
			}
		}
	})
	for _, sum := range sums[1:] {
		dense.Accumulate(sums[0], sum, 1)
	}
	sums[0].Mirror()
	return sums[0]
}

// finiteGram is gram in float64, with an error for data that is not finite.
func finiteGram(x *samples.Matrix, mean []float64) (dense.Mat[float64], error) {
	g := gram[float64](x, mean)
	if !(g.Trace() <= math.MaxFloat64) {
		return g, x.Blame()
	}
	return g, nil
}

// combine returns weights·(x − mean), computed in precision T. mean may be nil.
func combine[T simd.Float](weights dense.Mat[float64], x *samples.Matrix, mean []float64) dense.Mat[T] {
	w, out := dense.Convert[T](weights), dense.Uncleared[T](weights.Rows, x.Cols)
	parallel.For(x.Cols, 2*blockCols, dense.Nanos[T](w.Rows, x.Cols, x.Rows), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		block := dense.Borrow[T](&arena, x.Rows, blockCols*8/simd.Size[T]())
		for ; lo < hi; lo += block.Cols {
			block := block.ColRange(0, min(block.Cols, hi-lo))
			samples.Load(block, x, 0, lo, mean)
			linalg.Gemm(out.ColRange(lo, lo+block.Cols), w, block, dense.Serial|dense.Cached)
		}
	})
	return out
}

// scaledRows returns the first k columns of vectors as rows, each times scale(its index).
func scaledRows(vectors dense.Mat[float64], k int, scale func(i int) float64) dense.Mat[float64] {
	rows := vectors.ColRange(0, k).Transposed()
	for i := range k {
		simd.Scale(rows.Row(i), rows.Row(i), scale(i))
	}
	return rows
}
