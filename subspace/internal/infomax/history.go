package infomax

import (
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/simd"
)

// history holds the most recent correction pairs of L-BFGS, oldest first.
type history []correction

// correction is a pair (s, y) of a step and the change in the gradient over it, with the product sᵀy.
type correction struct {
	step, gradientChange []float64
	product              float64
}

const historyLength = 10

func (h *history) add(step, gradientChange []float64) {
	// The curvature condition sᵀy > 0 keeps the approximate Hessian positive definite.
	if product := simd.Dot(step, gradientChange); product > 0 {
		*h = append((*h)[max(0, len(*h)+1-historyLength):], correction{step, gradientChange, product})
	}
}

// direction returns −H⁻¹·gradient by the L-BFGS two-loop recursion. solveInitial applies the inverse of the
// initial Hessian in place.
func (h history) direction(gradient matrix, solveInitial func(matrix)) matrix {
	d, alpha := gradient.Clone(), make([]float64, len(h))
	for i, c := range slices.Backward(h) {
		alpha[i] = simd.Dot(c.step, d.Data) / c.product
		simd.Accumulate(d.Data, c.gradientChange, -alpha[i])
	}
	solveInitial(d)
	for i, c := range h {
		simd.Accumulate(d.Data, c.step, alpha[i]-simd.Dot(c.gradientChange, d.Data)/c.product)
	}
	dense.Scale(d, d, -1)
	return d
}
