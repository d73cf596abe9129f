package tiff

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
)

const full = math.MaxUint16

// Image is a picture that keeps its samples as the file has them, and converts rows on demand. A YCbCr
// picture gives its luma alone.
type Image struct {
	*layout
	raster            []byte
	black, white      float64 // the values of a colour sample that stand for 0 and full
	opaque            float64
	alpha, associated bool // whether the first extra sample is alpha, and the colours are multiplied by it
	palette           []color.RGBA64
}

func newImage(l *layout, raster []byte) (*Image, error) {
	m := &Image{layout: l, raster: raster, white: math.Exp2(float64(l.depth)) - 1}
	if l.samples > l.colours {
		const unspecified, associated, unassociated = 0, 1, 2
		kind := l.first(tagExtraSamples, unassociated) // OpenCV writes alpha without the tag
		m.alpha, m.associated = kind != unspecified, kind == associated
	}
	var err error
	if l.format != unsigned || l.depth > 16 {
		m.white, err = m.findWhite()
	}
	m.opaque = m.white
	switch {
	case l.photometric == palette:
		m.white = full // so that an index is not scaled
		err = m.readPalette()
	case l.photometric == yCbCr && l.compression != compressedJPEG && l.count(tagReferenceBlackWhite) >= 4:
		ratio := func(i int) float64 {
			return float64(l.value(tagReferenceBlackWhite, i, 0)) / float64(max(1, l.value(tagReferenceBlackWhite, i+1, 1)))
		}
		if ratio(2) > ratio(0) {
			m.black, m.white = ratio(0), ratio(2)
		}
	}
	return m, err
}

// findWhite returns the first usual scale that holds the samples, since a file of floats or of wide or
// signed integers does not say which it has. A quarter of the scale is allowed for a filter's overshoot.
func (m *Image) findWhite() (float64, error) {
	low, high, size := math.Inf(1), math.Inf(-1), m.depth/8
	for i := 0; i < len(m.raster); i += size {
		v := m.number(m.raster[i : i+size])
		low, high = min(low, v), max(high, v)
	}
	scales := []float64{1, math.MaxUint8, math.MaxUint16}
	if m.format != float {
		scales = append(scales[1:], math.MaxUint32)
	}
	for _, white := range scales {
		if high <= 1.25*white {
			if low >= -0.25*white {
				return white, nil
			}
			break
		}
	}
	return 0, UnsupportedError(fmt.Sprintf("values from %g to %g, on no usual scale", low, high))
}

// number returns a sample of whole bytes.
func (m *Image) number(sample []byte) float64 {
	switch bits := m.bits(sample); {
	case m.format == unsigned:
		return float64(bits)
	case m.format == signed:
		return float64(int64(bits<<(64-m.depth)) >> (64 - m.depth))
	case m.depth == 32:
		return float64(math.Float32frombits(uint32(bits)))
	default:
		return math.Float64frombits(bits)
	}
}

// readPalette keeps the high bytes, because writers scale 8 bits by either 256 or 257. Some do not scale at all.
func (m *Image) readPalette() error {
	n, shift := m.count(tagColourMap)/3, 0
	if n == 0 {
		return errors.New("the palette is missing")
	}
	for i := range 3 * n {
		if m.value(tagColourMap, i, 0) > math.MaxUint8 {
			shift = 8
			break
		}
	}
	level := func(i int) uint16 { return uint16(m.value(tagColourMap, i, 0)>>shift) * 0x101 }
	m.palette = make([]color.RGBA64, 1<<m.depth)
	for i := range min(n, len(m.palette)) {
		m.palette[i] = color.RGBA64{R: level(i), G: level(n + i), B: level(2*n + i), A: full}
	}
	return nil
}

// Bounds implements [image.Image].
func (m *Image) Bounds() image.Rectangle { return image.Rect(0, 0, m.width, m.height) }

// ColorModel implements [image.Image].
func (m *Image) ColorModel() color.Model { return color.RGBA64Model }

