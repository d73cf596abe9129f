// Package openblas is the implementation of the dense steps on OpenBLAS and its LAPACK. Package linalg
// says what each step computes, and decides which of them come here. Under the tags noblas and purego,
// or without cgo, nothing is linked and the back ends below are nil.
package openblas

// Library describes the OpenBLAS that was loaded.
type Library struct {
	Version string // such as "OpenBLAS 0.3.21"
	Core    string // the processor whose kernels it chose, such as "Haswell"
}
