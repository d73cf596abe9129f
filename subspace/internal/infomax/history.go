package infomax

import (
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/simd"
)

// history is L-BFGS's memory of recent steps and the changes of gradient that they brought.
type history []lesson

type lesson struct {
	step, change []float64
	product      float64
}

const memory = 10

func (h *history) remember(step, change []float64) {
	// A step across negative curvature would spoil the descent.
	if product := simd.Dot(step, change); product > 0 {
		*h = append((*h)[max(0, len(*h)+1-memory):], lesson{step, change, product})
	}
}

// direction returns the step against the gradient. divide applies the inverse of the starting Hessian.
func (h history) direction(gradient matrix, divide func(matrix)) matrix {
	d, weights := gradient.Clone(), make([]float64, len(h))
	for i, l := range slices.Backward(h) {
		weights[i] = simd.Dot(l.step, d.Data) / l.product
		simd.Accumulate(d.Data, l.change, -weights[i])
	}
	divide(d)
	for i, l := range h {
		simd.Accumulate(d.Data, l.step, weights[i]-simd.Dot(l.change, d.Data)/l.product)
	}
	dense.Scale(d, d, -1)
	return d
}
