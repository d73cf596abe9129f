package kernels_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/internal/wire"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

func small(side kernels.Side) (*kernels.Scatter, *kernels.Laplacian) {
	images, labels := kernels.NewStack(3, 2, 2, []float64{1, 2, 3, 4, 0, 5, 2, 2, 7, 1, 8, 3}), []int{4, -1, 4}
	return scatterOf(images, labels, side), laplacianOf(images, labels, 0, side)
}

func TestFormat1KeepsOpening(t *testing.T) {
	s, l := small(kernels.Left)
	kit.RefusesDamage(t, s)
	kit.RefusesDamage(t, l)
	old := kit.Fixture(t, "scatter.v1", s)
	kit.Close(t, s.Total(), old.Total(), 1e-14)
	assert.Equal(t, []int{-1, 4}, old.Labels())
	wantL, wantD := l.Forms()
	gotL, gotD := kit.Fixture(t, "laplacian.v1", l).Forms()
	kit.Close(t, wantL, gotL, 1e-14)
	kit.Close(t, wantD, gotD, 1e-14)
}

func TestStoredPartsMustAgree(t *testing.T) {
	type form struct{ Side, Rows, Cols int }
	type scatter struct {
		Form           form
		Within         []float64
		Labels, Counts []int
		Means          [][]float64
	}
	one := []float64{1}
	for name, v := range map[string]scatter{
		"vectors with two rows": {form{0, 2, 1}, one, []int{0}, []int{2}, [][]float64{{1, 2}}},
		"a label twice":         {form{0, 1, 1}, one, []int{0, 0}, []int{2, 2}, [][]float64{one, one}},
		"an empty class":        {form{0, 1, 1}, one, []int{0}, []int{0}, [][]float64{one}},
		"too many samples":      {form{0, 1, 1}, one, []int{0, 1}, []int{math.MaxInt/2 + 1, math.MaxInt/2 + 1}, [][]float64{one, one}},
		"a negative square":     {form{0, 1, 1}, []float64{-1}, []int{0}, []int{2}, [][]float64{one}},
		"a mean that overflows": {form{0, 1, 1}, one, []int{0}, []int{2}, [][]float64{{1e200}}},
	} {
		assert.ErrorIs(t, new(kernels.Scatter).UnmarshalBinary(kit.Must(wire.Marshal("kernels.Scatter", v))), kernels.ErrFormat, name)
	}
}

// FuzzUnmarshal wants whatever opens to be safe to use.
func FuzzUnmarshal(f *testing.F) {
	vectors, _ := small(kernels.Vector)
	images, forms := small(kernels.Right)
	kit.Fuzz(f, func(t *testing.T, data []byte) {
		if s := new(kernels.Scatter); kit.Opens(t, s, data) {
			assert.Equal(t, s.Labels(), kit.Reloaded(t, s).Labels())
			_, _ = subspace.LDA{}.FitScatter(s)
			_, _ = subspace.PCA{}.FitScatter(s)
			_, _ = subspace.LDA2D{}.Solve(s)
			_, _ = subspace.PCA2D{}.Solve(s)
		}
		if index := new(kernels.Index); kit.Opens(t, index, data) {
			if rows, cols := index.Dims(); rows > 0 {
				_, _ = index.Nearest(mat.NewDense(1, cols, nil), rows)
			}
		}
		if l := new(kernels.Laplacian); kit.Opens(t, l, data) {
			assert.Equal(t, l.Side, kit.Reloaded(t, l).Side)
			_, _ = subspace.LPP2D{}.Solve(l)
		}
	}, vectors, images, forms, kit.Must(kernels.NewIndex(kit.Table(2, 1, 2, 3, 4), kernels.Cosine)))
}
