package subspace_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/synth"
	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

func faces(people, shots, rows, cols int) (*kernels.Stack, []int) {
	pixels, labels := synth.Faces(people, shots, rows, cols)
	return kernels.NewStack(len(labels), rows, cols, pixels), labels
}

// padded appends columns of zeros, which changes nothing but the form that a method solves.
func padded(x mat.Matrix, cols int) *mat.Dense {
	n, _ := x.Dims()
	wide := mat.NewDense(n, cols, nil)
	wide.Copy(x)
	return wide
}

// recognized counts the queries whose nearest training sample has their label.
func recognized(model subspace.Model, train mat.Matrix, labels []int, queries mat.Matrix, truth []int) (right int) {
	index := kit.Must(kernels.NewIndex(kit.Must(model.Transform(train)), kernels.Euclidean))
	for i, found := range kit.Must(index.Nearest(kit.Must(model.Transform(queries)), 1)) {
		if labels[found[0].Index] == truth[i] {
			right++
		}
	}
	return right
}

// firstShots trains on the first l of each person's shots, and tests on the rest.
func firstShots(images *kernels.Stack, labels []int, shots, l int) (train *kernels.Stack, trainLabels []int, score func(subspace.Model) int) {
	var chosen, rest, truth []int
	for i, label := range labels {
		if i%shots < l {
			chosen, trainLabels = append(chosen, i), append(trainLabels, label)
		} else {
			rest, truth = append(rest, i), append(truth, label)
		}
	}
	train, test := images.Select(chosen), images.Select(rest)
	return train, trainLabels, func(m subspace.Model) int { return recognized(m, train, trainLabels, test, truth) }
}

func TestPitfallTooManyComponents(t *testing.T) {
	_, err := subspace.PCA{Components: 4}.Fit(padded(kit.Identity(3), 5), nil)
	require.ErrorIs(t, err, kernels.ErrComponents)
	assert.ErrorContains(t, err, "only 2 exist")
}

func TestPitfallPCAInAnyOrderAndAtAnyOffset(t *testing.T) {
	for _, steps := range [][]float64{{-1, 0, 1}, {-1, 1, 0}, {0, -1, 1}, {0, 1, -1}, {1, -1, 0}, {1, 0, -1}} {
		for _, d := range []int{2, 9} {
			line := padded(kit.Times(kit.Table(1, steps...), kit.Table(2, 3, 4)), d)
			for x, bound := range map[mat.Matrix]float64{line: 1e-13, kit.Affine(line, 1, 1e9): 1e-6, kit.Single(kit.Affine(line, 1, 1e6)): 1e-5} {
				model := kit.Must(subspace.PCA{}.Fit(x, nil))
				kit.Within(t, padded(kit.Table(2, 0.6, 0.8), d), model.Basis(), bound)
				kit.Within(t, kit.Affine(kit.Table(1, steps...), 5, 0), kit.Must(model.Transform(x)), bound)
				assert.InDeltaSlice(t, []float64{25}, model.Values(), bound)
			}
		}
	}
}

func TestPitfallRankIsFoundBeforeDividing(t *testing.T) {
	for _, shape := range [][2]int{{12, 40}, {40, 12}} {
		rng, n, d := kit.Rand(1), shape[0], shape[1]
		half := padded(kit.Times(kit.Normal(rng, n/2, 3), kit.Normal(rng, 3, d-2)), d)
		twice := kit.Fill(n, d, func(i, j int) float64 { return half.At(i/2, j) })
		rounded := kit.Affine(twice, 1, 1000)
		for _, x := range []mat.Matrix{twice, kit.Affine(twice, 1, 1e10), kit.Single(rounded), kit.Single(rounded.T()).T()} {
			for _, m := range []method{subspace.PCA{Whiten: true}, subspace.LDA{}, subspace.Fisherfaces{Components: 3}} {
				_, k := kit.Must(m.Fit(x, kit.Labels(n, 5))).Dims()
				assert.Equal(t, 3, k, "%T on %T of %v", m, x, shape)
			}
		}
	}
}

