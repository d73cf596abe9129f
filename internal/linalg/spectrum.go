package linalg

import (
	"cmp"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// spectrum is a tridiagonal matrix's eigenvalues, with the rotations that exposed them. Replaying those
// backwards on an axis gives one eigenvector, so k vectors cost k/n of them all, and they are
// orthogonal however the values cluster.
type spectrum struct {
	values []float64
	order  []int     // of the values, largest first
	ends   []float64 // the last element of each eigenvector
	norm   float64
	sweeps []sweep
}

// sweep is a run of rotations of neighbouring rows, from first down.
type sweep struct {
	first int
	turns []float64
}

// diagonalize runs implicit QR steps with Wilkinson's shift. The entries are scaled so that their
// squares neither overflow nor underflow.
func diagonalize(arena *scratch.Arena, diagonal, beside []float64) (s spectrum, converged bool) {
	n := len(diagonal)
	d, e := scratch.Take[float64](arena, n), scratch.Take[float64](arena, n)
	copy(d, diagonal)
	copy(e, beside)
	s = spectrum{values: d, ends: scratch.Zeros[float64](arena, n), sweeps: make([]sweep, 0, 2*n)}
	s.ends[n-1], e[n-1] = 1, 0
	for i := range d {
		s.norm = max(s.norm, math.Abs(d[i])+math.Abs(e[i]))
	}
	negligible := Epsilon / 2 * s.norm

	var store []float64
	for hi := n - 1; hi > 0; {
		lo := hi
		for lo > 0 && math.Abs(e[lo-1]) > negligible {
			lo--
		}
		if lo == hi {
			hi--
			continue
		}
		if len(s.sweeps) > 30*n {
			return s, false
		}
		need := 2 * (hi - lo)
		if len(store) < need {
			store = scratch.Take[float64](arena, max(need, min(2*n*n, 1<<16)))
		}
		s.sweeps = append(s.sweeps, sweep{lo, store[:need]})
		step(d[lo:hi+1], e[lo:hi], s.ends[lo:hi+1], store[:need])
		store = store[need:]
	}

	s.order = make([]int, n)
	for i := range s.order {
		s.order[i] = i
	}
	slices.SortFunc(s.order, func(i, j int) int { return cmp.Or(cmp.Compare(d[j], d[i]), i-j) })
	return s, true
}

// step chases one bulge down an unreduced block, recording each rotation and applying it to row.
func step(d, e, row, turns []float64) {
	last := len(e)
	half, corner := (d[last-1]-d[last])/2, e[last-1]*e[last-1]
	shift := d[last] - corner/(half+math.Copysign(math.Sqrt(half*half+corner), half))

	g, cos, sin, moved, carried := d[0]-shift, 1.0, 1.0, 0.0, row[0]
	for i, next := range e {
		f, b := sin*next, cos*next
		square := f*f + g*g
		if square < 1e-290 { // the bulge has vanished, so turn by nothing
			f, g, square = 0, 1e-145, 1e-290
		}
		// The root and the reciprocal do not wait for each other, nor does the next g wait for the root.
		r, inverse := math.Sqrt(square), 1/square
		if i > 0 {
			e[i-1] = r
		}
		here := d[i] - moved
		w := (d[i+1]-here)*f + 2*g*b
		cos, sin = g*inverse*r, f*inverse*r
		moved, g = f*w*inverse, g*w*inverse-b
		d[i] = here + moved
		turns[2*i], turns[2*i+1] = cos, sin
		row[i], carried = cos*carried+sin*row[i+1], cos*row[i+1]-sin*carried
	}
	d[last] -= moved
	e[last-1], row[last] = g, carried
}

// vectors sets the columns of a zeroed panel to the eigenvectors from the first-th largest on.
func (s spectrum) vectors(z Mat[float64], first int) {
	lowest := len(s.values)
	for j, at := range s.order[first : first+z.Cols] {
		z.Row(at)[j] = 1
		lowest = min(lowest, at)
	}
	for _, sweep := range slices.Backward(s.sweeps) {
		// Sweeps that came after these values had settled meet only zeros.
		if sweep.first+len(sweep.turns)/2 >= lowest {
			simd.Rotate(z.from(sweep.first, 0), sweep.turns)
			lowest = min(lowest, sweep.first)
		}
	}
}
