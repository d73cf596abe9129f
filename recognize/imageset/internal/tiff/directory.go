package tiff

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
)

// Tags, from TIFF 6.0 and its technical notes.
const (
	tagWidth, tagHeight, tagBits           = 256, 257, 258
	tagCompression, tagPhotometric         = 259, 262
	tagFillOrder, tagStripOffsets          = 266, 273
	tagOrientation, tagSamples             = 274, 277
	tagRowsPerStrip, tagStripByteCounts    = 278, 279
	tagPlanar, tagT4Options, tagT6Options  = 284, 292, 293
	tagPredictor, tagColourMap             = 317, 320
	tagTileWidth, tagTileHeight            = 322, 323
	tagTileOffsets, tagTileByteCounts      = 324, 325
	tagInkSet, tagExtraSamples             = 332, 338
	tagSampleFormat, tagJPEGTables         = 339, 347
	tagSubsampling, tagReferenceBlackWhite = 530, 532
)

// integerBytes is the size of the integers in each type of field. A rational is two of them.
var integerBytes = [...]int{1: 1, 3: 2, 4: 4, rational: 4, 6: 1, 7: 1, 8: 2, 9: 4, 16: 8, 17: 8}

const rational = 5

// directory is the first image file directory (IFD). Its fields share the file's storage.
type directory struct {
	file   []byte
	order  binary.ByteOrder
	fields map[int]field
}

type field struct {
	size   int // of one value
	values []byte
}

func readDirectory(file []byte) (directory, error) {
	d := directory{file, binary.LittleEndian, make(map[int]field, 16)}
	if len(file) < 16 {
		return d, io.ErrUnexpectedEOF
	}
	if file[0] == 'M' {
		d.order = binary.BigEndian
	}
	countBytes, offsetBytes := 2, 4
	if d.integer(file[2:4]) == 43 { // BigTIFF
		countBytes, offsetBytes = 8, 8
	}
	entryBytes, start := 4+2*offsetBytes, d.integer(file[offsetBytes:2*offsetBytes])
	count := d.at(start, 1, countBytes)
	if count == nil {
		return d, io.ErrUnexpectedEOF
	}
	entries := d.at(start+countBytes, d.integer(count), entryBytes)
	if entries == nil {
		return d, io.ErrUnexpectedEOF
	}
	for entry := range slices.Chunk(entries, entryBytes) {
		tag, kind := d.integer(entry[:2]), d.integer(entry[2:4])
		if kind >= len(integerBytes) || integerBytes[kind] == 0 || tag > tagReferenceBlackWhite {
			continue
		}
		size, n, value := integerBytes[kind], d.integer(entry[4:4+offsetBytes]), entry[4+offsetBytes:]
		if kind == rational {
			n = 2 * min(n, len(file))
		}
		if n >= 0 && n <= offsetBytes/size {
			d.fields[tag] = field{size, value[:n*size]}
		} else if values := d.at(d.integer(value), n, size); values != nil {
			d.fields[tag] = field{size, values}
		} else if slices.Contains([]int{tagBits, tagSampleFormat, tagExtraSamples, tagJPEGTables}, tag) {
			return d, io.ErrUnexpectedEOF // a default in its place would give other pixels
		}
	}
	return d, nil
}

// at returns n values of the given size from start on, or nil if they pass the end of the file.
func (d directory) at(start, n, size int) []byte {
	if start < 0 || n < 0 || start > len(d.file) || n > (len(d.file)-start)/size {
		return nil
	}
	return d.file[start : start+n*size]
}

// bits returns an unsigned value of 1, 2, 4 or 8 bytes.
func (d directory) bits(value []byte) uint64 {
	switch len(value) {
	case 1:
		return uint64(value[0])
	case 2:
		return uint64(d.order.Uint16(value))
	case 4:
		return uint64(d.order.Uint32(value))
	}
	return d.order.Uint64(value)
}

func (d directory) integer(value []byte) int { return int(min(d.bits(value), math.MaxInt32)) }

func (d directory) count(tag int) int {
	f := d.fields[tag]
	return len(f.values) / max(f.size, 1)
}

// value returns the i-th value of a tag, or absent if it has none.
func (d directory) value(tag, i, absent int) int {
	f := d.fields[tag]
	if i >= len(f.values)/max(f.size, 1) {
		return absent
	}
	return d.integer(f.values[i*f.size:][:f.size])
}

func (d directory) first(tag, absent int) int { return d.value(tag, 0, absent) }