func TestPitfallRankOfImages(t *testing.T) {
	rng := kit.Rand(2)
	rows := kit.Times(kit.Normal(rng, 10*4, 2), kit.Normal(rng, 2, 6))
	for _, offset := range []float64{0, 1e11} {
		images := kernels.NewStack(10, 4, 6, kit.Affine(rows, 1, offset).RawMatrix().Data)
		assert.Len(t, kit.Must(subspace.TwoSided{Right: subspace.PCA2D{}}.Fit(images, nil)).Right().Values, 2, offset)
	}
}

func TestPitfallLDAWithoutWithinScatter(t *testing.T) {
	for _, d := range []int{2, 9} {
		for _, ridge := range []float64{0, subspace.NoRidge} {
			model := kit.Must(subspace.LDA{Ridge: ridge}.Fit(padded(kit.Table(2, 2, 5, 2, 5, 6, 5, 6, 5), d), []int{0, 0, 1, 1}))
			kit.Within(t, padded(kit.Table(1, 1), d), model.Basis(), 1e-12)
		}
	}
}

func TestPitfallLDAWeighsByWithinScatter(t *testing.T) {
	x, labels := kit.Table(2, 1, 0, -1, 0, 0, 4, 0, -4, 3, 2, 1, 2, 2, 6, 2, -2), []int{0, 0, 0, 0, 1, 1, 1, 1}
	for d, tolerance := range map[int]float64{2: 1e-12, 11: 1e-6} {
		model := kit.Must(subspace.LDA{Ridge: subspace.NoRidge}.Fit(padded(x, d), labels))
		assert.InEpsilon(t, 16, model.Basis().At(0, 0)/model.Basis().At(0, 1), tolerance)
		assert.Equal(t, 1, recognized(model, padded(x, d), labels, padded(kit.Table(2, 0, 10), d), []int{0}))
	}
}

func TestPitfallLDAWithTwoSamplesPerClass(t *testing.T) {
	images, labels := faces(12, 5, 24, 20)
	train, labels, score := firstShots(images, labels, 5, 2)
	assert.GreaterOrEqual(t, score(kit.Must(subspace.LDA{}.Fit(train, labels))), 27, "of 36")
}

func TestPitfallLDAOnFewLargeImages(t *testing.T) {
	kit.NeedPools(t)
	x := kit.Normal(kit.Rand(3), 20, 200*200)
	bytes := kit.Allocated(func() { kit.Must(subspace.LDA{}.Fit(x, kit.Labels(20, 4))) })
	t.Logf("%.2f MB", bytes/1e6)
	assert.Less(t, bytes, 8*20*200*200.0)
}

func TestPitfallLabelsAreAnyIntegers(t *testing.T) {
	odd := []int{1000, 7, math.MinInt, 7, 1000, 7, -2, 7, -2, 1000, 7}
	plain := []int{0, 1, 2, 1, 0, 1, 3, 1, 3, 0, 1}
	for _, d := range []int{4, 20} {
		x := kit.Normal(kit.Rand(4), len(odd), d)
		for _, m := range []method{subspace.LDA{}, subspace.Fisherfaces{}, subspace.LPP{}, subspace.Laplacianfaces{}} {
			kit.Close(t, kit.Must(m.Fit(x, plain)).Basis(), kit.Must(m.Fit(x, odd)).Basis(), 1e-9, m)
		}
		requireDiscriminants(t, x, odd, 0.1, kit.Must(subspace.LDA{Ridge: 0.1}.Fit(x, odd)), 1e-9)
	}
}

func TestPitfallBlackBorder(t *testing.T) {
	inner, labels := faces(6, 4, 10, 8)
	framed := kernels.NewStack(len(labels), 14, 10, nil)
	for i := range labels {
		framed.Image(i).Slice(2, 12, 1, 9).(*mat.Dense).Copy(inner.Image(i))
	}
	for name, c := range criteria {
		m := subspace.TwoSided{Left: c, Right: c}
		want := kit.Must(kit.Must(m.Fit(inner, labels)).Transform(inner))
		kit.Close(t, want, kit.Must(kit.Must(m.Fit(framed, labels)).Transform(framed)), 1e-4, name)
	}
}

