package classic

import (
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/gabor"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

// Features is all of a recipe that needs no fitting. That includes a leading random projection, so that
// the wide features of a large gallery are never held together.
type Features struct {
	settings   Settings
	bank       *gabor.Bank
	projection *randproj.Projection
	rows, cols int // of the features as a matrix, before any projection
}

// NewFeatures returns the extractor of a recipe.
func NewFeatures(s Settings) (f *Features, err error) {
	f = &Features{settings: s, rows: s.Rows, cols: s.Cols}
	if s.Gabor {
		if f.bank, err = gabor.NewBank(s.Rows, s.Cols, gabor.Params{}); err != nil {
			return nil, err
		}
		f.rows, _, _ = f.bank.Shape()
		f.cols = s.Rows * s.Cols
	}
	if len(s.Steps) > 0 && s.Steps[0].random != nil {
		f.projection, err = s.projection(0, f.RawWidth())
	}
	return f, err
}

// Width returns the number of features.
func (f *Features) Width() int {
	if f.projection == nil {
		return f.RawWidth()
	}
	_, out := f.projection.Dims()
	return out
}

// firstStep is the first step that is not part of the features.
func (f *Features) firstStep() int {
	if f.projection == nil {
		return 0
	}
	return 1
}

// Complete reports whether the recipe has nothing to fit.
func (f *Features) Complete() bool { return f.firstStep() == len(f.settings.Steps) }

// Projects reports whether the recipe starts with a random projection, for Project to apply.
func (f *Features) Projects() bool { return f.projection != nil }

// RawWidth returns the number of values that Extract gives.
func (f *Features) RawWidth() int { return f.rows * f.cols }

// Extract fills dst from the pixels of one image.
func (f *Features) Extract(dst []float32, pixels []float64) error {
	if f.bank == nil {
		simd.Scale(dst, pixels, 1)
		return nil
	}
	return f.bank.TransformTo(kernels.NewDense32(1, len(dst), dst), mat.NewDense(1, len(pixels), pixels))
}

// Project turns a batch of rows from Extract into features.
func (f *Features) Project(dst, raw gallery.Rows) error {
	projected, err := apply(f.projection, raw)
	copy(dst.Data, projected.Data)
	return err
}
