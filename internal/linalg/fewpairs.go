package linalg

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// lanczosBlock is the fewest vectors for which a product is not bound by memory bandwidth.
const lanczosBlock = 8

// maxShiftInvertOrder is the order past which a further factorisation costs more than the products that it saves.
const maxShiftInvertOrder = 8000

// byLanczos fills e with the largest pairs of scale·A, and reports whether they converged and are
// proven to be the largest.
func byLanczos(ctx context.Context, e Eigen, a dense.Mat[float64], scale float64) bool {
	var arena scratch.Arena
	defer arena.Release()
	n, k, operator := a.Rows, len(e.Values), newSymmetricOperator(&arena, a, scale)
	// The inertia check needs no work space if the spectrum decays quickly.
	work := sync.OnceValue(func() dense.Mat[float64] { return dense.Borrow[float64](&arena, n, n) })
	// Past n/2 products the direct method would have been faster.
	pairs, ok := Lanczos{
		Apply: operator.apply, Order: n, Block: lanczosBlock, Tolerance: 8 * dense.Epsilon, Budget: n / 2, StopAtCluster: n <= maxShiftInvertOrder,
	}.Largest(ctx, k)
	if pairs.Cluster {
		pairs, ok = shiftAndInvert(ctx, work(), operator, pairs, k)
	}
	if !ok || !checkInertia(work, a, scale, pairs) {
		return false
	}
	copy(e.Values, pairs.Values)
	dense.ParallelTranspose(e.Vectors, pairs.Rows)
	return true
}

// shiftAndInvert extends the pairs that were found above a cluster to k, by the Lanczos method on (σI − A)⁻¹ with σ
// just above the cluster (Ericsson and Ruhe's spectral transformation). That spreads the cluster out: on a covariance
// of noise it takes a fifth of the products. It overwrites u with the Cholesky factor.
func shiftAndInvert(ctx context.Context, u dense.Mat[float64], a symmetricOperator, found RitzPairs, k int) (RitzPairs, bool) {
	var arena scratch.Arena
	defer arena.Release()
	n, shift := u.Rows, found.Shift
	deflate(u, a.upper, a.scale, shift, found)
	if Potrf(u) >= 0 {
		return found, false
	}
	columns := dense.Of(n, lanczosBlock, scratch.Take[float64](&arena, n*lanczosBlock))
	solve := func(dst, x dense.Mat[float64]) {
		dense.Transpose(columns, x)
		Potrs(u, columns)
		dense.Transpose(dst, columns)
	}
	rest, ok := Lanczos{Apply: solve, Order: n, Block: lanczosBlock, Tolerance: 4 * dense.Epsilon, Budget: n / 2}.Largest(ctx, k-len(found.Values))
	if !ok {
		return found, false
	}
	// Project out the pairs that were deflated, and map each θ = 1/(σ − λ) back to λ.
	overlaps := dense.Borrow[float64](&arena, len(rest.Values), len(found.Values))
	Gemm(overlaps, rest.Rows, found.Rows, dense.TransB)
	Gemm(rest.Rows, overlaps, found.Rows, dense.Subtract)
	for i, value := range rest.Values {
		rest.Values[i] = shift - 1/value
	}
	all := RitzPairs{
		Values: slices.Concat(found.Values, rest.Values), Rows: dense.Of(k, n, slices.Concat(found.Rows.Data, rest.Rows.Data)),
		Norm: found.Norm, Next: shift - 1/rest.Next,
	}
	// The solves magnify rounding by the spread of the transformed values, so the residuals in A itself decide.
	residuals := dense.Borrow[float64](&arena, len(rest.Values), n)
	a.apply(residuals, rest.Rows)
	for i, value := range rest.Values {
		r := residuals.Row(i)
		simd.Accumulate(r, rest.Rows.Row(i), -value)
		ok = ok && math.Sqrt(simd.Dot(r, r)) <= 2*math.Sqrt(float64(n))*dense.Epsilon*all.Norm
	}
	return all, ok && slices.IsSortedFunc(all.Values, func(x, y float64) int { return cmp.Compare(y, x) })
}
