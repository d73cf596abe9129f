package native

import (
	"context"
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
)

// minEarlyStopOrder is the order below which a convergence check costs more than it saves.
const minEarlyStopOrder = 128

// minStedcOrder is the order from which divide and conquer is faster than the QR iteration.
const minStedcOrder = 40

// syev finds the largest eigenpairs of scale·A, and reduces only as many rows to tridiagonal form as
// they need. The leading block of the tridiagonal matrix is what Lanczos's method would have built, and
// its extreme eigenvalues converge long before the reduction ends.
func syev(ctx context.Context, values []float64, vectors, a matrix, scale float64) (converged bool) {
	var arena scratch.Arena
	defer arena.Release()
	r, k := newReduction(&arena, a, scale), len(values)
	for nextCheck := k + 1; r.done < r.n; {
		if r.advance(); ctx.Err() != nil {
			return false
		}
		nearlyReduced := 4*r.done > 3*r.n
		if r.n < minEarlyStopOrder || r.done < nextCheck || nearlyReduced {
			continue
		}
		nextCheck = r.done + r.done/4
		var trial scratch.Arena
		s, ok := steqr(&trial, r.diagonal[:r.done], r.offDiag)
		if ok && r.hasConverged(s, k) {
			if r.checkInertia(s, k) {
				defer trial.Release()
				s.largest(values, vectors.RowRange(0, r.done))
				vectors.RowRange(r.done, r.n).Clear()
				r.backTransform(ctx, vectors)
				return true
			}
			nextCheck = r.n
		} else if ok && r.done >= max(r.n/4, 3*k) && !r.hasConverged(s, 1) {
			// Not even the largest pair has converged, so further checks would cost more than they save.
			nextCheck = r.n
		}
		trial.Release()
	}
	if converged = solveTridiagonal(ctx, values, vectors, r.diagonal, r.offDiag); converged {
		r.backTransform(ctx, vectors)
	}
	return converged
}

// solveTridiagonal takes the fastest method for the order and the number of pairs.
func solveTridiagonal(ctx context.Context, values []float64, vectors matrix, diagonal, offDiag []float64) (converged bool) {
	n := len(diagonal)
	if n >= 16 && 4*len(values) <= n && bisectionPairs(values, vectors, diagonal, offDiag) {
		return true
	}
	if n >= minStedcOrder {
		return stedc(ctx, values, vectors, diagonal, offDiag)
	}
	var arena scratch.Arena
	defer arena.Release()
	s, converged := steqr(&arena, diagonal, offDiag)
	if converged {
		s.largest(values, vectors)
	}
	return converged
}

// residual is ‖Av − λv‖ for a Ritz pair: an eigenpair of the leading block.
func (r *reduction) residual(s spectrum, at int) float64 {
	return math.Abs(r.offDiag[r.done-1] * s.lastRow[at])
}

func (r *reduction) hasConverged(s spectrum, k int) bool {
	for _, at := range s.order[:k] {
		if r.residual(s, at) > dense.Epsilon*s.norm {
			return false
		}
	}
	return true
}

// checkInertia proves that the unreduced rows hide no larger eigenvalue, as they do when one is repeated.
// With the k converged pairs removed, shift·I − A must be positive definite: so must its Schur complement.
func (r *reduction) checkInertia(s spectrum, k int) bool {
	// The margin is the error that a full reduction would leave in the eigenvalues anyway.
	shift, schurTerm := s.values[s.order[k-1]]+4*math.Sqrt(float64(r.n))*dense.Epsilon*s.norm, 0.0
	for _, at := range s.order[k:] {
		schurTerm += r.residual(s, at) * r.residual(s, at) / (shift - s.values[at])
	}
	rest := r.a.Slice(r.done, r.n, r.done, r.n)
	if math.Sqrt(dense.SumOfSquares(rest))+schurTerm < shift { // the Frobenius norm bounds every eigenvalue
		return true
	}
	var arena scratch.Arena
	defer arena.Release()
	complement := dense.Borrow[float64](&arena, rest.Rows, rest.Cols)
	dense.ScaleUpper(complement, rest, -1)
	complement.AddDiagonal(shift)
	complement.Data[0] -= schurTerm
	return potrf(complement) < 0
}
