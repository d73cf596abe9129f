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

// solveLeaf overwrites the values, which hold the block's diagonal on entry, with its eigenvalues, by QR iteration.
func (e eigensystem) solveLeaf(offDiag []float64) (converged bool) {
	var arena scratch.Arena
	defer arena.Release()
	s, ok := steqr(&arena, e.values, offDiag)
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

// risingOrder returns the indices that sort the values. Ties go to the higher index.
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
