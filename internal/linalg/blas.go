// Package linalg is the dense linear algebra of facekern: products, Cholesky factors and symmetric eigenproblems.
// The routines, or steps, have the names of BLAS and LAPACK, and work on row-major matrices. Each has two back ends:
// OpenBLAS with LAPACK in package openblas, and ours in package native. route.go chooses one for each call, before
// the call is split among threads. Callers check shapes and values.
package linalg

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/simd"
)

// Gemm sets C to op(A)·op(B), as changed by the mode. C shares no memory with A or B. A C of one row
// makes it a gemv.
func Gemm[T simd.Float](c, a, b dense.Mat[T], mode dense.Mode) {
	GemmAhead(c, a, b, mode, simd.Ahead{})
}

// GemmAhead is Gemm that may also prefetch what the caller reads next.
func GemmAhead[T simd.Float](c, a, b dense.Mat[T], mode dense.Mode, ahead simd.Ahead) {
	p := dense.Product[T]{C: c, A: a, B: b, Mode: mode, Ahead: ahead}
	if c.Rows == 1 {
		blasFor(stepGemv, stepGemv, p).Gemv(p)
	} else {
		blasFor(stepSgemm, stepDgemm, p).Gemm(p)
	}
}

// Gemv sets y to A·x, as changed by a mode of TransA, Add, Subtract and Serial.
func Gemv[T simd.Float](y []T, a dense.Mat[T], x []T, mode dense.Mode) {
	if mode.Has(dense.TransA) {
		mode &^= dense.TransA
	} else {
		mode |= dense.TransB
	}
	Gemm(dense.Of(1, len(y), y), dense.Of(1, len(x), x), a, mode)
}

// Syrk sets the upper triangle of C to that of A·Aᵀ, or of AᵀA under TransA, as changed by the mode,
// in which TransB is implied. The rest of C ends up arbitrary.
func Syrk[T simd.Float](c, a dense.Mat[T], mode dense.Mode) { SyrkAhead(c, a, mode, simd.Ahead{}) }

// SyrkAhead is Syrk that may also prefetch what the caller reads next.
func SyrkAhead[T simd.Float](c, a dense.Mat[T], mode dense.Mode, ahead simd.Ahead) {
	if !mode.Has(dense.TransA) {
		mode |= dense.TransB
	}
	p := dense.Product[T]{C: c, A: a, B: a, Mode: mode | dense.Upper, Ahead: ahead}
	blasFor(stepSsyrk, stepDsyrk, p).Syrk(p)
}

// Trsm overwrites B with U⁻¹B, or with U⁻ᵀB under TransA, for the upper triangle U of u.
func Trsm(u, b dense.Mat[float64], mode dense.Mode) {
	if b.Rows > 0 && b.Cols > 0 {
		lapackFor(stepTrsm, min(b.Rows, b.Cols)).Trsm(u, b, mode)
	}
}
