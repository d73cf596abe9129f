package kernels_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
)

func TestMatricesShareTheirStorage(t *testing.T) {
	pixels, values := []float64{1, 2, 3, 4, 5, 6}, []float32{1, 2, 3, 4, 5, 6}
	stack, single := kernels.NewStack(3, 2, 1, pixels), kernels.NewDense32(3, 2, values)
	chosen := stack.Select([]int{2, 0})
	stack.Slice(1, 3).Image(1).Set(1, 0, 9)
	single.Slice(1, 3).Row(1)[1] = 9
	kit.Within(t, kit.Table(3, 1, 3, 5, 2, 4, 9), stack.T(), 0)
	kit.Within(t, stack.T(), single.T(), 0)
	kit.Within(t, kit.Table(2, 5, 6, 1, 2), chosen, 0)
	assert.Panics(t, func() { stack.At(0, 2) })
	assert.Panics(t, func() { single.Slice(0, 1).Row(1) })
}

func TestMatricesThatCannotBeBuilt(t *testing.T) {
	for _, c := range []struct {
		rows, cols int
		data       []float64
		want       error
	}{
		{0, 3, nil, kernels.ErrEmpty}, {-1, 3, nil, kernels.ErrShape}, {2, 3, make([]float64, 5), kernels.ErrShape},
		{-2, -3, make([]float64, 6), kernels.ErrShape}, {math.MaxInt, math.MaxInt, nil, kernels.ErrTooLarge},
	} {
		stack := kernels.NewStack(1, c.rows, c.cols, c.data)
		assert.ErrorIs(t, stack.Err(), c.want)
		assert.ErrorIs(t, kit.Err(new(kernels.Index).Add(stack.T())), c.want)
	}
}
