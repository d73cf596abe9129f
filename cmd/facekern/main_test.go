package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/files/npy"
	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize"
)

// workspace moves to a folder with eight people to train on, and two later shots of nine.
func workspace(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, errors.Join(synth.WriteFolder("people", 8, 0, 4, 56, 48), synth.WriteFolder("later", 9, 4, 2, 60, 50)))
}

// facekern runs a command line, whose words are split at spaces, and requires its exit status.
func facekern(t *testing.T, status int, line string, more ...string) (stdout, stderr string) {
	t.Helper()
	var out, messages strings.Builder
	require.Equal(t, status, run(t.Context(), append(strings.Fields(line), more...), &out, &messages), "%s: %s", line, &messages)
	return out.String(), messages.String()
}

func answers(t *testing.T, stdout string) (all []answer) {
	for line := range strings.Lines(stdout) {
		all = append(all, answer{})
		require.NoError(t, json.Unmarshal([]byte(line), &all[len(all)-1]))
	}
	return all
}

func identified(t *testing.T, path string) []answer {
	stdout, _ := facekern(t, 0, "identify model --json "+path)
	return answers(t, stdout)
}

func TestLifeOfAModel(t *testing.T) {
	workspace(t)
	require.NoError(t, os.WriteFile("people/README", []byte("notes"), 0o644))
	stdout, stderr := facekern(t, 0, "train people -o model")
	assert.Empty(t, stdout)
	assert.Contains(t, stderr, "skipped 1 file")
	assert.Contains(t, stderr, "32 images of 8 people")
	require.NoError(t, os.RemoveAll("people"))

	for _, a := range identified(t, "later") {
		if person := filepath.Base(filepath.Dir(a.File)); person == "person09" {
			assert.Nil(t, a.Name)
		} else {
			assert.Equal(t, person, *a.Nearest)
		}
	}
	const name = "Zoë\x1b[2J"
	facekern(t, 0, "enroll model", name, "later/person09")
	assert.Equal(t, name, *identified(t, "later/person09/5.png")[0].Name)
	for _, line := range []string{"inspect model", "identify model later"} {
		stdout, _ = facekern(t, 0, line)
		assert.Contains(t, stdout, `Zoë\x1b[2J`, "a name cannot steer the terminal")
	}
	facekern(t, 0, "forget model", name)
	assert.Nil(t, identified(t, "later/person09/5.png")[0].Name)
	stdout, _ = facekern(t, 0, "inspect model --json")
	assert.NotContains(t, stdout, "Zoë")
}

func TestBytesThatAreNotUTF8(t *testing.T) {
	workspace(t)
	if runtime.GOOS == "windows" || os.Rename("people/person01", "people/Jos\xe8") != nil || os.Rename("people/person02", "people/Jos\xe9") != nil {
		t.Skip("this file system takes only Unicode names")
	}
	facekern(t, 0, "train people -o model")
	assert.Equal(t, `people/Jos\xe9/1.png`, identified(t, "people/Jos\xe9/1.png")[0].File)
	facekern(t, 0, "forget model Jos\xe9")
	assert.Equal(t, `Jos\xe8`, *identified(t, "people/Jos\xe8")[0].Name)

	facekern(t, 0, "transform people -o \xff.npy --method none --exclude Jos\xe8/1.png")
	_, labels := array(t, "\xff.labels.npy")
	assert.Equal(t, []string{`Jos\xe8`, `Jos\xe9`}, labels[2:4])
}

func TestADamagedImage(t *testing.T) {
	workspace(t)
	facekern(t, 0, "train people -o model")
	before := testkit.Must(os.ReadFile("model"))
	bad := filepath.Join("people", "person03", "2.png")
	require.NoError(t, os.Truncate(bad, 200))

	for _, line := range []string{"train people -o model", "enroll model Ann people/person03"} {
		_, stderr := facekern(t, failed, line)
		assert.Contains(t, stderr, bad)
		assert.Equal(t, before, testkit.Must(os.ReadFile("model")))
	}
	stdout, stderr := facekern(t, failed, "identify model people --json")
	assert.Contains(t, stderr, bad)
	assert.Len(t, answers(t, stdout), 31)
	facekern(t, 0, "train people -o model --exclude person03/2.png --crop 90%")
}

func TestEvaluate(t *testing.T) {
	workspace(t)
	require.NoError(t, os.Link("people/person01/1.png", "people/person01/9.png"))
	stdout, stderr := facekern(t, 0, "evaluate people --method 2d2-ldalpp --dims 7x7 --heat 8e6 --train 3 --first --json --plot curve.svg")
	var report recognize.Report
	require.NoError(t, json.Unmarshal([]byte(stdout), &report))
	assert.Equal(t, 9, report.Tested)
	assert.Equal(t, float64(report.Correct)/9, report.Accuracy)
	assert.Contains(t, stderr, "copy of a training image")
	assert.Contains(t, string(testkit.Must(os.ReadFile("curve.svg"))), "<svg")
	stdout, _ = facekern(t, 0, "evaluate people --splits 2")
	assert.Contains(t, stdout, "of 32")
}

