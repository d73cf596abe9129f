package native

import (
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// spectrum is a tridiagonal matrix's eigenvalues, with the Givens rotations that exposed them. Applying
// those in reverse to a unit vector gives one eigenvector, so k vectors cost k/n of all n, and they are
// orthogonal however the values cluster.
type spectrum struct {
	values   []float64
	order    []int     // of the values, largest first
	lastRow  []float64 // the last element of each eigenvector
	norm     float64
	steps    []qrStep
	reversed [][2]int // ranges of rows that the steps saw in reverse order
}

// qrStep is the rotations of one QR step, as pairs of cosine and sine, from row first down.
type qrStep struct {
	first  int
	givens []float64
}

// steqr runs implicit QR steps with Wilkinson's shift, as LAPACK's dsteqr does.
// It works on a scaled copy of the entries, so that their squares neither overflow nor underflow.
func steqr(arena *scratch.Arena, diagonal, offDiag []float64) (s spectrum, converged bool) {
	n := len(diagonal)
	d, e := scratch.Take[float64](arena, n), scratch.Take[float64](arena, n)
	scale := dense.UnitScale(max(simd.MaxAbs(diagonal), simd.MaxAbs(offDiag[:n-1])))
	simd.Scale(d, diagonal, scale)
	simd.Scale(e, offDiag[:n-1], scale)
	s = spectrum{values: d, lastRow: scratch.Zeros[float64](arena, n), steps: make([]qrStep, 0, 2*n)}
	s.lastRow[n-1], e[n-1] = 1, 0
	for i := range d {
		s.norm = max(s.norm, math.Abs(d[i])+math.Abs(e[i]))
	}
	// The test is relative to the neighbours, which keeps the small eigenvalues of a graded matrix accurate.
	// An ill-conditioned pencil gives such a matrix.
	const roundoff = dense.Epsilon * dense.Epsilon / 4
	floor := roundoff * roundoff * s.norm * s.norm
	neverNegligible := 9 * roundoff * s.norm * s.norm
	blockStart := func(hi int) int {
		for ; hi > 0; hi-- {
			if square := e[hi-1] * e[hi-1]; square <= neverNegligible && square <= roundoff*math.Abs(d[hi-1]*d[hi])+floor {
				break
			}
		}
		if hi > 0 {
			e[hi-1] = 0
		}
		return hi
	}
	// For the same reason each block converges at its smaller end: QR on a reversed block is QL.
	for hi := n - 1; hi > 0; {
		lo := blockStart(hi)
		if math.Abs(d[lo]) < math.Abs(d[hi]) {
			slices.Reverse(d[lo : hi+1])
			slices.Reverse(e[lo:hi])
			slices.Reverse(s.lastRow[lo : hi+1])
			s.reversed = append(s.reversed, [2]int{lo, hi})
		}
		hi = lo - 1
	}

	var store []float64
	for hi := n - 1; hi > 0; {
		lo := blockStart(hi)
		if lo == hi {
			hi--
			continue
		}
		if len(s.steps) > 30*n { // the limit of dsteqr
			return s, false
		}
		need := 2 * (hi - lo)
		if len(store) < need {
			store = scratch.Take[float64](arena, max(need, min(2*n*n, 1<<16)))
		}
		s.steps = append(s.steps, qrStep{lo, store[:need]})
		chaseBulge(d[lo:hi+1], e[lo:hi], s.lastRow[lo:hi+1], store[:need])
		store = store[need:]
	}

	simd.Scale(d, d, 1/scale)
	s.norm /= scale
	s.order = risingOrder(d)
	slices.Reverse(s.order)
	return s, true
}

// chaseBulge overwrites the diagonal d and off-diagonal e of an unreduced block with the result of one implicit
// QR step. It records each Givens rotation in givens, and applies it to row.
func chaseBulge(d, e, row, givens []float64) {
	last := len(e)
	half, corner := (d[last-1]-d[last])/2, e[last-1]*e[last-1]
	shift := d[last] - corner/(half+math.Copysign(math.Sqrt(half*half+corner), half))

	g, cos, sin, moved, carried := d[0]-shift, 1.0, 1.0, 0.0, row[0]
	for i, next := range e {
		f, b := sin*next, cos*next
		square := f*f + g*g
		if square < 1e-290 { // the bulge has vanished, so the rotation is the identity
			f, g, square = 0, 1e-145, 1e-290
		}
		// The square root and the reciprocal are independent, and the next g needs only the reciprocal,
		// so their latencies overlap.
		r, inverse := math.Sqrt(square), 1/square
		if i > 0 {
			e[i-1] = r
		}
		here := d[i] - moved
		w := (d[i+1]-here)*f + 2*g*b
		cos, sin = g*inverse*r, f*inverse*r
		moved, g = f*w*inverse, g*w*inverse-b
		d[i] = here + moved
		givens[2*i], givens[2*i+1] = cos, sin
		row[i], carried = cos*carried+sin*row[i+1], cos*row[i+1]-sin*carried
	}
	d[last] -= moved
	e[last-1], row[last] = g, carried
}

// largest gives the pairs of greatest value, a vector to a column. Each panel of vectors stays in cache
// through all the rotations.
func (s spectrum) largest(values []float64, vectors matrix) {
	for j := range values {
		values[j] = s.values[s.order[j]]
	}
	n, panel := len(s.values), simd.Panel[float64]()
	parallel.For(len(values), panel, 4*dense.Nanos[float64](n, len(values), n), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		z := takePanels(&arena, n, panel).panel(0)
		for ; lo < hi; lo += panel {
			clear(z.Data)
			z := z.ColRange(0, min(panel, hi-lo))
			s.replay(z, lo)
			dense.Copy(vectors.ColRange(lo, lo+z.Cols), z)
		}
	})
}

// replay sets the columns of a zeroed panel to the eigenvectors of ranks first, first+1, …, where the largest
// eigenvalue has rank 0. It applies the recorded Givens rotations in reverse.
func (s spectrum) replay(z matrix, first int) {
	lowest := len(s.values)
	for j, at := range s.order[first : first+z.Cols] {
		z.Row(at)[j] = 1
		lowest = min(lowest, at)
	}
	for _, step := range slices.Backward(s.steps) {
		// Steps that came after these values had converged meet only zeros.
		if step.first+len(step.givens)/2 >= lowest {
			simd.Rotate(z.From(step.first, 0), step.givens)
			lowest = min(lowest, step.first)
		}
	}
	for _, rows := range s.reversed {
		for i, j := rows[0], rows[1]; i < j; i, j = i+1, j-1 {
			top, bottom := z.Row(i), z.Row(j)
			for c := range top {
				top[c], bottom[c] = bottom[c], top[c]
			}
		}
	}
}
