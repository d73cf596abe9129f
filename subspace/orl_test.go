package subspace_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize/imageset"
	"github.com/facekern/facekern/subspace"
)

// orl reads ten shots of forty people, at the size that the (2D)²LDALPP paper uses.
func orl(t *testing.T) (*kernels.Stack, []int) {
	dir := os.Getenv("FACEKERN_DATA")
	if dir == "" {
		t.Skip("set FACEKERN_DATA to a folder that holds orl")
	}
	files := kit.Must(imageset.Scan(filepath.Join(dir, "orl"))).Files
	require.Len(t, files, 400)
	frame := imageset.Frame{Rows: 56, Cols: 48, Resampling: imageset.Nearest}
	images, labels := kernels.NewStack(400, frame.Rows, frame.Cols, nil), make([]int, 400)
	for i, file := range files {
		require.NoError(t, frame.Fit(images.Row(i), kit.Must(imageset.Open(file.Path))))
		labels[i] = i / 10
	}
	return images, labels
}

const paperHeat = 8e6

func TestORLCountsAt7x7(t *testing.T) {
	images, labels := orl(t)
	pca, lda, lpp := subspace.PCA2D{7}, subspace.LDA2D{7}, subspace.LPP2D{Components: 7, Heat: paperHeat}
	methods := []subspace.TwoSided{{pca, pca}, {lda, lda}, {lpp, lpp}, {pca, lda}, {lda, lpp}, {lpp, lda}}
	for l, want := range map[int][]int{2: {265, 253, 259, 269, 257, 258}, 6: {156, 158, 157, 155, 158, 156}} {
		train, labels, score := firstShots(images, labels, 10, l)
		var got []int
		for _, m := range methods {
			got = append(got, score(kit.Must(m.Fit(train, labels))))
		}
		t.Log(l, got)
		assert.InDeltaSlice(t, want, got, 1, "%d for training", l)
	}
}

func TestORLTopAccuracyOfLDALPP(t *testing.T) {
	kit.Long(t)
	images, people := orl(t)
	for i, want := range []float64{85.62, 90.36, 93.33, 92.50, 99.38, 99.17, 98.75, 100} {
		l, best := i+2, 0
		train, labels, _ := firstShots(images, people, 10, l)
		left := kit.Must(subspace.TwoSided{Left: subspace.LDA2D{20}}.Fit(train, labels))
		for d := 1; d <= 20; d++ {
			// Each image passes through the left side once for all r.
			a := kit.Must(left.Truncate(d, 0))
			reduced, _, score := firstShots(kit.Must(a.Project(images)), people, 10, l)
			b := kit.Must(subspace.TwoSided{Right: subspace.LPP2D{Components: 20, Heat: paperHeat}}.Fit(reduced, labels))
			for r := 1; r <= 20; r++ {
				best = max(best, score(kit.Must(b.Truncate(0, r))))
			}
		}
		got := 100 * float64(best) / float64(400-40*l)
		t.Logf("%d: %.2f", l, got)
		assert.InDelta(t, want, got, 1, "%d for training", l)
	}
}

// ORL has no hard light, which is what the supervised methods are for, so Eigenfaces is the baseline.
func TestORLDefaults(t *testing.T) {
	kit.Long(t)
	const splits = 4
	images, labels := orl(t)
	methods := []method{subspace.PCA{}, subspace.LDA{}, subspace.Fisherfaces{}, subspace.Laplacianfaces{}}
	for _, l := range []int{2, 3, 5, 8} {
		rng, accuracy := kit.Rand(1), make([]float64, len(methods))
		for range splits {
			var order []int
			for person := range 40 {
				for _, shot := range rng.Perm(10) {
					order = append(order, 10*person+shot)
				}
			}
			train, labels, score := firstShots(images.Select(order), labels, 10, l)
			for i, m := range methods {
				accuracy[i] += float64(score(kit.Must(m.Fit(train, labels)))) / float64(splits*(400-40*l))
			}
		}
		t.Logf("%d: %.3f", l, accuracy)
		assert.Greater(t, slices.Min(accuracy), accuracy[0]-0.05, "%d for training", l)
	}
}
