package subspace

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// A few components of large data are found by the Lanczos method on the samples themselves, which never
// forms a square matrix.

// lanczosBlock is how many vectors each pass over the samples multiplies.
const lanczosBlock = 8

// lanczosBudget is how many products with the scatter matrix cost as much as forming and solving it, or
// zero if that is too few to be worth trying. The constants are from data of 5,000×5,000 and 20,000×1,500.
func lanczosBudget(x *samples.Matrix, k int) int {
	n, d, order := float64(x.Rows), float64(x.Cols), float64(min(x.Rows, x.Cols))
	product := 2*n*d + 400*d
	direct := n*d*order/5 + order*order*order/5
	if s, ok := x.Sparse(); ok {
		product = 8*float64(s.Entries()) + 400*d
		if wide(x) {
			direct = order * order * order / 5
		}
	}
	minBudget := 2 * (2*k + 8*lanczosBlock)
	if budget := int(min(direct/product, d)); k > 0 && budget >= minBudget {
		return budget
	}
	return 0
}

// lanczosPCA returns the first k principal directions, by block Lanczos with at most budget products.
// If ok is false, the caller must use the direct method.
func lanczosPCA(x *samples.Matrix, k, budget int) (d directions, mean []float64, trace float64, ok bool) {
	mean, trace = x.MeanAndScatter()
	if !(trace > 1e-200 && trace < 1e200) {
		return d, nil, 0, false
	}
	s := summary{n: x.Rows, d: x.Cols, trace: trace, meanNorm2: simd.Dot(mean, mean), precision: samples.Precision(x.Single())}
	op := scatterOperator{x: x, mean: mean, scale: dense.UnitScale(trace), smallMean: float64(s.n)*s.meanNorm2 < 1e4*trace}
	if rows, sparse := x.Sparse(); sparse && op.smallMean {
		op.transposed = rows.Transposed()
	}
	pairs, ok := linalg.Lanczos{Apply: op.apply, Order: x.Cols, Block: lanczosBlock, Tolerance: 1e-11, Budget: budget}.Largest(x.Context(), k)
	if !ok {
		return d, nil, 0, false
	}
	simd.Scale(pairs.Values, pairs.Values, 1/op.scale)
	// From a random start, only an eigenvalue with more copies than a block has vectors can be missed.
	for i := lanczosBlock - 1; i < k; i++ {
		ok = ok && pairs.Values[i+1-lanczosBlock]-pairs.Values[i] > 1e-6*pairs.Values[0]
	}
	resolved := pairs.Values[k-1] > max(1e-5*pairs.Values[0], s.noise())
	return directions{pairs.Rows, pairs.Values}, mean, trace, ok && resolved
}

// scatterOperator multiplies by scale·(X − mean)ᵀ(X − mean).
type scatterOperator struct {
	x     *samples.Matrix
	mean  []float64
	scale float64
	// smallMean says that centring the scores in place of the samples loses under four digits.
	smallMean  bool
	transposed dense.Sparse
}

// apply multiplies each row of v by the operator, into dst. It reads each block of samples once for both products.
func (op scatterOperator) apply(dst, v dense.Mat[float64]) {
	var arena scratch.Arena
	defer arena.Release()
	x, b := op.x, v.Rows
	columns, meanScores := dense.Of(x.Cols, b, scratch.Take[float64](&arena, x.Cols*b)), make([]float64, b)
	dense.Transpose(columns, v)
	linalg.Gemv(meanScores, v, op.mean, dense.Serial)
	centre := func(scores dense.Mat[float64]) {
		for i := range scores.Rows {
			simd.Center(scores.Row(i), scores.Row(i), meanScores, 1)
		}
	}
	if rows, sparse := x.Sparse(); sparse && op.smallMean {
		scores := dense.Borrow[float64](&arena, x.Rows, b)
		dense.SparseMul(scores, rows, columns, 0)
		centre(scores)
		dense.SparseMul(columns, op.transposed, scores, 0)
		dense.Transpose(dst, columns)
		dense.Scale(dst, dst, op.scale)
		return
	}

	const height = 48
	raw, inPlace := samples.Raw[float64](*x)
	inPlace = inPlace && op.smallMean
	parts := parallel.Parts(x.Rows/height, dense.Nanos[float64](x.Rows, 2*b, x.Cols))
	partials := dense.Borrow[float64](&arena, parts*b, x.Cols)
	parallel.Each(parts, func(part int) {
		var arena scratch.Arena
		defer arena.Release()
		sums, scores := partials.RowRange(part*b, (part+1)*b), dense.Borrow[float64](&arena, height, b)
		var block dense.Mat[float64]
		if sums.Clear(); !inPlace {
			block = dense.Borrow[float64](&arena, height, x.Cols)
		}
		for lo, hi := parallel.Span(x.Rows, height, part, parts); lo < hi && x.Err() == nil; lo += height {
			scores := scores.RowRange(0, min(height, hi-lo))
			if block = block.RowRange(0, scores.Rows); inPlace {
				block = raw.RowRange(lo, lo+scores.Rows)
			} else {
				samples.Load(block, x, lo, 0, op.mean)
			}
			if linalg.Gemm(scores, block, columns, dense.Serial|dense.Cached); inPlace {
				centre(scores)
			}
			linalg.Gemm(sums, scores, block, dense.TransA|dense.Add|dense.Serial|dense.Cached)
		}
	})
	dst.Clear()
	dense.AddShards(dst, partials)
	dense.Scale(dst, dst, op.scale)
}
