package subspace_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

func TestPCAMatchesTheCovariance(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		n, d, inner := kit.Int(t, "n", 2, 30), kit.Int(t, "d", 1, 30), kit.Int(t, "rank", 1, 40)
		x := kit.Affine(kit.Times(kit.Normal(rng, n, inner), kit.Normal(rng, inner, d)), 1, kit.OneOf(t, "offset", 0, 1e5))
		_, total := kit.Scatters(x, nil, kernels.Vector, 1)
		covariance, rank := kit.Affine(total, 1/float64(n-1), 0), min(n-1, d, inner)
		spectrum := kit.Spectrum(covariance, nil)
		// Squaring the data leaves each eigenvalue an error in proportion to the largest.
		roundingError := 1e-8 + 1e-14*spectrum[0]/spectrum[rank-1]

		model := kit.Must(subspace.PCA{}.Fit(x, nil))
		kit.Close(t, kit.Table(1, spectrum[:rank]...), kit.Table(1, model.Values()...), 1e-9)
		kit.Solves(t, covariance, kit.Identity(d), model.Basis().T(), model.Values(), 1e-8)
		kit.Within(t, kit.Identity(rank), kit.Times(model.Basis(), model.Basis().T()), roundingError)

		white := kit.Must(subspace.PCA{Whiten: true}.Fit(x, nil))
		scores := kit.Must(white.Transform(x))
		kit.Close(t, kit.Affine(kit.Identity(rank), float64(n-1), 0), kit.Times(scores.T(), scores), roundingError)
		kit.Within(t, x, kit.Must(white.Reconstruct(scores)), 1e-7)

		fraction := kit.OneOf(t, "fraction", 0.01, 0.5, 0.9, 0.999)
		held := floats.CumSum(make([]float64, d), spectrum)
		fewest := 1 + slices.IndexFunc(held, func(v float64) bool { return v >= fraction*held[d-1] })
		kit.Close(t, kit.Must(model.Truncate(fewest)).Basis(), kit.Must(subspace.PCA{Variance: fraction}.Fit(x, nil)).Basis(), 1e-9)
	})
}

// requireDiscriminants checks that a model satisfies S_b·a = λ(S_w + ρI)·a and aᵀ(S_w + ρI)a = 1.
func requireDiscriminants(t require.TestingT, x mat.Matrix, labels []int, ridge float64, model *subspace.Linear, tolerance float64) {
	n, d := x.Dims()
	between, within := kit.Scatters(x, labels, kernels.Vector, 1)
	within.Add(within, kit.Affine(kit.Identity(d), ridge*mat.Trace(within)/float64(min(n-1, d)), 0))
	k, a := min(d, len(slices.Compact(slices.Sorted(slices.Values(labels))))-1), model.Basis()
	kit.Close(t, kit.Table(1, kit.Spectrum(between, within)[:k]...), kit.Table(1, model.Values()...), tolerance)
	kit.Solves(t, between, within, a.T(), model.Values(), tolerance)
	kit.Within(t, kit.Identity(k), kit.Times(a, within, a.T()), 1000*tolerance)
}

func TestLDAMatchesItsDefinition(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		classes, d := kit.Int(t, "classes", 2, 7), kit.Int(t, "d", 1, 30)
		n, ridge := classes+kit.Int(t, "more", 1, 25), kit.OneOf(t, "ridge", 0.1, 1e-6, 30)
		x, labels := kit.Affine(kit.Normal(rng, n, d), 1, kit.OneOf(t, "offset", 0, 1e4)), kit.Labels(n, classes)
		tolerance := 1e-9 + 1e-13/ridge
		requireDiscriminants(t, x, labels, ridge, kit.Must(subspace.LDA{Ridge: ridge}.Fit(x, labels)), tolerance)
		var s kernels.Scatter
		require.NoError(t, s.Add(x, labels))
		requireDiscriminants(t, x, labels, ridge, kit.Must(subspace.LDA{Ridge: ridge}.FitScatter(&s)), tolerance)
		kit.Close(t, kit.Must(subspace.PCA{}.Fit(x, nil)).Basis(), kit.Must(subspace.PCA{}.FitScatter(&s)).Basis(), 1e-7)
		if n-classes > d+1 {
			requireDiscriminants(t, x, labels, 0, kit.Must(subspace.LDA{Ridge: subspace.NoRidge}.Fit(x, labels)), 1e-9)
		}
	})
}

