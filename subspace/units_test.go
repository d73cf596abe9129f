package subspace_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

// overlapping returns classes that no single column separates.
func overlapping(rng *rand.Rand, n, d, classes int) (*mat.Dense, []int) {
	centres, labels := kit.Normal(rng, classes, d), make([]int, n)
	return kit.Fill(n, d, func(i, j int) float64 {
		labels[i] = i % classes
		return centres.At(i%classes, j) + rng.NormFloat64()
	}), labels
}

func inUnits(x mat.Matrix, units []float64) *mat.Dense { return kit.Times(x, kit.Diagonal(units)) }

func requireSameGeometry(t require.TestingT, want, got mat.Matrix, fraction float64, why ...any) {
	kit.Close(t, kit.Times(want, want.T()), kit.Times(got, got.T()), fraction, why...)
}

func TestDefaultLDAMatchesItsDefinition(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		classes, d := kit.Int(t, "classes", 2, 7), kit.Int(t, "d", 1, 30)
		n := classes + kit.Int(t, "more", 1, 25)
		x, labels := overlapping(rng, n, d, classes)
		between, within := kit.Scatters(x, labels, kernels.Vector, 1)
		for j := range d {
			within.Set(j, j, within.At(j, j)+0.1*float64(d)/float64(n-1)*(within.At(j, j)+between.At(j, j)/1000))
		}
		var s kernels.Scatter
		require.NoError(t, s.Add(x, labels))
		for _, model := range []*subspace.Linear{kit.Must(subspace.LDA{}.Fit(x, labels)), kit.Must(subspace.LDA{}.FitScatter(&s))} {
			k, a := min(d, classes-1), model.Basis()
			kit.Close(t, kit.Table(1, kit.Spectrum(between, within)[:k]...), kit.Table(1, model.Values()...), 1e-9)
			kit.Within(t, kit.Identity(k), kit.Times(a, within, a.T()), 1e-6)
			kit.Solves(t, between, within, a.T(), model.Values(), 1e-8)
		}
	})
}

func TestPitfallColumnUnitsDoNotMatter(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		n, d := kit.OneOf(t, "n", 12, 90), kit.Int(t, "d", 3, 20)
		x, labels := overlapping(rng, n, d, 3)
		units := kit.Fill(1, d, func(int, int) float64 { return math.Pow(10, float64(rng.IntN(11)-5)) }).RawRowView(0)
		methods := []method{subspace.LDA{}}
		if n > 4*d {
			methods = append(methods, subspace.LDA{Ridge: subspace.NoRidge}, subspace.Fisherfaces{})
		}
		for _, m := range methods {
			want := kit.Must(kit.Must(m.Fit(x, labels)).Transform(x))
			requireSameGeometry(t, want, kit.Must(kit.Must(m.Fit(inUnits(x, units), labels)).Transform(inUnits(x, units))), 1e-5, m)
		}
	})
}

// A ridge that is a multiple of I recognises half of these.
func TestPitfallOneHighVarianceNoiseColumn(t *testing.T) {
	rng := kit.Rand(1)
	signal, labels := overlapping(rng, 400, 13, 3)
	x := padded(signal, 14)
	x.SetCol(13, kit.Affine(kit.Normal(rng, 1, 400), 1000, 0).RawRowView(0))
	train, test := kit.Span(x, 0, 150), kit.Span(x, 150, 400)
	for _, m := range []method{subspace.LDA{}, subspace.Fisherfaces{}, subspace.LPP{}, subspace.Laplacianfaces{}} {
		assert.GreaterOrEqual(t, recognized(kit.Must(m.Fit(train, labels[:150])), train, labels[:150], test, labels[150:]), 225, "%T, of 250", m)
	}
}

