package recognize_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/files/npy"
	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/internal/testkit"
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

// realSets holds each set once it is read. The tests do not run in parallel.
var realSets = map[string][]recognize.Face{}

func realSet(t *testing.T, name string) []recognize.Face {
	data := os.Getenv("FACEKERN_DATA")
	if data == "" || testing.Short() {
		t.Skip("needs FACEKERN_DATA, and time")
	}
	if realSets[name] == nil && name == "lfw-embeddings" {
		realSets[name] = embeddings(t, filepath.Join(data, name, "dlib"))
	} else if realSets[name] == nil {
		for _, face := range testkit.Must(recognize.Folder(filepath.Join(data, name), "*_Ambient.pgm")) {
			realSets[name] = append(realSets[name], recognize.InMemory(name+" "+face.Person, testkit.Must(imageset.Open(face.Path))))
		}
	}
	return realSets[name]
}

func embeddings(t *testing.T, stem string) (faces []recognize.Face) {
	array, labels := testkit.Must(npy.OpenFile(stem+".npy")), testkit.Must(npy.OpenFile(stem+".labels.npy"))
	defer array.Close()
	defer labels.Close()
	for i, person := range testkit.Must(labels.Strings()) {
		faces = append(faces, recognize.Face{Person: person, Vector: make([]float32, array.Shape[1])})
		require.NoError(t, npy.Read(array.Array, faces[i].Vector, i*array.Shape[1]))
	}
	return faces
}

// splitOpenSet splits the images of the people from first up to end at random: perPerson of each to enrol, and
// the rest as their own probes. Everyone else's are strangers. It uses at most 16 images of a person.
func splitOpenSet(faces []recognize.Face, first, end, perPerson int) (enrolled, own, strangers []recognize.Face) {
	var people [][]recognize.Face
	for i, face := range faces {
		if i == 0 || face.Person != faces[i-1].Person {
			people = append(people, nil)
		}
		people[len(people)-1] = append(people[len(people)-1], face)
	}
	for person, shots := range people {
		rand.New(rand.NewPCG(1, uint64(person))).Shuffle(len(shots), func(i, j int) { shots[i], shots[j] = shots[j], shots[i] })
		if shots = shots[:min(16, len(shots))]; person < first || person >= end {
			strangers = append(strangers, shots...)
		} else {
			enrolled, own = append(enrolled, shots[:perPerson]...), append(own, shots[perPerson:]...)
		}
	}
	return enrolled, own, strangers
}

func renamed(name string, faces ...recognize.Face) []recognize.Face {
	faces = slices.Clone(faces)
	for i := range faces {
		faces[i].Person = name
	}
	return faces
}

func enroll(t *testing.T, model *recognize.Model, faces []recognize.Face) *recognize.Model {
	t.Helper()
	grown, err := model.Enroll(t.Context(), faces, nil)
	require.NoError(t, err)
	return grown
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

// outcome is the fractions of the faces whose nearest person is right, that are named rightly, and that are named at all.
type outcome struct{ nearest, right, named float64 }

func measure(t *testing.T, model *recognize.Model, faces []recognize.Face) outcome {
	t.Helper()
	matches := identify(t, model, faces)
	fraction := func(holds func(m recognize.Match, person string) bool) float64 {
		n := 0
		for i, m := range matches {
			if holds(m, faces[i].Person) {
				n++
			}
		}
		return float64(n) / float64(len(faces))
	}
	return outcome{
		fraction(func(m recognize.Match, person string) bool { return m.Nearest == person }),
		fraction(func(m recognize.Match, person string) bool { return m.Name == person }),
		fraction(func(m recognize.Match, _ string) bool { return m.Name != "" }),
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
