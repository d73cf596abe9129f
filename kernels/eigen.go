package kernels

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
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

// resolve checks the request against a problem of order n, and replaces All by Largest(n).
func (p Pairs) resolve(n int) (Pairs, error) {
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
	upper, err := viewSymmetric("A", a)
	if err != nil {
		return nil, err
	}
	if which, err = which.resolve(upper.Rows); err != nil {
		return nil, err
	}
	e, err := linalg.Syev(context.Background(), upper, which.k, which.end)
	if err != nil {
		return nil, cmp.Or(checkUpper("A", upper), err)
	}
	return exportEigen(e)
}

// GenEigenSym solves A·v = λ·B·v for a positive definite B, with VᵀBV = I. It reduces the problem
// to standard form by a Cholesky factor of B, as LAPACK's dsygvd does, and its residuals are as small.
//
// B is refused if rounding could have made it definite: when, scaled to a unit diagonal, its least
// eigenvalue is estimated at under 8√n·2⁻⁵². The scale of its rows and columns plays no part.
//
// Errors are those of [EigenSym], ErrShape and ErrNotPositiveDefinite.
func GenEigenSym(a, b mat.Symmetric, which Pairs) (*Eigen, error) {
	left, err := viewSymmetric("A", a)
	if err != nil {
		return nil, err
	}
	right, err := viewSymmetric("B", b)
	if err != nil {
		return nil, err
	}
	n := left.Rows
	if right.Rows != n {
		return nil, fault.New(ErrShape, "A is %d×%d and B is %d×%d", n, n, right.Rows, right.Rows)
	}
	if which, err = which.resolve(n); err != nil {
		return nil, err
	}
	var arena scratch.Arena
	defer arena.Release()
	// A NaN or an infinity makes one of the steps fail, so the inputs are searched for one only after a failure.
	explain := func(err error) error { return cmp.Or(checkUpper("A", left), checkUpper("B", right), err) }
	work, u := dense.Borrow[float64](&arena, n, n), dense.Borrow[float64](&arena, n, n)
	dense.ScaleUpper(u, right, 1)
	if err := linalg.FactorPencil(u, 0, which.k); err != nil {
		return nil, explain(fault.New(ErrNotPositiveDefinite, "B %v", err))
	}
	dense.ScaleUpper(work, left, 1)
	e, err := linalg.Sygv(context.Background(), work, u, which.k, which.end)
	if err != nil {
		return nil, explain(err)
	}
	return exportEigen(e)
}

// viewSymmetric returns a matrix whose upper triangle is the caller's, in place if it is a [mat.SymDense].
func viewSymmetric(name string, s mat.Symmetric) (upper dense.Mat[float64], err error) {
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
	raw := stored.RawSymmetric()
	return dense.Mat[float64]{Rows: n, Cols: n, Data: raw.Data, Stride: raw.Stride}, nil
}

// checkUpper returns an error that locates the first value of an upper triangle that is not finite.
func checkUpper(name string, m dense.Mat[float64]) error {
	for i := range m.Rows {
		for j, v := range m.Row(i)[i:] {
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return samples.NotFiniteAt(name, v, i, i+j)
			}
		}
	}
	return nil
}

// exportEigen fixes the sign of each vector, and converts to the public type.
func exportEigen(e linalg.Eigen) (*Eigen, error) {
	if !linalg.OrientColumns(e.Vectors) {
		return nil, fault.New(ErrNotFinite, "the eigenvectors overflow")
	}
	return &Eigen{e.Values, samples.Dense(e.Vectors)}, nil
}
