package recognize_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize"
)

func evaluate(t *testing.T, faces []recognize.Face, recipe recognize.Recipe, protocol recognize.Protocol) *recognize.Report {
	t.Helper()
	report, err := recognize.Evaluate(t.Context(), faces, recognize.Options{Recipe: recipe}, protocol)
	require.NoError(t, err)
	return report
}

func TestEvaluateCountsWhatAModelWouldDo(t *testing.T) {
	recipe := recognize.Recipe{Method: "pca", Dims: "3"}
	report := evaluate(t, generated(0, 12, 0, 1, 2, 3, 4), recipe, recognize.Protocol{Train: 2, First: true})
	want := measure(t, train(t, generated(0, 12, 0, 1), recipe), generated(0, 12, 2, 3, 4))
	require.Less(t, want.nearest, 1.0, "the test needs mistakes")
	assert.Equal(t, 36, report.Tested)
	assert.Equal(t, want.nearest, report.Accuracy)
	assert.Equal(t, report.Accuracy, report.TopK[0])
	assert.True(t, slices.IsSorted(report.TopK) && report.TopK[9] > report.Accuracy)
	assert.NotEqual(t, report.Confusions[0].Person, report.Confusions[0].TakenFor)

	open := report.OpenSet
	assert.Equal(t, []int{60, 108}, []int{open.Strangers, open.Enrolled})
	assert.Equal(t, 1.0, open.Curve[len(open.Curve)-1].FalseAccept)
	for i, point := range open.Curve[1:] {
		assert.True(t, point.FalseAccept > open.Curve[i].FalseAccept && point.Named >= open.Curve[i].Named)
	}
}

func TestEvaluateReportsCopies(t *testing.T) {
	faces := slices.Concat(generated(0, 2, 0, 1, 0), generated(2, 3, 0, 1, 2))
	report := evaluate(t, faces, recognize.Recipe{}, recognize.Protocol{Train: 1, First: true})
	assert.Equal(t, []int{6, 2}, []int{report.Tested, report.Copies})
	assert.Nil(t, report.OpenSet)
}

func TestSplitsFollowTheSeed(t *testing.T) {
	run := func(seed uint64) *recognize.Report {
		return evaluate(t, generated(0, 5, 0, 1, 2, 3), recognize.Recipe{Method: "pca", Dims: "1"}, recognize.Protocol{Seed: seed})
	}
	assert.Equal(t, run(1), run(1))
	assert.NotEqual(t, run(1), run(2))
}

func TestEvaluateRefusesAnEmptyProtocol(t *testing.T) {
	for _, protocol := range []recognize.Protocol{{Train: 2}, {Train: -1}, {Splits: 3, First: true}, {Splits: 1 << 30}} {
		assert.ErrorIs(t, testkit.Err(recognize.Evaluate(t.Context(), generated(0, 2, 0, 1), recognize.Options{}, protocol)), kernels.ErrSetting)
	}
}

func TestThePapersPipelinesOnORL(t *testing.T) {
	faces := realSet(t, "orl")
	first := evaluate(t, faces, recognize.Recipe{Method: "2d2-ldalpp", Dims: "7x7", Heat: 8e6}, recognize.Protocol{Train: 6, First: true})
	assert.Equal(t, []int{158, 160}, []int{first.Correct, first.Tested})
	second := evaluate(t, faces, recognize.Recipe{Features: "gabor", Method: "lda", Classifier: "cosine"}, recognize.Protocol{Train: 5, Splits: 4})
	assert.GreaterOrEqual(t, second.Accuracy, 0.99)
	assert.LessOrEqual(t, second.OpenSet.WorstFalseAccept, 0.03)
}

// The floors are a point or two under what these splits give.
func TestTheDefaultsOnRealFaces(t *testing.T) {
	for _, c := range []struct {
		set             string
		train           int
		accuracy, named float64
	}{
		{"orl", 5, 0.99, 0.95}, {"orl", 2, 0.96, 0.8}, {"orl", 1, 0.91, 0.67},
		{"yale-aligned", 3, 0.96, 0.745}, {"yale-aligned", 1, 0.785, 0.345}, {"yale", 3, 0.98, 0.8},
		{"caltech", 4, 0.99, 0.96}, {"lfw", 5, 0.89, 0.48},
		{"yaleb", 5, 0.99, 0.905}, {"yaleb", 1, 0.64, 0.17}, {"lfw-embeddings", 5, 0.99, 0.945},
	} {
		t.Run(fmt.Sprint(c.set, "/", c.train), func(t *testing.T) {
			report := evaluate(t, realSet(t, c.set), recognize.Recipe{}, recognize.Protocol{Train: c.train})
			assert.GreaterOrEqual(t, report.AccuracyWithoutCopies, c.accuracy)
			assert.GreaterOrEqual(t, report.OpenSet.Named, c.named)
			assert.LessOrEqual(t, report.OpenSet.FalseAccept, 0.02)
		})
	}
}
