package native

import (
	"context"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// support says in which halves of the columns an eigenvector is not zero.
type support uint8

const (
	leftHalf support = iota
	bothHalves
	rightHalf
)

// merge joins the eigensystems of the two halves, as LAPACK's dlaed1 does. They meet at row cut, in the
// off-diagonal element coupling. In the basis of their eigenvectors the matrix is diag(values) + ρzzᵀ.
// Only the wanted largest pairs are computed; the values of the others are left below theirs.
func (e eigensystem) merge(ctx context.Context, cut int, coupling float64, wanted int) {
	var arena scratch.Arena
	defer arena.Release()
	z, supports := e.rankOneVector(&arena, cut, coupling)
	rho := 2 * math.Abs(coupling)
	norm := max(rho, simd.MaxAbs(e.values))
	kept := e.deflate(z, supports, rho, 4*dense.Epsilon*norm+1e-280)
	k := len(kept)
	if k == 0 {
		return
	}

	order, scale := groupBySupport(kept, supports), dense.UnitScale(norm)
	s := secular{poles: scratch.Take[float64](&arena, k), z: scratch.Take[float64](&arena, k), rho: rho * scale}
	for j, row := range order.rows {
		s.poles[j], s.z[j] = e.values[row]*scale, z[row]
	}
	s.solve(&arena, order.rising)

	// The merged pairs overwrite the first k rows, largest first, so the old vectors are copied out.
	left := packRows(&arena, e.rows.ColRange(0, cut), order.rows[:order.leftEnd])
	right := packRows(&arena, e.rows.ColRange(cut, e.rows.Cols), order.rows[order.rightStart:])
	e.moveDeflated(kept)
	roots := order.rising
	slices.Reverse(roots)
	roots = roots[:min(k, wanted)]
	for row, j := range roots {
		e.values[row] = (s.origins[j] + s.offsets[j]) / scale
	}
	for row := len(roots); row < k; row++ {
		e.values[row] = math.Inf(-1)
	}
	e.updateVectors(ctx, &s, roots, cut, left, right)
}

// rankOneVector returns the unit vector z of the rank-one term: the last elements of the first half's
// eigenvectors, and then the first elements of the second half's, over √2.
func (e eigensystem) rankOneVector(arena *scratch.Arena, cut int, coupling float64) (z []float64, supports []support) {
	n := len(e.values)
	z, supports = scratch.Take[float64](arena, n), make([]support, n)
	for i := range cut {
		z[i], supports[i] = e.rows.At(i, cut-1)/math.Sqrt2, leftHalf
	}
	for i := cut; i < n; i++ {
		z[i], supports[i] = math.Copysign(1/math.Sqrt2, coupling)*e.rows.At(i, cut), rightHalf
	}
	return z, supports
}

// poleOrder numbers the poles of the secular equation by the support of their eigenvectors, so that each
// half of the columns is one product that skips the zero blocks.
type poleOrder struct {
	rows   []int // the row of the eigensystem that each pole comes from
	rising []int // the poles in rising order of value
	// The vectors of the poles before leftEnd reach the left half, and those from rightStart on the right half.
	leftEnd, rightStart int
}

// groupBySupport is a counting sort of the kept rows, which come in rising order of value.
func groupBySupport(kept []int, supports []support) poleOrder {
	var counts [rightHalf + 1]int
	for _, row := range kept {
		counts[supports[row]]++
	}
	order := poleOrder{
		rows: make([]int, len(kept)), rising: make([]int, len(kept)),
		leftEnd: counts[leftHalf] + counts[bothHalves], rightStart: counts[leftHalf],
	}
	next := [...]int{leftHalf: 0, bothHalves: order.rightStart, rightHalf: order.leftEnd}
	for at, row := range kept {
		j := next[supports[row]]
		next[supports[row]]++
		order.rising[at], order.rows[j] = j, row
	}
	return order
}

// updateVectors overwrites row i with the merged eigenvector of roots[i], as LAPACK's dlaed3 does: the secular
// equation's eigenvector times the old ones. left has their columns before cut for the first poles, and right
// the other columns for the last poles.
func (e eigensystem) updateVectors(ctx context.Context, s *secular, roots []int, cut int, left, right panels) {
	n, k := len(e.values), len(s.poles)
	height := min(96, dense.RoundUp(len(roots)/(4*parallel.Threads())+1, 12))
	parallel.For(len(roots), height, dense.Nanos[float64](len(roots), n, k), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		vectors := dense.Borrow[float64](&arena, height, k)
		for ; lo < hi && ctx.Err() == nil; lo += height {
			vectors := vectors.RowRange(0, min(height, hi-lo))
			for i := range vectors.Rows {
				s.vector(vectors.Row(i), roots[lo+i])
			}
			out := e.rows.RowRange(lo, lo+vectors.Rows)
			left.times(out.ColRange(0, cut), vectors.ColRange(0, left.rows))
			right.times(out.ColRange(cut, n), vectors.ColRange(k-right.rows, k))
		}
	})
}

// deflate returns the rows that the rank-one term still changes, in rising order of value, as LAPACK's
// dlaed2 does. The rest are eigenpairs already, to within the tolerance: either their z is negligible, or
// their value is so close to the next that a Givens rotation of the two vectors can make it so.
func (e eigensystem) deflate(z []float64, supports []support, rho, tolerance float64) (kept []int) {
	order := risingOrder(e.values)
	kept = order[:0]
	for _, j := range order {
		if rho*math.Abs(z[j]) <= tolerance {
			continue
		}
		if last := len(kept) - 1; last >= 0 {
			i := kept[last]
			if square, gap := z[i]*z[i]+z[j]*z[j], e.values[j]-e.values[i]; math.Abs(gap*z[i]*z[j]) <= tolerance*square {
				length := math.Sqrt(square)
				cos, sin := z[j]/length, z[i]/length
				for c, x, y := 0, e.rows.Row(i), e.rows.Row(j); c < len(x); c++ {
					x[c], y[c] = cos*x[c]-sin*y[c], sin*x[c]+cos*y[c]
				}
				e.values[i] += gap * sin * sin
				e.values[j] -= gap * sin * sin
				if z[j], kept = length, kept[:last]; supports[i] != supports[j] {
					supports[j] = bothHalves
				}
			}
		}
		kept = append(kept, j)
	}
	return kept
}

// moveDeflated moves the deflated pairs out of the first len(kept) rows, into rows that were kept.
func (e eigensystem) moveDeflated(kept []int) {
	free := make([]bool, len(e.values))
	for _, row := range kept {
		free[row] = true
	}
	to := len(kept)
	for from, isFree := range free[:len(kept)] {
		if isFree {
			continue
		}
		to += slices.Index(free[to:], true)
		e.values[to], free[to] = e.values[from], false
		copy(e.rows.Row(to), e.rows.Row(from))
	}
}
