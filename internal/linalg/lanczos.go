package linalg

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Lanczos finds the largest eigenpairs of a symmetric operator by the block Lanczos method, with full
// reorthogonalisation and thick restarts (Wu and Simon). It is written on the dense steps, so it runs on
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
	Norm   float64            // estimates the operator's, from below
	// Next estimates the eigenvalue after the pairs, from below.
	Next float64
	// Cluster says that the iteration stopped at one, with only the pairs above it. Shift is then likely to lie between.
	Cluster bool
	Shift   float64
}

// krylov is an orthonormal basis V, a vector to a row, with A·V[:size] = V[:size+block]ᵀ·H.
type krylov struct {
	Lanczos
	basis, h dense.Mat[float64]
	size     int
	coupled  int // the first vector that A·(the newest block) has a part along, but for rounding
	random   *rand.Rand
}

// Largest returns k pairs, and whether they converged.
func (l Lanczos) Largest(ctx context.Context, k int) (pairs RitzPairs, converged bool) {
	var arena scratch.Arena
	defer arena.Release()
	b := l.Block
	// Larger bases and more kept vectors saved under a twentieth of the products, on noise and on faces.
	most := min(4*k+20*b+20, l.Order-b)
	keep := min(2*k+2*b+4, most-4*b)
	v := krylov{l, dense.Borrow[float64](&arena, most+b, l.Order), dense.Borrow[float64](&arena, most+b, most+b), 0, 0, rand.New(rand.NewPCG(1, 1))}
	v.basis.RowRange(0, b).Clear()
	v.orthonormalize(dense.Borrow[float64](&arena, b, b))
	v.h.Clear()

	nextCheck, lastCheck, lastGained := 2*k+8*b, 0, 0.0
	if l.StopAtCluster {
		nextCheck = 8 * b
	}
	for products := b; ; products += b {
		coupling := v.extend()
		if ctx.Err() != nil {
			return pairs, false
		}
		for i := v.size - b; i < v.size; i++ {
			pairs.Norm = max(pairs.Norm, simd.MaxAbs(v.h.Row(i)))
		}
		full := v.size+b > most
		invariant := v.size > k && maxAbs(coupling) <= 1e-10*pairs.Norm
		if !full && !invariant && products < nextCheck {
			continue
		}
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
		done := 0
		for done < min(k, wanted-1) && residuals[done] <= l.Tolerance*pairs.Norm {
			done++
		}
		if l.StopAtCluster && done < k {
			pairs.Shift, pairs.Cluster = aboveCluster(ritz.Values[done:], residuals[done:], maxAbs(coupling))
		}
		if done == k || pairs.Cluster {
			pairs.Values, pairs.Rows, pairs.Next = ritz.Values[:done], dense.New[float64](done, l.Order), ritz.Values[done]
			Gemm(pairs.Rows, ritz.Vectors.ColRange(0, done), v.basis.RowRange(0, v.size), dense.TransA)
			return pairs, done == k
		}
		if products < 2*k+8*b && !full { // too early to judge the rate
			nextCheck = min(2*products, 2*k+8*b)
			continue
		}
		worst := slices.Max(residuals[:k])
		// The digits gained grow at best as the square of the products.
		spent, gained := float64(products)/float64(l.Budget), math.Log(worst/pairs.Norm)/math.Log(l.Tolerance)
		if spent >= 1 || spent > 0.25 && !(gained > spent*spent) && !(l.StopAtCluster && residuals[done] < 1e-6*pairs.Norm) {
			return pairs, false
		}
		// A check costs an eigenproblem, so the next is where the last two say that the iteration will end.
		step := products / 3
		if rate := (gained - lastGained) / float64(products-lastCheck); rate*float64(step) > 1-gained {
			step = int((1 - gained) / rate)
		}
		nextCheck, lastCheck, lastGained = products+step, products, gained
		if full {
			v.restart(ritz)
		}
	}
}

// aboveCluster reports whether the Ritz pairs that have yet to converge lie in a cluster, and returns a value a little
// above them. The coupling between blocks is about a quarter of the width of the spectrum that is left.
func aboveCluster(values, residuals []float64, coupling float64) (shift float64, clustered bool) {
	// The Ritz vector of a separate eigenvalue dies away along the basis, and so has little in the last block.
	if residuals[0] > 0.02*coupling {
		return values[0] + residuals[0]/2, true
	}
	spread := values[0] - values[len(values)-1]
	return values[0] + max(residuals[0], spread/4), spread < coupling && slices.Max(residuals) > 1e-4*coupling
}

