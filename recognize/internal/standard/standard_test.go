package standard

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

func randomGallery(people, each int) gallery.Gallery {
	rng, rows, owners := rand.New(rand.NewPCG(1, 1)), dense.New[float32](people*each, Width), make([]int, people*each)
	for i := range owners {
		owners[i] = i / each
		own := rand.New(rand.NewPCG(uint64(owners[i]), 2))
		for j := range Width {
			rows.Row(i)[j] = float32(3 + own.NormFloat64() + rng.NormFloat64()*float64(1+j%3))
		}
	}
	g, _ := gallery.New(rows, owners)
	return g
}

func widened(m gallery.Rows) *mat.Dense { return samples.Dense(dense.Convert[float64](m)) }

// With z = Mx and MᵀM = (I + RᵀR/ridge)⁻¹, the whitened x and x·(I + RᵀR/ridge) have x's own inner products.
func TestBothBasesInvertTheScatter(t *testing.T) {
	g := randomGallery(4, 6)
	r, x := differences(part(g.Rows, 0), g.Members), part(g.Rows, 1).RowRange(0, 3)
	const ridge = 50
	stretched := testkit.Times(widened(x), widened(r).T(), widened(r))
	stretched.Scale(1.0/ridge, stretched)
	stretched.Add(stretched, widened(x))
	for _, basis := range []func(gallery.Rows, float64) (gallery.Rows, error){thinBasis, squareBasis} {
		w := whitener{scale: make([]float32, half), basis: testkit.Must(basis(r, ridge))}
		for j := range w.scale {
			w.scale[j] = 1
		}
		a, b := dense.New[float32](3, half), dense.New[float32](3, half)
		w.apply(a, x)
		w.apply(b, dense.Convert[float32](dense.Mat[float64](stretched.RawMatrix())))
		testkit.Close(t, testkit.Times(widened(x), widened(x).T()), testkit.Times(widened(a), widened(b).T()), 1e-4)
	}
}

func TestDifferencesSquareToTheScatterWithin(t *testing.T) {
	g := randomGallery(3, 5)
	x := g.Rows.ColRange(0, 7)
	r, deviations := widened(differences(x, g.Members)), testkit.Minus(widened(x), testkit.Means(widened(x), g.Owners))
	testkit.Close(t, testkit.Times(deviations.T(), deviations), testkit.Times(r.T(), r), 1e-6)
}

func TestStrangerScoresAreThoseOfAFitWithoutThem(t *testing.T) {
	const people, each = 5, 4
	g := randomGallery(people, each)
	m := testkit.Must(Fit(g)).(*Matcher)
	scores := m.strangerScores()
	require.Len(t, scores, people*each*(people-1))

	rest, _ := g.Subset(g.Where(func(_, person int) bool { return person != 0 }))
	without := &Matcher{gallery: rest, whiteners: m.whiteners}
	for i := range parts {
		w, r := &without.whiteners[i], differences(part(rest.Rows, i), rest.Members)
		w.weigh(r, r)
		w.basis = testkit.Must(thinBasis(r, w.ridge))
	}
	means := without.means(people - 1)
	without.centre = meanOfRows(without.whiten(means))
	templates, strangers := testkit.Must(without.Embed(means)), testkit.Must(without.Embed(g.Rows.RowRange(0, each)))
	// Undoing a whitening magnifies the rounding of float32 by as much as the whitening shrank.
	for i := range each {
		for j := range people - 1 {
			assert.InDelta(t, simd.Dot(strangers.Row(i), templates.Row(j)), scores[i*(people-1)+j], 1e-3)
		}
	}
}

func TestASymmetricImageHasLittleOddPart(t *testing.T) {
	f, features := testkit.Must(NewFeatures(Side, Side+1)), make([]float32, Width) // odd, so that the kept columns are symmetric too
	pixels := make([]float64, Side*(Side+1))
	for i := range pixels {
		x, y := math.Abs(float64(i%(Side+1)-Side/2)), float64(i/(Side+1))
		pixels[i] = 128 + 100*math.Sin(x/2+y/3)*math.Cos(x*y/200)
	}
	require.NoError(t, f.Extract(features, pixels))
	assert.Less(t, simd.MaxAbs(features[half:]), 1e-4*simd.MaxAbs(features[:half]))
}