func TestLDAWithTooLittleRidgeCollapsesEachClass(t *testing.T) {
	for _, d := range []int{12, 13, 50} {
		for _, ridge := range []float64{subspace.NoRidge, 1e-12, 1e-300} {
			x, labels := kit.Classes(12, d, 4)
			scores := kit.Must(kit.Must(subspace.LDA{Ridge: ridge}.Fit(x, labels)).Transform(x))
			_, k := scores.Dims()
			assert.Equal(t, 3, k)
			kit.Close(t, kit.Means(scores, labels), scores, 1e-3, d, ridge)
		}
	}
}

func TestLDAOfOneSamplePerClassIsPCA(t *testing.T) {
	for _, d := range []int{3, 20} {
		x, labels := kit.Classes(6, d, 6)
		kit.Close(t, kit.Must(subspace.PCA{}.Fit(x, nil)).Basis(), kit.Must(subspace.LDA{Ridge: 0.1}.Fit(x, labels)).Basis(), 1e-10)
	}
}

func TestNothingToLearn(t *testing.T) {
	for _, d := range []int{4, 30} {
		for _, offset := range []float64{0, 0.1, 1e6} {
			x, labels := kit.Classes(12, d, 3)
			equalMeans := kit.Affine(kit.Minus(x, kit.Means(x, labels)), 1, offset)
			for _, m := range []method{subspace.LDA{}, subspace.LDA{Ridge: subspace.NoRidge}, subspace.Fisherfaces{}} {
				assert.ErrorIs(t, kit.Err(m.Fit(equalMeans, labels)), kernels.ErrComponents, "%#v, %d, %g", m, d, offset)
			}
			assert.ErrorIs(t, kit.Err(subspace.TwoSided{Left: subspace.LDA2D{}}.Fit(kit.Images(equalMeans, 2), labels)), kernels.ErrComponents)
		}
		for _, s := range append(imageMethods(), vectorMethods...) {
			assert.ErrorIs(t, kit.Err(s.Fit(mat.NewDense(12, d, nil), kit.Labels(12, 3), kit.Shape{Rows: 2})), kernels.ErrComponents, s.Name)
		}
	}
}

func TestLPPMatchesItsDefinition(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		n, d, neighbors := kit.Int(t, "n", 8, 30), kit.Int(t, "d", 1, 40), kit.Int(t, "neighbors", 0, 4)
		x, labels, k := kit.Normal(rng, n, d), kit.Labels(n, 3), kit.Int(t, "k", 1, min(n, d))
		graph := kit.Must(kernels.ClassGraph(x, labels, 0))
		if neighbors > 0 {
			graph = kit.Must(kernels.NeighborGraph(x, neighbors, 0))
		}
		model := kit.Must(subspace.LPP{Components: k, Neighbors: neighbors}.Fit(x, labels))
		l, degrees := kit.Forms(x, graph, kernels.Vector, 1)
		kit.Solves(t, l, degrees, model.Basis().T(), model.Values(), 1e-7)
		for _, a := range kit.Rows(model.Basis()) {
			require.InDelta(t, 1, floats.Norm(a, 2), 1e-7)
		}
		if n < d { // independent samples leave the graph's own spectrum
			l, degrees = kit.Forms(kit.Identity(n), graph, kernels.Vector, 1)
		}
		want := kit.Spectrum(l, degrees)
		slices.Reverse(want)
		require.InDeltaSlice(t, want[:k], model.Values(), 1e-7)
	})
}

func TestFacesMethodsAreChains(t *testing.T) {
	for _, d := range []int{15, 70} {
		x, labels := kit.Classes(30, d, 4)
		for m, second := range map[method]subspace.Method{
			subspace.Fisherfaces{Principal: 8}:                    subspace.LDA{Ridge: subspace.NoRidge},
			subspace.Laplacianfaces{Principal: 8, Neighbors: 3}:   subspace.LPP{Neighbors: 3},
			subspace.Laplacianfaces{Principal: 8, Components: 8}:  subspace.LPP{Components: 8},
			subspace.Laplacianfaces{Principal: 8, Heat: 1e3 * 15}: subspace.LPP{Heat: 1e3 * 15},
		} {
			want := kit.Must(kit.Must(subspace.Chain{subspace.PCA{Components: 8}, second}.Fit(x, labels)).Transform(x))
			got := kit.Must(kit.Must(m.Fit(x, labels)).Transform(x))
			kit.Close(t, kit.Times(want, want.T()), kit.Times(got, got.T()), 1e-9, m) // signs may differ
		}
	}
}

