package spectral

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// lobpcg is Knyazev's locally optimal block preconditioned conjugate gradient method, for the smallest
// eigenpairs of a sparse symmetric A. Each step takes the best vectors X in the span of the last X, the last
// steps P, and the preconditioned residuals W. That basis is kept orthonormal, after Hetmaniuk and Lehoucq.
type lobpcg struct {
	a dense.Sparse
	// precondition overwrites a block with roughly A⁻¹ times it. constrain projects out of a block
	// the subspace that is excluded from the search.
	precondition, constrain func(matrix)
	norm                    float64 // an upper bound on ‖A‖
	block                   int
}

const (
	// A pair has converged when its residual is at most tolerance times the largest eigenvalue wanted, or
	// roundingFloor times the norm.
	tolerance, roundingFloor = 1e-8, 1e-13
	maxSteps                 = 2000
)

// smallest returns k values, and their vectors in columns.
func (l lobpcg) smallest(ctx context.Context, k int) (linalg.Eigen, error) {
	var arena scratch.Arena
	defer arena.Release()
	n, b := l.a.Rows(), l.block
	// A basis holds X, P and W side by side. The next is built in the other.
	basis, other := dense.Borrow[float64](&arena, n, 3*b), dense.Borrow[float64](&arena, n, 3*b)
	work, h := dense.Of(n, b, scratch.Take[float64](&arena, n*b)), dense.New[float64](3*b, 3*b)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range work.Data {
		work.Data[i] = random.Float64() - 0.5
	}
	for step, kept := 0, 0; step < maxSteps && ctx.Err() == nil; step++ {
		size, err := extendBasis(basis, kept, work, l.constrain)
		if err != nil || size < b {
			break
		}
		products := work.ColRange(0, size-kept)
		dense.SparseMul(products, l.a, basis.ColRange(kept, size), 0)
		linalg.Gemm(h.Slice(0, size, kept, size), basis.ColRange(0, size), products, dense.TransA)
		ritz, err := linalg.Syev(context.Background(), h.Slice(0, size, 0, size), size, linalg.Smallest)
		if err != nil {
			return ritz, err
		}
		transform, err := nextBasis(ritz, b, h)
		if err != nil {
			return ritz, err
		}
		kept = transform.Cols
		linalg.Gemm(other.ColRange(0, kept), basis.ColRange(0, size), transform, 0)
		basis, other = other, basis

		// The residuals are W = AX − XΛ.
		x := basis.ColRange(0, b)
		dense.SparseMul(work, l.a, x, 0)
		linalg.Gemm(work, x, h.Slice(0, b, 0, b), dense.Subtract)
		threshold := max(tolerance*ritz.Values[k-1], roundingFloor*l.norm)
		if slices.Max(columnSquares(work)[:k]) <= threshold*threshold {
			return linalg.Eigen{Values: ritz.Values[:k], Vectors: x.ColRange(0, k).Clone()}, nil
		}
		l.precondition(work)
	}
	return linalg.Eigen{}, cmp.Or(ctx.Err(), fault.New(fault.ErrNoConvergence, "the smallest eigenpairs of a Laplacian of %d samples", n))
}

func columnSquares(m matrix) []float64 {
	gram, squares := dense.New[float64](m.Cols, m.Cols), make([]float64, m.Cols)
	linalg.Syrk(gram, m, dense.TransA)
	for j := range squares {
		squares[j] = gram.At(j, j)
	}
	return squares
}

// extendBasis appends to the first kept columns of basis an orthonormal basis for what is new in W, which
// it overwrites. It returns the number of columns.
func extendBasis(basis matrix, kept int, w matrix, constrain func(matrix)) (size int, err error) {
	old := basis.ColRange(0, kept)
	for pass := range 3 {
		constrain(w)
		overlaps := dense.New[float64](kept, w.Cols)
		linalg.Gemm(overlaps, old, w, dense.TransA)
		linalg.Gemm(w, old, overlaps, dense.Subtract)
		transform, err := orthonormalizer(w)
		if err != nil {
			return 0, err
		}
		added := basis.ColRange(kept, kept+transform.Cols)
		linalg.Gemm(added, w, transform, 0)
		// The transform magnifies the rounding error along the old columns as much as it magnifies the overlaps.
		grown := dense.New[float64](kept, transform.Cols)
		linalg.Gemm(grown, overlaps, transform, 0)
		if size = kept + transform.Cols; pass > 0 && simd.MaxAbs(grown.Data) < 1 {
			break
		}
		w = w.ColRange(0, transform.Cols)
		dense.Copy(w, added)
	}
	return size, nil
}

// orthonormalizer returns the T for which W·T has orthonormal columns, leaving out any that are dependent.
// It takes the eigenvectors of the Gram matrix at a unit diagonal (Stathopoulos and Wu's SVQB).
func orthonormalizer(w matrix) (matrix, error) {
	if w.Cols == 0 {
		return matrix{}, nil
	}
	gram, scales := dense.New[float64](w.Cols, w.Cols), make([]float64, w.Cols)
	linalg.Syrk(gram, w, dense.TransA)
	for j := range scales {
		if square := gram.At(j, j); square > 1e-280 {
			scales[j] = 1 / math.Sqrt(square)
		}
	}
	for i, scale := range scales {
		simd.Multiply(gram.Row(i), gram.Row(i), scales)
		simd.Scale(gram.Row(i), gram.Row(i), scale)
	}
	e, err := linalg.Syev(context.Background(), gram, w.Cols, linalg.Largest)
	if err != nil {
		return matrix{}, err
	}
	rank := sort.Search(w.Cols, func(j int) bool { return e.Values[j] < 1e-13 })
	for i, scale := range scales {
		for j, value := range e.Values[:rank] {
			e.Vectors.Row(i)[j] *= scale / math.Sqrt(value)
		}
	}
	return e.Vectors.ColRange(0, rank), nil
}

// nextBasis returns the new X and P as combinations of the basis, given all its Ritz pairs, and sets the
// leading block of h to their projection of A. P spans the part of the old X that is orthogonal to the new.
func nextBasis(ritz linalg.Eigen, b int, h matrix) (transform matrix, err error) {
	size := len(ritz.Values)
	// In the coordinates of the other Ritz vectors, the old X is the first rows.
	steps := dense.New[float64](size-b, b)
	if steps.Cols, err = extendBasis(steps, 0, ritz.Vectors.Slice(0, b, b, size).Transposed(), func(matrix) {}); err != nil {
		return transform, err
	}
	transform = dense.New[float64](size, b+steps.Cols)
	dense.Copy(transform, ritz.Vectors.ColRange(0, b))
	linalg.Gemm(transform.ColRange(b, transform.Cols), ritz.Vectors.ColRange(b, size), steps, 0)

	h.Clear()
	for j, value := range ritz.Values[:b] {
		h.Row(j)[j] = value
	}
	weighted := steps.Clone()
	for i, value := range ritz.Values[b:] {
		simd.Scale(weighted.Row(i), weighted.Row(i), value)
	}
	linalg.Gemm(h.Slice(b, transform.Cols, b, transform.Cols), steps, weighted, dense.TransA)
	return transform, nil
}
