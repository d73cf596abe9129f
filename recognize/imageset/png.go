package imageset

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
)

func decodePNG(data []byte) (image.Image, error) { return png.Decode(bytes.NewReader(data)) }

func pngHeader(data []byte) (header, error) {
	c, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return header{}, err
	}
	const depthAt, interlaceAt = 24, 28
	h := header{c.Height, c.Width, 4}
	// Grey with a transparent level is decoded as RGBA. A chance match only overstates the need.
	grey := (c.ColorModel == color.GrayModel || c.ColorModel == color.Gray16Model) && !bytes.Contains(data, []byte("tRNS"))
	if _, paletted := c.ColorModel.(color.Palette); paletted || grey {
		h.bytesPerPixel = 1
	}
	if data[depthAt] == 16 {
		h.bytesPerPixel *= 2
	}
	if data[interlaceAt] != 0 {
		h.bytesPerPixel *= 2 // the passes are decoded apart and then merged
	}
	return h, nil
}
