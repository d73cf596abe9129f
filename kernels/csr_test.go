package kernels_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
)

func TestCSR(t *testing.T) {
	starts, columns, values := []int{0, 2, 2, 3}, []int{3, 0, 1}, []float64{4, 5, 6}
	m := kit.Must(kernels.NewCSR(3, 4, starts, columns, values))
	assert.Equal(t, []int{3, 0, 1}, columns, "the caller's arrays stay as they were")
	clear(values)
	kit.Within(t, kit.Table(4, 5, 0, 0, 4, 0, 0, 0, 0, 0, 6, 0, 0), m, 0)
	assert.Panics(t, func() { m.At(0, 4) })

	one := []float64{1}
	for _, c := range []struct {
		err, want error
		says      string
	}{
		{kit.Err(kernels.NewCSR(0, 4, []int{0}, nil, nil)), kernels.ErrEmpty, "0×4"},
		{kit.Err(kernels.NewCSR(2, 4, []int{0, 1}, []int{0}, one)), kernels.ErrShape, "need 3"},
		{kit.Err(kernels.NewCSR(1, 4, []int{0, 1}, nil, one)), kernels.ErrShape, "0 columns for 1"},
		{kit.Err(kernels.NewCSR(1, 4, []int{1, 1}, []int{0}, one)), kernels.ErrShape, "rise from 0"},
		{kit.Err(kernels.NewCSR(2, 4, []int{0, 5, 1}, []int{0}, one)), kernels.ErrShape, "rise from 0"},
		{kit.Err(kernels.NewCSR(1, 4, []int{0, 1}, []int{4}, one)), kernels.ErrShape, "column 4"},
		{kit.Err(kernels.NewCSR(1, 4, []int{0, 1}, []int{-1}, one)), kernels.ErrShape, "column -1"},
		{kit.Err(kernels.NewCSR(1, 4, []int{0, 3}, []int{2, 1, 2}, []float64{1, 1, 1})), kernels.ErrShape, "two values at row 0, column 2"},
		{kit.Err(kernels.NewCSR(1, 4, []int{0, 1}, []int{3}, []float64{math.NaN()})), kernels.ErrNotFinite, "row 0, column 3"},
		{kit.Err(new(kernels.Index).Add(&kernels.CSR{})), kernels.ErrEmpty, "0×0"},
	} {
		assert.ErrorIs(t, c.err, c.want)
		assert.ErrorContains(t, c.err, c.says)
	}
}

func TestKernelsReadSparseRows(t *testing.T) {
	plain, labels := kit.MostlyZeros(kit.Rand(1), 50, 40, 0.1), kit.Labels(50, 3)
	x := kit.Sparse(plain)
	kit.Close(t, scatterOf(plain, labels, kernels.Vector).Within(), scatterOf(x, labels, kernels.Vector).Within(), 1e-14)
	want, _ := laplacianOf(plain, labels, 0, kernels.Vector).Forms()
	got, _ := laplacianOf(x, labels, 0, kernels.Vector).Forms()
	kit.Close(t, want, got, 1e-14)
	assert.Equal(t, nearest(plain, plain, kernels.Cosine, 3), nearest(x, x, kernels.Cosine, 3))
}
