package recognize_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/detect"
	"github.com/facekern/facekern/recognize/imageset"
)

func room(number int, sitters ...synth.Sitter) *imageset.Image {
	return &imageset.Image{Rows: 150, Cols: 280, Pix: synth.Scene(150, 280, number, sitters...)}
}

func sitter(person, shot, left int) synth.Sitter {
	return synth.Sitter{Person: person, Shot: shot, Top: 5, Left: left, Side: 136}
}

// roomPhotographs has three photographs of each of four people, always in their own room.
func roomPhotographs() (faces []recognize.Face) {
	for i := range 12 {
		faces = append(faces, recognize.InMemory(fmt.Sprint("person ", i/3), room(i/3, sitter(i/3, i%3, 40+30*(i%3)))))
	}
	return faces
}

func TestAModelOfPhotographs(t *testing.T) {
	empty, couple := recognize.InMemory("person 0", room(0)), recognize.InMemory("person 0", room(0, sitter(0, 4, 0), sitter(2, 4, 140)))
	trained, model := train(t, append(roomPhotographs(), empty, couple), recognize.Recipe{}), new(recognize.Model)
	assert.Subset(t, trained.Warnings(), []recognize.Warning{
		{Kind: recognize.NoFace, People: []string{"person 0"}, Files: []string{"image 12"}},
		{Kind: recognize.SeveralFaces, People: []string{"person 0"}, Files: []string{"image 13"}},
	})
	file := testkit.Must(trained.MarshalBinary())
	assert.True(t, bytes.Contains(file, []byte(`"version": 3`)), "an older release would take the photographs for crops")
	require.NoError(t, model.UnmarshalBinary(file))
	require.Equal(t, recognize.Photographs, model.Recipe().Images)

	visiting := testkit.Must(model.Identify(room(1, sitter(2, 5, 120))))
	assert.Equal(t, "person 2", visiting.Nearest)
	assert.Equal(t, recognize.Match{NoFace: true}, testkit.Must(testkit.Must(model.WithFalseAccept(1)).Identify(room(1))))
	assert.Equal(t, recognize.Verdict{NoFace: true}, testkit.Must(model.Verify("person 1", room(1))))
	assert.ErrorIs(t, testkit.Err(model.Enroll(t.Context(), []recognize.Face{empty}, nil)), recognize.ErrNoFace)

	crop := testkit.Must(detect.Align(room(1, sitter(2, 5, 120)), visiting.Face.Eyes, 100, 90))
	assert.Equal(t, "person 2", testkit.Must(model.Identify(crop)).Nearest, "a crop is a photograph too")

	var each []string
	for r, err := range model.RankEach(t.Context(), []recognize.Face{couple, empty}, 1) {
		require.NoError(t, err)
		if each = append(each, r.Nearest); !r.NoFace {
			assert.Equal(t, r.Nearest == "person 0", r.Face.Box.Left < 100)
			couple.Eyes = &r.Face.Eyes
			for m, err := range model.IdentifyAll(t.Context(), []recognize.Face{couple}) {
				require.NoError(t, err)
				assert.InDelta(t, r.Score, m.Score, 1e-4, "the caller's eyes choose the face")
			}
		}
	}
	assert.ElementsMatch(t, []string{"person 0", "person 2", ""}, each)
}

func TestAModelOfCropsAnswersAPhotographFromItsFace(t *testing.T) {
	var crops []recognize.Face
	for _, face := range roomPhotographs() {
		image := testkit.Must(face.Open())
		crops = append(crops, recognize.InMemory(face.Person, testkit.Must(detect.Align(image, testkit.Must(detect.Find(image, detect.Options{}))[0].Eyes, 128, 128))))
	}
	var model recognize.Model
	require.NoError(t, model.UnmarshalBinary(testkit.Must(train(t, crops, recognize.Recipe{}).MarshalBinary())))
	require.Equal(t, recognize.Crops, model.Recipe().Images)
	match := testkit.Must(model.Identify(room(1, sitter(2, 5, 120))))
	assert.Equal(t, "person 2", match.Nearest)
	assert.NotNil(t, match.Face)
	assert.Equal(t, recognize.WidePhotograph, enroll(t, &model, roomPhotographs()[:1]).Warnings()[0].Kind)
}

func TestOtherRecipesTakeImagesAsTheyAre(t *testing.T) {
	for _, recipe := range []recognize.Recipe{{Images: recognize.Crops}, {Method: "pca"}, {Crop: testkit.Must(imageset.ParseCrop("90%"))}} {
		model := train(t, roomPhotographs(), recipe)
		assert.Equal(t, recognize.Crops, model.Recipe().Images)
		assert.Nil(t, testkit.Must(model.Identify(room(1, sitter(2, 5, 120)))).Face, recipe)
	}
	for _, recipe := range []recognize.Recipe{{Images: "faces"}, {Images: recognize.Photographs, Crop: testkit.Must(imageset.ParseCrop("90%"))}} {
		assert.ErrorIs(t, testkit.Err(recognize.Train(t.Context(), roomPhotographs(), recognize.Options{Recipe: recipe})), kernels.ErrSetting)
	}
}

func TestRankEachFollowsTheRulesOfRank(t *testing.T) {
	model, image := train(t, roomPhotographs(), recognize.Recipe{}), room(0, sitter(0, 4, 0), sitter(2, 4, 140))
	couple := recognize.InMemory("", image)
	rankEach := func(top int, faces ...recognize.Face) (nearest []string, errs []error) {
		for r, err := range model.RankEach(t.Context(), faces, top) {
			nearest, errs = append(nearest, r.Nearest), append(errs, err)
		}
		return nearest, errs
	}

	t.Run("a bad top ends the sequence", func(t *testing.T) {
		_, errs := rankEach(0, recognize.InMemory("", room(0)), couple)
		require.Len(t, errs, 1)
		assert.ErrorIs(t, errs[0], kernels.ErrSetting)
	})
	t.Run("a vector is refused", func(t *testing.T) {
		_, errs := rankEach(1, recognize.Face{Vector: []float32{1}})
		require.Len(t, errs, 1)
		assert.ErrorIs(t, errs[0], kernels.ErrShape)
	})
	t.Run("the caller's eyes choose the face", func(t *testing.T) {
		both, _ := rankEach(1, couple)
		chosen := couple
		chosen.Eyes = &testkit.Must(detect.Find(image, detect.Options{}))[1].Eyes
		nearest, errs := rankEach(1, chosen)
		assert.Equal(t, both[1:], nearest)
		assert.Equal(t, []error{nil}, errs)
	})
}
