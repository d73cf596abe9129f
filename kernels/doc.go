// Package kernels holds the matrix types and numeric building blocks of facekern.
//
//   - [Dense32] and [Stack] are float32 data and images of one size, and [CSR] is sparse. Each is a [mat.Matrix].
//   - [EigenSym] and [GenEigenSym] find all, the largest or the smallest eigenpairs.
//   - [Scatter] gathers between- and within-class scatter, batch by batch.
//   - [NewGraph], [ClassGraph] and [NeighborGraph] build sparse graphs. [Laplacian] gathers their quadratic
//     forms, and [LaplacianEigen] and [Eigenmap] find their smallest eigenpairs.
//   - [Index] finds exact nearest neighbours, among rows that can be added and removed.
//
// # Conventions
//
// These hold in every facekern package. A matrix has one sample in each row, and sizes are rows × columns.
// [mat.Dense], Dense32 and Stack are read in place. Of a [mat.RowNonZeroDoer] only the non-zeros are read, and
// other matrices are copied first. Inputs are never modified.
// Labels are any integers, in any order. Bad input gives an error that says where, and that
// [errors.Is] matches to one of this package's Err values. Large calls use up to GOMAXPROCS threads or [SetMaxThreads],
//
// which changes results by rounding alone.
package kernels

import (
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/simd"
)

// The kinds of error that facekern's packages return.
var (
	// ErrEmpty is a nil or empty matrix, or a model that was never fitted.
	ErrEmpty = fault.ErrEmpty
	// ErrNotFinite is a NaN or an infinity in the input, or values so large that the result overflows.
	ErrNotFinite = fault.ErrNotFinite
	// ErrShape is a size that does not match another.
	ErrShape = fault.ErrShape
	// ErrSetting is a setting out of range. The message names it.
	ErrSetting = fault.ErrSetting
	// ErrComponents is a request for more directions or neighbours than exist.
	ErrComponents = fault.ErrComponents
	// ErrClasses is a labelling that the method cannot learn from, such as a single class.
	ErrClasses = fault.ErrClasses
	// ErrNotPositiveDefinite is a singular or indefinite right-hand matrix.
	ErrNotPositiveDefinite = fault.ErrNotPositiveDefinite
	// ErrNoConvergence is an iteration that ran out of steps.
	ErrNoConvergence = fault.ErrNoConvergence
	// ErrTooLarge is a dense square problem past 16,384 on a side, or a result past 16 GiB. The message
	// gives the way round it.
	ErrTooLarge = fault.ErrTooLarge
	// ErrFormat is stored data that is damaged, of another kind, or from a newer release.
	ErrFormat = fault.ErrFormat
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
