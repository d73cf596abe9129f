//go:build !cgo || noblas || purego

package openblas

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/simd"
)

// Linked reports whether this build can call OpenBLAS.
const Linked = false

// BLAS returns nil.
func BLAS[T simd.Float]() dense.BLAS[T] { return nil }

// LAPACK returns nil.
func LAPACK() dense.LAPACK { return nil }

// Loaded returns the zero Library.
func Loaded() Library { return Library{} }

// Calls returns nil.
func Calls() map[string]int { return nil }

// EndWorkers does nothing.
func EndWorkers() {}
