package kernels

import (
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Eigen is k eigenpairs of an n×n problem.
type Eigen struct {
	// Values starts from the end of the spectrum that was asked for.
	Values []float64
	// Vectors is n×k, and column j belongs to Values[j]. The largest entry of each is positive.
	Vectors *mat.Dense
}

// Pairs says which eigenpairs to find. The zero value is All.
type Pairs struct {
	k   int
	end linalg.End
}

// All asks for every pair, largest first.
func All() Pairs { return Pairs{} }

// Largest asks for the k pairs of greatest value, largest first.
func Largest(k int) Pairs { return Pairs{k, linalg.Largest} }

// Smallest asks for the k pairs of least value, smallest first.
func Smallest(k int) Pairs { return Pairs{k, linalg.Smallest} }

func (p Pairs) of(n int) (Pairs, error) {
	switch {
	case p == All():
		return Largest(n), nil
	case p.k < 1:
		return p, fault.New(ErrSetting, "%d eigenpairs asked for", p.k)
	case p.k > n:
		return p, fault.New(ErrComponents, "%d eigenpairs asked for, but only %d exist", p.k, n)
	}
	return p, nil
}

// EigenSym solves A·v = λ·v. The vectors are orthonormal, however the values cluster. Asking for few
// pairs costs much less than asking for all.
//
// Errors are ErrEmpty, ErrNotFinite, ErrSetting, ErrComponents and ErrTooLarge.
func EigenSym(a mat.Symmetric, which Pairs) (*Eigen, error) {
	var arena scratch.Arena
	defer arena.Release()
	upper, err := triangle(&arena, "A", a)
	if err != nil {
		return nil, err
	}
	if which, err = which.of(upper.Rows); err != nil {
		return nil, err
	}
	return published(linalg.SymEigen(upper, which.k, which.end))
}

// GenEigenSym solves A·v = λ·B·v for a positive definite B, with VᵀBV = I.
//
// Errors are those of [EigenSym], ErrShape and ErrNotPositiveDefinite.
func GenEigenSym(a, b mat.Symmetric, which Pairs) (*Eigen, error) {
	var arena scratch.Arena
	defer arena.Release()
	left, err := triangle(&arena, "A", a)
	if err != nil {
		return nil, err
	}
	right, err := triangle(&arena, "B", b)
	if err != nil {
		return nil, err
	}
	n := left.Rows
	if right.Rows != n {
		return nil, fault.New(ErrShape, "A is %d×%d and B is %d×%d", n, n, right.Rows, right.Rows)
	}
	if which, err = which.of(n); err != nil {
		return nil, err
	}
	if pivot := linalg.Cholesky(right, 4*float64(n)*linalg.Epsilon); pivot >= 0 {
		return nil, fault.New(ErrNotPositiveDefinite, "B fails at pivot %d of %d", pivot+1, n)
	}
	left.Mirror()
	return published(linalg.GenEigen(left, right, which.k, which.end))
}

// triangle copies the upper triangle of a caller's matrix, with zeros below, and checks it.
func triangle(arena *scratch.Arena, name string, s mat.Symmetric) (upper linalg.Mat[float64], err error) {
	if err := samples.CheckPresent(name, s); err != nil {
		return upper, err
	}
	n := s.SymmetricDim()
	if err := fault.CheckOrder(n, "reduce the dimension first, or fit through package subspace, which works in the span of the samples"); err != nil {
		return upper, err
	}
	stored, ok := s.(*mat.SymDense)
	if !ok {
		stored = mat.NewSymDense(n, nil)
		stored.CopySym(s)
	}
	raw, upper := stored.RawSymmetric(), linalg.Borrow[float64](arena, n, n)
	var failure parallel.Failure
	parallel.For(n, 1, 0.2*float64(n*n), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := upper.Row(i)
			clear(row[:i])
			copy(row[i:], raw.Data[i*raw.Stride+i:])
			if !simd.Finite(row[i:]) {
				failure.Set(i, ErrNotFinite)
			}
		}
	})
	if failure.Err() != nil {
		return upper, samples.Of(name, upper).Blame()
	}
	return upper, nil
}

func published(e linalg.Eigen, err error) (*Eigen, error) {
	if err != nil {
		return nil, err
	}
	var arena scratch.Arena
	defer arena.Release()
	rows := linalg.Borrow[float64](&arena, e.Vectors.Cols, e.Vectors.Rows)
	linalg.Transpose(rows, e.Vectors)
	if !linalg.Orient(rows) {
		return nil, fault.New(ErrNotFinite, "the eigenvectors overflow")
	}
	linalg.Transpose(e.Vectors, rows)
	return &Eigen{e.Values, samples.Dense(e.Vectors)}, nil
}
