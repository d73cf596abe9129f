// Package synth draws seeded, shaded cartoon faces for tests, benchmarks and
// the demo, so that none of them needs photographs of real people.
//
// A person's number fixes the head, hair and features. A shot's number adds a
// small change of pose, expression and light, and sensor noise.
package synth

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
)

// Face draws one shot of one person into dst[:rows*cols], row by row, with
// values from 0 to 255. The same arguments give the same picture.
func Face(dst []float64, rows, cols, person, shot int) {
	s := newConditions(person, shot)
	c := canvas{pix: dst[:rows*cols], rows: rows, cols: cols, conditions: s}
	c.clear()
	drawPortrait(&c, newStream(person, 0))
	c.addNoise()
}

// Faces returns the first shots of the first people, person by person, and the
// person that each image shows, counted from 0.
func Faces(people, shots, rows, cols int) (pixels []float64, labels []int) {
	labels = make([]int, people*shots)
	pixels = make([]float64, len(labels)*rows*cols)
	for i := range labels {
		labels[i] = i / shots
		Face(pixels[i*rows*cols:], rows, cols, labels[i], i%shots)
	}
	return pixels, labels
}

// WriteFolder saves shots firstShot, firstShot+1, … of the first people as
// PNG, a folder per person. Names count from 1, so shot 0 of person 0 is
// dir/person01/1.png.
func WriteFolder(dir string, people, firstShot, shots, rows, cols int) error {
	pixels := make([]float64, rows*cols)
	for person := range people {
		folder := filepath.Join(dir, fmt.Sprintf("person%02d", person+1))
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		for shot := firstShot; shot < firstShot+shots; shot++ {
			Face(pixels, rows, cols, person, shot)
			if err := writePNG(filepath.Join(folder, fmt.Sprintf("%d.png", shot+1)), pixels, rows, cols); err != nil {
				return err
			}
		}
	}
	return nil
}

func writePNG(path string, pixels []float64, rows, cols int) error {
	grey := image.NewGray(image.Rect(0, 0, cols, rows))
	for i, v := range pixels {
		grey.Pix[i] = uint8(math.Round(v))
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, grey); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o644)
}
