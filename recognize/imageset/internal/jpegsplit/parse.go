package jpegsplit

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"io"
	"slices"
	"sync"
)

// Markers, from table B.1.
const (
	baselineFrame    = 0xc0
	extendedFrame    = 0xc1
	progressiveFrame = 0xc2
	huffmanTables    = 0xc4
	lastFrame        = 0xcf
	firstRestart     = 0xd0
	lastRestart      = 0xd7
	startOfImage     = 0xd8
	endOfImage       = 0xd9
	startOfScan      = 0xda
	quantization     = 0xdb
	restartInterval  = 0xdd
	jfifApplication  = 0xe0
	adobeApplication = 0xee
)

// maxScans bounds the time, since a scan of a few bytes visits every block. Encoders write about ten.
const maxScans = 256

// file is a parsed JPEG. Its slices share the storage of the data.
type file struct {
	width, height int
	progressive   bool
	components    []component
	maxH, maxV    int
	jfif, adobe   bool
	transformed   bool // Adobe's marker says YCbCr or YCCK
	quantization  [][]byte
	scans         []scan

	// What the next scan will use. A table is its 16 counts of codes and then its symbols.
	tables   [2][4][]byte // DC, then AC
	interval int
}

type component struct {
	id, quantization byte
	h, v             int // sampling factors
}

type scan struct {
	members  []member
	spectral [3]byte // Ss, Se, and Ah with Al
	interval int     // MCUs between restart markers, or 0
	data     []byte
}

// member is one component of a scan, with its Huffman tables.
type member struct {
	component int
	dc, ac    []byte
}

// standardTables are those of annex K.3, which Motion JPEG leaves out. The encoder always writes them.
var standardTables = sync.OnceValue(func() [2][4][]byte {
	var sample bytes.Buffer
	var f file
	_ = jpeg.Encode(&sample, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil)
	_ = f.read(sample.Bytes(), true)
	return f.tables
})

// parse reads the segments of a file, or with headerOnly those before its first scan.
func parse(data []byte, headerOnly bool) (*file, error) {
	f := &file{tables: standardTables()}
	if err := f.read(data, headerOnly); err != nil {
		return nil, err
	}
	if f.components == nil {
		return nil, jpeg.FormatError("no frame")
	}
	return f, nil
}

func (f *file) read(data []byte, headerOnly bool) error {
	for {
		at := nextMarker(data)
		switch {
		case at == len(data) && len(f.scans) > 0 && !f.progressive:
			return nil // no end marker; decoding a sequential scan will detect truncation
		case at == len(data):
			return io.ErrUnexpectedEOF
		}
		marker := data[at+1]
		data = data[at+2:]
		switch {
		case marker == endOfImage, marker == startOfScan && headerOnly:
			return nil
		case marker == startOfImage:
			continue
		case len(data) < 2:
			return io.ErrUnexpectedEOF
		}
		length := int(binary.BigEndian.Uint16(data))
		if length < 2 || length > len(data) {
			return io.ErrUnexpectedEOF
		}
		if err := f.segment(marker, data[2:length], data[length:]); err != nil {
			return err
		}
		data = data[length:]
	}
}

// nextMarker returns the offset of the first marker other than a restart, or len(data).
func nextMarker(data []byte) int {
	for at := 0; ; at++ {
		skip := bytes.IndexByte(data[at:], 0xff)
		if at += skip; skip < 0 || at+1 == len(data) {
			return len(data)
		}
		if next := data[at+1]; next != 0 && next != 0xff && !isRestart(next) {
			return at
		}
	}
}

func isRestart(marker byte) bool { return firstRestart <= marker && marker <= lastRestart }

func (f *file) segment(marker byte, body, rest []byte) error {
	switch {
	case marker == baselineFrame, marker == extendedFrame, marker == progressiveFrame:
		f.progressive = marker == progressiveFrame
		return f.readFrame(body)
	case marker == huffmanTables:
		return f.readTables(body)
	case marker < baselineFrame:
		return jpeg.FormatError("unknown marker")
	case marker <= lastFrame, marker == 0xf7:
		return jpeg.UnsupportedError("arithmetic, lossless or hierarchical coding")
	case marker == startOfScan:
		return f.readScan(body, rest[:nextMarker(rest)])
	case marker == quantization:
		f.quantization = append(f.quantization, body)
	case marker == restartInterval && len(body) == 2:
		f.interval = int(binary.BigEndian.Uint16(body))
	case marker == jfifApplication && bytes.HasPrefix(body, []byte("JFIF\x00")):
		f.jfif = true
	case marker == adobeApplication && bytes.HasPrefix(body, []byte("Adobe")) && len(body) >= 12:
		f.adobe, f.transformed = true, body[11] != 0
	}
	return nil
}

// readFrame follows B.2.2.
func (f *file) readFrame(body []byte) error {
	if f.components != nil || len(body) < 9 || len(body) != 6+3*int(body[5]) {
		return jpeg.FormatError("bad frame header")
	}
	f.height, f.width = int(binary.BigEndian.Uint16(body[1:])), int(binary.BigEndian.Uint16(body[3:]))
	switch {
	case body[0] != 8:
		return jpeg.UnsupportedError("more than 8 bits")
	case f.height == 0:
		return jpeg.UnsupportedError("a height that follows the pixels")
	case body[5] > 4:
		return jpeg.UnsupportedError("number of components")
	}
	for entry := range slices.Chunk(body[6:], 3) {
		c := component{id: entry[0], h: int(entry[1] >> 4), v: int(entry[1] & 15), quantization: entry[2]}
		if min(c.h, c.v) < 1 || max(c.h, c.v) > 4 {
			return jpeg.FormatError("bad sampling factors")
		}
		f.components, f.maxH, f.maxV = append(f.components, c), max(f.maxH, c.h), max(f.maxV, c.v)
	}
	return nil
}

// readTables follows B.2.4.2.
func (f *file) readTables(body []byte) error {
	for len(body) > 0 {
		class, slot, end := body[0]>>4, body[0]&15, 17
		for _, count := range body[1:min(17, len(body))] {
			end += int(count)
		}
		if class > 1 || slot > 3 || end > len(body) {
			return jpeg.FormatError("bad Huffman table")
		}
		f.tables[class][slot], body = body[1:end], body[end:]
	}
	return nil
}

// readScan follows B.2.3.
func (f *file) readScan(body, data []byte) error {
	if len(body) < 6 || len(body) != 4+2*int(body[0]) || body[0] > 4 {
		return jpeg.FormatError("bad scan header")
	}
	if len(f.scans) == maxScans {
		return jpeg.UnsupportedError("hundreds of scans")
	}
	s := scan{spectral: [3]byte(body[len(body)-3:]), interval: f.interval, data: data}
	for entry := range slices.Chunk(body[1:len(body)-3], 2) {
		i := slices.IndexFunc(f.components, func(c component) bool { return c.id == entry[0] })
		if i < 0 || entry[1]>>4 > 3 || entry[1]&15 > 3 {
			return jpeg.FormatError("bad scan header")
		}
		s.members = append(s.members, member{i, f.tables[0][entry[1]>>4], f.tables[1][entry[1]&15]})
	}
	f.scans = append(f.scans, s)
	return nil
}
