package recognize_test

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/imageset"
)

func TestEveryRecipeRecognisesAndSurvivesSaving(t *testing.T) {
	recipes := []recognize.Recipe{
		{Method: "rp+lda", Dims: "300", Features: "gabor", Rows: 16, Cols: 16},
		{Method: "pca+rp-gaussian", Dims: "95%+100", Classifier: "cosine"},
		{Method: "2d2-pca+lda", Dims: "9x8"},
		{Method: "lda", Dims: "7", Classifier: "bayes"},
		{Method: "2d2-lpp", Neighbors: 2},
		{Features: "gabor", Rows: 16, Cols: 12},
		{Rows: 47, Cols: 33},
	}
	for _, method := range recognize.Methods() {
		recipes = append(recipes, recognize.Recipe{Method: method, Rows: 20, Cols: 18})
	}
	known, unseen := generated(0, 8, 0, 1, 2, 3), generated(0, 8, 4, 5)
	for _, recipe := range recipes {
		t.Run(recipe.String(), func(t *testing.T) {
			model := train(t, known, recipe)
			assert.Equal(t, 1.0, try(t, model, known).right, "a training image gets its name")
			assert.GreaterOrEqual(t, try(t, model, unseen).nearest, 0.5, "chance is an eighth")

			var loaded recognize.Model
			require.NoError(t, loaded.UnmarshalBinary(testkit.Must(model.MarshalBinary())))
			assert.Equal(t, model.Recipe(), loaded.Recipe())
			assert.Equal(t, model.People(), loaded.People())
			answers := identify(t, model, unseen)
			sameAnswers(t, answers, identify(t, &loaded, unseen), 1e-9)
			sameAnswers(t, answers[3:4], identify(t, &loaded, unseen[3:4]), 1e-4)

			grown := testkit.Must(loaded.Enroll(t.Context(), generated(8, 9, 0, 1), nil))
			assert.Equal(t, 1.0, try(t, grown, generated(8, 9, 0)).nearest)
			assert.Zero(t, try(t, testkit.Must(grown.Forget("person 0")), known[:4]).nearest)
		})
	}
}

func TestPitfallStrangersGetNoName(t *testing.T) {
	strangers := generated(100, 160, 0)
	for _, people := range []int{2, 3, 5, 8, 25} {
		for _, shots := range [][]int{{0}, {0, 1}, {0, 1, 2, 3}} {
			known := generated(0, people, shots...)
			model := train(t, known, recognize.Recipe{})
			assert.LessOrEqual(t, try(t, model, strangers).named, 0.03, "%d people, %d shots", people, len(shots))
			assert.Equal(t, 1.0, try(t, model, known).right, "%d people, %d shots", people, len(shots))
		}
	}
}

func TestBlankImagesGetNoName(t *testing.T) {
	model := train(t, generated(0, 10, 0, 1, 2), recognize.Recipe{})
	for _, row := range [][]float32{{0, 0, 0}, {128, 128, 128}, {255, 255, 255}, {150, 165, 180}} {
		match, err := model.Identify(&imageset.Image{Rows: 3, Cols: 3, Pix: slices.Repeat(row, 3)})
		require.NoError(t, err)
		assert.Empty(t, match.Name)
		assert.True(t, match.Score <= 0, "%v scores %v", row, match.Score)
	}
}

func TestAGalleryOfOnePictureStaysFinite(t *testing.T) {
	same := portrait(0, 0)
	faces := []recognize.Face{recognize.InMemory("a", same), recognize.InMemory("a", same), recognize.InMemory("b", same), recognize.InMemory("c", same)}
	model := train(t, faces, recognize.Recipe{})
	assert.Zero(t, try(t, model, generated(1, 5, 0)).named)
	_, err := model.MarshalBinary()
	assert.NoError(t, err)
}

