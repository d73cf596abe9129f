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

const version1 = "testdata/version1"

func fixture(name string) []byte { return testkit.Must(os.ReadFile(filepath.Join(version1, name))) }

// These files were written by the first release, from generated faces. They must never be made again.
func TestVersion1KeepsOpening(t *testing.T) {
	faces := testkit.Must(recognize.Folder(filepath.Join(version1, "faces")))
	for _, name := range []string{"standard", "two-sided", "chain"} {
		var want []recognize.Match
		for line := range bytes.Lines(fixture(name + ".jsonl")) {
			want = append(want, recognize.Match{})
			require.NoError(t, json.Unmarshal(line, &want[len(want)-1]))
		}
		model, err := recognize.Load(filepath.Join(version1, name+".npz"))
		require.NoError(t, err)
		sameAnswers(t, want, identify(t, model, faces), 1e-3)
		assert.Equal(t, 1.0, try(t, testkit.Must(model.Enroll(t.Context(), faces[3:], nil)), faces[3:]).right)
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

const sealLength = len("crc32:01234567")

// edited replaces text in every member of a model, and seals it again as the format's page describes.
func edited(model []byte, old, replacement string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for _, f := range testkit.Must(zip.NewReader(bytes.NewReader(model), int64(len(model)))).File {
		contents := strings.ReplaceAll(string(testkit.Must(io.ReadAll(testkit.Must(f.Open())))), old, replacement)
		testkit.Must(io.WriteString(testkit.Must(w.CreateHeader(&zip.FileHeader{Name: f.Name})), contents))
	}
	testkit.Must(0, errors.Join(w.SetComment(strings.Repeat(" ", sealLength)), w.Close()))
	body := file.Bytes()[:file.Len()-sealLength]
	return fmt.Appendf(body, "crc32:%08x", crc32.ChecksumIEEE(body))
}

func TestFalseClaimsAreRefusedBeforeAllocating(t *testing.T) {
	whole := fixture("chain.npz")
	require.NoError(t, new(recognize.Model).UnmarshalBinary(edited(whole, "person01", "somebody")))
	for _, c := range [][3]string{
		{`"version": 1`, `"version": 2`, "newer"},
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
	models, image := [][]byte{fixture("two-sided.npz"), fixture("chain.npz"), fixture("standard.npz")}, portrait(0, 0)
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
	require.NoError(t, os.WriteFile(path, nil, 0o644))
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
