package imageset

import (
	"context"
	"fmt"
	"io/fs"
)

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
	if err := im.Validate(); err != nil {
		return err
	}
	return f.fit(dst, im.Rows, im.Cols, func(top, _ int) []float32 { return im.Pix[top*im.Cols:] })
}

// Read fills dst from the image at path, with the values that [Open] and then
// [Frame.Fit] give. Its errors are of type [*fs.PathError].
//
// Any number of goroutines may call it. They draw on one budget of 384 MiB for files
// and decoded pixels, and wait for memory until ctx ends. An image
// that needs more is read alone.
func (f Frame) Read(ctx context.Context, dst []float64, path string) error {
	// Neighbouring rows of dst read the same rows of the image, so a small image is converted once and kept.
	const small = 1 << 20
	if err := f.validate(len(dst)); err != nil {
		return &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return withFile(ctx, path, func(data []byte) error {
		return withPicture(ctx, data, small, func(p *picture) error {
			if p.rows*p.cols <= small {
				im := p.whole()
				return f.fit(dst, p.rows, p.cols, func(top, _ int) []float32 { return im.Pix[top*p.cols:] })
			}
			band := make([]float32, min(bandRows, p.rows)*p.cols)
			return f.fit(dst, p.rows, p.cols, func(top, n int) []float32 {
				p.band(band, top, n)
				return band
			})
		})
	})
}

// fit crops and resizes an image of rows×cols with a separable filter. band returns n ≤ bandRows rows of
// the image, starting at top.
func (f Frame) fit(dst []float64, rows, cols int, band func(top, n int) []float32) error {
	window, err := f.Crop.window(rows, cols)
	if err != nil {
		return err
	}
	// The vertical pass comes first: it reads every pixel, and its inner loop is contiguous.
	across := f.Resampling.taps(window.Dx(), f.Cols)
	blend := make([]float64, window.Dx())
	for y, down := range f.Resampling.taps(window.Dy(), f.Rows) {
		clear(blend)
		for k := 0; k < len(down.weights); k += bandRows {
			weights := down.weights[k:min(k+bandRows, len(down.weights))]
			blendRows(blend, band(window.Min.Y+down.first+k, len(weights))[window.Min.X:], cols, weights)
		}
		resizeRow(dst[y*f.Cols:][:f.Cols], blend, across)
	}
	return nil
}

func (f Frame) validate(dstLen int) error {
	if checkPixelCount(f.Rows, f.Cols) != nil {
		return fmt.Errorf("the size %dx%d is not between 1 and %d pixels", f.Rows, f.Cols, MaxPixels)
	}
	if dstLen != f.Rows*f.Cols {
		return fmt.Errorf("the destination holds %d values, not %dx%d", dstLen, f.Rows, f.Cols)
	}
	return f.Resampling.validate()
}

// blendRows adds to blend the weighted sum of the first rows of pix. Taking two
// at a time halves the traffic to blend.
func blendRows(blend []float64, pix []float32, stride int, weights []float64) {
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