func TestPitfallLPPKeepsEigenvalueZero(t *testing.T) {
	x := kit.Table(2, -5, -1, -5, 0, -5, 1, 5, -1, 5, 0, 5, 1)
	for _, d := range []int{2, 9} {
		model := kit.Must(subspace.LPP{Neighbors: 2, Heat: math.Inf(1)}.Fit(padded(x, d), nil))
		kit.Within(t, padded(kit.Identity(2), d), model.Basis(), 1e-12)
		assert.InDeltaSlice(t, []float64{0, 1.5}, model.Values(), 1e-12)
	}
}

func TestPitfallHeatUnderflows(t *testing.T) {
	images, labels := faces(3, 3, 8, 8)
	tinyHeat := subspace.TwoSided{Left: subspace.LPP2D{Heat: 1e-3}}
	for _, err := range []error{
		kit.Err(subspace.LPP{Heat: 1e-3}.Fit(images, labels)), kit.Err(subspace.Laplacianfaces{Heat: 1e-3}.Fit(images, nil)),
		kit.Err(tinyHeat.Fit(images, labels)), kit.Err(tinyHeat.FitBatches(batches(images, labels, 3))),
	} {
		assert.ErrorIs(t, err, kernels.ErrSetting)
		assert.ErrorContains(t, err, "Heat")
	}
}

func TestPitfallBadInputAndViews(t *testing.T) {
	x, labels := kit.Classes(9, 4, 3)
	want := kit.Must(subspace.LDA{}.Fit(x, labels))
	for _, view := range []mat.Matrix{kit.Strided(x), mat.DenseCopyOf(x.T()).T()} {
		kit.Close(t, want.Basis(), kit.Must(subspace.LDA{}.Fit(view, labels)).Basis(), 0)
	}
	assert.ErrorContains(t, kit.Err(want.Transform(x.T())), "9 columns where 4")
	assert.ErrorContains(t, kit.Err(want.Transform(&mat.Dense{})), "0×0")
	x.Set(7, 2, math.NaN())
	assert.ErrorContains(t, kit.Err(subspace.LDA{}.Fit(x, labels)), "NaN at row 7, column 2")
}

func TestPitfallICAOfSubGaussianSources(t *testing.T) {
	sources := kit.Fill(25, 2, func(i, j int) float64 { return float64([]int{i / 5, i % 5}[j] - 2) })
	x := kit.Times(sources, kit.Table(2, 2, 1, 1, 1))
	for seed := range uint64(10) {
		model := kit.Must(subspace.ICA{Architecture: subspace.ArchitectureII, Seed: seed}.Fit(x, nil))
		found := kit.Must(model.Transform(x))
		requireSources(t, sources, found, 1-1e-6)
		kit.Close(t, kit.Affine(kit.Identity(2), 25, 0), kit.Times(found.T(), found), 1e-3)
	}
	oneStep := subspace.ICA{Architecture: subspace.ArchitectureII, MaxIterations: 1}
	assert.ErrorIs(t, kit.Err(oneStep.Fit(x, nil)), kernels.ErrNoConvergence)
}

func TestPitfall256Goroutines(t *testing.T) {
	x, labels := kit.Classes(40, 600, 4)
	shared := kit.Must(subspace.LDA{}.Fit(x, labels))
	want := kit.Must(shared.Transform(x))
	for _, got := range kit.Crowd(func(int) [2]*mat.Dense {
		return [2]*mat.Dense{kit.Must(shared.Transform(x)), kit.Must(kit.Must(subspace.LDA{}.Fit(x, labels)).Transform(x))}
	}) {
		kit.Close(t, want, got[0], 1e-10)
		kit.Close(t, want, got[1], 1e-10)
	}
}
