package subspace_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

func TestWCCNPassesTheChecks(t *testing.T) {
	for name, method := range map[string]subspace.WCCN{"default": {}, "blocks": {Ridge: 0.1, Blocks: 2}} {
		fit := func(x mat.Matrix, labels []int, _ kit.Shape) (any, error) { return method.Fit(x, labels) }
		kit.Check(t, kit.Subject{Name: name, Fit: fit, Learns: true}, kit.Shape{N: 16, Rows: 6, Cols: 6}, kit.Shape{N: 300, Rows: 16, Cols: 16})
	}
}

func TestWCCNInvertsTheScatterWithinClasses(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		classes, blocks, width := kit.Int(t, "classes", 1, 4), kit.Int(t, "blocks", 1, 3), kit.Int(t, "width", 1, 30)
		n := classes + kit.Int(t, "more", 1, 30)
		x, labels, probes := kit.Normal(rng, n, blocks*width), kit.Labels(n, classes), kit.Normal(rng, 3, blocks*width)
		const ridge = 0.05
		deviations, metric := kit.Minus(x, kit.Means(x, labels)), mat.NewDense(blocks*width, blocks*width, nil)
		for lo := 0; lo < blocks*width; lo += width {
			block := deviations.Slice(0, n, lo, lo+width)
			within := kit.Times(block.T(), block)
			within.Scale(float64(n-classes)/(ridge*mat.Trace(within)), within)
			within.Add(within, kit.Identity(width))
			kit.Must(0, metric.Slice(lo, lo+width, lo, lo+width).(*mat.Dense).Inverse(within))
		}
		z := kit.Must(kit.Must(subspace.WCCN{Ridge: ridge, Blocks: blocks}.Fit(x, labels)).Transform(probes))
		kit.Close(t, kit.Times(probes, metric, probes.T()), kit.Times(z, z.T()), 1e-9)
	})
}

func TestWCCNDoesNotDependOnUnits(t *testing.T) {
	for _, n := range []int{3, 6, 90} {
		rng := kit.Rand(1)
		x, labels := overlapping(rng, n, 12, 3)
		scaled := inUnits(x, kit.Fill(1, 12, func(int, int) float64 { return math.Pow(10, float64(rng.IntN(11)-5)) }).RawRowView(0))
		want := kit.Must(kit.Must(subspace.WCCN{}.Fit(x, labels)).Transform(x))
		kit.Close(t, want, kit.Must(kit.Must(subspace.WCCN{}.Fit(scaled, labels)).Transform(scaled)), 1e-8)
	}
}

func TestWhiteningIsRebuiltFromItsParts(t *testing.T) {
	x, labels := overlapping(kit.Rand(1), 6, 20, 3)
	fitted := kit.Must(subspace.WCCN{Blocks: 2}.Fit(x, labels))
	rebuilt := kit.Must(subspace.NewWhitening(fitted.Scale(), fitted.Bases()[0], fitted.Bases()[1]))
	kit.Close(t, kit.Must(fitted.Transform(x)), kit.Must(rebuilt.Transform(x)), 0)

	assert.ErrorIs(t, kit.Err(subspace.NewWhitening([]float64{1, 2, 3}, nil, nil)), kernels.ErrShape)
	assert.ErrorIs(t, kit.Err(subspace.NewWhitening([]float64{1, 2}, mat.NewDense(3, 2, nil))), kernels.ErrShape)
	assert.ErrorIs(t, kit.Err(subspace.NewWhitening([]float64{math.NaN()}, nil)), kernels.ErrNotFinite)
	for _, method := range []subspace.WCCN{{Blocks: 3}, {Blocks: -1}, {Ridge: -1}, {Ridge: math.NaN()}} {
		assert.ErrorIs(t, kit.Err(method.Fit(x, labels)), kernels.ErrSetting)
	}
}
