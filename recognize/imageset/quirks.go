package imageset

import (
	"bytes"
	"image"

	"golang.org/x/image/bmp"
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

// decodeBMP takes an alpha channel of zeros for the padding that many writers
// mean by it.
func decodeBMP(data []byte) (image.Image, error) {
	picture, err := bmp.Decode(bytes.NewReader(data))
	if colour, ok := picture.(*image.NRGBA); ok && isInvisible(colour) {
		for i := 3; i < len(colour.Pix); i += 4 {
			colour.Pix[i] = 0xff
		}
	}
	return picture, err
}

func isInvisible(picture *image.NRGBA) bool {
	for i := 3; i < len(picture.Pix); i += 4 {
		if picture.Pix[i] != 0 {
			return false
		}
	}
	return true
}
