package imageset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"io"
	"slices"

	"github.com/jsummers/gobmp"
	"golang.org/x/image/bmp"
)

// isBMP also requires a small header length, so that text starting with "BM" does not match.
func isBMP(head []byte) bool {
	return len(head) >= 18 && string(head[:2]) == "BM" && binary.LittleEndian.Uint32(head[14:]) < 256 || isDIB(head)
}

// isDIB matches a BMP without its file header, by the length of its info header and its one plane.
func isDIB(head []byte) bool {
	return len(head) >= 40 && magic(0, "\x28\x00\x00\x00", "\x6c\x00\x00\x00", "\x7c\x00\x00\x00")(head) &&
		magic(12, "\x01\x00")(head) && slices.Contains([]uint16{1, 4, 8, 16, 24, 32}, binary.LittleEndian.Uint16(head[14:]))
}

// bmpFile supplies the file header that a DIB lacks, which says where the pixels start.
func bmpFile(data []byte) io.Reader {
	if !isDIB(data) {
		return bytes.NewReader(data)
	}
	const bitFields = 3
	length, depth, compression, colours := uint32(data[0]), data[14], data[16], binary.LittleEndian.Uint32(data[32:])
	if colours == 0 && depth <= 8 {
		colours = 1 << depth
	}
	if compression == bitFields && length == 40 {
		length += 12
	}
	start := binary.LittleEndian.AppendUint32([]byte{'B', 'M', 9: 0}, 14+length+4*colours)
	return io.MultiReader(bytes.NewReader(start), bytes.NewReader(data))
}

func bmpHeader(data []byte) (header, error) {
	c, err := bmp.DecodeConfig(bmpFile(data))
	if errors.Is(err, bmp.ErrUnsupported) {
		c, err = gobmp.DecodeConfig(bmpFile(data))
	}
	if _, paletted := c.ColorModel.(color.Palette); paletted {
		return header{c.Height, c.Width, 1}, err
	}
	return header{c.Height, c.Width, 4}, err
}

// decodeBMP leaves run-length coding, bit fields and old headers to gobmp, which is the slower decoder. It
// treats an all-zero alpha channel as opaque, since many writers use it as padding.
func decodeBMP(data []byte) (image.Image, error) {
	picture, err := bmp.Decode(bmpFile(data))
	if errors.Is(err, bmp.ErrUnsupported) {
		picture, err = gobmp.Decode(strictEOF{bmpFile(data)})
	}
	if colour, ok := picture.(*image.NRGBA); ok && err == nil && isFullyTransparent(colour) {
		for i := 3; i < len(colour.Pix); i += 4 {
			colour.Pix[i] = 0xff
		}
	}
	return picture, err
}

// strictEOF turns io.EOF into io.ErrUnexpectedEOF. Otherwise gobmp leaves the rest of a truncated picture blank.
type strictEOF struct{ io.Reader }

func (r strictEOF) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func isFullyTransparent(picture *image.NRGBA) bool {
	for i := 3; i < len(picture.Pix); i += 4 {
		if picture.Pix[i] != 0 {
			return false
		}
	}
	return true
}
