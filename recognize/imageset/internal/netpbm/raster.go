package netpbm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

var crlf = []byte("\r\n")

// holds reports whether size bytes are enough for all the rows, without
// overflowing on the largest header.
func (h header) holds(size int) bool {
	return h.rowBytes() <= int64(size/h.height)
}

// rowBytes is exact for a binary raster and a lower bound for a plain one.
func (h header) rowBytes() int64 {
	samples := int64(h.width) * int64(h.depth)
	switch {
	case h.plain:
		return samples
	case h.bitmap:
		return (samples + 7) / 8
	case h.maximum > 255:
		return 2 * samples
	}
	return samples
}

// binaryRaster finds the samples in what follows the header's last word.
// Exactly one byte lies between, since a first sample may look like space.
func (h header) binaryRaster(body []byte, headerHasCRLF bool) ([]byte, error) {
	s := scanner{rest: body}
	if bytes.HasPrefix(body, []byte("#")) {
		s.skipLine()
	}
	if !h.holds(len(s.rest) - 1) {
		return nil, errCutShort
	}
	size, raster := int(h.rowBytes())*h.height, s.rest[1:]
	// A writer that ended its other lines with CRLF ended the last one so too.
	if headerHasCRLF && bytes.HasPrefix(s.rest, crlf) && len(raster) > size {
		raster = raster[1:]
		if len(raster) > size && len(raster)-bytes.Count(raster, crlf) == size {
			return nil, errors.New("the pixels were altered by a change of line endings; copy the file again as binary")
		}
	}
	return raster[:size], nil
}

func (h header) binarySamples(raster []byte) []uint16 {
	samples := make([]uint16, h.width*h.height*h.depth)
	rowBytes := int(h.rowBytes())
	for i := range samples {
		switch {
		case h.bitmap:
			y, x := i/h.width, i%h.width
			samples[i] = uint16(raster[y*rowBytes+x/8] >> (7 - x%8) & 1)
		case h.maximum > 255:
			samples[i] = binary.BigEndian.Uint16(raster[2*i:])
		default:
			samples[i] = uint16(raster[i])
		}
	}
	return samples
}

func (h header) plainSamples(body []byte) ([]uint16, error) {
	if !h.holds(len(body)) {
		return nil, errCutShort
	}
	digits := anyLength
	if h.bitmap {
		digits = 1 // bits need no space between them
	}
	s := scanner{rest: body}
	samples := make([]uint16, h.width*h.height*h.depth)
	for i := 0; i < len(samples) && s.err == nil; i++ {
		sample := s.number(digits)
		if sample > h.maximum {
			return nil, h.errAboveMaximum(sample)
		}
		samples[i] = uint16(sample)
	}
	if s.more() && isDigit(s.rest[0]) {
		s.fail(errors.New("there are more samples than the header says"))
	}
	return samples, s.err
}

func (h header) errAboveMaximum(sample int) error {
	return fmt.Errorf("the sample %d is above the header's maximum of %d", sample, h.maximum)
}
