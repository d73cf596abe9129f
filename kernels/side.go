package kernels

import (
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/samples"
)

// Side says how a sample enters a scatter matrix or a Laplacian form.
type Side int

const (
	// Vector takes each sample as one vector x of d values, and sums xxᵀ, which is d×d.
	Vector Side = iota
	// Left takes the m×n images X of a Stack and sums XXᵀ, which is m×m. It leads to features AᵀX.
	Left
	// Right takes the m×n images X of a Stack and sums XᵀX, which is n×n. It leads to features XB.
	Right
)

var errMergeOverflows = fault.New(ErrNotFinite, "the merged sums overflow; scale the data down")

// symmetric mirrors the upper triangle of a total in place, and returns a SymDense that shares its memory.
func symmetric(total dense.Mat[float64]) *mat.SymDense {
	if total.Rows == 0 {
		return &mat.SymDense{}
	}
	total.Mirror()
	return samples.Symmetric(total)
}

// stored returns the elements of a total, with the arbitrary lower triangle replaced by a mirror of the upper.
func stored(total dense.Mat[float64]) []float64 {
	return symmetric(total.Clone()).RawSymmetric().Data
}
