package samples_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/samples"
	kit "github.com/facekern/facekern/internal/testkit"
)

func TestKnownTypesAreReadInPlace(t *testing.T) {
	x := kit.Normal(kit.Rand(1), 100, 100)
	for _, m := range []mat.Matrix{x, kit.Strided(x), kit.Single(x), kit.Images(x, 10)} {
		assert.Less(t, kit.Steady(func() { kit.Must(samples.View("x", m)) }), 1e3, "%T", m)
		kit.Within(t, m, samples.Dense(kit.Must(samples.View("x", m)).Float64()), 0)
	}
}

func TestMeanOfAConstantIsExact(t *testing.T) {
	x := kit.Must(samples.View("x", kit.Affine(mat.NewDense(7, 2, nil), 0, 0.1)))
	assert.Equal(t, []float64{0.1, 0.1}, x.Mean())
}

func TestGroup(t *testing.T) {
	want := samples.Classes{Labels: []int{math.MinInt, 7, math.MaxInt}, Members: [][]int{{1}, {2}, {0, 3}}, Order: []int{1, 2, 0, 3}}
	assert.Equal(t, want, kit.Must(samples.Group([]int{math.MaxInt, math.MinInt, 7, math.MaxInt}, 4)))
}
