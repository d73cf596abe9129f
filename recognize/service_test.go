package recognize_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/imageset"
)

func TestRankAndVerifyAgreeWithIdentify(t *testing.T) {
	known, probes := generated(0, 8, 0, 1, 2, 3), generated(6, 10, 0, 4)
	for _, recipe := range []recognize.Recipe{{}, {Method: "lda"}, {Method: "pca", Classifier: "cosine"}} {
		model := train(t, known, recipe)
		matches, i := identify(t, model, probes), 0
		for ranking, err := range model.Rank(t.Context(), probes, 100) {
			require.NoError(t, err)
			assert.Equal(t, matches[i], ranking.Match)
			require.Len(t, ranking.Candidates, 8)
			for rank, c := range ranking.Candidates {
				assert.LessOrEqual(t, c.Score, ranking.Candidates[max(0, rank-1)].Score)
				verdict := testkit.Must(model.Verify(c.Name, testkit.Must(probes[i].Open())))
				assert.InDelta(t, c.Score, verdict.Score, 1e-4)
				assert.True(t, verdict.Match || c.Name != ranking.Name, "whoever is named is verified")
				assert.False(t, verdict.Match && rank > 3, "a distant person is not")
			}
			i++
		}
		assert.Equal(t, len(probes), i)
		assert.ErrorIs(t, testkit.Err(model.Verify("no one", portrait(0, 0))), recognize.ErrNotEnrolled)
		for _, err := range model.Rank(t.Context(), probes, 0) {
			assert.ErrorIs(t, err, kernels.ErrSetting)
		}
	}
}

func thumbnail(image *imageset.Image) (values []float32, err error) {
	pixels := make([]float64, 12*12)
	err = imageset.Frame{Rows: 12, Cols: 12}.Fit(pixels, image)
	for _, v := range pixels {
		values = append(values, float32(v))
	}
	return values, err
}

func TestAnExtractorEqualsItsVectors(t *testing.T) {
	asVectors := func(faces []recognize.Face) (vectors []recognize.Face) {
		for _, face := range faces {
			vectors = append(vectors, recognize.Face{Person: face.Person, Vector: testkit.Must(thumbnail(testkit.Must(face.Open())))})
		}
		return vectors
	}
	known, probes := generated(0, 8, 0, 1, 2, 3), generated(0, 8, 4)
	for _, recipe := range []recognize.Recipe{{}, {Method: "wccn", Classifier: "mean"}, {Method: "rp+lda"}} {
		model := testkit.Must(recognize.Train(t.Context(), known, recognize.Options{Recipe: recipe, Extractor: thumbnail}))
		assert.Equal(t, recognize.External, model.Recipe().Features)
		want := identify(t, train(t, asVectors(known), recipe), asVectors(probes))
		sameAnswers(t, want, identify(t, model, probes), 0)
		assert.GreaterOrEqual(t, measure(t, model, probes).nearest, 0.5)

		loaded := reloaded(model)
		sameAnswers(t, want, identify(t, loaded, asVectors(probes)), 0)
		assert.ErrorIs(t, testkit.Err(loaded.Identify(portrait(0, 0))), kernels.ErrShape)
		sameAnswers(t, want, identify(t, testkit.Must(loaded.WithExtractor(thumbnail)), probes), 0)
	}
}

func TestBadVectorsAreRefused(t *testing.T) {
	good, images := gaussianPeople(0, 3, 2), generated(0, 2, 0)
	plus := func(v ...float32) []recognize.Face {
		return append(slices.Clone(good), recognize.Face{Person: "x", Vector: v})
	}
	for name, c := range map[string]struct {
		faces  []recognize.Face
		recipe recognize.Recipe
		want   error
	}{
		"short":               {plus(1, 2), recognize.Recipe{}, kernels.ErrShape},
		"NaN":                 {plus(slices.Repeat([]float32{float32(math.NaN())}, 64)...), recognize.Recipe{}, kernels.ErrNotFinite},
		"empty":               {[]recognize.Face{{Person: "x", Vector: []float32{}}}, recognize.Recipe{}, kernels.ErrEmpty},
		"an image among them": {slices.Concat(good, images), recognize.Recipe{}, kernels.ErrShape},
		"among images":        {slices.Concat(images, good), recognize.Recipe{}, kernels.ErrShape},
		"gabor":               {good, recognize.Recipe{Features: "gabor"}, kernels.ErrSetting},
		"two-sided":           {good, recognize.Recipe{Method: "2d2-pca"}, kernels.ErrSetting},
	} {
		assert.ErrorIs(t, testkit.Err(recognize.Train(t.Context(), c.faces, recognize.Options{Recipe: c.recipe})), c.want, name)
	}
	assert.ErrorIs(t, testkit.Err(train(t, images, recognize.Recipe{}).WithExtractor(thumbnail)), kernels.ErrSetting)
}

func TestPitfallAPanicReachesTheCaller(t *testing.T) {
	faces := generated(0, 20, 0)
	broken := append(slices.Clone(faces), recognize.Face{Person: "x", Open: func() (*imageset.Image, error) { panic("open") }})
	model := train(t, faces[:2], recognize.Recipe{})
	assert.PanicsWithValue(t, "open", func() { train(t, broken, recognize.Recipe{}) })
	assert.PanicsWithValue(t, "open", func() { enroll(t, model, broken) })
	assert.PanicsWithValue(t, "open", func() { identify(t, model, broken) })
	for value, opts := range map[string]recognize.Options{
		"extract": {Extractor: func(*imageset.Image) ([]float32, error) { panic("extract") }},
		"progress": {Progress: func(_ string, done, _ int) {
			if done == 9 {
				panic("progress")
			}
		}},
	} {
		assert.PanicsWithValue(t, value, func() { _, _ = recognize.Train(t.Context(), faces, opts) })
	}

	broken[20].Open = func() (*imageset.Image, error) {
		runtime.Goexit()
		return nil, nil
	}
	var caller sync.WaitGroup
	caller.Go(func() {
		train(t, broken, recognize.Recipe{})
		t.Error("the caller's goroutine went on")
	})
	caller.Wait()
}

func TestCancellingDoesNotWaitForASlowFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	defer close(release)
	stuck := recognize.Face{Person: "x", Open: func() (*imageset.Image, error) {
		cancel()
		<-release
		return nil, errors.New("too late")
	}}
	_, err := recognize.Train(ctx, append(generated(0, 3, 0), stuck), recognize.Options{})
	assert.Equal(t, context.Canceled, err)
}

func TestCancellingStopsEveryStage(t *testing.T) {
	faces := slices.Repeat(generated(0, 8, 0, 1), 20)
	for _, recipe := range []recognize.Recipe{{}, {Method: "lda"}, {Method: "none"}} {
		for stage, at := range map[string]int{"reading images": 3, "fitting": 0} {
			ctx, cancel := context.WithCancel(t.Context())
			var last string
			_, err := recognize.Train(ctx, faces, recognize.Options{Recipe: recipe, Progress: func(now string, done, _ int) {
				if last = fmt.Sprint(now, done); now == stage && done == at {
					cancel()
				}
			}})
			assert.Equal(t, context.Canceled, err)
			assert.Equal(t, fmt.Sprint(stage, at), last)
			cancel()

			model := train(t, faces[:16], recipe)
			assert.Equal(t, context.Canceled, testkit.Err(model.Enroll(ctx, faces, nil)))
			assert.Equal(t, context.Canceled, testkit.Err(model.ForgetContext(ctx, "person 0")))
		}
	}
}
