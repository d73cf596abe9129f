// Package tiff decodes the first picture in a TIFF or BigTIFF file.
//
// It replaces golang.org/x/image/tiff, which refuses much that Pillow and OpenCV write, and misreads
// planar files and FillOrder 2. Decompression is left to the standard and x/image packages.
package tiff

import (
	"errors"
	"fmt"
	"image"
)

// UnsupportedError names a feature of a valid file that cannot be read.
type UnsupportedError string

func (e UnsupportedError) Error() string { return string(e) }

// Values of PhotometricInterpretation and of SampleFormat.
const (
	whiteIsZero, blackIsZero, rgb, palette, cmyk, yCbCr = 0, 1, 2, 3, 5, 6
	unsigned, signed, float                             = 1, 2, 3
)

// layout says how samples are stored. They lie in blocks, which are strips or tiles. Each block has either
// all the samples of its pixels or, in a planar file, one of them.
type layout struct {
	directory
	width, height            int
	photometric, compression int
	samples, colours         int // of a pixel: all, and those before any extra ones
	depth, format            int // of a sample: bits, and SampleFormat

	tiled                   bool
	blockWidth, blockHeight int
	across, down, planes    int // counts of blocks
	interleaved             int // samples of a pixel in one block
	rowBytes                int // in a block
}

// Measure returns the size that the header claims, and the bytes a pixel that Decode allocates.
func Measure(data []byte) (size image.Point, bytesPerPixel float64, err error) {
	l, err := readLayout(data)
	if err != nil {
		return size, 0, err
	}
	blockRows := float64(l.across) * float64(l.planes) * float64(l.height)
	if l.tiled {
		blockRows *= float64(l.down) * float64(l.blockHeight) / float64(l.height)
	}
	if l.compression == compressedJPEG {
		blockRows += 6 * float64(l.blockHeight) // for a block's own decoder
	}
	return image.Pt(l.width, l.height), blockRows * float64(l.rowBytes) / float64(l.width) / float64(l.height), nil
}

// Orientation returns the value of the tag that EXIF also uses, or 0.
func Orientation(data []byte) uint16 {
	d, _ := readDirectory(data)
	return uint16(d.first(tagOrientation, 0))
}

// Decode returns the first picture, which is an [*image.Gray] or an [*Image]. It allocates what [Measure]
// says, so the caller checks that first.
func Decode(data []byte) (image.Image, error) {
	l, err := readLayout(data)
	if err != nil {
		return nil, err
	}
	raster, err := l.readBlocks()
	if err != nil {
		return nil, err
	}
	if l.photometric == blackIsZero && l.samples == 1 && l.depth == 8 && l.format == unsigned && !l.tiled {
		return &image.Gray{Pix: raster, Stride: l.width, Rect: image.Rect(0, 0, l.width, l.height)}, nil
	}
	return newImage(l, raster)
}

func readLayout(data []byte) (*layout, error) {
	d, err := readDirectory(data)
	if err != nil {
		return nil, err
	}
	l := &layout{
		directory: d, width: d.first(tagWidth, 0), height: d.first(tagHeight, 0),
		photometric: d.first(tagPhotometric, whiteIsZero), compression: d.first(tagCompression, uncompressed),
		samples: d.first(tagSamples, max(1, d.count(tagBits))), depth: d.first(tagBits, 1), format: d.first(tagSampleFormat, unsigned),
	}
	if d.count(tagPhotometric) == 0 && l.samples >= 3 {
		l.photometric = rgb
	}
	if err := l.checkSamples(); err != nil {
		return nil, err
	}
	l.blockWidth, l.blockHeight = l.width, l.height
	if l.tiled = d.count(tagTileWidth) > 0; l.tiled {
		l.blockWidth, l.blockHeight = d.first(tagTileWidth, 0), d.first(tagTileHeight, 0)
	} else if rows := d.first(tagRowsPerStrip, 0); rows > 0 {
		l.blockHeight = min(rows, l.height)
	}
	if min(l.width, l.height, l.blockWidth, l.blockHeight) < 1 {
		return nil, errors.New("the header gives a size of zero")
	}
	if l.tiled && max(l.blockWidth, l.blockHeight) > 1<<16 {
		return nil, UnsupportedError("tiles of that size")
	}
	l.across, l.down = (l.width-1)/l.blockWidth+1, (l.height-1)/l.blockHeight+1
	l.planes, l.interleaved = 1, l.samples
	if d.first(tagPlanar, 1) == 2 {
		l.planes, l.interleaved = l.samples, 1
	}
	l.rowBytes = (l.blockWidth*l.interleaved*l.depth + 7) / 8
	return l, nil
}

// checkSamples refuses what Image cannot interpret, and counts the colours.
func (l *layout) checkSamples() error {
	switch l.photometric {
	case whiteIsZero, blackIsZero, palette:
		l.colours = 1
	case rgb, yCbCr:
		l.colours = 3
	case cmyk:
		l.colours = 4
	default:
		return UnsupportedError(fmt.Sprintf("colour space %d", l.photometric))
	}
	for i := range min(l.samples, 16) {
		if l.value(tagBits, i, l.depth) != l.depth || l.value(tagSampleFormat, i, l.format) != l.format {
			return UnsupportedError("samples of mixed types")
		}
	}
	wide := l.depth == 32 || l.depth == 64
	switch {
	case l.photometric == cmyk && (l.first(tagInkSet, 1) != 1 || l.samples < 4):
		return UnsupportedError("inks other than CMYK")
	case l.samples < l.colours || l.depth == 0:
		return errors.New("too few samples for the colour space")
	case l.samples > 16:
		return UnsupportedError(fmt.Sprintf("%d samples a pixel", l.samples))
	case l.photometric == yCbCr && l.compression != compressedJPEG && l.first(tagSubsampling, 2)*l.value(tagSubsampling, 1, 2) != 1:
		return UnsupportedError("subsampled YCbCr")
	case l.photometric == palette && (l.format != unsigned || l.depth > 16):
		return UnsupportedError("a palette of that size")
	case l.format == unsigned && l.depth <= 16,
		l.format == signed && (l.depth == 8 || l.depth == 16),
		l.format >= unsigned && l.format <= float && wide:
		return nil
	}
	return UnsupportedError(fmt.Sprintf("%d-bit samples of format %d", l.depth, l.format))
}
