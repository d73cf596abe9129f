package linalg_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	kit "github.com/facekern/facekern/internal/testkit"
)

// orders lie on both sides of each block size.
func orders() []int {
	if testing.Short() {
		return []int{1, 2, 12, 13, 33, 65}
	}
	return []int{1, 2, 7, 12, 13, 25, 33, 49, 64, 65, 130, 301}
}

// requireProduct holds a product to its wanted value, within a few roundings of the sizes of its terms.
// That is backward stability, and it does not depend on the factors' condition.
func requireProduct(t *testing.T, what string, want mat.Matrix, factors ...mat.Matrix) {
	var sizes []mat.Matrix
	for _, f := range factors {
		sizes = append(sizes, magnitudes(f))
	}
	n, _ := want.Dims()
	require.Less(t, norm(kit.Minus(kit.Times(factors...), want))/(eps*norm(kit.Times(sizes...))), 2+math.Sqrt(float64(n)), what)
}

func TestFactorAndSolveAreBackwardStable(t *testing.T) {
	onEach(t, func(t *testing.T) {
		rng := kit.Rand(3)
		for i, family := range definite {
			for _, n := range orders() {
				if n > 300 && i%4 != 0 {
					continue
				}
				what := fmt.Sprint(family.name, " of order ", n)
				b := family.make(rng, n, []float64{10, 1e12, 1e12}[n%3])
				factor := upperOnly(b)
				require.Nil(t, linalg.Cholesky(factor, 0), what)
				u := triangle(factor)
				requireProduct(t, "potrf, "+what, b, u.T(), u)

				for _, cols := range []int{1, 2 + n%40} {
					rhs := kit.Normal(rng, n, cols)
					forward, backward := fenced[float64](rhs), fenced[float64](rhs)
					linalg.Trsm(upperOnly(u), forward, dense.TransA)
					linalg.Trsm(upperOnly(u), backward, 0)
					requireProduct(t, "forward trsm, "+what, rhs, u.T(), asGonum(forward))
					requireProduct(t, "backward trsm, "+what, rhs, u, asGonum(backward))
				}

				a := kit.Sym(kit.Normal(rng, n, n))
				c := upperOnly(a)
				linalg.Sygst(c, upperOnly(u))
				requireProduct(t, "sygst, "+what, a, u.T(), kit.Sym(asGonum(c)), u)
			}
		}
	})
}

func TestCholeskyNamesThePivot(t *testing.T) {
	onEach(t, func(t *testing.T) {
		x := kit.Normal(kit.Rand(4), 160, 141)
		assert.Equal(t, 141, linalg.Cholesky(upperOnly(kit.Times(x, x.T())), 1e-10).Pivot)
		for _, bad := range []float64{-1, 0, math.NaN()} {
			a := upperOnly(kit.Identity(100))
			a.Row(70)[70] = bad
			assert.Equal(t, 70, linalg.Potrf(a), bad)
		}
	})
}

// Half of the draws are exactly singular, being products of small whole numbers. The rest are so before rounding.
func TestNoSingularMatrixIsAccepted(t *testing.T) {
	draws := 100_000
	if testing.Short() {
		draws = 3000
	}
	onEach(t, func(t *testing.T) {
		rng, passedPotrf := kit.Rand(5), 0
		for draw := range draws {
			n := 2 + rng.IntN(11)
			if draw%100 < 2 {
				n = 13 + rng.IntN(90)
			}
			f, b := dense.New[float64](n, max(1, n-1-rng.IntN(2))), dense.New[float64](n, n)
			for i := range n {
				scale, offset := math.Ldexp(1, rng.IntN(41)-20), float64(draw%3*4)
				for j := range f.Cols {
					if f.Row(i)[j] = scale * (offset + float64(rng.IntN(11)-5)); draw%2 == 1 {
						f.Row(i)[j] = scale * (offset + rng.NormFloat64())
					}
				}
			}
			linalg.Syrk(b, f, 0)
			if linalg.Potrf(b.Clone()) < 0 {
				passedPotrf++
			}
			if linalg.Cholesky(b, 0) == nil {
				t.Fatalf("draw %d, of order %d, was accepted", draw, n)
			}
		}
		assert.Greater(t, passedPotrf, draws/10, "the draws must be ones that the pivots' signs do not catch")
	})
}

// Kahan's triangle has no small pivot, and is singular to working precision.
func TestConditionEstimateSeesPastThePivots(t *testing.T) {
	onEach(t, func(t *testing.T) {
		u := kit.Fill(30, 30, func(i, j int) float64 { return float64(min(1, max(0, j-i+1)) * (1 - 2*min(1, max(0, j-i)))) })
		err := linalg.Cholesky(upperOnly(kit.Times(u.T(), u)), 0)
		require.NotNil(t, err)
		assert.Equal(t, -1, err.Pivot)
		assert.ErrorContains(t, err, "singular to working precision")
	})
}
