package bayes_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize/bayes"
)

var names = []int{7, -2, 1000}

// clouds draws n samples of three classes, whose spreads differ from feature to feature.
func clouds(seed uint64, n, d int) (*mat.Dense, []int) {
	rng, x, labels := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(n, d, nil), make([]int, n)
	for i := range n {
		labels[i] = names[i%3]
		for j := range d {
			x.Set(i, j, math.Sin(float64(i%3*(j+1)))+rng.NormFloat64()/float64(1+(i%3+j)%5*(j%7)))
		}
	}
	return x, labels
}

// referenceLogPosteriors is the definition, term by term.
func referenceLogPosteriors(x mat.Matrix, labels []int, query []float64) []float64 {
	classes := slices.Compact(slices.Sorted(slices.Values(labels)))
	scores := make([]float64, len(classes))
	for j, value := range query {
		column, precision := mat.Col(nil, j, x), 0.01
		if distinct := slices.Compact(slices.Sorted(slices.Values(column))); len(distinct) > 1 {
			precision = (floats.Max(column) - floats.Min(column)) / float64(len(distinct)-1)
		}
		round := func(v float64) float64 { return math.RoundToEven(v/precision) * precision }
		for c, class := range classes {
			var own []float64
			for i, v := range column {
				if labels[i] == class {
					own = append(own, round(v))
				}
			}
			if j == 0 {
				scores[c] = math.Log(float64(len(own)+1) / float64(len(labels)+len(classes)))
			}
			normal := distuv.Normal{Sigma: max(precision/6, math.Sqrt(stat.Moment(2, own, nil)))}
			below := -math.Abs(round(value) - stat.Mean(own, nil))
			scores[c] += math.Log(max(1e-75, normal.CDF(below+precision/2)-normal.CDF(below-precision/2)))
		}
	}
	floats.AddConst(-floats.LogSumExp(scores), scores)
	return scores
}

func posteriors(t *testing.T, x mat.Matrix, labels []int, queries mat.Matrix) *mat.Dense {
	model, err := bayes.Fit(x, labels)
	require.NoError(t, err)
	got, err := model.LogPosteriors(queries)
	require.NoError(t, err)
	return got
}

func TestMatchesTheDefinition(t *testing.T) {
	for _, size := range [][2]int{{1, 2}, {3, 1}, {7, 9}, {40, 37}, {400, 21}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			x, labels := clouds(1, size[0], size[1])
			if size[1] > 2 {
				x.SetCol(2, make([]float64, size[0]))
			}
			queries, _ := clouds(2, 30, size[1])
			queries.Apply(func(i, _ int, v float64) float64 { return v * float64(1+i/3) }, queries)
			got := posteriors(t, x, labels, queries)
			for i := range 30 {
				assert.InDeltaSlice(t, referenceLogPosteriors(x, labels, queries.RawRowView(i)), got.RawRowView(i), 1e-10)
			}
		})
	}
}

func TestViewsAndFloat32MatchCopies(t *testing.T) {
	x, labels := clouds(1, 20, 11)
	single := kernels.NewDense32(20, 11, nil)
	for i := range 20 {
		for j := range 11 {
			single.Row(i)[j] = float32(x.At(i, j))
		}
	}
	for _, view := range []mat.Matrix{single, x.Slice(0, 20, 1, 10), mat.DenseCopyOf(x.T()).T()} {
		plain := mat.DenseCopyOf(view)
		assert.Equal(t, posteriors(t, plain, labels, plain), posteriors(t, view, labels, view))
	}
}

func TestPitfallTinyScale(t *testing.T) {
	x, labels := clouds(1, 30, 12)
	queries, _ := clouds(2, 30, 12)
	want := posteriors(t, x, labels, queries)
	x.Scale(1e-8, x)
	queries.Scale(1e-8, queries)
	assert.True(t, mat.EqualApprox(want, posteriors(t, x, labels, queries), 1e-9))
}

func TestPitfallManyFeaturesDoNotUnderflow(t *testing.T) {
	x, labels := clouds(1, 15, 40960)
	queries, truth := clouds(2, 9, 40960)
	got := posteriors(t, x, labels, queries)
	for i, label := range truth {
		assert.Equal(t, label, []int{-2, 7, 1000}[floats.MaxIdx(got.RawRowView(i))])
	}
	assert.InDeltaSlice(t, referenceLogPosteriors(x, labels, queries.RawRowView(8)), got.RawRowView(8), 1e-5)
}

func TestFarQueryFallsBackOnThePriors(t *testing.T) {
	got := posteriors(t, mat.NewDense(3, 1, []float64{0, 1e-300, 2e-300}), []int{0, 1, 1}, mat.NewDense(1, 1, []float64{1e300}))
	assert.InDeltaSlice(t, []float64{math.Log(0.4), math.Log(0.6)}, got.RawRowView(0), 1e-12)
}

func TestSharedModel(t *testing.T) {
	x, labels := clouds(1, 30, 200)
	model, err := bayes.Fit(x, labels)
	require.NoError(t, err)
	model.Labels()[0] = 99
	assert.Equal(t, []int{-2, 7, 1000}, model.Labels())
	var group sync.WaitGroup
	for range 256 {
		group.Go(func() {
			got, err := model.Predict(x.Slice(0, 3, 0, 200))
			assert.NoError(t, err)
			assert.Equal(t, names, got)
		})
	}
	group.Wait()
}

func TestBadInput(t *testing.T) {
	good, labels := mat.NewDense(2, 1, []float64{1, 2}), []int{0, 1}
	model, err := bayes.Fit(good, labels)
	require.NoError(t, err)
	for want, x := range map[error]mat.Matrix{
		kernels.ErrEmpty:     nil,
		kernels.ErrShape:     mat.NewDense(3, 2, nil),
		kernels.ErrNotFinite: mat.NewDense(2, 1, []float64{1, math.NaN()}),
	} {
		_, err := bayes.Fit(x, labels)
		assert.ErrorIs(t, err, want)
		_, err = model.Predict(x)
		assert.ErrorIs(t, err, want)
	}
	_, err = bayes.Fit(mat.NewDense(2, 1, []float64{-1e308, 1e308}), labels)
	assert.ErrorIs(t, err, kernels.ErrNotFinite)
	_, err = new(bayes.Model).Predict(good)
	assert.ErrorIs(t, err, kernels.ErrEmpty)
}

func BenchmarkPredict(b *testing.B) {
	x, labels := clouds(1, 200, 40960)
	model, err := bayes.Fit(x, labels)
	require.NoError(b, err)
	b.ReportAllocs()
	for b.Loop() {
		_, err := model.Predict(x)
		require.NoError(b, err)
	}
}
