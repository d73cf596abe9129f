package native

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// leafOrder is the largest block that divide and conquer gives to the QR iteration.
const leafOrder = 32

// stedc finds the len(values) largest eigenpairs of a symmetric tridiagonal matrix, a vector to a column,
// by Cuppen's divide and conquer, as LAPACK's dstedc does. Taking |e|·vvᵀ from the matrix at an
// off-diagonal element e leaves two independent halves, whose eigenpairs a secular equation then joins.
func stedc(ctx context.Context, values []float64, vectors matrix, diagonal, offDiag []float64) (converged bool) {
	var arena scratch.Arena
	defer arena.Release()
	n, leaves := len(diagonal), 1
	for n > leaves*leafOrder {
		leaves *= 2
	}
	edge := func(leaf int) int { return n * leaf / leaves }
	whole := eigensystem{scratch.Take[float64](&arena, n), dense.Borrow[float64](&arena, n, n)}
	copy(whole.values, diagonal)
	for leaf := 1; leaf < leaves; leaf++ {
		cut := edge(leaf)
		whole.values[cut-1] -= math.Abs(offDiag[cut-1])
		whole.values[cut] -= math.Abs(offDiag[cut-1])
	}

	var failed atomic.Bool
	parallel.For(leaves, 1, float64(n*(6*leafOrder+n/4)), func(leaf, end int) {
		for ; leaf < end; leaf++ {
			lo, hi := edge(leaf), edge(leaf+1)
			whole.rows.RowRange(lo, hi).Clear()
			if !whole.block(lo, hi).solveLeaf(offDiag[lo:]) {
				failed.Store(true)
			}
		}
	})
	if failed.Load() {
		return false
	}
	for width := 2; width <= leaves && ctx.Err() == nil; width *= 2 {
		pairs, nanos := leaves/width, 200*float64(n)
		if pairs < parallel.Threads() && n/pairs >= 256 { // each merge then fills the threads by itself
			nanos = 0
		}
		parallel.For(pairs, 1, nanos, func(pair, end int) {
			for ; pair < end; pair++ {
				lo, cut, hi := edge(pair*width), edge(pair*width+width/2), edge(pair*width+width)
				wanted := hi - lo
				if width == leaves {
					wanted = len(values)
				}
				whole.block(lo, hi).merge(ctx, cut-lo, offDiag[cut-1], wanted)
			}
		})
	}
	whole.largest(values, vectors)
	return true
}

// eigensystem is the eigenvalues of a diagonal block, in any order, with an eigenvector in each row.
type eigensystem struct {
	values []float64
	rows   matrix
}

func (e eigensystem) block(lo, hi int) eigensystem {
	return eigensystem{e.values[lo:hi], e.rows.Slice(lo, hi, lo, hi)}
}

// solveLeaf takes the block's diagonal from the values.
func (e eigensystem) solveLeaf(offDiag []float64) (converged bool) {
	var arena scratch.Arena
	defer arena.Release()
	s, ok := diagonalize(&arena, e.values, offDiag)
	if ok {
		columns := dense.Borrow[float64](&arena, len(e.values), len(e.values))
		s.largest(e.values, columns)
		dense.Transpose(e.rows, columns)
	}
	return ok
}

// largest copies out the pairs of greatest value, a vector to a column.
func (e eigensystem) largest(values []float64, vectors matrix) {
	const strip = 16
	order := risingOrder(e.values)
	slices.Reverse(order)
	parallel.For(len(values), 4*strip, 0.5*float64(vectors.Rows*vectors.Cols), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		rows := dense.Borrow[float64](&arena, 4*strip, vectors.Rows)
		for ; lo < hi; lo += rows.Rows {
			rows := rows.RowRange(0, min(rows.Rows, hi-lo))
			for i, at := range order[lo : lo+rows.Rows] {
				values[lo+i] = e.values[at]
				copy(rows.Row(i), e.rows.Row(at))
			}
			dense.Transpose(vectors.ColRange(lo, lo+rows.Rows), rows)
		}
	})
}

func risingOrder(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		if values[i] != values[j] {
			return cmp.Compare(values[i], values[j])
		}
		return j - i
	})
	return order
}

// support says in which halves of the columns an eigenvector is not zero.
type support uint8

const (
	leftHalf support = iota
	bothHalves
	rightHalf
)

// merge joins the eigensystems of the two halves, which meet at row cut in the off-diagonal element
// coupling. Only the wanted largest pairs come out right; the other values are below theirs.
func (e eigensystem) merge(ctx context.Context, cut int, coupling float64, wanted int) {
	var arena scratch.Arena
	defer arena.Release()
	n := len(e.values)
	z, supports := scratch.Take[float64](&arena, n), make([]support, n)
	for i := range z {
		if z[i] = e.rows.At(i, cut-1) / math.Sqrt2; i >= cut {
			z[i], supports[i] = math.Copysign(1/math.Sqrt2, coupling)*e.rows.At(i, cut), rightHalf
		}
	}
	rho := 2 * math.Abs(coupling)
	size := max(rho, simd.MaxAbs(e.values))
	kept := e.deflate(z, supports, rho, 4*dense.Epsilon*size+1e-280)
	if len(kept) == 0 {
		return
	}

	// Poles are grouped by support, so that each half of the columns is one product without its zeros.
	var starts [rightHalf + 2]int
	for _, row := range kept {
		starts[supports[row]+1]++
	}
	starts[2] += starts[1]
	k, leftEnd, rightStart := len(kept), starts[2], starts[1]
	scale := dense.UnitScale(size)
	s := secular{poles: scratch.Take[float64](&arena, k), z: scratch.Take[float64](&arena, k), rho: rho * scale}
	rising, sources := make([]int, k), make([]int, k)
	for at, row := range kept {
		j := starts[supports[row]]
		starts[supports[row]]++
		rising[at], sources[j], s.poles[j], s.z[j] = j, row, e.values[row]*scale, z[row]
	}
	s.solve(&arena, rising)
	left := packRows(&arena, e.rows.ColRange(0, cut), sources[:leftEnd])
	right := packRows(&arena, e.rows.ColRange(cut, n), sources[rightStart:])
	e.vacate(kept)

	slices.Reverse(rising)
	for row, j := range rising {
		e.values[row] = (s.origins[j] + s.offsets[j]) / scale
	}
	roots := rising[:min(k, wanted)]
	for row := len(roots); row < k; row++ {
		e.values[row] = math.Inf(-1)
	}
	height := min(96, dense.RoundUp(len(roots)/(4*parallel.Threads())+1, 12))
	parallel.For(len(roots), height, dense.Nanos[float64](len(roots), n, k), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		mix := dense.Borrow[float64](&arena, height, k)
		for ; lo < hi && ctx.Err() == nil; lo += height {
			mix := mix.RowRange(0, min(height, hi-lo))
			for i := range mix.Rows {
				s.vector(mix.Row(i), roots[lo+i])
			}
			out := e.rows.RowRange(lo, lo+mix.Rows)
			left.times(out.ColRange(0, cut), mix.ColRange(0, leftEnd))
			right.times(out.ColRange(cut, n), mix.ColRange(rightStart, k))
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

// vacate moves the deflated pairs out of the first len(kept) rows, into rows that were kept.
func (e eigensystem) vacate(kept []int) {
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
