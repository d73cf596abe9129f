package detect

import (
	"context"

	"github.com/facekern/facekern/recognize/imageset"
)

// Photograph is an image that may have been shrunk as it was read. Its methods take and give positions in the original.
type Photograph struct {
	Image *imageset.Image
	// Factor is how many of the original's pixels, along each side, make one of Image's. Zero means 1.
	Factor int
}

// maxPixels leaves a face of the default minimum size about 64 pixels wide or more.
const maxPixels = 1 << 22

// Open reads a photograph in little memory: it is halved until it has at most 4 megapixels. To find faces under about a
// thirtieth of the height of a larger one, give [Find] the result of [imageset.Open].
func Open(ctx context.Context, path string) (Photograph, error) {
	image, factor, err := imageset.OpenShrunk(ctx, path, maxPixels)
	return Photograph{image, factor}, err
}

func (p Photograph) factor() float64 { return float64(max(1, p.Factor)) }

// Size returns the size of the original, less any rows and columns that shrinking left out.
func (p Photograph) Size() (rows, cols int) {
	return p.Image.Rows * max(1, p.Factor), p.Image.Cols * max(1, p.Factor)
}

// Find is the function [Find], with sizes and positions in the original's pixels.
func (p Photograph) Find(opts Options) ([]Face, error) {
	faces, err := Find(p.Image, Options{opts.MinSize / p.factor(), opts.MaxSize / p.factor()})
	for i := range faces {
		faces[i] = faces[i].scaled(p.factor())
	}
	return faces, err
}

// Align is the function [Align], with the eyes in the original's pixels.
func (p Photograph) Align(eyes Eyes, rows, cols int) (*imageset.Image, error) {
	return Align(p.Image, eyes.scaled(1/p.factor()), rows, cols)
}
