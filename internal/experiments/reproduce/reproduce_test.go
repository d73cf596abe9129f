package reproduce

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/tiff"

	"github.com/facekern/facekern/internal/synth"
	kit "github.com/facekern/facekern/internal/testkit"
)

func quickRun(ctx context.Context) *run {
	return &run{ctx: ctx, progress: func(string, int, int) {}, splits: 2}
}

func write(t *testing.T, path string, data []byte) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, data, 0o666))
}

func read(t *testing.T, dir, name string) string {
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(data)
}

// folder saves generated faces under the given names, in the formats of their extensions.
func folder(t *testing.T, people, shots, rows, cols int, name func(person, shot int) string) string {
	dir, pixels := t.TempDir(), make([]float64, rows*cols)
	for i := range people * shots {
		synth.Face(pixels, rows, cols, i/shots, i%shots)
		picture, path := image.NewRGBA(image.Rect(0, 0, cols, rows)), filepath.Join(dir, name(i/shots+1, i%shots+1))
		for j, value := range pixels {
			picture.Set(j%cols, j/cols, color.Gray{Y: uint8(value)})
		}
		var file bytes.Buffer
		switch filepath.Ext(path) {
		case ".tif":
			require.NoError(t, tiff.Encode(&file, picture, nil))
		case ".jpg":
			require.NoError(t, jpeg.Encode(&file, picture, nil))
		case ".ppm":
			fmt.Fprintf(&file, "P6 %d %d 255\n", cols, rows)
			for _, value := range pixels {
				file.Write(bytes.Repeat([]byte{uint8(value)}, 3))
			}
		default:
			require.NoError(t, png.Encode(&file, picture))
		}
		write(t, path, file.Bytes())
	}
	return dir
}

func plainName(person, shot int) string { return fmt.Sprintf("s%d/%d.png", person, shot) }

func essexName(person, shot int) string {
	return fmt.Sprintf("%s/name%d/name%[2]d.%d.jpg", []string{"female", "male", "malestaff"}[person%3], person, shot)
}

var poses = []string{"", "fa", "fb", "hl", "ba", "pr"}

func greyFERETName(person, shot int) string {
	return fmt.Sprintf("%05d%s010_930831.tif", person, poses[shot])
}

func colourFERETName(person, shot int) string {
	return fmt.Sprintf("%05d/%05[1]d_930831_%s_a.ppm", person, poses[shot])
}

// published runs the experiments, and checks that the report and the folder name the same files.
func published(t *testing.T, sets Sets) (out, report string) {
	out = filepath.Join(t.TempDir(), "out")
	require.NoError(t, quickRun(t.Context()).publish(sets, out))
	report = read(t, out, reportName)
	assert.NotContains(t, report, "NaN")
	assert.NotContains(t, report, "%!")
	linked := each(regexp.MustCompile(`\]\((paper[^)]*)\)`).FindAllStringSubmatch(report, -1), func(link []string) string { return link[1] })
	entries, err := os.ReadDir(out)
	require.NoError(t, err)
	assert.ElementsMatch(t, append(linked, reportName, manifestName), each(entries, fs.DirEntry.Name))
	for _, name := range linked {
		assert.Regexp(t, reserved, name)
	}
	return out, report
}

func records(t *testing.T, dir, name string) [][]string {
	rows, err := csv.NewReader(strings.NewReader(read(t, dir, name))).ReadAll()
	require.NoError(t, err)
	return rows[1:]
}

func TestFERETAndEssex(t *testing.T) {
	kit.Long(t)
	out, report := published(t, Sets{FERET: folder(t, 4, 5, 96, 64, greyFERETName), Essex: folder(t, 3, 11, 200, 180, essexName)})
	for _, want := range []string{
		"**ORL** is absent", "**Yale** is absent", "**Yale B** is absent", "12 images of 4 people, from the 20", "33 images of 3 people",
		"too small to train on more than 2 images", "| **(2D)²LDALPP** | paper | 81.60 |", "| LDA | 2 | 77.14 |",
	} {
		assert.Contains(t, report, want)
	}
	assert.Len(t, records(t, out, "paper1-feret-top.csv"), 6*3)
	rows := records(t, out, "paper2-essex-gabor.csv")
	require.Len(t, rows, 7*3)
	assert.Equal(t, []string{"LDA", "2", "0", "77.14", "100", "100"}, rows[3][:6])
}

