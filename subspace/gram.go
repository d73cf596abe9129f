package subspace

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scatter"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// With fewer samples than values, every useful direction lies in the span of the samples. Methods
// then work on the N×N Gram matrix, and combine the samples at the end.

// blockCols is the unit in which a pass takes columns. Wider blocks make fewer, larger products, and need more cache.
const blockCols = 256

// wide reports whether to use the Gram form.
func wide(x *samples.Matrix) bool { return x.Rows < x.Cols }

// trainingData refuses data too large for both forms before it copies any. Passes over the result stop
// when ctx ends.
func trainingData(ctx context.Context, x mat.Matrix) (*samples.Matrix, error) {
	err := samples.CheckPresent("x", x)
	if err == nil {
		rows, cols := x.Dims()
		err = fault.CheckOrder(min(rows, cols), "reduce the dimension first, by pooling or a random projection")
	}
	if err != nil {
		return nil, err
	}
	data, err := samples.View("x", x)
	return new(data.Until(ctx)), err
}

// gram returns the inner products of the rows of x. Unless mean is nil, it fills mean and centres the
// rows first. Unless scales is nil, it then multiplies the columns by them. Products are in precision T, and
// their sum over blocks of columns is in float64.
func gram[T simd.Float](x *samples.Matrix, mean []float64, scales []T) dense.Mat[float64] {
	if s, ok := x.Sparse(); ok {
		return sparseGram(x, s, mean, simd.As[float64](scales))
	}
	return preparedGram(x, mean, scales, func(lo, hi int) {
		if mean != nil {
			x.MeanOf(mean[lo:hi], lo)
		}
	})
}

// preparedGram is gram with mean and scales left to prepare, which is called once for each block of columns [lo, hi)
// just before the block is multiplied. The data is then read from memory only once.
func preparedGram[T simd.Float](x *samples.Matrix, mean []float64, scales []T, prepare func(lo, hi int)) dense.Mat[float64] {
	if s, ok := x.Sparse(); ok {
		eachColumnBlock(x, prepare)
		return sparseGram(x, s, mean, simd.As[float64](scales))
	}
	n := x.Rows
	parts, mode := parallel.Parts(x.Cols/blockCols, dense.Nanos[T](n, n, x.Cols)), dense.Serial
	if parts == 1 || 8*parts*n > x.Cols { // the threads' partial sums would take nearly as much memory as the data
		parts, mode = 1, 0
	}
	var arena scratch.Arena
	defer arena.Release()
	total, shards := dense.New[float64](n, n), dense.Borrow[float64](&arena, (parts-1)*n, n)
	parallel.Each(parts, func(part int) {
		var arena scratch.Arena
		defer arena.Release()
		sum := total
		if part > 0 {
			sum = shards.RowRange((part-1)*n, part*n)
			sum.Clear()
		}
		block, partial := dense.Borrow[T](&arena, n, 2*blockCols*4/simd.Size[T]()), dense.Mat[T]{}
		if simd.Size[T]() == 4 {
			partial = dense.Of(n, n, scratch.Zeros[T](&arena, n*n))
		}
		for lo, hi := parallel.Span(x.Cols, 16, part, parts); lo < hi && x.Err() == nil; lo += block.Cols {
			block := block.ColRange(0, min(block.Cols, hi-lo))
			prepare(lo, lo+block.Cols)
			if samples.Load(block, x, 0, lo, mean); scales != nil {
				scaleColumns(block, scales[lo:])
			}
			next := x.Ahead(0, lo+block.Cols, n, block.Cols)
			if double, ok := any(&block).(*dense.Mat[float64]); ok {
				linalg.SyrkAhead(sum, *double, mode|dense.Add, next)
			} else {
				linalg.SyrkAhead(partial, block, mode, next)
				dense.Accumulate(sum, partial, 1)
			}
		}
	})
	dense.AddShards(total, shards)
	total.Mirror()
	return total
}

func scaleColumns[T simd.Float](m dense.Mat[T], scales []T) {
	for i := range m.Rows {
		simd.Multiply(m.Row(i), m.Row(i), scales)
	}
}

func scaleRows(m dense.Mat[float64], scales []float64) {
	for i, scale := range scales {
		simd.Scale(m.Row(i), m.Row(i), scale)
	}
}

// finiteGram is gram with an error for data that is not finite.
func finiteGram[T simd.Float](x *samples.Matrix, mean []float64, scales []T) (dense.Mat[float64], error) {
	g := gram(x, mean, scales)
	return g, checkGram(x, g)
}

// checkGram returns an error if the pass over x stopped early or overflowed.
func checkGram(x *samples.Matrix, g dense.Mat[float64]) error {
	if scatter.Overflows(g.Trace()) || x.Err() != nil {
		return x.NonFiniteError()
	}
	return nil
}

// combine returns weights·(x − mean), computed in precision T. mean may be nil.
func combine[T simd.Float](weights dense.Mat[float64], x *samples.Matrix, mean []float64) dense.Mat[T] {
	w, out := dense.Convert[T](weights), dense.New[T](weights.Rows, x.Cols)
	if raw, ok := samples.Raw[T](*x); ok && mean == nil && w.Rows == 1 {
		linalg.Gemm(out, w, raw, 0)
		return out
	} else if s, ok := x.Sparse(); ok {
		sparseCombine(any(out).(dense.Mat[float64]), weights, s, mean)
		return out
	}
	parallel.For(x.Cols, 2*blockCols, dense.Nanos[T](w.Rows, x.Cols, x.Rows), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		block := dense.Borrow[T](&arena, x.Rows, blockCols*8/simd.Size[T]())
		for ; lo < hi && x.Err() == nil; lo += block.Cols {
			block := block.ColRange(0, min(block.Cols, hi-lo))
			samples.Load(block, x, 0, lo, mean)
			linalg.GemmAhead(out.ColRange(lo, lo+block.Cols), w, block, dense.Serial|dense.Cached, x.Ahead(0, lo+block.Cols, x.Rows, min(block.Cols, hi-lo-block.Cols)))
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
