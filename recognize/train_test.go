package recognize_test

import (
	"bytes"
	"fmt"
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
		{Method: "pca+wccn", Classifier: "mean"},
		{Method: "rp", Classifier: "mean"},
	}
	for i, method := range recognize.Methods() {
		if i%4 == 0 || !testing.Short() {
			recipes = append(recipes, recognize.Recipe{Method: method, Rows: 20, Cols: 18})
		}
	}
	known, unseen := generated(0, 8, 0, 1, 2, 3), generated(0, 8, 4, 5)
	for _, recipe := range recipes {
		t.Run(recipe.String(), func(t *testing.T) {
			model := train(t, known, recipe)
			assert.Equal(t, 1.0, measure(t, model, known).right, "a training image gets its name")
			assert.GreaterOrEqual(t, measure(t, model, unseen).nearest, 0.5, "chance is an eighth")

			var loaded recognize.Model
			require.NoError(t, loaded.UnmarshalBinary(testkit.Must(model.MarshalBinary())))
			assert.Equal(t, model.Recipe(), loaded.Recipe())
			assert.Equal(t, model.People(), loaded.People())
			answers := identify(t, model, unseen)
			sameAnswers(t, answers, identify(t, &loaded, unseen), 1e-9)
			sameAnswers(t, answers[3:4], identify(t, &loaded, unseen[3:4]), 1e-4)

			grown := testkit.Must(loaded.Enroll(t.Context(), generated(8, 9, 0, 1), nil))
			assert.Equal(t, 1.0, measure(t, grown, generated(8, 9, 0)).nearest)
			assert.Zero(t, measure(t, testkit.Must(grown.Forget("person 0")), known[:4]).nearest)
		})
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
	assert.Zero(t, measure(t, model, generated(1, 5, 0)).named)
	_, err := model.MarshalBinary()
	assert.NoError(t, err)
}

func TestEnrollingAndForgettingEqualTraining(t *testing.T) {
	testkit.Long(t)
	first, more, probes := generated(0, 9, 0, 1, 2), generated(8, 11, 3, 4), generated(0, 14, 5)
	saved := func(m *recognize.Model) []byte { return testkit.Must(m.MarshalBinary()) }
	for _, recipe := range []recognize.Recipe{{}, {Method: "eigenfaces"}, {Method: "lda", Classifier: "bayes"}, {Method: "2d2-ldalpp"}, {Method: "ica", Dims: "5"}} {
		var model recognize.Model
		require.NoError(t, model.UnmarshalBinary(saved(train(t, first, recipe))))
		before := identify(t, &model, probes)
		assert.True(t, bytes.Equal(saved(train(t, slices.Concat(first, more), recipe)), saved(testkit.Must(model.Enroll(t.Context(), more, nil)))), recipe)
		assert.True(t, bytes.Equal(saved(train(t, first[3:], recipe)), saved(testkit.Must(model.Forget("person 0")))), recipe)
		assert.Equal(t, before, identify(t, &model, probes), "the first model is untouched")
	}
}

func TestOnePersonIsEnough(t *testing.T) {
	for _, recipe := range []recognize.Recipe{{}, {Method: "pca", Classifier: "bayes"}, {Method: "rp+lda", Dims: "50+1"}, {Method: "2d2-ldalpp"}} {
		for _, shots := range [][]int{{0}, {0, 1, 2}} {
			own := generated(0, 1, shots...)
			for _, made := range []*recognize.Model{train(t, own, recipe), testkit.Must(train(t, generated(1, 2, 5, 6), recipe).Enroll(t.Context(), own, nil))} {
				if len(made.People()) == 2 {
					made = testkit.Must(made.Forget("person 1"))
				}
				var model recognize.Model
				require.NoError(t, model.UnmarshalBinary(testkit.Must(made.MarshalBinary())))
				assert.Equal(t, 1.0, measure(t, &model, own).right, recipe)
				assert.Zero(t, measure(t, &model, generated(1, 20, 0)).named, recipe)
				assert.ErrorIs(t, testkit.Err(model.Forget("person 1")), recognize.ErrNotEnrolled)
				assert.ErrorIs(t, testkit.Err(model.Forget("person 0")), kernels.ErrClasses)
			}
		}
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
		"tiny heat":       {good, recognize.Recipe{Method: "2d2-ldalpp", Heat: 1e-9}, kernels.ErrSetting, "Heat"},
	} {
		_, err := recognize.Train(t.Context(), c.faces, recognize.Options{Recipe: c.recipe})
		assert.ErrorIs(t, err, c.want, name)
		assert.ErrorContains(t, err, c.says, name)
	}
	assert.ErrorIs(t, testkit.Err(new(recognize.Model).Identify(portrait(0, 0))), kernels.ErrEmpty)
}

func TestTrainListsEveryBadFile(t *testing.T) {
	faces := slices.Repeat(generated(0, 2, 0), 100)
	for _, i := range []int{3, 4, 199} {
		faces[i] = recognize.Face{Person: "x", Path: fmt.Sprintf("missing%d.png", i)}
	}
	_, err := recognize.Train(t.Context(), faces, recognize.Options{Recipe: recognize.Recipe{Method: "none"}})
	require.ErrorIs(t, err, os.ErrNotExist)
	assert.Regexp(t, `^.*missing3.*\n.*missing4.*\n.*missing199.*$`, err.Error())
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

func TestAModelIsSafeForConcurrentUse(t *testing.T) {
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
