package kernels

import (
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/simd"
)

// Backend says what does the arithmetic: first the dense steps, and after the comma the vector routines.
// For example, it is "Go, portable", "Go, avx512", "Go, NEON", or
//
//	OpenBLAS 0.3.21 Haswell (gemv from 128; potrf 64–511; the rest in Go), avx512
//
// which names the steps that go to OpenBLAS, and their sizes. The environment
// variable FACEKERN_BLAS, set to "always" or "never", sends it every step or none.
func Backend() string {
	vectors := simd.Name()
	if vectors == simd.Portable {
		vectors = "portable"
	}
	return linalg.Describe() + ", " + vectors
}
