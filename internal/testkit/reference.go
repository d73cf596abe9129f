package testkit

import (
	"math"
	"slices"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/kernels"
)

// Times returns the product of the factors.
func Times(factors ...mat.Matrix) *mat.Dense {
	var product mat.Dense
	product.Product(factors...)
	return &product
}

// Minus returns a − b.
func Minus(a, b mat.Matrix) *mat.Dense {
	rows, cols := a.Dims()
	return Fill(rows, cols, func(i, j int) float64 { return a.At(i, j) - b.At(i, j) })
}

// Diagonal returns the matrix with the values on its diagonal.
func Diagonal(values []float64) mat.Matrix { return mat.NewDiagDense(len(values), values) }

// Identity returns I.
func Identity(n int) mat.Matrix { return Diagonal(slices.Repeat([]float64{1}, n)) }

// Sym returns the symmetric matrix with m's upper triangle.
func Sym(m mat.Matrix) *mat.SymDense {
	n, _ := m.Dims()
	return mat.NewSymDense(n, mat.DenseCopyOf(m).RawMatrix().Data)
}

// Spectrum returns the eigenvalues of A·v = λ·B·v, computed by gonum, largest first. A nil B is the identity.
func Spectrum(a, b mat.Matrix) []float64 {
	if b != nil {
		var factor mat.Cholesky
		var u mat.TriDense
		if !factor.Factorize(Sym(b)) {
			panic("testkit: B is not positive definite")
		}
		factor.UTo(&u)
		_ = u.InverseTri(&u) // the error only warns of the condition number
		a = Times(u.T(), a, &u)
	}
	var eigen mat.EigenSym
	eigen.Factorize(Sym(a), false)
	values := eigen.Values(nil)
	slices.Reverse(values)
	return values
}

// Solves requires A·V = B·V·Λ, by the scaled residual of each unit column v:
// ‖A·v − λ·B·v‖ ≤ tol·(‖A‖ + |λ|·‖B‖), in the max norm.
func Solves(t require.TestingT, a, b, vectors mat.Matrix, values []float64, tol float64) {
	for j, v := range Rows(vectors.T()) {
		column := Affine(Table(1, v...), 1/floats.Norm(v, 2), 0)
		Within(t, Times(a, column), Affine(Times(b, column), values[j], 0), tol*(MaxAbs(a)+math.Abs(values[j])*MaxAbs(b)), "pair", j)
	}
}

// Means returns, for each sample, the mean of its class. Nil labels are one class.
func Means(x mat.Matrix, labels []int) *mat.Dense {
	n, d := x.Dims()
	return Fill(n, d, func(i, j int) float64 {
		var sum, count float64
		for other := range n {
			if labels == nil || labels[other] == labels[i] {
				sum, count = sum+x.At(other, j), count+1
			}
		}
		return sum / count
	})
}

// Outer returns a sum over the samples: Σ aᵢbᵢᵀ for Vector, and with the samples as images of the given height,
// Σ AᵢBᵢᵀ for Left and Σ AᵢᵀBᵢ for Right.
func Outer(a, b mat.Matrix, side kernels.Side, rows int) *mat.Dense {
	if side == kernels.Vector {
		return Times(a.T(), b)
	}
	n, _ := a.Dims()
	x, y, terms := Images(a, rows), Images(b, rows), make([]*mat.Dense, n)
	for i := range terms {
		if side == kernels.Left {
			terms[i] = Times(x.Image(i), y.Image(i).T())
		} else {
			terms[i] = Times(x.Image(i).T(), y.Image(i))
		}
	}
	for _, term := range terms[1:] {
		terms[0].Add(terms[0], term)
	}
	return terms[0]
}

// Scatters returns the between-class and within-class scatter matrices by their definitions.
func Scatters(x mat.Matrix, labels []int, side kernels.Side, rows int) (between, within *mat.Dense) {
	means := Means(x, labels)
	b, w := Minus(means, Means(x, nil)), Minus(x, means)
	return Outer(b, b, side, rows), Outer(w, w, side, rows)
}

// Weights returns a graph's weight matrix W, dense.
func Weights(g *kernels.Graph) *mat.Dense {
	w := mat.NewDense(g.Len(), g.Len(), nil)
	for i := range g.Len() {
		for j, weight := range g.Neighbors(i) {
			w.Set(i, j, weight)
		}
	}
	return w
}

// Forms returns X(L⊗I)Xᵀ and X(D⊗I)Xᵀ by their definitions, for the degree matrix D and the Laplacian L = D − W.
func Forms(x mat.Matrix, g *kernels.Graph, side kernels.Side, rows int) (l, d *mat.Dense) {
	w := Weights(g)
	var degrees []float64
	for _, row := range Rows(w) {
		degrees = append(degrees, floats.Sum(row))
	}
	return Outer(x, Times(Minus(Diagonal(degrees), w), x), side, rows), Outer(x, Times(Diagonal(degrees), x), side, rows)
}
