package classic

import (
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/gabor"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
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
		f.projection, err = s.projection(0, f.rows*f.cols)
	}
	return f, err
}

// Width returns the number of features.
func (f *Features) Width() int {
	if f.projection == nil {
		return f.rows * f.cols
	}
	_, out := f.projection.Dims()
	return out
}

// firstStep is the first step that Extract leaves undone.
func (f *Features) firstStep() int {
	if f.projection == nil {
		return 0
	}
	return 1
}

// Complete reports whether the recipe has nothing to fit.
func (f *Features) Complete() bool { return f.firstStep() == len(f.settings.Steps) }

// Extract fills dst from the pixels of one image.
func (f *Features) Extract(dst []float32, pixels []float64) error {
	var arena scratch.Arena
	defer arena.Release()
	values := dst
	if f.projection != nil {
		values = scratch.Take[float32](&arena, f.rows*f.cols)
	}
	row := kernels.NewDense32(1, len(values), values)
	if f.bank == nil {
		simd.Scale(values, pixels, 1)
	} else if err := f.bank.TransformTo(row, mat.NewDense(1, len(pixels), pixels)); err != nil {
		return err
	}
	if f.projection == nil {
		return nil
	}
	projected := scratch.Take[float64](&arena, len(dst))
	err := f.projection.TransformTo(mat.NewDense(1, len(dst), projected), row)
	simd.Scale(dst, projected, 1)
	return err
}
