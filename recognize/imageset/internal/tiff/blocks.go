package tiff

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"math/bits"
	"slices"

	"golang.org/x/image/ccitt"
	"golang.org/x/image/tiff/lzw"

	"github.com/facekern/facekern/recognize/imageset/internal/jpegsplit"
)

// Values of Compression.
const (
	uncompressed, faxGroup3, faxGroup4 = 1, 3, 4
	compressedLZW, compressedJPEG      = 5, 7
	deflate, oldDeflate, packBits      = 8, 32946, 32773
)

// planeBytes is the size of the blocks of one plane. Tiles are stored whole, and the last strip is not.
func (l *layout) planeBytes() int {
	if l.tiled {
		return l.across * l.down * l.blockHeight * l.rowBytes
	}
	return l.height * l.rowBytes
}

// readBlocks returns all the blocks, decompressed, one after another.
func (l *layout) readBlocks() ([]byte, error) {
	offsets, counts := tagStripOffsets, tagStripByteCounts
	if l.count(tagTileOffsets) > 0 {
		offsets, counts = tagTileOffsets, tagTileByteCounts
	}
	if l.count(offsets) < l.planes*l.across*l.down {
		return nil, errors.New("strips or tiles are missing")
	}
	raster, i := make([]byte, l.planes*l.planeBytes()), 0
	for plane := range slices.Chunk(raster, l.planeBytes()) {
		for block := range slices.Chunk(plane, l.blockHeight*l.rowBytes) {
			// Writers misstate the length of a last block. One that is really short fails to fill its rows.
			start := min(l.value(offsets, i, 0), len(l.file))
			stored := l.file[start:]
			stored = stored[:min(l.value(counts, i, len(stored)), len(stored))]
			if err := l.decompress(block, stored); err != nil {
				return nil, err
			}
			if err := l.undoPredictor(block); err != nil {
				return nil, err
			}
			i++
		}
	}
	return raster, nil
}

func (l *layout) decompress(block, stored []byte) error {
	if l.compression == compressedJPEG {
		return l.readJPEG(block, stored)
	}
	if l.first(tagFillOrder, 1) == 2 {
		stored = slices.Clone(stored)
		for i, b := range stored {
			stored[i] = bits.Reverse8(b)
		}
	}
	var r io.Reader = bytes.NewReader(stored)
	var err error
	switch l.compression {
	case uncompressed, 0:
	case packBits:
		return unpackBits(block, stored)
	case compressedLZW:
		if len(stored) > 1 && stored[0] == 0 && stored[1]&1 == 1 {
			return UnsupportedError("LZW from before TIFF 6.0")
		}
		r = lzw.NewReader(r, lzw.MSB, 8)
	case deflate, oldDeflate:
		r, err = zlib.NewReader(r)
	case faxGroup3, faxGroup4:
		r, err = l.faxReader(r, len(block)/l.rowBytes)
	default:
		err = UnsupportedError(fmt.Sprintf("compression %d", l.compression))
	}
	if err != nil {
		return err
	}
	if _, err = io.ReadFull(r, block); err == nil && (l.compression == deflate || l.compression == oldDeflate) {
		// The checksum is verified at the end of the stream, which may follow rows of padding.
		_, err = io.Copy(io.Discard, io.LimitReader(r, int64(l.blockHeight*l.rowBytes)))
	}
	return err
}

func (l *layout) faxReader(r io.Reader, rows int) (io.Reader, error) {
	group, options := ccitt.Group4, tagT6Options
	if l.compression == faxGroup3 {
		group, options = ccitt.Group3, tagT4Options
	}
	if l.first(options, 0) != 0 || l.depth*l.samples != 1 {
		return nil, UnsupportedError("fax coding with options")
	}
	return ccitt.NewReader(r, ccitt.MSB, group, l.blockWidth, rows, &ccitt.Options{Invert: true}), nil
}

// unpackBits follows section 9 of TIFF 6.0.
func unpackBits(block, stored []byte) error {
	for len(block) > 0 && len(stored) > 1 {
		switch n := int(int8(stored[0])); {
		case n >= 0:
			run := stored[1:min(n+2, len(stored))]
			block, stored = block[copy(block, run):], stored[1+len(run):]
		case n == -128:
			stored = stored[1:]
		default:
			run := block[:min(1-n, len(block))]
			for i := range run {
				run[i] = stored[1]
			}
			block, stored = block[len(run):], stored[2:]
		}
	}
	if len(block) > 0 {
		return io.ErrUnexpectedEOF
	}
	return nil
}

// readJPEG follows technical note 2. The tables that all blocks share are a JPEG file with no picture.
func (l *layout) readJPEG(block, stored []byte) error {
	if l.depth != 8 || l.photometric == yCbCr && l.planes > 1 {
		return UnsupportedError("planar YCbCr or more than 8 bits in JPEG")
	}
	n, rows := l.interleaved, len(block)/l.rowBytes
	if l.photometric == yCbCr && l.samples == 3 {
		n = 1 // only luma is used
	}
	tables := bytes.TrimSuffix(l.fields[tagJPEGTables].values, []byte("\xff\xd9"))
	// Some writers round a strip up to whole blocks of JPEG's own.
	planes, err := jpegsplit.Planes(slices.Concat(tables, stored), n, image.Pt(l.blockWidth+16, l.blockHeight+16))
	if err != nil {
		return err
	}
	for i, plane := range planes {
		if plane.Rect.Dx() < l.blockWidth || plane.Rect.Dy() < rows {
			return errors.New("a JPEG block is too small")
		}
		for y := range rows {
			for x, sample := range plane.Pix[y*plane.Stride:][:l.blockWidth] {
				block[y*l.rowBytes+x*l.interleaved+i] = sample
			}
		}
	}
	return nil
}

// undoPredictor follows section 14 of TIFF 6.0, and technical note 3 for floating point. As in libtiff, the
// tag counts only with LZW and Deflate.
func (l *layout) undoPredictor(block []byte) error {
	const none, horizontal, floating = 1, 2, 3
	predictor, size := l.first(tagPredictor, none), l.depth/8
	if predictor <= none || l.compression != compressedLZW && l.compression != deflate && l.compression != oldDeflate {
		return nil
	}
	if predictor > floating || l.depth%8 != 0 {
		return UnsupportedError(fmt.Sprintf("predictor %d on %d bits", predictor, l.depth))
	}
	var shuffled []byte
	for row := range slices.Chunk(block, l.rowBytes) {
		if predictor == horizontal {
			l.accumulate(row, size)
			continue
		}
		// The row holds the most significant byte of every sample, then the next, and so on.
		l.accumulate(row, 1)
		shuffled = append(shuffled[:0], row...)
		for i, b := range shuffled {
			sample, rank := i%(len(row)/size), i/(len(row)/size)
			if l.order == binary.LittleEndian {
				rank = size - 1 - rank
			}
			row[sample*size+rank] = b
		}
	}
	return nil
}

// accumulate adds to each integer of the given size the one a pixel before it.
func (l *layout) accumulate(row []byte, size int) {
	step := l.interleaved * size
	if size == 1 {
		for i := step; i < len(row); i++ {
			row[i] += row[i-step]
		}
		return
	}
	for i := step; i < len(row); i += size {
		switch sum := l.bits(row[i:i+size]) + l.bits(row[i-step:][:size]); size {
		case 2:
			l.order.PutUint16(row[i:], uint16(sum))
		case 4:
			l.order.PutUint32(row[i:], uint32(sum))
		default:
			l.order.PutUint64(row[i:], sum)
		}
	}
}
