package imageset

import (
	"bytes"
	"image"

	"golang.org/x/image/webp"
)

// decodeWebP stretches lossy WebP's luma from 16–235 to the 0–255 that
// image.YCbCr stands for.
func decodeWebP(data []byte) (image.Image, error) {
	picture, err := webp.Decode(bytes.NewReader(data))
	var luma []byte
	switch picture := picture.(type) {
	case *image.YCbCr:
		luma = picture.Y
	case *image.NYCbCrA:
		luma = picture.Y
	}
	for i, y := range luma {
		luma[i] = byte((min(max(int(y)-16, 0), 219)*255 + 219/2) / 219)
	}
	return picture, err
}

func webpHeader(data []byte) (header, error) {
	c, err := webp.DecodeConfig(bytes.NewReader(data))
	if magic(12, "VP8 ")(data) { // lossy, with no alpha
		return header{c.Height, c.Width, 1.5}, err
	}
	return header{c.Height, c.Width, 8}, err
}
