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

// symParts starts threads earlier than usual, since helpers stay awake from one row to the next.
func symParts(n int) int { return parallel.Parts(n/128, 16*dense.Nanos[float64](1, n, n/2)) }

// advance reduces one more block of rows.
func (r *reduction) advance() {
	first, size := r.done, r.a.Cols
	r.done = min(first+reductionBlock, r.n)
	parts := min(symParts(size-first), r.partial.Rows+1)
	for j := first; j < r.done; j++ {
		pending, u, start := 2*(j-first), r.a.Row(j), j/simd.SymBlock*simd.SymBlock
		r.subtractPending(u, start, r.left.From(0, j), r.left.Stride, pending)
		r.diagonal[j] = u[j]
		clear(u[:j+1])
		r.offDiag[j] = householder(u[j+1 : r.n])

		w := r.right.Row(pending)
		r.multiply(w, u, start, parts)
		simd.MulVec(r.dots[:pending], r.left.From(0, start), r.left.Stride, u[start:])
		r.subtractPending(w, start, r.dots, 1, pending)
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

// subtractPending takes a combination of the first rows of right from x[start:].
func (r *reduction) subtractPending(x []float64, start int, weights []float64, stride, rows int) {
	panel := simd.Panel[float64]()
	for j := start; rows > 0 && j < len(x); j += panel {
		simd.Tile(1, min(panel, len(x)-j), rows, -1, weights, 0, stride, r.right.Data[j:], r.right.Stride, x[j:], 0, true)
	}
}

// multiply sets y to A·u from start on.
func (r *reduction) multiply(y, u []float64, start, parts int) {
	rest := r.a.Cols - start
	if parts == 1 {
		clear(y[start:])
		simd.SymMulVec(y[start:], r.a.From(start, start), r.a.Stride, rest, u[start:])
		return
	}
	parallel.Each(parts, func(part int) {
		sum := y
		if part > 0 {
			sum = r.partial.Row(part - 1)
		}
		clear(sum[start:])
		lo, hi := dense.TriangleSpan(rest, simd.SymBlock, part, parts)
		simd.SymMulVec(sum[start+lo:], r.a.From(start+lo, start+lo), r.a.Stride, hi-lo, u[start+lo:])
	})
	for part := range parts - 1 {
		simd.Accumulate(y[start:], r.partial.Row(part)[start:], 1)
	}
}

// householder overwrites x with the u of a reflector I − uuᵀ that takes x to a multiple of the first
// axis, and returns that multiple. It is LAPACK's dlarfg with √τ folded into u.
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
