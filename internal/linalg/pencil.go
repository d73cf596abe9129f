package linalg

import (
	"context"

	"github.com/facekern/facekern/internal/dense"
)

// FactorPencil is Cholesky for the B of a generalized eigenproblem of which k pairs are wanted.
func FactorPencil(b dense.Mat[float64], tolerance float64, k int) *NotDefiniteError {
	if k == b.Rows && routed(stepPencilPotrf, k) {
		return cholesky(b, tolerance, stepPencilPotrf)
	}
	return Cholesky(b, tolerance)
}

// Sygst overwrites the upper triangle of A with that of U⁻ᵀAU⁻¹, and leaves the lower triangle arbitrary.
func Sygst(a, u dense.Mat[float64]) { lapackFor(stepSygst, a.Rows).Sygst(a, u) }

// Sygv returns k eigenpairs of A·v = λ·UᵀU·v with vᵀUᵀUv = 1, as LAPACK's dsygvx does once it has U.
// It reads the upper triangle of a, and overwrites all of it.
func Sygv(ctx context.Context, a, u dense.Mat[float64], k int, end End) (Eigen, error) {
	if end == Largest && triesLowRank(a.Rows, k) {
		if e, ok := lowRankSygv(ctx, a, u, k); ok {
			return e, nil
		}
	}
	Sygst(a, u)
	e, err := Syev(ctx, a, k, end)
	if err == nil {
		Trsm(u, e.Vectors, 0)
	}
	return e, err
}
