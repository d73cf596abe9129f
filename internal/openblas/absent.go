//go:build !cgo || noblas || purego

package openblas

// Linked reports whether this build calls OpenBLAS.
const Linked = false

const absent = "openblas: not linked"

// EndWorkers has none to end.
func EndWorkers() {}

// Describe names the library's version and the kernels that it chose.
func Describe() string { panic(absent) }

// Gemm sets the m×n matrix C to alpha·op(A)·op(B) + beta·C.
func Gemm[T float32 | float64](transA, transB bool, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int) {
	panic(absent)
}

// Syevd replaces the upper triangle of A by its eigenvectors.
func Syevd(n int, a []float64, lda int, values []float64) bool { panic(absent) }
