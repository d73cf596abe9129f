package synth_test

import (
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/internal/testkit"
)

func TestFaceFillsAnySizeRepeatably(t *testing.T) {
	testkit.Property(t, func(t *rapid.T, _ *rand.Rand) {
		rows, cols := rapid.IntRange(1, 80).Draw(t, "rows"), rapid.IntRange(1, 80).Draw(t, "cols")
		person, shot := rapid.Int().Draw(t, "person"), rapid.Int().Draw(t, "shot")
		clean, dirty := make([]float64, rows*cols), slices.Repeat([]float64{math.NaN()}, rows*cols)
		synth.Face(clean, rows, cols, person, shot)
		synth.Face(dirty, rows, cols, person, shot)
		require.Equal(t, clean, dirty)
		require.GreaterOrEqual(t, slices.Min(clean), 0.0)
		require.LessOrEqual(t, slices.Max(clean), 255.0)
	})
}

func TestPeopleAreRecognisableButNotTrivially(t *testing.T) {
	const people, shots, rows, cols = 100, 4, 28, 24
	pixels, labels := synth.Faces(people, shots, rows, cols)
	faces := slices.Collect(slices.Chunk(pixels, rows*cols))
	right := 0
	for i, face := range faces {
		nearest, least := -1, math.Inf(1)
		for j, other := range faces {
			distance := 0.0
			for k, v := range face {
				distance += (v - other[k]) * (v - other[k])
			}
			if j != i && distance < least {
				nearest, least = j, distance
			}
		}
		if labels[nearest] == labels[i] {
			right++
		}
	}
	t.Logf("the nearest neighbour is right for %d of %d", right, len(faces))
	require.Greater(t, right, len(faces)*6/10)
	require.Less(t, right, len(faces))
}

func TestWriteFolderSavesTheShotsAskedFor(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, synth.WriteFolder(dir, 2, 3, 2, 20, 16))
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	require.NoError(t, err)
	require.Len(t, paths, 4)

	file, err := os.Open(filepath.Join(dir, "person02", "5.png"))
	require.NoError(t, err)
	saved, err := png.Decode(file)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	want := make([]float64, 20*16)
	synth.Face(want, 20, 16, 1, 4)
	require.InDeltaSlice(t, want, saved.(*image.Gray).Pix, 0.5)
}

func BenchmarkFace(b *testing.B) {
	const rows, cols = 56, 48
	dst := make([]float64, rows*cols)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		synth.Face(dst, rows, cols, i/10, i%10)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows*cols), "ns/pixel")
}
