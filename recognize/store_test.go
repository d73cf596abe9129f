package recognize_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize"
)

const version1, version2 = "testdata/version1", "testdata/version2"

func fixture(name string) []byte { return testkit.Must(os.ReadFile(filepath.Join(version1, name))) }

// These files were written by the first release, from generated faces. They must never be made again.
func TestVersion1KeepsOpening(t *testing.T) {
	faces := testkit.Must(recognize.Folder(filepath.Join(version1, "faces")))
	for _, name := range []string{"standard", "two-sided", "chain"} {
		want := answersIn(t, filepath.Join(version1, name+".jsonl"))
		model, err := recognize.Load(filepath.Join(version1, name+".npz"))
		require.NoError(t, err)
		sameAnswers(t, want, identify(t, model, faces), 1e-3)
		sameAnswers(t, want, identify(t, reloaded(model), faces), 1e-3)
		assert.LessOrEqual(t, testkit.Must(model.WithFalseAccept(0.3)).Threshold(), model.Threshold())

		grown := reloaded(testkit.Must(model.Enroll(t.Context(), faces[3:], nil)))
		assert.Equal(t, 1.0, measure(t, grown, faces[3:]).right)
		for _, m := range []*recognize.Model{model, reloaded(model), grown} {
			rest, err := m.Forget("person01")
			if name != "standard" {
				assert.ErrorIs(t, err, recognize.ErrOldBasis)
				assert.ErrorContains(t, err, "train again")
			} else if assert.NoError(t, err) {
				assert.Len(t, rest.People(), len(m.People())-1)
			}
		}
	}
}

func reloaded(m *recognize.Model) *recognize.Model {
	var loaded recognize.Model
	testkit.Must(0, loaded.UnmarshalBinary(testkit.Must(m.MarshalBinary())))
	return &loaded
}

// These files were written by the second release, from the faces of version 1. They must never be made again.
func TestVersion2KeepsOpening(t *testing.T) {
	faces := testkit.Must(recognize.Folder(filepath.Join(version1, "faces")))
	for _, name := range []string{"standard", "chain"} {
		model := testkit.Must(recognize.Load(filepath.Join(version2, name+".npz")))
		sameAnswers(t, answersIn(t, filepath.Join(version2, name+".jsonl")), identify(t, model, faces), 1e-3)
	}
}

// This file was written by the third release, from four of the generated photographs. It must never be made again.
func TestVersion3KeepsOpening(t *testing.T) {
	model := testkit.Must(recognize.Load("testdata/version3/photographs.npz"))
	sameAnswers(t, answersIn(t, "testdata/version3/photographs.jsonl"), identify(t, model, roomPhotographs()), 1e-3)
}

func answersIn(t *testing.T, path string) (answers []recognize.Match) {
	for line := range bytes.Lines(testkit.Must(os.ReadFile(path))) {
		answers = append(answers, recognize.Match{})
		require.NoError(t, json.Unmarshal(line, &answers[len(answers)-1]))
	}
	return answers
}

func TestAStoredCalibrationIsChecked(t *testing.T) {
	whole := testkit.Must(os.ReadFile(filepath.Join(version2, "standard.npz")))
	for _, c := range [][2]string{{`"person": 0`, `"person": 9`}, {`"freedom": 15`, `"freedom": 0`}, {`"weight": 1`, `"weight": -1`}, {`lfw-1`, `lfw-9`}} {
		assert.ErrorIs(t, new(recognize.Model).UnmarshalBinary(edited(whole, c[0], c[1])), kernels.ErrFormat, c[1])
	}
}

func TestAnyDamageIsRefused(t *testing.T) {
	whole := fixture("two-sided.npz")
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1 << (i % 8)
		require.ErrorIs(t, new(recognize.Model).UnmarshalBinary(flipped), kernels.ErrFormat, "byte %d", i)
		require.ErrorIs(t, new(recognize.Model).UnmarshalBinary(whole[:i]), kernels.ErrFormat, "%d bytes", i)
	}
}