// At implements [image.Image].
func (m *Image) At(x, y int) color.Color {
	var pixel [1]color.RGBA64
	if image.Pt(x, y).In(m.Bounds()) {
		m.Row(pixel[:], x, y)
	}
	return pixel[0]
}

// Row fills dst with the pixels from (x, y) on, which must lie in the picture.
func (m *Image) Row(dst []color.RGBA64, x, y int) {
	if m.photometric == rgb && m.depth == 8 && m.format == unsigned && m.interleaved == 3 && !m.tiled { // the usual photograph
		row := m.raster[y*m.rowBytes+3*x:]
		for i := range dst {
			s := row[3*i : 3*i+3]
			dst[i] = color.RGBA64{R: uint16(s[0]) * 0x101, G: uint16(s[1]) * 0x101, B: uint16(s[2]) * 0x101, A: full}
		}
		return
	}
	const piece = 128
	var s [4][piece]uint16
	var alpha [piece]uint16
	for len(dst) > 0 {
		run := dst[:min(len(dst), piece, m.blockWidth-x%m.blockWidth)]
		for i := range m.colours {
			m.load(s[i][:len(run)], i, x, y, m.black, m.white)
		}
		m.colour(run, s[0][:], s[1][:], s[2][:], s[3][:])
		if m.alpha {
			m.load(alpha[:len(run)], m.colours, x, y, 0, m.opaque)
			for i, c := range run {
				if a := alpha[i]; !m.associated {
					c.R, c.G, c.B = product(c.R, a), product(c.G, a), product(c.B, a)
				}
				c.A = alpha[i]
				run[i] = c
			}
		}
		dst, x = dst[len(run):], x+len(run)
	}
}

// colour makes opaque pixels of the samples of each channel.
func (m *Image) colour(dst []color.RGBA64, first, second, third, fourth []uint16) {
	for i := range dst {
		switch v := first[i]; m.photometric {
		case rgb:
			dst[i] = color.RGBA64{R: v, G: second[i], B: third[i], A: full}
		case palette:
			dst[i] = m.palette[v]
		case cmyk:
			paper := ^fourth[i]
			dst[i] = color.RGBA64{R: product(^v, paper), G: product(^second[i], paper), B: product(^third[i], paper), A: full}
		case whiteIsZero:
			dst[i] = color.RGBA64{R: ^v, G: ^v, B: ^v, A: full}
		default:
			dst[i] = color.RGBA64{R: v, G: v, B: v, A: full}
		}
	}
}

func product(a, b uint16) uint16 { return uint16((uint32(a)*uint32(b) + full/2) / full) }

// load fills dst with one sample of the pixels from (x, y) on, within one block, on the scale 0–full.
func (m *Image) load(dst []uint16, sample, x, y int, black, white float64) {
	block := y/m.blockHeight*m.across + x/m.blockWidth
	row := m.raster[sample/m.interleaved*m.planeBytes()+(block*m.blockHeight+y%m.blockHeight)*m.rowBytes:]
	first, step := x%m.blockWidth*m.interleaved+sample%m.interleaved, m.interleaved
	if m.depth == 8 && m.format == unsigned && black == 0 && white == math.MaxUint8 {
		for i := range dst {
			dst[i] = uint16(row[first+i*step]) * 0x101
		}
		return
	}
	scale := full / (white - black)
	for i := range dst {
		var v float64
		if at := first + i*step; m.depth%8 == 0 {
			v = m.number(row[at*(m.depth/8):][:m.depth/8])
		} else {
			v = float64(bitsAt(row, at*m.depth, m.depth))
		}
		dst[i] = uint16(min(max(int64((v-black)*scale+0.5), 0), full))
	}
}

// bitsAt returns n bits from the given one on, the most significant first.
func bitsAt(row []byte, start, n int) (v int) {
	for at := start; at < start+n; at++ {
		v = v<<1 | int(row[at/8]>>(7-at%8)&1)
	}
	return v
}
