// Package native is our own implementation of the BLAS and LAPACK routines in dense.BLAS and dense.LAPACK,
// on the vector routines of package simd. It never calls OpenBLAS. Package linalg says what each computes.
package native

import (
	"context"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/simd"
)

// BLAS has the routines that exist in both precisions. One blocked kernel serves all three.
type BLAS[T simd.Float] struct{}

func (BLAS[T]) Gemm(p dense.Product[T]) { p.Run(kernel[T]{}) }
func (BLAS[T]) Gemv(p dense.Product[T]) { p.Run(kernel[T]{}) }
func (BLAS[T]) Syrk(p dense.Product[T]) { p.Run(kernel[T]{}) }

// LAPACK has the routines that exist in float64 alone.
type LAPACK struct{}

func (LAPACK) Trsm(u, b matrix, mode dense.Mode) { trsm(u, b, mode) }
func (LAPACK) Potrf(a matrix) (failed int)       { return potrf(a) }
func (LAPACK) Sygst(a, u matrix)                 { sygst(a, u) }

func (LAPACK) Syev(ctx context.Context, values []float64, vectors, a matrix, scale float64) (converged bool) {
	return syev(ctx, values, vectors, a, scale)
}

type matrix = dense.Mat[float64]
