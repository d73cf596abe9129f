package recognize_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/imageset"
)

func portrait(person, shot int) *imageset.Image {
	const rows, cols = 56, 48
	pixels, image := make([]float64, rows*cols), &imageset.Image{Rows: rows, Cols: cols}
	synth.Face(pixels, rows, cols, person, shot)
	for _, v := range pixels {
		image.Pix = append(image.Pix, float32(v))
	}
	return image
}

// generated returns some shots of the people from first up to end.
func generated(first, end int, shots ...int) (faces []recognize.Face) {
	for person := first; person < end; person++ {
		for _, shot := range shots {
			faces = append(faces, recognize.InMemory(fmt.Sprint("person ", person), portrait(person, shot)))
		}
	}
	return faces
}

func realSet(t *testing.T, name string) []recognize.Face {
	data := os.Getenv("FACEKERN_DATA")
	if data == "" || testing.Short() {
		t.Skip("needs FACEKERN_DATA, and time")
	}
	faces, err := recognize.Folder(filepath.Join(data, name), "*_Ambient.pgm")
	require.NoError(t, err)
	return faces
}

func train(t testing.TB, faces []recognize.Face, recipe recognize.Recipe) *recognize.Model {
	t.Helper()
	model, err := recognize.Train(t.Context(), faces, recognize.Options{Recipe: recipe})
	require.NoError(t, err)
	return model
}

func identify(t testing.TB, model *recognize.Model, faces []recognize.Face) (matches []recognize.Match) {
	t.Helper()
	for match, err := range model.IdentifyAll(t.Context(), faces) {
		require.NoError(t, err)
		matches = append(matches, match)
	}
	require.Len(t, matches, len(faces))
	return matches
}

// outcome is the shares of the faces whose nearest person is right, that are named rightly, and that are named at all.
type outcome struct{ nearest, right, named float64 }

func try(t *testing.T, model *recognize.Model, faces []recognize.Face) outcome {
	t.Helper()
	matches := identify(t, model, faces)
	share := func(holds func(m recognize.Match, person string) bool) float64 {
		n := 0
		for i, m := range matches {
			if holds(m, faces[i].Person) {
				n++
			}
		}
		return float64(n) / float64(len(faces))
	}
	return outcome{
		share(func(m recognize.Match, person string) bool { return m.Nearest == person }),
		share(func(m recognize.Match, person string) bool { return m.Name == person }),
		share(func(m recognize.Match, _ string) bool { return m.Name != "" }),
	}
}

func sameAnswers(t *testing.T, want, got []recognize.Match, tolerance float64) {
	t.Helper()
	require.Len(t, got, len(want))
	for i := range want {
		require.Equal(t, want[i].Name, got[i].Name)
		require.Equal(t, want[i].Nearest, got[i].Nearest)
		require.InDelta(t, want[i].Score, got[i].Score, tolerance)
	}
}
