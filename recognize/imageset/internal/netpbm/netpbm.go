// Package netpbm decodes PBM, PGM, PPM and PAM files (P1 to P7), plain or
// binary, with any maximum up to 65535.
package netpbm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"math"
	"slices"
)

// Sniff reports whether head, the start of a file, is Netpbm. Two letters prove
// little, so it requires a whole header. If head is only a prefix of the file, a
// header that is valid so far is enough.
func Sniff(head []byte, isPrefix bool) bool {
	h, body, err := readHeader(head)
	if err != nil {
		return isPrefix && errors.Is(err, errCutShort)
	}
	s := scanner{rest: body}
	return !h.plain || !s.more() || isDigit(s.rest[0])
}

// DecodeConfig returns the size that the header claims, and whether it is grey or colour.
func DecodeConfig(data []byte) (image.Config, error) {
	h, _, err := readHeader(data)
	model := color.NRGBA64Model
	if h.depth == 1 {
		model = color.Gray16Model
	}
	return image.Config{ColorModel: model, Width: h.width, Height: h.height}, err
}

// Decode returns the first image in data, and may share memory with data. It
// allocates only for samples that data is long enough to hold.
func Decode(data []byte) (image.Image, error) {
	h, body, err := readHeader(data)
	if err == nil {
		err = h.validate()
	}
	if err != nil {
		return nil, err
	}
	if h.plain {
		samples, err := h.plainSamples(body)
		if err != nil {
			return nil, err
		}
		return h.image(samples), nil
	}

	raster, err := h.binaryRaster(body, bytes.Contains(data[:max(0, len(data)-len(body))], crlf))
	if err != nil {
		return nil, err
	}
	if h.depth == 1 && h.maximum == math.MaxUint8 {
		return &image.Gray{Pix: raster, Stride: h.width, Rect: h.bounds()}, nil
	}
	samples := h.binarySamples(raster)
	if largest := int(slices.Max(samples)); largest > h.maximum {
		return nil, h.errAboveMaximum(largest)
	}
	return h.image(samples), nil
}

func (h header) bounds() image.Rectangle { return image.Rect(0, 0, h.width, h.height) }

// image stretches the samples to 16 bits, which loses nothing at any maximum.
func (h header) image(samples []uint16) image.Image {
	maximum := uint32(h.maximum)
	for i, sample := range samples {
		samples[i] = uint16((uint32(sample)*math.MaxUint16 + maximum/2) / maximum)
		if h.bitmap {
			samples[i] = ^samples[i]
		}
	}
	if h.depth == 1 {
		grey := image.NewGray16(h.bounds())
		for i, sample := range samples {
			binary.BigEndian.PutUint16(grey.Pix[2*i:], sample)
		}
		return grey
	}
	colour := image.NewNRGBA64(h.bounds())
	for i := range h.width * h.height {
		pixel := samples[i*h.depth:][:h.depth]
		r, g, b, a := pixel[0], pixel[0], pixel[0], uint16(math.MaxUint16)
		if h.depth >= 3 {
			g, b = pixel[1], pixel[2]
		}
		if h.depth%2 == 0 {
			a = pixel[h.depth-1]
		}
		binary.BigEndian.PutUint64(colour.Pix[8*i:], uint64(r)<<48|uint64(g)<<32|uint64(b)<<16|uint64(a))
	}
	return colour
}
