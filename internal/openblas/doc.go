// Package openblas is the one place where the back end is chosen. By default it reaches OpenBLAS and
// LAPACKE through gonum's netlib. Under the tags noblas and purego, or without cgo, Linked is false
// and only EndWorkers may be called.
//
// Matrices are row-major, with no side of zero and no side or stride past MaxSide.
package openblas

// MaxSide is the largest size or stride that the 32-bit interface can express.
const MaxSide = 1<<31 - 1