func TestScaleDoesNotMatter(t *testing.T) {
	unit := func(m mat.Matrix) mat.Matrix { return kit.Affine(m, 1/kit.MaxAbs(m), 0) }
	for _, s := range append(imageMethods(), vectorMethods...) {
		for _, shape := range []kit.Shape{gramShape, covarianceShape} {
			x, labels := kit.Classes(shape.N, shape.Rows*shape.Cols, 4)
			features := func(x mat.Matrix) mat.Matrix {
				model, err := s.Fit(x, labels, shape)
				require.NoError(t, err, "%s on %v of size %g", s.Name, shape, kit.MaxAbs(x))
				return unit(kit.Must(model.(subspace.Model).Transform(x)))
			}
			for scale, single := range map[float64]bool{1e150: false, 1e-150: false, 1e25: true, 1e-25: true, 1e12: true, 1e-9: true} {
				kit.Close(t, features(x), features(kit.In(single, kit.Affine(x, scale, 0))), 1e-3, s.Name, shape, scale)
			}
			// Squares underflow here, and no answer is better than a wrong one.
			for _, scale := range []float64{1e-151, 1e-152, 1e-153, 1e-156, 1e-160, 1e-163, 1e-200} {
				tiny := kit.Affine(x, scale, 0)
				if model, err := s.Fit(tiny, labels, shape); err == nil {
					kit.Close(t, features(x), unit(kit.Must(model.(subspace.Model).Transform(tiny))), 1e-3, s.Name, shape, scale)
				} else {
					require.ErrorIs(t, err, kernels.ErrComponents, "%s on %v at %g", s.Name, shape, scale)
				}
			}
		}
	}
}

// requireSources checks that each column of sources matches one of found, up to scale and sign.
func requireSources(t *testing.T, sources, found mat.Matrix, correlation float64) {
	for i, source := range kit.Rows(sources.T()) {
		best := 0.0
		for _, candidate := range kit.Rows(found.T()) {
			best = max(best, math.Abs(stat.Correlation(source, candidate, nil)))
		}
		require.Greater(t, best, correlation, "source %d", i)
	}
}

func TestICARecoversKnownSources(t *testing.T) {
	for name, heavy := range map[string]int{"super-Gaussian": 5, "sub-Gaussian": 0, "mixed": 2} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(3) {
				rng := kit.Rand(seed)
				sources := kit.Fill(2000, 5, func(_, j int) float64 {
					if j < heavy {
						return rng.ExpFloat64() - rng.ExpFloat64()
					}
					return rng.Float64()
				})
				x := kit.Times(sources, kit.Normal(rng, 5, 9))
				second := kit.Must(subspace.ICA{Architecture: subspace.ArchitectureII, Seed: seed}.Fit(x, nil))
				requireSources(t, sources, kit.Must(second.Transform(x)), 0.98)

				first := kit.Must(subspace.ICA{Architecture: subspace.ArchitectureI, Seed: seed}.Fit(x.T(), nil))
				images := kit.Minus(kit.Must(first.Reconstruct(kit.Identity(5))), kit.Must(first.Reconstruct(mat.NewDense(5, 5, nil))))
				requireSources(t, sources, images.T(), 0.98)
				kit.Close(t, x.T(), kit.Must(first.Reconstruct(kit.Must(first.Transform(x.T())))), 1e-9)
			}
		})
	}
}

func TestDefaultsFitAnySmallData(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		n, d := kit.Int(t, "n", 3, 14), kit.Int(t, "d", 2, 14)
		x := kit.In(kit.OneOf(t, "float32", false, true), kit.Normal(rng, n, d))
		labels := kit.Labels(n, kit.Int(t, "classes", 2, n-1))
		for _, m := range []method{
			subspace.PCA{}, subspace.LDA{}, subspace.Fisherfaces{}, subspace.LPP{}, subspace.Laplacianfaces{},
			subspace.ICA{}, subspace.ICA{Architecture: subspace.ArchitectureI},
		} {
			model, err := m.Fit(x, labels)
			require.NoError(t, err, "%#v", m)
			require.Positive(t, kit.MaxAbs(kit.Must(model.Transform(x))))
		}
	})
}

