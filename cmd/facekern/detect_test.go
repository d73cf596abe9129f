package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/imageset"
)

// photograph writes a wide picture of some people side by side.
func photograph(t *testing.T, path string, shot int, people ...int) {
	var sitters []synth.Sitter
	for i, person := range people {
		sitters = append(sitters, synth.Sitter{Person: person, Shot: shot, Top: 5, Left: 140 * i, Side: 136})
	}
	picture := greyPicture(&imageset.Image{Rows: 150, Cols: 280, Pix: synth.Scene(150, 280, shot, sitters...)})
	require.NoError(t, writePNG(&console{ctx: t.Context()}, path, picture, nil))
}

func TestPhotographs(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := range 9 {
		photograph(t, fmt.Sprintf("people/p%d/%d.png", i/3, i%3), i%3, i/3)
	}
	photograph(t, "inbox/couple.png", 4, 0, 2)
	photograph(t, "inbox/empty.png", 4)

	_, stderr := facekern(t, 0, "train people -o model")
	assert.Contains(t, stderr, "taken as photographs")
	all := identified(t, "inbox --all")
	require.Len(t, all, 3)
	assert.ElementsMatch(t, []string{"p0", "p2"}, []string{*all[0].Nearest, *all[1].Nearest})
	assert.NotEqual(t, *all[0].Box, *all[1].Box)
	assert.Equal(t, answer{File: all[2].File}, all[2])
	stdout, _ := facekern(t, 0, "identify model inbox/empty.png --false-accept 100%")
	assert.Contains(t, stdout, "\tno face\t")
	_, stderr = facekern(t, 1, "enroll model p9 inbox/couple.png")
	assert.Contains(t, stderr, "couple.png: it shows several faces")

	stdout, _ = facekern(t, 0, "detect inbox --json --draw marked")
	var found detection
	require.NoError(t, json.NewDecoder(strings.NewReader(stdout)).Decode(&found))
	assert.Equal(t, *all[0].Box, found.Faces[0].Box)
	assert.Contains(t, stdout, `"faces":[]`)
	assert.NotEqual(t, testkit.Must(imageset.Open("inbox/couple.png")), testkit.Must(imageset.Open("marked/couple-faces.png")))
	assert.Equal(t, testkit.Must(imageset.Open("inbox/empty.png")), testkit.Must(imageset.Open("marked/empty-faces.png")))

	facekern(t, 0, "detect people -o crops")
	_, stderr = facekern(t, 0, "train crops -o model")
	assert.Contains(t, stderr, "9 images of 3 people")
	assert.Contains(t, stderr, "taken as crops")
	facekern(t, 0, "detect crops/p0/0-1.png -o crops/p0")
	_, stderr = facekern(t, 1, "detect crops/p0 -o crops/p0")
	assert.Contains(t, stderr, "would replace an input")
}

func TestOutputNamesStayDistinct(t *testing.T) {
	names := testkit.Must(outputNames([]recognize.Face{{Path: "x/a/1.jpg"}, {Path: "x/a/1.PNG"}, {Path: "x/b/1.jpg"}, {Path: "x/b/subject.happy"}}))
	assert.Equal(t, "a/1.jpg a/1.PNG b/1 b/subject", strings.ReplaceAll(strings.Join(names, " "), `\`, "/"))

	names = testkit.Must(outputNames([]recognize.Face{{Path: "x/1.jpg"}, {Path: "x/1.jpg.png"}}))
	assert.Equal(t, []string{"1", "1.jpg.png"}, names, "one's stem is the other's whole name")
}
