package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/facekern/facekern/internal/files/npy"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/imageset"
)

func namedAsArray(path string) bool { return strings.EqualFold(filepath.Ext(path), ".npy") }

// openArray returns nil and no error for a path that is not an array. The array stays open while the command runs.
func (c *console) openArray(path string) (*npy.File, error) {
	array, err := npy.OpenFile(path)
	if err == nil {
		context.AfterFunc(c.ctx, array.Close)
	} else if errors.Is(err, npy.ErrNotArray) && !namedAsArray(path) {
		return nil, nil
	}
	return array, err
}

var errExcludeArray = errors.New("--exclude is for a folder; every row of an array is used")

// labelled returns the faces of a folder of people, a list or an array, and fits the recipe to an array's shape.
func (c *console) labelled(path string, exclude []string, recipe *recognize.Recipe) ([]recognize.Face, error) {
	array, err := c.openArray(path)
	switch {
	case err != nil:
		return nil, err
	case array == nil:
		return c.faces(imageset.Scan(path, exclude...))
	case exclude != nil:
		return nil, errExcludeArray
	}
	people, err := readLabels(array, "")
	if err != nil {
		return nil, err
	} else if !slices.ContainsFunc(people, func(name string) bool { return name != "" }) {
		return nil, fmt.Errorf("%s needs a name for each row, in %s", path, sidecarPath(path, "labels"))
	}
	asVectors := *recipe
	if asVectors.Features = recognize.External; len(array.Shape) == 2 && recipe.Rows == 0 && recipe.Features != "gabor" && !asVectors.NeedsImages() {
		*recipe = asVectors
	}
	faces, err := arrayFaces(array, recipe, true)
	return withNames(faces, people), err
}

// probes returns the faces in images, folders and arrays, to be shown to a model.
func (c *console) probes(model *recognize.Model, paths, exclude []string) (all []recognize.Face, err error) {
	recipe := model.Recipe()
	for len(paths) > 0 {
		var faces []recognize.Face
		images := slices.IndexFunc(paths, namedAsArray)
		switch {
		case images == 0:
			array, err := c.openArray(paths[0])
			if err == nil {
				faces, err = arrayFaces(array, &recipe, true)
			}
			if err != nil {
				return nil, err
			}
			paths = paths[1:]
		case recipe.Features == recognize.External:
			return nil, fmt.Errorf("the model was trained on vectors, so it takes a .npy array and not %s", paths[0])
		default:
			if images < 0 {
				images = len(paths)
			}
			if faces, err = c.faces(imageset.List(paths[:images], exclude...)); err != nil {
				return nil, err
			}
			paths = paths[images:]
		}
		all = append(all, faces...)
	}
	return all, nil
}

// fileSet is a set of files by identity, so that links and other spellings of a path match. It is keyed by size,
// so that few need os.SameFile.
type fileSet map[int64][]os.FileInfo

func newFileSet(faces []recognize.Face) fileSet {
	set := fileSet{}
	for _, face := range faces {
		if info, err := os.Stat(face.Path); err == nil {
			set[info.Size()] = append(set[info.Size()], info)
		}
	}
	return set
}

// checkOutput refuses an output that is one of the files.
func (s fileSet) checkOutput(output string) error {
	if old, err := os.Stat(output); err == nil && slices.ContainsFunc(s[old.Size()], func(in os.FileInfo) bool { return os.SameFile(in, old) }) {
		return fmt.Errorf("writing %s would replace an input", output)
	}
	return nil
}

// checkNotInput refuses an output that is one of the given files or faces.
func checkNotInput(output string, faces []recognize.Face, inputs ...string) error {
	if _, err := os.Stat(output); err != nil {
		return nil //nolint:nilerr // what does not exist is no input
	}
	faces = slices.Clip(faces)
	for _, input := range inputs {
		faces = append(faces, recognize.Face{Path: input})
	}
	return newFileSet(faces).checkOutput(output)
}