func TestBadSettings(t *testing.T) {
	x, labels := kit.Classes(12, 6, 3)
	for want, methods := range map[error][]subspace.Method{
		kernels.ErrSetting: {
			nil, subspace.PCA{Components: -1}, subspace.PCA{Variance: 1.1}, subspace.PCA{Variance: math.NaN()}, subspace.PCA{Components: 1, Variance: 0.5},
			subspace.LDA{Ridge: -0.5}, subspace.LDA{Ridge: math.Inf(1)}, subspace.Fisherfaces{Components: -1}, subspace.Fisherfaces{Principal: -1},
			subspace.LPP{Components: -1}, subspace.LPP{Neighbors: -1}, subspace.LPP{Heat: -1}, subspace.Laplacianfaces{Heat: math.NaN()},
			subspace.ICA{Architecture: 2}, subspace.ICA{Tolerance: -1}, subspace.ICA{MaxIterations: -1},
			subspace.TwoSided{Left: subspace.PCA2D{-1}}, subspace.TwoSided{Left: subspace.LDA2D{-1}}, subspace.TwoSided{Left: subspace.LPP2D{Components: -1}},
		},
		kernels.ErrComponents: {
			subspace.PCA{Components: math.MaxInt}, subspace.LDA{Components: 3}, subspace.Fisherfaces{Components: 3}, subspace.LPP{Components: 7},
			subspace.LPP{Neighbors: 12}, subspace.ICA{Components: 6, Architecture: subspace.ArchitectureI}, subspace.TwoSided{Left: subspace.PCA2D{3}}, subspace.TwoSided{Right: subspace.LDA2D{4}},
		},
		kernels.ErrEmpty: {subspace.Fixed{}},
	} {
		for _, m := range methods {
			assert.ErrorIs(t, kit.Err(subspace.Chain{m}.Fit(kit.Images(x, 2), labels)), want, "%#v", m)
		}
	}
	assert.ErrorIs(t, kit.Err(subspace.Chain{}.Fit(x, labels)), kernels.ErrSetting)
	assert.ErrorIs(t, kit.Err(subspace.Chain{subspace.TwoSided{}}.Fit(x, labels)), kernels.ErrShape)
	assert.ErrorIs(t, kit.Err(subspace.LPP{}.Fit(x, kit.Labels(12, 12))), kernels.ErrClasses)
	assert.ErrorIs(t, kit.Err(subspace.Pipeline{nil}.Transform(x)), kernels.ErrEmpty)
}

func TestNewLinear(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		n, d, k := kit.OneOf(t, "n", 1, 4, 5, 241), kit.OneOf(t, "d", 1, 17, 257, 515), kit.Int(t, "k", 1, 9)
		basis, x := kit.In(kit.OneOf(t, "basis32", false, true), kit.Normal(rng, k, d)), kit.In(kit.OneOf(t, "x32", false, true), kit.Normal(rng, n, d))
		mean := kit.Normal(rng, 1, d).RawRowView(0)
		model, keep := kit.Must(subspace.NewLinear(basis, mean)), kit.Int(t, "keep", 1, k)
		want := kit.Times(kit.Fill(n, d, func(i, j int) float64 { return x.At(i, j) - mean[j] }), kit.Span(basis, 0, keep).T())
		kit.Within(t, want, kit.Must(kit.Reloaded(t, kit.Must(model.Truncate(keep))).Transform(x)), 1e-3)
		require.ErrorIs(t, kit.Err(model.Truncate(k+1)), kernels.ErrComponents)
		require.ErrorIs(t, kit.Err(model.Truncate(0)), kernels.ErrComponents)
	})
	twice := kit.Table(2, 1, 2, 1, 2)
	assert.ErrorIs(t, kit.Err(subspace.NewLinear(twice, []float64{1})), kernels.ErrShape)
	assert.ErrorIs(t, kit.Err(subspace.NewLinear(twice, []float64{1, math.NaN()})), kernels.ErrNotFinite)
	assert.ErrorIs(t, kit.Err(kit.Must(subspace.NewLinear(twice, nil)).Reconstruct(twice)), kernels.ErrNotPositiveDefinite)
}
