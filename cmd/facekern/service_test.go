package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/files/npy"
	"github.com/facekern/facekern/internal/testkit"
)

func TestVerifyTopAndALaterRate(t *testing.T) {
	workspace(t)
	facekern(t, 0, "train people -o model")
	stdout, _ := facekern(t, 0, "verify model person02 later/person02/5.png later/person09/5.png")
	assert.Regexp(t, `^\S+\tyes\t0\.\d+\n\S+\tno\t\S+\n$`, stdout)
	stdout, _ = facekern(t, 0, "verify model person02 later/person09/5.png --json --false-accept 100%")
	var v verdict
	require.NoError(t, json.Unmarshal([]byte(stdout), &v))
	assert.True(t, v.Match)
	_, stderr := facekern(t, 1, "verify model nobody later")
	assert.Contains(t, stderr, "no such person")

	a := identified(t, "later/person09/5.png --top 3")[0]
	require.Len(t, a.Candidates, 3)
	assert.Nil(t, a.Name)
	assert.Equal(t, *a.Nearest, a.Candidates[0].Name)
	assert.Empty(t, identified(t, "later/person09/5.png")[0].Candidates)
	assert.NotNil(t, identified(t, "later/person09/5.png --false-accept 100%")[0].Name)
	stdout, _ = facekern(t, 0, "identify model later/person09/5.png --top 99")
	assert.Equal(t, 2+2*8, strings.Count(stdout, "\t"))
	facekern(t, 2, "identify model later --top 0")
}

func writeArray(t *testing.T, path string, values []float32, shape ...int) {
	var file bytes.Buffer
	require.NoError(t, npy.WriteHeader[float32](&file, shape...))
	require.NoError(t, npy.WriteValues(&file, values))
	require.NoError(t, os.WriteFile(path, file.Bytes(), 0o644))
}

func TestAModelOfVectors(t *testing.T) {
	workspace(t)
	facekern(t, 0, "train people -o images")
	facekern(t, 0, "transform people -o people.npy --model images")
	facekern(t, 0, "transform later -o later.npy --model images")
	facekern(t, 0, "train people.npy -o model")
	rows := identified(t, "later.npy")
	require.Len(t, rows, 18)
	for i, a := range rows[:16] {
		assert.Equal(t, []string{fmt.Sprintf("later.npy[%d]", i), fmt.Sprintf("person%02d", i/2+1)}, []string{a.File, *a.Nearest})
	}
	assert.Nil(t, rows[17].Name)
	stdout, _ := facekern(t, 0, "evaluate people.npy --method pca")
	assert.Contains(t, stdout, "external, pca, nearest")

	one := make([]float32, 2624)
	one[7] = 1
	writeArray(t, "one.npy", one, len(one))
	facekern(t, 0, "enroll model Ann one.npy")
	stdout, _ = facekern(t, 0, "verify model Ann one.npy")
	assert.Equal(t, "one.npy[0]\tyes\t1.000\n", stdout)

	writeArray(t, "short.npy", one[:10], 2, 5)
	for line, says := range map[string]string{
		"identify model later":     "trained on vectors",
		"identify model short.npy": "5 values where 2624",
		"identify images one.npy":  "shape",
		"train short.npy -o other": "short.labels.npy",
	} {
		_, stderr := facekern(t, 1, line)
		assert.Contains(t, stderr, says)
	}
}

func TestTrainingFromAListAndItsMessages(t *testing.T) {
	workspace(t)
	require.NoError(t, os.WriteFile("dark.pgm", append([]byte("P5 20 20 255\n"), make([]byte, 400)...), 0o644))
	require.NoError(t, os.WriteFile("copy.png", testkit.Must(os.ReadFile("people/person01/1.png")), 0o644))
	list := "\ufeffpath,label\r\npeople/person01/1.png,Ann\r\npeople/person02/1.png,Bob\r\n,\r\ndark.pgm,Ann\r\ncopy.png,Bob\r\n"
	require.NoError(t, os.WriteFile("list.csv", []byte(list), 0o644))
	_, stderr := facekern(t, 0, "train list.csv -o model")
	for _, says := range []string{"3 images of 2 people", "dark.pgm is blank", "are the same picture"} {
		assert.Contains(t, stderr, says)
	}
	facekern(t, 0, "transform list.csv -o list.npy --features pixels")

	for _, name := range []string{"people/person01/cut.png", "people/person08/cut.png"} {
		require.NoError(t, os.WriteFile(name, testkit.Must(os.ReadFile("copy.png"))[:99], 0o644))
	}
	_, stderr = facekern(t, 1, "train people -o model")
	assert.Regexp(t, `^facekern: .*person01.cut.*\nfacekern: .*person08.cut.*\n$`, stderr)
}

func TestPitfallNoInputOrModelIsOverwritten(t *testing.T) {
	workspace(t)
	facekern(t, 0, "train people -o model")
	facekern(t, 0, "transform people -o x.npy --features pixels")
	require.NoError(t, os.WriteFile("list.csv", []byte("people/person01/1.png;Ann\n"), 0o644))
	for _, line := range []string{
		"transform people -o model", "transform people -o people/person01/1.png", "train people -o people/person03/2.png",
		"train list.csv -o list.csv", "train x.npy -o x.npy", "train x.npy -o x.labels.npy", "evaluate people --plot people/person01/1.png",
	} {
		output := line[strings.LastIndex(line, " ")+1:]
		before := testkit.Must(os.ReadFile(output))
		_, stderr := facekern(t, 1, line)
		assert.Contains(t, stderr, "would replace", line)
		assert.Equal(t, before, testkit.Must(os.ReadFile(output)), line)
	}
}
