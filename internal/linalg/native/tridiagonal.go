package native

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// reductionBlock is how many reflectors are gathered before they are applied to the rest of the matrix.
const reductionBlock = 16

// reduction takes a symmetric matrix to tridiagonal form by Householder reflectors I − uuᵀ, as LAPACK's
// dsytrd does. It goes a block of rows at a time, so that it can stop early.
// Each finished row of a holds its u; the rest hold what remains.
type reduction struct {
	a        matrix // padded with zeros to a multiple of simd.SymBlock
	n, done  int
	diagonal []float64
	offDiag  []float64 // offDiag[i] joins rows i and i+1

	// The block's pending update is A −= leftᵀ·right, whose rows pair each u with its w.
	left, right matrix
	partial     matrix // the partial sums of A·u from each further processor
	dots        []float64
}

// newReduction starts on a copy of scale·A, read from its upper triangle.
func newReduction(arena *scratch.Arena, a matrix, scale float64) *reduction {
	n, size := a.Rows, dense.RoundUp(a.Rows, simd.SymBlock)
	padded := dense.Borrow[float64](arena, size, size)
	padded.Slice(0, n, n, size).Clear()
	padded.RowRange(n, size).Clear()
	dense.ScaleUpper(padded, a, scale)
	for i := 0; i < size; i += simd.SymBlock {
		padded.Slice(i, i+simd.SymBlock, i, i+simd.SymBlock).Mirror()
	}
	return &reduction{
		a: padded, n: n,
		diagonal: scratch.Take[float64](arena, n), offDiag: scratch.Take[float64](arena, n),
		left:    dense.Borrow[float64](arena, 2*reductionBlock, padded.Cols),
		right:   dense.Borrow[float64](arena, 2*reductionBlock, padded.Cols),
		partial: dense.Borrow[float64](arena, symParts(padded.Cols)-1, padded.Cols),
		dots:    scratch.Take[float64](arena, 2*reductionBlock),
	}
}

// symParts returns the threads for a symmetric product of order n. It uses them at smaller sizes than usual,
// since the workers are still spinning from the previous row.
func symParts(n int) int { return parallel.Parts(n/128, 16*dense.Nanos[float64](1, n, n/2)) }

// advance reduces one more block of rows.
func (r *reduction) advance() {
	first, size := r.done, r.a.Cols
	r.done = min(first+reductionBlock, r.n)
	parts := min(symParts(size-first), r.partial.Rows+1)
	for j := first; j < r.done; j++ {
		pending, u, start := 2*(j-first), r.a.Row(j), j/simd.SymBlock*simd.SymBlock
		r.subtractPending(j, max(0, pending-2), pending) // the previous multiply applied the earlier rows
		r.diagonal[j] = u[j]
		clear(u[:j+1])
		r.offDiag[j] = householder(u[j+1 : r.n])

		w := r.right.Row(pending)
		r.multiply(w, j, pending, parts)
		clear(w[start : j+1])
		simd.Accumulate(w[start:], u[start:], -simd.Dot(w[start:], u[start:])/2)

		copy(r.left.Row(pending)[start:], u[start:])
		copy(r.left.Row(pending + 1)[start:], w[start:])
		copy(r.right.Row(pending + 1)[start:], u[start:])
	}
	if r.done < r.n {
		gemm(r.a.Slice(r.done, size, r.done, size), r.left.ColRange(r.done, size), r.right.ColRange(r.done, size), dense.TransA|dense.Subtract|dense.Upper)
	}
}

// subtractPending subtracts rows [lo, hi) of the pending update from row j.
func (r *reduction) subtractPending(j, lo, hi int) {
	simd.SubtractRows(r.a.Row(j)[j:], r.right.From(lo, j), r.right.Stride, r.left.From(lo, j), r.left.Stride, hi-lo)
}

// multiply sets y to (A − leftᵀ·right)·u, for the u in row j and the first pending rows of left and right.
func (r *reduction) multiply(y []float64, j, pending, parts int) {
	if parts == 1 {
		r.multiplyPart(y, j, pending, 0, 1)
		return
	}
	parallel.Each(parts, func(part int) {
		if part == 0 {
			r.multiplyPart(y, j, pending, part, parts)
		} else {
			r.multiplyPart(r.partial.Row(part-1), j, pending, part, parts)
		}
	})
	simd.SubtractRows(y[j:], r.partial.From(0, j), r.partial.Stride, minusOne, 0, parts-1)
}

var minusOne = []float64{-1}

// multiplyPart sets sum to one thread's terms of the product. So that little is left to do between two such loops,
// the first part also brings row j+1 up to date, which it alone reads, and the others divide the pending rows.
func (r *reduction) multiplyPart(sum []float64, j, pending, part, parts int) {
	u, start := r.a.Row(j), j/simd.SymBlock*simd.SymBlock
	rest := r.a.Cols - start
	clear(sum[start:])
	lo, hi := dense.TriangleSpan(rest, simd.SymBlock, part, parts)
	// Alternate products go upward, 128 kB at a time, and so starts with the rows that are still in cache.
	for done, step := 0, dense.RoundUp(1+(16<<10)/rest, simd.SymBlock); done < hi-lo; done += step {
		i, end := lo+done, min(lo+done+step, hi)
		if j%2 == 1 {
			i, end = max(lo, hi-done-step), hi-done
		}
		simd.SymMulVec(sum[start+i:], r.a.From(start+i, start+i), r.a.Stride, end-i, u[start+i:])
	}
	if part == 0 && j+1 < r.done {
		r.subtractPending(j+1, 0, pending)
	}
	if lo, hi = 0, pending; part > 0 {
		lo, hi = parallel.Span(pending, 2, part-1, parts-1)
	} else if parts > 1 {
		return
	}
	simd.MulVec(r.dots[lo:hi], r.left.From(lo, start), r.left.Stride, u[start:])
	simd.SubtractRows(sum[start:], r.right.From(lo, start), r.right.Stride, r.dots[lo:], 1, hi-lo)
}

// householder overwrites x with the u of a reflector I − uuᵀ that takes x to β·e₁, and
// returns β. It is LAPACK's dlarfg with √τ folded into u.
func householder(x []float64) float64 {
	if len(x) == 0 {
		return 0
	}
	head, tail := x[0], simd.Dot(x[1:], x[1:])
	// The matrix is scaled to near 1, so a tail this small is far below rounding.
	if tail < 1e-200 {
		clear(x)
		return head
	}
	norm := math.Copysign(math.Sqrt(head*head+tail), head)
	x[0] += norm
	simd.Scale(x, x, 1/math.Sqrt(norm*x[0]))
	return -norm
}
