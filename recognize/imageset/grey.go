package imageset

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/facekern/facekern/recognize/imageset/internal/tiff"
)

const (
	white  = 255
	opaque = 0xffff
	// to16Bits takes an 8-bit sample to the 16 bits that package color counts in.
	to16Bits = 0x101
)

// FromImage converts a decoded picture to grey: Rec. 601 luma, composited over
// white where it is transparent.
func FromImage(picture image.Image) (*Image, error) {
	if picture == nil {
		return nil, fmt.Errorf("%w: nil", ErrNotImage)
	}
	bounds := picture.Bounds()
	if err := checkPixelCount(bounds.Dy(), bounds.Dx()); err != nil {
		return nil, err
	}
	return newPicture(picture, 0).whole(), nil
}

// rowConverter returns a function that fills row with the pixels from (x, y)
// on. Each type that a decoder returns has a loop free of interface calls.
func rowConverter(picture image.Image) func(row []float32, x, y int) {
	switch p := picture.(type) {
	case *image.Gray:
		return func(row []float32, x, y int) { lookUp(row, p.Pix[p.PixOffset(x, y):], &greyLevels) }
	case *image.YCbCr:
		return func(row []float32, x, y int) { lookUp(row, p.Y[p.YOffset(x, y):], &greyLevels) }
	case *image.Paletted:
		var levels [256]float32
		for i, c := range p.Palette[:min(len(p.Palette), len(levels))] {
			levels[i] = greyOf(c)
		}
		return func(row []float32, x, y int) { lookUp(row, p.Pix[p.PixOffset(x, y):], &levels) }
	case *image.Gray16:
		return func(row []float32, x, y int) {
			pix := p.Pix[p.PixOffset(x, y):]
			for i := range row {
				v := uint32(binary.BigEndian.Uint16(pix[2*i:]))
				row[i] = float32(luma(v, v, v))
			}
		}
	case *image.RGBA:
		return func(row []float32, x, y int) {
			for i := range row {
				row[i] = greyOfPremultiplied(fourBytes(p.Pix, p.PixOffset(x+i, y)))
			}
		}
	case *image.NRGBA:
		return func(row []float32, x, y int) {
			for i := range row {
				row[i] = greyOfStraight(fourBytes(p.Pix, p.PixOffset(x+i, y)))
			}
		}
	case *image.RGBA64:
		return func(row []float32, x, y int) {
			for i := range row {
				row[i] = greyOfPremultiplied(fourWords(p.Pix, p.PixOffset(x+i, y)))
			}
		}
	case *image.NRGBA64:
		return func(row []float32, x, y int) {
			for i := range row {
				row[i] = greyOfStraight(fourWords(p.Pix, p.PixOffset(x+i, y)))
			}
		}
	case *image.NYCbCrA:
		return func(row []float32, x, y int) {
			for i := range row {
				v := uint32(p.Y[p.YOffset(x+i, y)]) * to16Bits
				row[i] = greyOfStraight(v, v, v, uint32(p.A[p.AOffset(x+i, y)])*to16Bits)
			}
		}
	case *tiff.Image:
		var pixels []color.RGBA64
		return func(row []float32, x, y int) {
			pixels = slices.Grow(pixels[:0], len(row))[:len(row)]
			p.Row(pixels, x, y)
			for i, c := range pixels {
				row[i] = greyOfPremultiplied(c.RGBA())
			}
		}
	case *image.CMYK:
		return func(row []float32, x, y int) {
			for i := range row {
				row[i] = greyOfPremultiplied(p.CMYKAt(x+i, y).RGBA())
			}
		}
	}
	return func(row []float32, x, y int) {
		for i := range row {
			row[i] = greyOf(picture.At(x+i, y))
		}
	}
}

// greyLevels maps a byte to its float32, since a table lookup is faster than a conversion.
var greyLevels = func() (levels [256]float32) {
	for i := range levels {
		levels[i] = float32(i)
	}
	return levels
}()

func lookUp(row []float32, indices []byte, levels *[256]float32) {
	for i, index := range indices[:len(row)] {
		row[i] = levels[index]
	}
}

func fourBytes(pix []byte, at int) (r, g, b, a uint32) {
	p := pix[at : at+4]
	return uint32(p[0]) * to16Bits, uint32(p[1]) * to16Bits, uint32(p[2]) * to16Bits, uint32(p[3]) * to16Bits
}

func fourWords(pix []byte, at int) (r, g, b, a uint32) {
	p := binary.BigEndian.Uint64(pix[at:])
	return uint32(p >> 48), uint32(uint16(p >> 32)), uint32(uint16(p >> 16)), uint32(uint16(p))
}

// luma is Rec. 601: 0.299·R + 0.587·G + 0.114·B, from 16 bits to 0–255. It sums in integers,
// so that grey saved as colour comes back exactly.
func luma(r, g, b uint32) float64 {
	return float64(299*r+587*g+114*b) * (1.0 / (1000 * to16Bits))
}

func greyOf(c color.Color) float32 { return greyOfPremultiplied(c.RGBA()) }

// greyOfPremultiplied composites a colour with premultiplied alpha over white.
func greyOfPremultiplied(r, g, b, a uint32) float32 {
	// A colour above its alpha is invalid, but files and callers have them.
	return float32(luma(min(r, a), min(g, a), min(b, a)) + float64(opaque-a)*(1.0/to16Bits))
}

// greyOfStraight composites a colour with straight alpha over white.
func greyOfStraight(r, g, b, a uint32) float32 {
	if a == opaque {
		return float32(luma(r, g, b))
	}
	return float32(white + (luma(r, g, b)-white)*float64(a)*(1.0/opaque))
}
