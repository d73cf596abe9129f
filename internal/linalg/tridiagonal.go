package linalg

import (
	"math"

	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// reductionBlock is how many reflections are gathered before they are applied to the rest of the matrix.
const reductionBlock = 16

// reduction takes a symmetric matrix to tridiagonal form by reflections I − uuᵀ, a block of rows at a
// time, so that it can stop early. Each finished row of a holds its u; the rest hold what remains.
type reduction struct {
	a        Mat[float64] // padded with zeros to a multiple of simd.SymBlock
	n, done  int
	diagonal []float64
	beside   []float64 // beside[i] joins rows i and i+1

	// The block's pending update is A −= leftᵀ·right, whose rows pair each u with its w.
	left, right Mat[float64]
	partial     Mat[float64] // a share of A·u from each further processor
	dots        []float64
}

func newReduction(arena *scratch.Arena, padded Mat[float64], n int) *reduction {
	return &reduction{
		a: padded, n: n,
		diagonal: scratch.Take[float64](arena, n), beside: scratch.Take[float64](arena, n),
		left:    Borrow[float64](arena, 2*reductionBlock, padded.Cols),
		right:   Borrow[float64](arena, 2*reductionBlock, padded.Cols),
		partial: Borrow[float64](arena, symParts(padded.Cols)-1, padded.Cols),
		dots:    scratch.Take[float64](arena, 2*reductionBlock),
	}
}

// symParts starts threads earlier than usual, since helpers stay awake from one row to the next.
func symParts(n int) int { return parallel.Parts(n/128, 16*Nanos[float64](1, n, n/2)) }

// advance reduces one more block of rows.
func (r *reduction) advance() {
	first, size := r.done, r.a.Cols
	r.done = min(first+reductionBlock, r.n)
	parts := min(symParts(size-first), r.partial.Rows+1)
	for j := first; j < r.done; j++ {
		pending, u, start := 2*(j-first), r.a.Row(j), j/simd.SymBlock*simd.SymBlock
		r.subtractPending(u, start, r.left.from(0, j), r.left.Stride, pending)
		r.diagonal[j] = u[j]
		clear(u[:j+1])
		r.beside[j] = reflect(u[j+1 : r.n])

		w := r.right.Row(pending)
		r.multiply(w, u, start, parts)
		simd.MulVec(r.dots[:pending], r.left.from(0, start), r.left.Stride, u[start:])
		r.subtractPending(w, start, r.dots, 1, pending)
		clear(w[start : j+1])
		simd.Accumulate(w[start:], u[start:], -simd.Dot(w[start:], u[start:])/2)

		copy(r.left.Row(pending)[start:], u[start:])
		copy(r.left.Row(pending + 1)[start:], w[start:])
		copy(r.right.Row(pending + 1)[start:], u[start:])
	}
	if r.done < r.n {
		Mul(r.a.Slice(r.done, size, r.done, size), r.left.ColRange(r.done, size), r.right.ColRange(r.done, size), TransA|Subtract|Upper)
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
		simd.SymMulVec(y[start:], r.a.from(start, start), r.a.Stride, rest, u[start:])
		return
	}
	parallel.Each(parts, func(part int) {
		sum := y
		if part > 0 {
			sum = r.partial.Row(part - 1)
		}
		clear(sum[start:])
		lo, hi := TriangleSpan(rest, simd.SymBlock, part, parts)
		simd.SymMulVec(sum[start+lo:], r.a.from(start+lo, start+lo), r.a.Stride, hi-lo, u[start+lo:])
	})
	for part := range parts - 1 {
		simd.Accumulate(y[start:], r.partial.Row(part)[start:], 1)
	}
}

// reflect replaces x by the u of a reflection that takes x to a multiple of the first axis, and
// returns that multiple.
func reflect(x []float64) float64 {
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

// reflections applies a reduction's reflections in blocks: H₀H₁… = I − UᵀTU, where U holds the
// block's vectors as rows and T⁻¹ is the unit upper triangle of UUᵀ.
type reflections struct {
	u, t Mat[float64]
}

func (r *reduction) reflections(arena *scratch.Arena) reflections {
	block := 12
	if r.n > 160 {
		block = 36
	}
	h := reflections{r.a.Slice(0, r.done, 0, r.n), Borrow[float64](arena, r.done, block)}
	parallel.For(r.done, block, Nanos[float64](r.done, 2*block, r.n), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		gram := Borrow[float64](&arena, block, block)
		for ; lo < hi; lo += block {
			m := min(block, hi-lo)
			u, gram := h.u.Slice(lo, lo+m, lo, r.n), gram.Slice(0, m, 0, m)
			Mul(gram, u, u, TransB|Serial)
			for i := range m {
				gram.Row(i)[i] = 1
			}
			invertUpper(h.t.Slice(lo, lo+m, 0, m), gram)
		}
	})
	return h
}

// apply multiplies a panel by all the reflections. work holds two blocks of rows of a panel.
func (h reflections) apply(z Mat[float64], work []float64) {
	block := h.t.Cols
	inner, mixed := work[:block*z.Stride], work[block*z.Stride:]
	for i := RoundUp(h.u.Rows, block) - block; i >= 0; i -= block {
		m, rest, u := min(block, h.u.Rows-i), z.Rows-i, h.u.from(i, i)
		simd.Tile(m, z.Cols, rest, 1, u, h.u.Stride, 1, z.from(i, 0), z.Stride, inner, z.Stride, false)
		simd.Tile(m, z.Cols, m, 1, h.t.from(i, 0), h.t.Stride, 1, inner, z.Stride, mixed, z.Stride, false)
		simd.Tile(rest, z.Cols, m, -1, u, 1, h.u.Stride, mixed, z.Stride, z.from(i, 0), z.Stride, true)
	}
}
