//go:build cgo && !noblas && !purego

package openblas

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/netlib/blas/netlib"
	"gonum.org/v1/netlib/lapack/lapacke"
)

func transpose(yes bool) blas.Transpose {
	if yes {
		return blas.Trans
	}
	return blas.NoTrans
}

// Gemm sets the m×n matrix C to alpha·op(A)·op(B) + beta·C.
func Gemm[T float32 | float64](transA, transB bool, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	type gemm = func(blas.Transpose, blas.Transpose, int, int, int, T, []T, int, []T, int, T, []T, int)
	run, ok := any(netlib.Implementation{}.Dgemm).(gemm)
	if !ok {
		run = any(netlib.Implementation{}.Sgemm).(gemm)
	}
	enter()
	defer leave()
	run(transpose(transA), transpose(transB), m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
}

// Syevd replaces the finite upper triangle of A by its eigenvectors, one to a column in rising order
// of value, and reports whether it converged. It declines an n whose work space of 1 + 6n + 2n²
// values the interface cannot express, which is any from 32,767.
func Syevd(n int, a []float64, lda int, values []float64) bool {
	if size := float64(n); 1+6*size+2*size*size > MaxSide {
		return false
	}
	// The binding checks no lengths.
	a, values = a[:(n-1)*lda+n], values[:n]
	work, iwork := make([]float64, 1), make([]int32, 1)
	enter()
	defer leave()
	if !lapacke.Dsyevd('V', 'U', n, a, lda, values, work, -1, iwork, -1) {
		return false
	}
	work, iwork = make([]float64, int(work[0])), make([]int32, iwork[0])
	return lapacke.Dsyevd('V', 'U', n, a, lda, values, work, len(work), iwork, len(iwork))
}
