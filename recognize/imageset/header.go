package imageset

import (
	"fmt"
	"image"
	"image/color"

	"github.com/facekern/facekern/recognize/imageset/internal/netpbm"
)

// header is what a file claims, before any pixel is decoded.
type header struct {
	rows, cols    int
	bytesPerPixel float64 // that the decoder allocates, at most
}

func (h header) pixels() int64 { return int64(h.rows) * int64(h.cols) }

func (h header) memory() int64 { return int64(min(float64(h.pixels())*h.bytesPerPixel, 1<<60)) }

// checkHeader refuses a header that is over the limits, or that claims far more pixels than its file could hold.
func (f *format) checkHeader(h header, fileSize int64) error {
	if err := checkPixelCount(h.rows, h.cols); err != nil {
		return err
	}
	if max(h.rows, h.cols) > MaxSide {
		return fmt.Errorf("%w: %dx%d is over the limit of %d pixels a side", ErrTooLarge, h.rows, h.cols, MaxSide)
	}
	// Small images skip this check, since they cost little and the decoder's own error says more.
	if f.pixelsPerByte > 0 && h.pixels() > max(1<<22, f.pixelsPerByte*fileSize) {
		return f.explain(fmt.Errorf("%d bytes cannot hold the %dx%d pixels that the header claims", fileSize, h.rows, h.cols))
	}
	// A decompression bomb: photographs expand about 10 times, and a blank PNG at least 1,000 times.
	const alwaysAllowed, maxExpansion = 128 << 20, 512
	if h.memory() > max(alwaysAllowed, maxExpansion*fileSize) {
		return fmt.Errorf("%w: a file of %d bytes claims %dx%d pixels, which need %d MiB; no photograph is so compressed",
			ErrTooLarge, fileSize, h.rows, h.cols, h.memory()>>20)
	}
	return nil
}

func measuredBy(measure func([]byte) (image.Point, float64, error)) func([]byte) (header, error) {
	return func(data []byte) (header, error) {
		size, bytesPerPixel, err := measure(data)
		return header{size.Y, size.X, bytesPerPixel}, err
	}
}

// netpbmHeader counts 16-bit samples and the picture made of them.
func netpbmHeader(data []byte) (header, error) {
	c, err := netpbm.DecodeConfig(data)
	if c.ColorModel == color.Gray16Model {
		return header{c.Height, c.Width, 4}, err
	}
	return header{c.Height, c.Width, 16}, err
}
