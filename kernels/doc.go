// Package kernels holds the matrix types and numeric building blocks of facekern.
//
//   - [Dense32] and [Stack] are float32 data and images of one size, and [CSR] is sparse. Each is a [mat.Matrix].
//   - [EigenSym] and [GenEigenSym] find all, the largest or the smallest eigenpairs.
//   - [Scatter] accumulates between- and within-class scatter, batch by batch.
//   - [NewGraph], [ClassGraph] and [NeighborGraph] build sparse graphs. [Laplacian] accumulates their quadratic
//     forms, and [LaplacianEigen] and [Eigenmap] find their smallest eigenpairs.
//   - [Index] finds exact nearest neighbours, among rows that can be added and removed.
//
// # Conventions
//
// These hold in every facekern package. A matrix has one sample in each row, and sizes are rows × columns.
// [mat.Dense], Dense32 and Stack are read in place. Of a [mat.RowNonZeroDoer] only the non-zeros are read, and
// other matrices are copied first. Inputs are never modified.
// Labels are any integers, in any order.
//
// Bad input gives an error that locates the problem, and that [errors.Is] matches to one of this package's Err values.
//
// Large calls use up to GOMAXPROCS threads, or the limit from [SetMaxThreads]. The number of threads changes
// results by rounding alone.
package kernels