func TestPitfallTimestampsBesideMeasurements(t *testing.T) {
	for _, shape := range [][2]int{{300, 20}, {20, 60}} {
		for _, seconds := range []float64{0, 200, 1e5, 3e7, 1e9} {
			rng, n, d := kit.Rand(1), shape[0], shape[1]
			plain := kit.Normal(rng, n, d)
			plain.SetCol(7, kit.Fill(1, n, func(int, int) float64 { return 1.7e9 + seconds*rng.Float64() }).RawRowView(0))
			x, exist, why := kit.Single(plain), min(n-1, d), fmt.Sprint(shape, " over ", seconds, " s")
			if seconds < 1000 && d < n { // float32 steps by 128 there, so that column is constant but for rounding
				exist--
			}
			model := kit.Must(subspace.PCA{Whiten: true}.Fit(x, nil))
			require.Len(t, model.Values(), exist, why)
			scores := kit.Must(model.Transform(x))
			const tolerance = 1e-5 // a wide fit multiplies in float32 where the columns allow it
			kit.Close(t, kit.Affine(kit.Identity(exist), float64(n-1), 0), kit.Times(scores.T(), scores), tolerance, why)
			basis := kit.Must(subspace.PCA{}.Fit(x, nil)).Basis()
			kit.Within(t, kit.Identity(exist), kit.Times(basis, basis.T()), tolerance, why)
			kit.Close(t, kit.Span(basis, 0, 5), kit.Must(subspace.PCA{Components: 5}.Fit(x, nil)).Basis(), tolerance, why)

			for m, want := range map[method]int{subspace.LDA{}: 3, subspace.LPP{Components: 9}: 9, subspace.ICA{Components: 4}: 4} {
				model, err := m.Fit(x, kit.Labels(n, 4))
				require.NoError(t, err, "%T on %s", m, why)
				_, got := model.Dims()
				assert.Equal(t, want, got, "%T on %s", m, why)
			}
		}
	}
}

func TestRankIsFoundWhateverTheUnits(t *testing.T) {
	for _, shape := range [][2]int{{40, 12}, {12, 40}} {
		rng, n, d := kit.Rand(2), shape[0], shape[1]
		units := slices.Repeat([]float64{1}, d)
		units[0], units[1] = 1e10, 1e5
		x := inUnits(kit.Times(kit.Normal(rng, n, 5), kit.Normal(rng, 5, d)), units)
		for _, input := range []mat.Matrix{x, kit.Single(x)} {
			assert.Len(t, kit.Must(subspace.PCA{}.Fit(input, nil)).Values(), 5, "%T of %v", input, shape)
		}
	}
}

// A copy of a column makes LPP's right-hand matrix singular.
func TestLPPWithASingularFormKeepsSmallColumns(t *testing.T) {
	x, labels := overlapping(kit.Rand(3), 60, 6, 3)
	x.SetCol(5, mat.Col(nil, 4, x))
	method := subspace.LPP{Components: 5, Heat: math.Inf(1)}
	assert.InDeltaSlice(t, kit.Must(method.Fit(x, labels)).Values(), kit.Must(method.Fit(inUnits(x, []float64{1e9, 1, 1, 1, 1, 1}), labels)).Values(), 1e-9)
}

func TestPitfallICASeparatesWaves(t *testing.T) {
	sources := kit.Fill(2000, 3, func(i, j int) float64 {
		at := float64(i) / 250
		return []float64{math.Sin(2 * at), math.Copysign(1, math.Sin(3*at)), at - math.Floor(at)}[j]
	})
	x := kit.Times(sources, kit.Table(3, 1, 0.5, 1.5, 1, 2, 1, 1, 1, 2))
	requireSources(t, sources, kit.Must(kit.Must(subspace.ICA{}.Fit(x, nil)).Transform(x)), 0.99)
}

func TestWideLDAInFloat32MatchesFloat64(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		n, classes := kit.OneOf(t, "n", 8, 60), kit.Int(t, "classes", 2, 4)
		plain, labels := overlapping(rng, n, 700, classes)
		if kit.OneOf(t, "one dominant direction", false, true) {
			plain.Add(plain, kit.Times(kit.Normal(rng, n, 1), kit.Affine(kit.Normal(rng, 1, 700), 30, 0)))
		}
		x := kit.Single(kit.Affine(plain, kit.OneOf(t, "scale", 1, 1e-25, 1e25), kit.OneOf(t, "offset", 0, 0, 100.0)))
		method := subspace.LDA{Ridge: kit.OneOf(t, "ridge", 0, 0.1, 1e-6)}
		exact, err := method.Fit(mat.DenseCopyOf(x), labels)
		if err != nil { // the offset has swallowed the data
			require.Error(t, kit.Err(method.Fit(x, labels)))
			return
		}
		requireSameGeometry(t, kit.Must(exact.Transform(x)), kit.Must(kit.Must(method.Fit(x, labels)).Transform(mat.DenseCopyOf(x))), 2e-4, method)
	})
}
