package subspace

import (
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
)

// directions are solutions of an eigenproblem, best first.
type directions struct {
	rows   linalg.Mat[float64] // of unit length
	values []float64
}

// singular is the share of its diagonal element below which a Cholesky pivot is taken for rounding.
const singular = 1e-11

// factorWithRidge replaces b by the Cholesky factor of b + ρI. It tries the given ρ first, then ever larger
// ones from least on, and returns the one that served.
func factorWithRidge(b linalg.Mat[float64], ridge, least float64) (float64, error) {
	original := b.Clone()
	for range 8 {
		if b.AddDiagonal(ridge); linalg.Cholesky(b, singular) < 0 {
			return ridge, nil
		}
		linalg.Scale(b, original, 1)
		ridge = max(100*ridge, least)
	}
	return 0, fault.New(fault.ErrNotPositiveDefinite, "no ridge makes the right-hand matrix invertible")
}

// solvePencil solves A·v = λ·B·v for semi-definite A and B, and spoils A. Where B is singular, as it is
// for images with a black border, it leaves out the directions that neither matrix sees.
func solvePencil(a, b linalg.Mat[float64], asked, usual int, end linalg.End) (directions, error) {
	u, span := b.Clone(), linalg.Mat[float64]{}
	if linalg.Cholesky(u, singular) >= 0 {
		both := a.Clone()
		linalg.Accumulate(both, b, 1)
		e, err := linalg.SymEigen(both, both.Rows, linalg.Largest)
		if err != nil {
			return directions{}, err
		}
		span = e.Vectors.ColRange(0, rank(e.Values, 1e-13*e.Values[0], both.Rows))
		a, u = restricted(a, span), restricted(b, span)
		least, ridge := leastRidge*both.Trace()/float64(both.Rows), 0.0
		if end == linalg.Largest { // B may vanish where A does not, and those directions must lead
			ridge = least
		}
		if _, err := factorWithRidge(u, ridge, least); err != nil {
			return directions{}, err
		}
	}
	k, err := choose(asked, usual, a.Rows)
	if err != nil {
		return directions{}, err
	}
	e, err := linalg.GenEigen(a, u, k, end)
	if err != nil {
		return directions{}, err
	}
	d := directions{e.Vectors.Transposed(), e.Values}
	if span.Data != nil {
		d.rows = linalg.New[float64](k, span.Rows)
		linalg.Mul(d.rows, e.Vectors, span, linalg.TransA|linalg.TransB)
	}
	for i := range k {
		linalg.Normalize(d.rows.Row(i))
		d.values[i] = max(0, d.values[i])
	}
	return d, nil
}

// restricted returns QᵀMQ.
func restricted(m, q linalg.Mat[float64]) linalg.Mat[float64] {
	half, whole := linalg.New[float64](m.Rows, q.Cols), linalg.New[float64](q.Cols, q.Cols)
	linalg.Mul(half, m, q, 0)
	linalg.Mul(whole, q, half, linalg.TransA)
	return whole
}
