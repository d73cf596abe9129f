// Package jpegsplit reads the JPEG files that image/jpeg cannot, by handing it each component as a grey
// file of its own. That covers any sampling factors, restart markers in scans of one subsampled component
// (which image/jpeg miscounts), and files with no Huffman tables or no end marker.
//
// Section numbers are those of ITU-T T.81.
package jpegsplit

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"

	"golang.org/x/image/draw"
)

// Measure returns the size that the header claims, and the bytes a pixel that Decode allocates.
func Measure(data []byte) (size image.Point, bytesPerPixel float64, err error) {
	f, err := parse(data, true)
	if err != nil {
		return size, 0, err
	}
	for i, c := range f.components {
		samples := float64(c.h*c.v) / float64(f.maxH*f.maxV)
		if !f.progressive {
			bytesPerPixel += samples
		} else if i == 0 || !f.hasLuma() {
			bytesPerPixel += 5 * samples // a 32-bit coefficient, and then the sample
		}
		if samples < 1 && (i == 0 || !f.hasLuma()) {
			bytesPerPixel++ // enlarged
		}
	}
	if !f.hasLuma() {
		bytesPerPixel += 4
	}
	return image.Pt(f.width, f.height), bytesPerPixel, nil
}

// Decode returns the picture in a JPEG file, or only its luma if the file stores that.
func Decode(data []byte) (image.Image, error) {
	f, err := parse(data, true)
	if err != nil {
		return nil, err
	}
	// Splitting a progressive file avoids storing its chroma coefficients, so it is never read whole.
	if len(f.components) == 1 || f.hasLuma() && !f.progressive {
		if picture, err := jpeg.Decode(bytes.NewReader(data)); err == nil {
			return picture, nil
		}
	}
	if f, err = parse(data, false); err != nil {
		return nil, err
	}
	switch n := len(f.components); {
	case f.hasLuma():
		return f.plane(0)
	case n != 3 && n != 4:
		return nil, jpeg.UnsupportedError("number of components")
	}
	planes, err := f.planes(len(f.components))
	if err != nil {
		return nil, err
	}
	return f.merge(planes), nil
}

// Planes returns the first n components as they are stored, each at the full size. It refuses a picture
// that is larger than limit on either side.
func Planes(data []byte, n int, limit image.Point) ([]*image.Gray, error) {
	f, err := parse(data, false)
	if err != nil {
		return nil, err
	}
	if f.width > limit.X || f.height > limit.Y || len(f.components) < n {
		return nil, jpeg.FormatError("the frame is not of the size that its container gives")
	}
	return f.planes(n)
}

func (f *file) planes(n int) (planes []*image.Gray, err error) {
	planes = make([]*image.Gray, n)
	for i := range planes {
		if planes[i], err = f.plane(i); err != nil {
			return nil, err
		}
	}
	return planes, nil
}

// plane decodes a component, and interpolates it if it is subsampled.
func (f *file) plane(i int) (*image.Gray, error) {
	data, err := f.greyFile(i)
	if err != nil {
		return nil, err
	}
	picture, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	stored, c := picture.(*image.Gray), f.components[i]
	if c.h == f.maxH && c.v == f.maxV {
		return stored, nil
	}
	full := image.NewGray(image.Rect(0, 0, f.width, f.height))
	covered := image.Rect(0, 0, ceilDiv(stored.Rect.Dx()*f.maxH, c.h), ceilDiv(stored.Rect.Dy()*f.maxV, c.v))
	draw.ApproxBiLinear.Scale(full, covered, stored, stored.Rect, draw.Src, nil)
	return full, nil
}

// hasLuma reports whether the file is grey or YCbCr, by the rules of libjpeg.
func (f *file) hasLuma() bool {
	c := f.components
	switch {
	case len(c) != 3:
		return len(c) == 1
	case f.jfif:
		return true
	case f.adobe:
		return f.transformed
	}
	return c[0].id != 'R' || c[1].id != 'G' || c[2].id != 'B'
}

// merge makes a picture of RGB, CMYK or YCCK planes. Ink is stored inverted, as Photoshop does it.
func (f *file) merge(planes []*image.Gray) image.Image {
	picture := image.NewCMYK(image.Rect(0, 0, f.width, f.height))
	for y := range f.height {
		for x := range f.width {
			s := [4]uint8{3: 0xff}
			for i, plane := range planes {
				s[i] = plane.Pix[y*plane.Stride+x]
			}
			ink := color.CMYK{C: ^s[0], M: ^s[1], Y: ^s[2], K: ^s[3]}
			if f.transformed {
				ink.C, ink.M, ink.Y = color.YCbCrToRGB(s[0], s[1], s[2])
			}
			picture.SetCMYK(x, y, ink)
		}
	}
	return picture
}
