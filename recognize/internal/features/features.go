// Package features turns the pixels of one image into a row of values, and finds images with no picture.
package features

import (
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/gabor"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
)

// Extractor works on images of one size. It is safe for concurrent use.
type Extractor interface {
	// Shape is that of the features as a matrix.
	Shape() (rows, cols int)
	// Extract fills dst, and may overwrite pixels.
	Extract(dst []float32, pixels []float64) error
}

// Pixels gives the image itself.
type Pixels struct{ Rows, Cols int }

// Shape returns the size of the image.
func (p Pixels) Shape() (rows, cols int) { return p.Rows, p.Cols }

// Extract copies the pixels.
func (Pixels) Extract(dst []float32, pixels []float64) error {
	simd.Scale(dst, pixels, 1)
	return nil
}

// Magnitudes gives the response of each of the 40 Gabor filters at every pixel.
type Magnitudes struct{ bank *gabor.Bank }

// NewMagnitudes returns the extractor for images of rows×cols.
func NewMagnitudes(rows, cols int) (Magnitudes, error) {
	bank, err := gabor.NewBank(rows, cols, gabor.Params{})
	return Magnitudes{bank}, err
}

// Shape has a row for each filter.
func (m Magnitudes) Shape() (rows, cols int) {
	filters, height, width := m.bank.Shape()
	return filters, height * width
}

// Extract filters the image.
func (m Magnitudes) Extract(dst []float32, pixels []float64) error {
	return m.bank.TransformTo(kernels.NewDense32(1, len(dst), dst), mat.NewDense(1, len(pixels), pixels))
}