func array(t *testing.T, path string) (shape []int, texts []string) {
	a, err := npy.OpenFile(path)
	require.NoError(t, err)
	defer a.Close()
	return a.Shape, testkit.Must(a.Strings())
}

func saveArray(t *testing.T, path string, values []float64, shape ...int) {
	var file bytes.Buffer
	require.NoError(t, errors.Join(npy.WriteHeader[float64](&file, shape...), npy.WriteValues(&file, values), os.WriteFile(path, file.Bytes(), 0o644)))
}

func TestTransform(t *testing.T) {
	workspace(t)
	facekern(t, 0, "transform people -o gabor.npy --features gabor --size 8x8")
	facekern(t, 0, "transform gabor.npy -o two-steps.npy --method lda")
	facekern(t, 0, "transform people -o one-step.npy --features gabor --size 8x8 --method lda")
	shape, stepwise := array(t, "two-steps.npy")
	_, direct := array(t, "one-step.npy")
	_, labels := array(t, "two-steps.labels.npy")
	assert.Equal(t, []int{32, 7}, shape)
	assert.Equal(t, direct, stepwise)
	assert.Equal(t, []string{"person01", "person02"}, labels[3:5])

	pixels, _ := synth.Faces(2, 2, 9, 7)
	saveArray(t, "images.npy", pixels, 4, 9, 7)
	facekern(t, 0, "train people -o model")
	for flags, width := range map[string]int{"--features gabor": 40 * 63, "--method 2d2-pca --dims 3x2": 6, "--model model": 2624, "--method pca --size 4x4": 3} {
		facekern(t, 0, "transform images.npy -o out.npy "+flags)
		shape, _ = array(t, "out.npy")
		assert.Equal(t, []int{4, width}, shape, flags)
	}
}

func TestMistakesAreExplained(t *testing.T) {
	workspace(t)
	saveArray(t, "unit.npy", []float64{0, 1, 0.5, 0.5}, 1, 2, 2)
	saveArray(t, "flat.npy", []float64{0, 9, 5, 5}, 2, 2)
	saveArray(t, "deep.npy", []float64{0, 65535, 5, 5}, 1, 2, 2)
	saveArray(t, "deep.labels.npy", []float64{1}, 1)
	require.NoError(t, os.Mkdir("empty", 0o755))
	for line, says := range map[string]string{
		"train people -o absent/model":                "absent",
		"train people -o people":                      "not a regular file",
		"train empty -o model":                        "empty",
		"train people -o model --method lda --dims 8": "only 7 exist",
		"identify unit.npy people":                    "not a facekern model",
		"evaluate people --train 4":                   "no image is left",
		"transform unit.npy -o out.npy":               "0–255",
		"transform flat.npy -o out.npy":               "reshape",
		"transform flat.npy -o out.npy --method lda":  "labels",
		"transform flat.npy -o flat.npy --method pca": "replace an input",
		"transform deep.npy -o out.npy":               "reaches 65535",
		"transform deep.npy -o deep --method none":    "replace an input",
		"transform flat.npy -o out.npy --exclude x":   "for a folder",
		"enroll model later/person09/5.png later":     "name comes before",
		"evaluate empty --plot curve.pdf":             ".svg or .png",
		"evaluate empty --plot absent/curve.svg":      "cannot write absent",
		"inspect people":                              "not a regular file",
		"reproduce -o report":                         "set",
	} {
		_, stderr := facekern(t, failed, line)
		assert.Contains(t, stderr, says, line)
	}
	for _, line := range []string{"", "train people", "evaluate people --train 0", "evaluate people --first --splits 2", "evaluate people --size 9", "evaluate people --far 1"} {
		_, stderr := facekern(t, misused, line)
		assert.Contains(t, stderr, "--help", line)
	}
	assert.NoFileExists(t, "out.npy")
}

func TestAnInterruptionWritesNothing(t *testing.T) {
	workspace(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var messages strings.Builder
	assert.Equal(t, interrupted, run(ctx, strings.Fields("train people -o model"), &messages, &messages))
	assert.NoFileExists(t, "model")
}

func TestHelpAndVersion(t *testing.T) {
	stdout, _ := facekern(t, 0, "--version")
	assert.Contains(t, stdout, kernels.Backend())
	stdout, _ = facekern(t, 0, "train --help")
	assert.Contains(t, stdout, "facekern train people/")
}