func TestALaxerRateLowersTheThreshold(t *testing.T) {
	faces, last := generated(0, 12, 0, 1, 2), math.Inf(1)
	for _, rate := range []float64{1e-4, 0, 0.2, 1} {
		model := testkit.Must(recognize.Train(t.Context(), faces, recognize.Options{FalseAccept: rate}))
		assert.Less(t, model.Threshold(), last)
		if last = model.Threshold(); rate == 1 {
			assert.Equal(t, 1.0, try(t, model, generated(50, 60, 0)).named)
		}
	}
}

func TestEnrollingAndForgettingEqualTraining(t *testing.T) {
	first, more, probes := generated(0, 9, 0, 1, 2), generated(8, 11, 3, 4), generated(0, 14, 5)
	model := train(t, first, recognize.Recipe{})
	before := identify(t, model, probes)

	grown := testkit.Must(model.Enroll(t.Context(), more, nil))
	whole := train(t, slices.Concat(first, more), recognize.Recipe{})
	assert.Equal(t, testkit.Must(whole.MarshalBinary()), testkit.Must(grown.MarshalBinary()))

	shrunk := testkit.Must(model.Forget("person 0"))
	assert.Equal(t, testkit.Must(train(t, first[3:], recognize.Recipe{}).MarshalBinary()), testkit.Must(shrunk.MarshalBinary()))
	assert.Equal(t, before, identify(t, model, probes), "the first model is untouched")
}

func TestForgettingDownToOnePerson(t *testing.T) {
	for _, recipe := range []recognize.Recipe{{}, {Method: "pca", Classifier: "bayes"}} {
		faces := generated(0, 2, 0, 1)
		model := testkit.Must(train(t, faces, recipe).Forget("person 1"))
		assert.Equal(t, 1.0, try(t, model, faces[:2]).right)
		assert.Zero(t, try(t, model, generated(1, 20, 0)).named)
		assert.ErrorIs(t, testkit.Err(model.Forget("person 1")), recognize.ErrNotEnrolled)
		assert.ErrorIs(t, testkit.Err(model.Forget("person 0")), kernels.ErrClasses)
	}
}

func TestNamesHaveOneSpelling(t *testing.T) {
	var faces []recognize.Face
	for i, name := range []string{"Zo\u00eb", "Zoe\u0308", "李", "Jos\xe9", "Jos\xe8"} {
		faces = append(faces, recognize.InMemory(name, portrait(i, 0)))
	}
	model := testkit.Must(train(t, faces, recognize.Recipe{}).Forget("Jos\xe8"))
	assert.Equal(t, []recognize.Person{{Name: "Zoë", Images: 2}, {Name: "李", Images: 1}, {Name: `Jos\xe9`, Images: 1}}, model.People())
}

