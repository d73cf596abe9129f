package imageset

import "fmt"

// Frame brings images of any size to one size: it crops, then resizes to
// Rows × Cols, stretching if the proportions differ.
type Frame struct {
	Rows       int        `json:"rows"`
	Cols       int        `json:"cols"`
	Crop       Crop       `json:"crop,omitzero"`
	Resampling Resampling `json:"resampling"`
}

// Fit fills dst, which must hold exactly Rows × Cols values, row by row. An
// image whose Pix has the wrong length or is not finite gives [ErrDamaged], and
// one that is too small for the crop gives [ErrCropOutside].
func (f Frame) Fit(dst []float64, im *Image) error {
	if err := f.validate(len(dst)); err != nil {
		return err
	}
	if err := im.validate(); err != nil {
		return err
	}
	window, err := f.Crop.window(im.Rows, im.Cols)
	if err != nil {
		return err
	}
	// Rows are blended first: that pass sees every pixel, and runs along memory.
	across := f.Resampling.taps(window.Dx(), f.Cols)
	blend := make([]float64, window.Dx())
	for y, down := range f.Resampling.taps(window.Dy(), f.Rows) {
		blendRows(blend, im.Pix[(window.Min.Y+down.first)*im.Cols+window.Min.X:], im.Cols, down.weights)
		resizeRow(dst[y*f.Cols:][:f.Cols], blend, across)
	}
	return nil
}

func (f Frame) validate(room int) error {
	if checkPixelCount(f.Rows, f.Cols) != nil {
		return fmt.Errorf("the size %dx%d is not between 1 and %d pixels", f.Rows, f.Cols, MaxPixels)
	}
	if room != f.Rows*f.Cols {
		return fmt.Errorf("the destination holds %d values, not %dx%d", room, f.Rows, f.Cols)
	}
	return f.Resampling.validate()
}

// blendRows sets blend to the weighted sum of the first rows of pix. Taking two
// at a time halves the traffic to blend.
func blendRows(blend []float64, pix []float32, stride int, weights []float64) {
	clear(blend)
	for k := 0; k+1 < len(weights); k += 2 {
		upper, lower := pix[k*stride:][:len(blend)], pix[(k+1)*stride:][:len(blend)]
		upperWeight, lowerWeight := weights[k], weights[k+1]
		for x := range blend {
			blend[x] += upperWeight*float64(upper[x]) + lowerWeight*float64(lower[x])
		}
	}
	if last := len(weights) - 1; last%2 == 0 {
		weight := weights[last]
		for x, v := range pix[last*stride:][:len(blend)] {
			blend[x] += weight * float64(v)
		}
	}
}

func resizeRow(dst, src []float64, plan []taps) {
	for x, t := range plan {
		sum := 0.0
		for k, v := range src[t.first:][:len(t.weights)] {
			sum += t.weights[k] * v
		}
		dst[x] = sum
	}
}
