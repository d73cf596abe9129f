package linalg

import (
	"math"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Eigen is some eigenvalues and, one to a column, their vectors.
type Eigen struct {
	Values  []float64
	Vectors Mat[float64]
}

// End is an end of the spectrum. Results start from it.
type End float64

// The values are the sign that brings that end to the top.
const (
	Largest  End = 1
	Smallest End = -1
)

// SymEigen returns k eigenpairs of the symmetric matrix whose upper triangle is in a.
func SymEigen(a Mat[float64], k int, end End) (Eigen, error) {
	var arena scratch.Arena
	defer arena.Release()
	n := a.Rows
	scale, err := triangleScale(a)
	if err != nil {
		return Eigen{}, err
	}
	scale *= float64(end)
	size := RoundUp(n, simd.SymBlock)
	work := Borrow[float64](&arena, size, size)
	work.RowRange(n, size).Clear()
	parallel.For(n, simd.SymBlock, 0.2*float64(n*n), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			simd.Scale(work.Row(i)[i:n], a.Row(i)[i:], scale)
			clear(work.Row(i)[n:])
		}
		for ; lo < hi; lo += simd.SymBlock {
			work.Slice(lo, lo+simd.SymBlock, lo, lo+simd.SymBlock).mirrorSmall()
		}
	})

	var e Eigen
	var ok bool
	if suitsLAPACK(n, k) {
		e.Values, e.Vectors, ok = eigenViaLAPACK(work.Slice(0, n, 0, n), k)
	} else {
		e, ok = largest(&arena, newReduction(&arena, work, n), k)
	}
	if !ok {
		return Eigen{}, fault.New(fault.ErrNoConvergence, "eigenvalues of a %d×%d matrix", n, n)
	}
	for i := range e.Values {
		e.Values[i] = e.Values[i]/scale + 0 // adding zero turns −0 into 0
		if math.IsInf(e.Values[i], 0) {
			return Eigen{}, errOverflow
		}
	}
	return e, nil
}

var errOverflow = fault.New(fault.ErrNotFinite, "the values are so large that their products overflow; scale them down")

// triangleScale returns a power of two that brings the upper triangle's size near 1.
func triangleScale(a Mat[float64]) (float64, error) {
	var size float64
	for i := range a.Rows {
		size = max(size, simd.MaxAbs(a.Row(i)[i:]))
	}
	if !(size <= math.MaxFloat64) {
		return 0, errOverflow
	}
	return UnitScale(size), nil
}

// largest reduces only as many rows as the k largest pairs need. The reduced corner is what Lanczos's
// method would have built, and its extreme eigenvalues settle long before the reduction ends.
func largest(arena *scratch.Arena, r *reduction, k int) (Eigen, bool) {
	const worthStopping = 128 // in a smaller matrix, a look costs more than the rows it could save
	for look := k + 1; r.done < r.n; {
		r.advance()
		if r.n < worthStopping || r.done < look || 4*r.done > 3*r.n {
			continue
		}
		look = r.done + r.done/4
		var trial scratch.Arena
		s, ok := diagonalize(&trial, r.diagonal[:r.done], r.beside)
		if ok && r.settled(s, k) {
			if r.missesNone(s, k) {
				defer trial.Release()
				return r.pairs(arena, s, k), true
			}
			look = r.n
		}
		trial.Release()
	}
	s, ok := diagonalize(arena, r.diagonal, r.beside)
	if !ok {
		return Eigen{}, false
	}
	return r.pairs(arena, s, k), true
}

// tolerance is the residual that a full reduction would leave anyway.
func (r *reduction) tolerance(s spectrum) float64 { return math.Sqrt(float64(r.n)) * Epsilon * s.norm }

// residual is ‖Av − λv‖ for an eigenpair of the reduced corner.
func (r *reduction) residual(s spectrum, at int) float64 {
	return math.Abs(r.beside[r.done-1] * s.ends[at])
}

func (r *reduction) settled(s spectrum, k int) bool {
	for _, at := range s.order[:k] {
		if r.residual(s, at) > r.tolerance(s) {
			return false
		}
	}
	return true
}

// missesNone proves that the unreduced rows hide no larger eigenvalue, as they do when one is repeated.
// With the k settled pairs removed, bar·I − A must be positive definite: so must its Schur complement.
func (r *reduction) missesNone(s spectrum, k int) bool {
	bar, pull := s.values[s.order[k-1]]+4*r.tolerance(s), 0.0
	for _, at := range s.order[k:] {
		pull += r.residual(s, at) * r.residual(s, at) / (bar - s.values[at])
	}
	rest := r.a.Slice(r.done, r.n, r.done, r.n)
	var squares float64
	for i := range rest.Rows {
		squares += 2 * simd.Dot(rest.Row(i)[i:], rest.Row(i)[i:])
	}
	if math.Sqrt(squares)+pull < bar {
		return true
	}
	var arena scratch.Arena
	defer arena.Release()
	complement := Borrow[float64](&arena, rest.Rows, rest.Cols)
	Scale(complement, rest, -1)
	complement.AddDiagonal(bar)
	complement.Data[0] -= pull
	return Cholesky(complement, 0) < 0
}

// pairs builds the eigenvectors a panel at a time, each in cache from its first rotation to its last reflection.
func (r *reduction) pairs(arena *scratch.Arena, s spectrum, k int) Eigen {
	e := Eigen{make([]float64, k), New[float64](r.n, k)}
	for j := range e.Values {
		e.Values[j] = s.values[s.order[j]]
	}
	h, panel := r.reflections(arena), simd.Panel[float64]()
	parallel.For(k, panel, 4*Nanos[float64](r.n, k, r.done), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		data, work := scratch.Take[float64](&arena, r.n*panel), scratch.Take[float64](&arena, 2*h.t.Cols*panel)
		for ; lo < hi; lo += panel {
			clear(data)
			z := Mat[float64]{r.n, min(panel, hi-lo), data, panel}
			s.vectors(z, lo)
			h.apply(z, work)
			Scale(e.Vectors.ColRange(lo, lo+z.Cols), z, 1)
		}
	})
	return e
}

// GenEigen returns k eigenpairs of A·v = λ·UᵀU·v, with vᵀUᵀUv = 1. a holds both triangles, and is spoiled.
func GenEigen(a, u Mat[float64], k int, end End) (Eigen, error) {
	var arena scratch.Arena
	defer arena.Release()
	SolveLower(u, a)
	standard := Borrow[float64](&arena, a.Rows, a.Rows)
	parallel.For(a.Rows, transposeBlock, 0.5*float64(a.Rows*a.Rows), func(lo, hi int) {
		Transpose(standard.Slice(lo, hi, lo, a.Rows), a.Slice(lo, a.Rows, lo, hi))
	})
	solveLower(u, standard, true)
	e, err := SymEigen(standard, k, end)
	if err == nil {
		SolveUpper(u, e.Vectors)
	}
	return e, err
}