func TestTrainRefusesBadInput(t *testing.T) {
	good, damaged := generated(0, 3, 0, 1), filepath.Join(t.TempDir(), "cut.pgm")
	require.NoError(t, os.WriteFile(damaged, []byte("P5 9 9 255 abc"), 0o644))
	plus := func(face recognize.Face) []recognize.Face { return append(slices.Clone(good), face) }
	for name, c := range map[string]struct {
		faces  []recognize.Face
		recipe recognize.Recipe
		want   error
		says   string
	}{
		"no images":       {nil, recognize.Recipe{}, kernels.ErrEmpty, "no images"},
		"one person":      {good[:2], recognize.Recipe{}, kernels.ErrClasses, "person 0"},
		"no name":         {plus(recognize.InMemory(" ", portrait(0, 0))), recognize.Recipe{}, kernels.ErrClasses, "image 6"},
		"nil image":       {plus(recognize.InMemory("x", nil)), recognize.Recipe{}, kernels.ErrEmpty, "image 6"},
		"NaN":             {plus(recognize.InMemory("x", &imageset.Image{Rows: 1, Cols: 1, Pix: []float32{float32(math.NaN())}})), recognize.Recipe{}, imageset.ErrDamaged, "image 6"},
		"damaged file":    {plus(recognize.Face{Person: "x", Path: damaged}), recognize.Recipe{}, imageset.ErrDamaged, damaged},
		"unknown method":  {good, recognize.Recipe{Method: "lbph"}, kernels.ErrSetting, "2d2-ldalpp"},
		"dims alone":      {good, recognize.Recipe{Dims: "9"}, kernels.ErrSetting, "method"},
		"dims of a pair":  {good, recognize.Recipe{Method: "pca", Dims: "7x7"}, kernels.ErrSetting, "7x7"},
		"too many dims":   {good, recognize.Recipe{Method: "lda", Dims: "3"}, kernels.ErrComponents, "only 2"},
		"images second":   {good, recognize.Recipe{Method: "pca+2dlda"}, kernels.ErrSetting, "first"},
		"huge size":       {good, recognize.Recipe{Rows: 1 << 30, Cols: 1 << 30}, kernels.ErrTooLarge, "size"},
		"huge projection": {good, recognize.Recipe{Method: "rp", Dims: "999999999"}, kernels.ErrTooLarge, "fewer dims"},
		"cold":            {good, recognize.Recipe{Method: "2d2-ldalpp", Heat: 1e-9}, kernels.ErrSetting, "Heat"},
	} {
		_, err := recognize.Train(t.Context(), c.faces, recognize.Options{Recipe: c.recipe})
		assert.ErrorIs(t, err, c.want, name)
		assert.ErrorContains(t, err, c.says, name)
	}
	assert.ErrorIs(t, testkit.Err(new(recognize.Model).Identify(portrait(0, 0))), kernels.ErrEmpty)
}

func TestCancellingStopsTheReading(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	faces, read := slices.Repeat(generated(0, 2, 0), 500), 0
	_, err := recognize.Train(ctx, faces, recognize.Options{Progress: func(_ string, done, _ int) {
		if read = done; done == 3 {
			cancel()
		}
	}})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Less(t, read, len(faces)/2)
}

func TestIdentifyAllGoesOnPastABadImage(t *testing.T) {
	known := generated(0, 3, 0, 1)
	faces := slices.Insert(slices.Repeat(known, 45), 250, recognize.Face{Path: "missing.png"})
	i := 0
	for match, err := range train(t, known, recognize.Recipe{Method: "pca"}).IdentifyAll(t.Context(), faces) {
		assert.Equal(t, i == 250, err != nil)
		assert.Equal(t, faces[i].Person, match.Name)
		assert.Equal(t, faces[i].Path, match.Path)
		i++
	}
	assert.Equal(t, len(faces), i)
}

func TestOneModelServesACrowd(t *testing.T) {
	model, image := train(t, generated(0, 4, 0, 1), recognize.Recipe{Rows: 32, Cols: 32}), portrait(2, 7)
	want := testkit.Must(model.Identify(image))
	for _, got := range testkit.Crowd(func(int) recognize.Match { return testkit.Must(model.Identify(image)) }) {
		assert.Equal(t, want, got)
	}
}

func TestTransformAgreesWithAModel(t *testing.T) {
	faces := generated(0, 7, 0, 1, 2)
	collect := func(features recognize.Features) (values []float32) {
		for batch, err := range features {
			require.NoError(t, err)
			values = append(values, batch.RawMatrix32().Data...)
		}
		return values
	}
	for width, recipe := range map[int]recognize.Recipe{2624: {}, 6: {Method: "lda"}, 50: {Method: "rp", Dims: "50"}, 2560: {Features: "gabor", Rows: 8, Cols: 8}} {
		direct := collect(recognize.Transform(t.Context(), faces, recognize.Options{Recipe: recipe}))
		assert.Len(t, direct, width*len(faces))
		assert.Equal(t, direct, collect(train(t, faces, recipe).Transform(t.Context(), faces, nil)))
	}
}