func TestLoadKeepsThePapersSubset(t *testing.T) {
	dir := folder(t, 4, 5, 24, 16, colourFERETName)
	require.NoError(t, os.Remove(filepath.Join(dir, colourFERETName(2, 1))))
	require.NoError(t, os.Remove(filepath.Join(dir, colourFERETName(2, 2))))
	fewer := *feret
	fewer.people, fewer.shots = 2, 2
	set, err := quickRun(t.Context()).load(&fewer, dir)
	require.NoError(t, err)
	assert.Equal(t, []string{"00001", "00003"}, set.names)
	assert.Equal(t, [][]int{{0, 1}, {2, 3}}, set.members)
}

func TestSkippedFilesAreListedAndNamesEscaped(t *testing.T) {
	names := []string{"", "=1+1", "<b>&[a](b)", "`c|d`"}
	dir := folder(t, 3, 6, 28, 24, func(person, shot int) string { return fmt.Sprintf("%s/%d.png", names[person], shot) })
	write(t, filepath.Join(dir, names[2], "7.png"), []byte(read(t, dir, names[2]+"/1.png")))
	write(t, filepath.Join(dir, names[2], "8.png"), []byte("damaged"))
	write(t, filepath.Join(dir, names[2], "b_Ambient.pgm"), []byte("P2 1 1 255 0\n"))
	out, report := published(t, Sets{YaleB: dir})
	assert.Contains(t, report, "18 images of 3 people")
	assert.Contains(t, report, "- `<b>&[a](b)/7.png = <b>&[a](b)/1.png`")
	assert.Regexp(t, "unreadable:\n\n- `.*8.png", report)
	assert.Subset(t, each(records(t, out, "paper1-yaleb-features.csv"), func(row []string) string { return row[1] }), []string{"'=1+1", names[2], names[3]})
	assert.NotContains(t, read(t, out, "paper1-yaleb-pca-2.svg"), "<b>")
}

func TestTooSmallSetsAreExplained(t *testing.T) {
	kit.Long(t)
	for name, dir := range map[string]string{
		"one person":     folder(t, 1, 7, 28, 24, plainName),
		"one image each": folder(t, 4, 1, 28, 24, plainName),
		"two pixels":     folder(t, 3, 3, 2, 1, plainName),
	} {
		t.Run(name, func(t *testing.T) {
			_, report := published(t, Sets{dir, dir, dir, dir, dir})
			assert.NotContains(t, report, "absent")
			assert.Contains(t, report, "the set is too small")
		})
	}
}

func TestBadSets(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	assert.ErrorIs(t, Run(t.Context(), Sets{}, out, nil), ErrNoSets)
	assert.ErrorIs(t, Run(t.Context(), Sets{Yale: filepath.Join(t.TempDir(), "missing")}, out, nil), fs.ErrNotExist)
	assert.NoDirExists(t, out)
}

func TestOnlyItsOwnFilesAreReplaced(t *testing.T) {
	out := t.TempDir()
	write(t, filepath.Join(out, "notes.md"), []byte("mine"))
	require.NoError(t, replaceFiles(out, map[string][]byte{reportName: []byte("old"), "paper1-stale.csv": nil}))
	sets := Sets{ORL: folder(t, 2, 1, 28, 24, plainName)}
	require.NoError(t, Run(t.Context(), sets, out, nil))
	assert.NoFileExists(t, filepath.Join(out, "paper1-stale.csv"))
	assert.Equal(t, "mine", read(t, out, "notes.md"))

	for _, dir := range []string{out, t.TempDir()} {
		write(t, filepath.Join(dir, reportName), []byte("mine"))
		assert.ErrorIs(t, Run(t.Context(), sets, dir, nil), fs.ErrExist)
		assert.Equal(t, "mine", read(t, dir, reportName))
	}
}

func TestProgressAndCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var calls []string
	out := t.TempDir()
	err := Run(ctx, Sets{ORL: folder(t, 3, 3, 28, 24, plainName)}, out, func(stage string, done, total int) {
		if calls = append(calls, fmt.Sprint(stage, " ", done, "/", total)); len(calls) == 6 {
			cancel()
		}
	})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, []string{
		"Reading ORL 0/3", "Reading ORL 1/3", "Reading ORL 2/3", "Reading ORL 3/3", "ORL: two-sided methods 0/66", "ORL: two-sided methods 1/66",
	}, calls)
	assert.NoFileExists(t, filepath.Join(out, reportName))
}
