package reproduce

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/facekern/facekern/internal/experiments/pairing"
	"github.com/facekern/facekern/internal/synth"
	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
)

func generated(people, shots int) (*faces, *kernels.Stack) {
	pixels, labels := synth.Faces(people, shots, 14, 12)
	set := &faces{members: make([][]int, people)}
	for i, person := range labels {
		set.members[person] = append(set.members[person], i)
	}
	return set, kernels.NewStack(len(labels), 14, 12, pixels)
}

// referenceCorrect fits from scratch, and counts the test images whose nearest other image in the gallery
// has the correct label.
func referenceCorrect(t *testing.T, method pairing.Method, d, r int, images *kernels.Stack, s split, gallery part) (correct int) {
	model, err := method.Keeping(d, r).Fit(images.Select(s.train.images), s.train.labels)
	require.NoError(t, err)
	features, err := model.Transform(images)
	require.NoError(t, err)
	for i, probe := range s.test.images {
		distances := each(gallery.images, func(other int) float64 {
			if other == probe {
				return 1e300
			}
			return floats.Distance(features.RawRowView(probe), features.RawRowView(other), 2)
		})
		if gallery.labels[floats.MinIdx(distances)] == s.test.labels[i] {
			correct++
		}
	}
	return correct
}

func TestSweepMatchesSeparateFits(t *testing.T) {
	set, images := generated(12, 6)
	s := set.split(3, 1)
	for _, method := range pairing.All {
		outcomes, err := sweepDimensions(method, images, s, 3)
		require.NoError(t, err)
		require.NoError(t, outcomes.validate(method, images, s.train, 3))
		require.Len(t, outcomes, 9)
		for _, o := range outcomes {
			assert.InDelta(t, referenceCorrect(t, method, o.d, o.r, images, s, s.train), o.test*36/100, 1e-9, "%v %+v", method, o)
			validated := 0
			for fold := range folds {
				var inner split
				for i, person := range s.train.labels {
					inner.add(s.train.images[i], person, person%folds == fold)
				}
				validated += referenceCorrect(t, method, o.d, o.r, images, inner, s.train)
			}
			assert.Equal(t, validated, o.validated, "%v %+v", method, o)
		}
	}
}

func TestChoices(t *testing.T) {
	s := sweep{{3, 3, 90, 5}, {2, 3, 90, 7}, {1, 2, 60, 7}, {1, 1, 20, 1}}
	assert.Equal(t, s[1], s.bestOnTest())
	assert.Equal(t, s[2], s.honest())
}

func TestSplitsArePartitions(t *testing.T) {
	set := &faces{members: [][]int{{0, 1, 2, 3}, {4}, {5, 6, 7}}}
	assert.Equal(t, split{train: part{[]int{0, 1, 4, 5, 6}, []int{0, 0, 1, 2, 2}}, test: part{[]int{2, 3, 7}, []int{0, 0, 2}}}, set.split(2, firstSplit))
	s := set.split(2, 1)
	assert.Equal(t, s, set.split(2, 1))
	assert.NotEqual(t, s, set.split(2, 2))
	assert.ElementsMatch(t, []int{0, 1, 2, 3, 4, 5, 6, 7}, slices.Concat(s.train.images, s.test.images))
}

func realSet(t *testing.T, p *protocol, folder string) *faces {
	data := os.Getenv("FACEKERN_DATA")
	if data == "" {
		t.Skip("FACEKERN_DATA is not set")
	}
	set, err := quickRun(t.Context()).load(p, filepath.Join(data, folder))
	require.NoError(t, err)
	return set
}

// The expected figures come from a NumPy and SciPy statement of the methods.
func TestORLMatchesTheOracle(t *testing.T) {
	kit.Long(t)
	set := realSet(t, orl, "orl")
	images := set.images(orl.frame)
	for shots, counts := range map[int][]int{2: {265, 253, 259, 269, 257, 258}, 6: {156, 158, 157, 155, 158, 156}} {
		for m, method := range pairing.All {
			outcomes, err := sweepDimensions(method, images, set.split(shots, firstSplit), 7)
			require.NoError(t, err)
			assert.InDelta(t, counts[m], outcomes.square(7)/100*float64(400-40*shots), 1.001, "%v from %d", method, shots)
		}
	}
	for column, top := range []float64{85.62, 90.36, 93.33, 92.50, 99.38, 99.17, 98.75, 100} {
		outcomes, err := sweepDimensions(pairing.LDALPP, images, set.split(2+column, firstSplit), 20)
		require.NoError(t, err)
		assert.InDelta(t, top, outcomes.bestOnTest().test, 1, "table 3, from %d", 2+column)
	}
}

func TestRealSetsDropCopiesAndAmbientFrames(t *testing.T) {
	kit.Long(t)
	set := realSet(t, yale, "yale")
	assert.Len(t, set.members, 15)
	assert.Len(t, set.seen, 165-9)
	set = realSet(t, yaleB, "yaleb")
	assert.Len(t, set.seen, 5*64)
	for _, name := range set.seen {
		assert.NotContains(t, name, "Ambient")
	}
}