const checksumLength = len("crc32:01234567")

// edited replaces text in every member of a model, and recomputes its checksum as docs/model-file.md describes.
func edited(model []byte, old, replacement string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for _, f := range testkit.Must(zip.NewReader(bytes.NewReader(model), int64(len(model)))).File {
		contents := strings.ReplaceAll(string(testkit.Must(io.ReadAll(testkit.Must(f.Open())))), old, replacement)
		testkit.Must(io.WriteString(testkit.Must(w.CreateHeader(&zip.FileHeader{Name: f.Name})), contents))
	}
	testkit.Must(0, errors.Join(w.SetComment(strings.Repeat(" ", checksumLength)), w.Close()))
	body := file.Bytes()[:file.Len()-checksumLength]
	return fmt.Appendf(body, "crc32:%08x", crc32.ChecksumIEEE(body))
}

func TestAnInconsistentFileIsRefusedBeforeAllocating(t *testing.T) {
	whole := fixture("chain.npz")
	require.NoError(t, new(recognize.Model).UnmarshalBinary(edited(whole, "person01", "somebody")))
	for _, c := range [][3]string{
		{`"version": 1`, `"version": 4`, "newer"},
		{`"rows": 32`, `"rows": 99999999`, "size"},
		{`"dims": "40"`, `"dims": "4000000"`, "projection"},
		{`"dims": "40"`, `"dims": "41"`, "shape"},
		{`(21, 6, ), }        `, `(99999999999, 6), } `, "needs"},
		{`"person01"`, `"person02"`, "people"},
		{`"person01",`, ``, "people"},
		{`rp+lda`, `rp+lda+pca`, "missing"},
	} {
		var err error
		damaged := edited(whole, c[0], c[1])
		assert.Less(t, testkit.Allocated(func() { err = new(recognize.Model).UnmarshalBinary(damaged) }), 16e6, c[1])
		assert.ErrorIs(t, err, kernels.ErrFormat, c[1])
		assert.ErrorContains(t, err, c[2])
	}
}

func FuzzModel(f *testing.F) {
	f.Add(uint8(0), `"cols": 20`, `"cols": 2`)
	f.Add(uint8(1), `<f4`, `<i4`)
	f.Add(uint8(2), `(3, 1312, )`, `(1312, 3, )`)
	models, image := [][]byte{fixture("two-sided.npz"), fixture("chain.npz"), fixture("standard.npz"), testkit.Must(os.ReadFile(filepath.Join(version2, "chain.npz")))}, portrait(0, 0)
	f.Fuzz(func(t *testing.T, which uint8, old, replacement string) {
		var model recognize.Model
		if len(old) < 2 {
			t.Skip("this would only bloat the file")
		} else if err := model.UnmarshalBinary(edited(models[int(which)%len(models)], old, replacement)); err != nil {
			require.ErrorIs(t, err, kernels.ErrFormat)
		} else if match, err := model.Identify(image); err == nil {
			require.NotEmpty(t, match.Nearest)
		}
	})
}

func TestUpdatesAtOnceLoseNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "model")
	require.NoError(t, train(t, generated(0, 2, 0, 1), recognize.Recipe{}).Save(path))
	var updates sync.WaitGroup
	for person := 2; person < 10; person++ {
		updates.Go(func() {
			assert.NoError(t, testkit.Err(recognize.Update(t.Context(), path, func(m *recognize.Model) (*recognize.Model, error) {
				return m.Enroll(t.Context(), generated(person, person+1, 0), nil)
			})))
		})
	}
	updates.Wait()
	_, err := recognize.Update(t.Context(), path, func(m *recognize.Model) (*recognize.Model, error) { return m.Forget("no one") })
	assert.ErrorIs(t, err, recognize.ErrNotEnrolled)

	assert.Len(t, testkit.Must(recognize.Load(path)).People(), 10)
	if runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), testkit.Must(os.Stat(path)).Mode())
		assert.Len(t, testkit.Must(os.ReadDir(dir)), 1)
	}
}
