package linalg

import (
	"context"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
)

// Lanczos finds the largest eigenpairs of a symmetric operator by the block Lanczos method, with full
// reorthogonalisation and thick restarts (Wu and Simon). It calls only this package's routines, so it runs on
// either back end. Like any Krylov method, it can miss copies of an eigenvalue that is repeated more
// than Block times; a caller that needs certainty checks afterwards.
type Lanczos struct {
	// Apply sets each row of dst to the operator times that row of x. Its norm is far from overflow and underflow.
	Apply func(dst, x dense.Mat[float64])
	// Order is the length of a vector, and at least 2k + 10·Block. Block is how many vectors Apply gets at once.
	Order, Block int
	// Tolerance bounds each ‖Av − λv‖, as a fraction of the operator's norm.
	Tolerance float64
	// Budget bounds the vectors that go through Apply. The iteration also ends early if it is converging
	// too slowly to finish within it.
	Budget int
	// StopAtCluster ends the iteration as soon as the next pair to converge lies among many close eigenvalues.
	StopAtCluster bool
}

// RitzPairs is what Lanczos finds.
type RitzPairs struct {
	Values []float64          // largest first
	Rows   dense.Mat[float64] // an orthonormal vector in each
	Norm   float64            // a lower bound on the operator's norm
	// Next estimates the eigenvalue after the pairs, from below.
	Next float64
	// Cluster says that the iteration stopped at a cluster of eigenvalues, and found only the pairs above it.
	// Shift is then likely to lie between those pairs and the cluster.
	Cluster bool
	Shift   float64
}

// Largest returns the k largest pairs, and whether they converged.
func (l Lanczos) Largest(ctx context.Context, k int) (pairs RitzPairs, converged bool) {
	var arena scratch.Arena
	defer arena.Release()
	b := l.Block
	// Larger bases and more kept vectors saved under a twentieth of the products, on noise and on faces.
	maxSize := min(4*k+20*b+20, l.Order-b)
	keep := min(2*k+2*b+4, maxSize-4*b)
	v, checks := newKrylov(&arena, l, maxSize), l.newSchedule(k)

	for products := b; ; products += b {
		coupling := v.extend()
		if ctx.Err() != nil {
			return pairs, false
		}
		pairs.Norm = max(pairs.Norm, maxAbs(v.h.RowRange(v.size-b, v.size)))
		full := v.size+b > maxSize
		invariant := v.size > k && maxAbs(coupling) <= 1e-10*pairs.Norm
		if !full && !invariant && products < checks.next {
			continue
		}

		// Rayleigh–Ritz: the eigenpairs of H give the best approximations within the basis.
		wanted := min(k+1, v.size)
		if full {
			wanted = keep
		}
		ritz, err := direct(ctx, v.h.Slice(0, v.size, 0, v.size), wanted, Largest)
		if err != nil {
			return pairs, false
		}
		pairs.Norm = max(pairs.Norm, math.Abs(ritz.Values[0]))
		residuals := v.residuals(ritz.Vectors, coupling)
		done := countConverged(residuals[:min(k, wanted-1)], l.Tolerance*pairs.Norm)
		if l.StopAtCluster && done < k {
			pairs.Shift, pairs.Cluster = aboveCluster(ritz.Values[done:], residuals[done:], maxAbs(coupling))
		}
		if done == k || pairs.Cluster {
			pairs.Values, pairs.Rows, pairs.Next = ritz.Values[:done], v.ritzVectors(ritz, done), ritz.Values[done]
			return pairs, done == k
		}

		if products < checks.warmUp && !full {
			checks.next = min(2*products, checks.warmUp)
			continue
		}
		progress := math.Log(slices.Max(residuals[:k])/pairs.Norm) / math.Log(l.Tolerance)
		nextIsClose := l.StopAtCluster && residuals[done] < 1e-6*pairs.Norm // and a cluster may follow it
		if products >= l.Budget || l.tooSlow(products, progress) && !nextIsClose {
			return pairs, false
		}
		checks.plan(products, progress)
		if full {
			v.restart(ritz)
		}
	}
}

// countConverged returns the number of leading residuals that are within the tolerance.
func countConverged(residuals []float64, tolerance float64) (n int) {
	for n < len(residuals) && residuals[n] <= tolerance {
		n++
	}
	return n
}

// tooSlow reports whether the iteration is unlikely to converge within its budget. progress is the fraction of the
// required digits that the worst pair has gained, which grows at best as the square of the products.
func (l Lanczos) tooSlow(products int, progress float64) bool {
	spent := float64(products) / float64(l.Budget)
	return spent > 0.25 && !(progress > spent*spent)
}

// schedule says when to check for convergence, which costs an eigenproblem. It counts in products with the operator.
type schedule struct {
	warmUp       int // before this, it is too early to estimate the rate of convergence
	next, last   int
	lastProgress float64
}

func (l Lanczos) newSchedule(k int) schedule {
	warmUp := 2*k + 8*l.Block
	if l.StopAtCluster {
		return schedule{warmUp: warmUp, next: 8 * l.Block}
	}
	return schedule{warmUp: warmUp, next: warmUp}
}

// plan puts the next check where a line through the last two predicts convergence, or after a third more
// products if that is sooner.
func (s *schedule) plan(products int, progress float64) {
	step := products / 3
	if rate := (progress - s.lastProgress) / float64(products-s.last); rate*float64(step) > 1-progress {
		step = int((1 - progress) / rate)
	}
	s.next, s.last, s.lastProgress = products+step, products, progress
}

// aboveCluster reports whether the Ritz pairs that have yet to converge lie in a cluster, and returns a value a little
// above them. The coupling between blocks is about a quarter of the width of the spectrum that is left.
func aboveCluster(values, residuals []float64, coupling float64) (shift float64, clustered bool) {
	// The Ritz vector of an isolated eigenvalue decays along the basis, and so has little in the last block.
	if residuals[0] > 0.02*coupling {
		return values[0] + residuals[0]/2, true
	}
	spread := values[0] - values[len(values)-1]
	return values[0] + max(residuals[0], spread/4), spread < coupling && slices.Max(residuals) > 1e-4*coupling
}
