package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/facekern/facekern/internal/files/npy"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/imageset"
)

const (
	scaleRule = "images must be on the scale 0–255"
	// maxPixelValue allows for the overshoot of resampling, but not for 16-bit pixels.
	maxPixelValue = 2 * 255
)

// arrayFaces returns an array's rows as vectors or images, as the recipe takes them. It gives the recipe the
// images' size unless it has its own. A model needs images on the usual scale, where a mere transform may not.
func arrayFaces(array *npy.File, recipe *recognize.Recipe, forModel bool) ([]recognize.Face, error) {
	if recipe.Features == recognize.External {
		return vectorFaces(array)
	}
	rows, cols, err := imageSize(array.Shape, *recipe)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", array.Path, err)
	}
	if !recipe.IsStandard() && recipe.Rows == 0 {
		recipe.Rows, recipe.Cols = rows, cols
	}
	checkScale := forModel || recipe.IsStandard()
	faces := make([]recognize.Face, array.Shape[0])
	for i := range faces {
		faces[i] = recognize.Face{Path: rowName(array, i), Open: func() (*imageset.Image, error) {
			image := &imageset.Image{Rows: rows, Cols: cols, Pix: make([]float32, rows*cols)}
			err := npy.Read(array.Array, image.Pix, i*rows*cols)
			if err == nil && checkScale && slices.Max(image.Pix) > maxPixelValue {
				err = fmt.Errorf("it reaches %g, and %s", slices.Max(image.Pix), scaleRule)
			}
			return image, err
		}}
	}
	if checkScale && !slices.ContainsFunc(faces, brighterThanOne) {
		return nil, fmt.Errorf("%s has no value above 1, and %s", array.Path, scaleRule)
	}
	return faces, nil
}

func rowName(array *npy.File, i int) string { return fmt.Sprintf("%s[%d]", array.Path, i) }

// vectorFaces takes an array with one axis as a single vector.
func vectorFaces(array *npy.File) (faces []recognize.Face, err error) {
	if len(array.Shape) != 1 && len(array.Shape) != 2 {
		return nil, fmt.Errorf("%s has the shape %v, where N×D vectors are needed", array.Path, array.Shape)
	}
	values := make([]float32, array.Len())
	if err := npy.Read(array.Array, values, 0); err != nil {
		return nil, fmt.Errorf("%s: %w", array.Path, err)
	}
	for vector := range slices.Chunk(values, array.Shape[len(array.Shape)-1]) {
		faces = append(faces, recognize.Face{Path: rowName(array, len(faces)), Vector: vector})
	}
	return faces, nil
}

// withNames gives each face its person, if there is one for each.
func withNames(faces []recognize.Face, people []string) []recognize.Face {
	for i := 0; len(faces) == len(people) && i < len(faces); i++ {
		faces[i].Person = people[i]
	}
	return faces
}

// brighterThanOne leaves a failure to read for the transform to report.
func brighterThanOne(face recognize.Face) bool {
	image, err := face.Open()
	return err != nil || !(slices.Max(image.Pix) <= 1)
}

func imageSize(shape []int, recipe recognize.Recipe) (rows, cols int, err error) {
	if len(shape) == 4 && shape[3] == 1 {
		shape = shape[:3]
	}
	switch {
	case len(shape) != 2 && len(shape) != 3:
		return 0, 0, fmt.Errorf("the shape is %v, where N×ROWS×COLS grey images or N×D vectors are needed", shape)
	case len(shape) == 3:
		rows, cols = shape[1], shape[2]
	case shape[1] == recipe.Rows*recipe.Cols:
		rows, cols = recipe.Rows, recipe.Cols
	case recipe.Rows != 0 || recipe.NeedsImages():
		return 0, 0, fmt.Errorf("the shape is %v, and this recipe needs images; reshape it to N×ROWS×COLS", shape)
	default:
		rows, cols = 1, shape[1]
	}
	if rows*cols > imageset.MaxPixels {
		err = imageset.ErrTooLarge
	}
	return rows, cols, err
}

// readLabels returns empty labels if none were named and none lie beside the array.
func readLabels(array *npy.File, path string) ([]string, error) {
	labels, err := npy.OpenFile(cmp.Or(path, sidecarPath(array.Path, "labels")))
	if path == "" && errors.Is(err, fs.ErrNotExist) {
		return make([]string, array.Shape[0]), nil
	} else if err != nil {
		return nil, err
	}
	defer labels.Close()
	if labels.Len() != array.Shape[0] {
		return nil, fmt.Errorf("%s has %d labels for %d rows", labels.Path, labels.Len(), array.Shape[0])
	}
	return labels.Strings()
}
