package dense

import (
	"context"

	"github.com/facekern/facekern/internal/simd"
)

// BLAS and LAPACK are the dense steps that a back end implements. Package linalg chooses a back end for
// each call, and documents the steps for their callers. A step threads itself, unless its mode is Serial.
type BLAS[T simd.Float] interface {
	// Gemm computes any product.
	Gemm(Product[T])
	// Gemv computes a product whose C has one row.
	Gemv(Product[T])
	// Syrk computes an Upper product in which op(B) is the transpose of op(A).
	Syrk(Product[T])
}

// LAPACK has the steps that are needed in float64 alone. No matrix is empty. A symmetric or triangular
// one is read from its upper triangle, and a step that overwrites it leaves the lower triangle arbitrary.
type LAPACK interface {
	// Trsm overwrites B with U⁻¹B, or with U⁻ᵀB under TransA.
	Trsm(u, b Mat[float64], mode Mode)
	// Potrf overwrites A with U, where A = UᵀU. It returns −1, or the first pivot that is not positive.
	Potrf(a Mat[float64]) (failed int)
	// Sygst overwrites A with U⁻ᵀAU⁻¹.
	Sygst(a, u Mat[float64])
	// Syev finds the len(values) largest eigenpairs of scale·A, largest first, with a vector in each column.
	// The elements of scale·A are finite, and the largest of them is near 1 or is zero.
	// It may give up once the context has ended.
	Syev(ctx context.Context, values []float64, vectors, a Mat[float64], scale float64) (converged bool)
}