// residuals returns ‖Av − λv‖ for each Ritz vector, given by its coordinates in a column.
func (v *krylov) residuals(coordinates, coupling dense.Mat[float64]) []float64 {
	parts, norms := dense.New[float64](coordinates.Cols, v.Block), make([]float64, coordinates.Cols)
	Gemm(parts, coordinates.RowRange(v.size-v.Block, v.size), coupling, dense.TransA|dense.TransB)
	for i := range norms {
		norms[i] = math.Sqrt(simd.Dot(parts.Row(i), parts.Row(i)))
	}
	return norms
}

func maxAbs(m dense.Mat[float64]) (size float64) {
	for i := range m.Rows {
		size = max(size, simd.MaxAbs(m.Row(i)))
	}
	return size
}

// extend applies the operator to the newest block, and makes the next block of what is new in the result.
// It fills the newest block's columns of H, and returns the part of them that belongs to the next block.
func (v *krylov) extend() (coupling dense.Mat[float64]) {
	first := v.size
	v.size += v.Block
	v.Apply(v.basis.RowRange(v.size, v.size+v.Block), v.basis.RowRange(first, v.size))
	columns := v.h.Slice(0, v.size+v.Block, first, v.size)
	v.orthonormalize(columns)
	v.coupled = first
	return columns.RowRange(v.size, v.size+v.Block)
}

// orthonormalize makes the block W after the basis orthonormal, and orthogonal to the basis, by block
// Gram–Schmidt. It sets the coefficients C so that the old W is Cᵀ times the basis and the new W. The first
// pass takes only the vectors that W is known to be coupled to, and passes repeat while they cancel much.
func (v *krylov) orthonormalize(coefficients dense.Mat[float64]) {
	var arena scratch.Arena
	defer arena.Release()
	b, m := v.Block, v.size
	w, triangle := v.basis.RowRange(m, m+b), coefficients.RowRange(m, m+b)
	overlaps, factor, product := dense.Borrow[float64](&arena, m, b), dense.Borrow[float64](&arena, b, b), dense.Borrow[float64](&arena, b, b)
	coefficients.Clear()
	triangle.AddDiagonal(1)
	for pass, from := 0, v.coupled; ; pass, from = pass+1, 0 {
		against, overlaps := v.basis.RowRange(from, m), overlaps.RowRange(from, m)
		Gemm(overlaps, against, w, dense.TransB)
		Gemm(w, overlaps, against, dense.TransA|dense.Subtract)
		Gemm(coefficients.RowRange(from, m), overlaps, triangle, dense.Add)
		least := v.factorRows(w, factor)
		Gemm(product, factor, triangle, 0)
		dense.Copy(triangle, product)
		if pass > 0 && !(least < 0.7) || pass > 8 {
			return
		}
	}
}

// factorRows is modified Gram–Schmidt: it overwrites W with orthonormal rows Q, sets the upper triangular R
// of W = RᵀQ, and returns R's least diagonal element. A row that vanishes is replaced by a random one.
func (v *krylov) factorRows(w, r dense.Mat[float64]) (least float64) {
	r.Clear()
	least = math.Inf(1)
	for j := range w.Rows {
		row := w.Row(j)
		for i := range j {
			r.Row(i)[j] = simd.Dot(w.Row(i), row)
			simd.Accumulate(row, w.Row(i), -r.At(i, j))
		}
		if length := math.Sqrt(simd.Dot(row, row)); length < 1e-140 {
			for i := range row {
				row[i] = v.random.Float64() - 0.5
			}
			Normalize(row)
		} else {
			r.Row(j)[j] = length
			simd.Scale(row, row, 1/length)
		}
		least = min(least, r.At(j, j))
	}
	return least
}

// restart shrinks the basis to the Ritz vectors and the next block.
func (v *krylov) restart(ritz Eigen) {
	var arena scratch.Arena
	defer arena.Release()
	keep := len(ritz.Values)
	kept := dense.Borrow[float64](&arena, keep, v.Order)
	Gemm(kept, ritz.Vectors, v.basis.RowRange(0, v.size), dense.TransA)
	dense.Copy(v.basis, kept)
	dense.Copy(v.basis.RowRange(keep, keep+v.Block), v.basis.RowRange(v.size, v.size+v.Block))
	v.h.Clear()
	for i, value := range ritz.Values {
		v.h.Row(i)[i] = value
	}
	v.size, v.coupled = keep, 0
}
