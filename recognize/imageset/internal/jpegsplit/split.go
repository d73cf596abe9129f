package jpegsplit

import (
	"encoding/binary"
	"image/jpeg"
	"io"
	"math/bits"
	"slices"
)

// plainDC is a Huffman table that gives each size of a DC difference its own value as a 5-bit code.
var plainDC = []byte{4: 16, 16: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// greyFile returns a JPEG file of one component. No coefficient changes, so nothing is lost.
func (f *file) greyFile(i int) ([]byte, error) {
	out := []byte{0xff, startOfImage}
	write := func(marker byte, parts ...[]byte) {
		body := slices.Concat(parts...)
		out = append(append(append(out, 0xff, marker), word(len(body)+2)...), body...)
	}
	for _, tables := range f.quantization {
		write(quantization, tables)
	}
	width, height := f.size(i)
	frame := byte(extendedFrame)
	if f.progressive {
		frame = progressiveFrame
	}
	write(frame, []byte{8}, word(height), word(width), []byte{1, 1, 0x11, f.components[i].quantization})

	for _, s := range f.scans {
		at := slices.IndexFunc(s.members, func(m member) bool { return m.component == i })
		if at < 0 {
			continue
		}
		m := s.members[at]
		if len(s.members) > 1 {
			data, err := f.deinterleave(s, i)
			if err != nil {
				return nil, err
			}
			s.data, s.interval, m.dc = data, 0, plainDC
		}
		for class, table := range [][]byte{m.dc, m.ac} {
			if table != nil {
				write(huffmanTables, []byte{byte(class << 4)}, table)
			}
		}
		write(restartInterval, word(s.interval))
		write(startOfScan, []byte{1, 1, 0}, s.spectral[:])
		out = append(out, s.data...)
	}
	return append(out, 0xff, endOfImage), nil
}

func word(n int) []byte { return binary.BigEndian.AppendUint16(nil, uint16(n)) }

// size returns the samples of a component across and down (A.1.1).
func (f *file) size(i int) (width, height int) {
	return ceilDiv(f.width*f.components[i].h, f.maxH), ceilDiv(f.height*f.components[i].v, f.maxV)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// block is a scan's coded data for 8×8 samples.
type block struct {
	dc int       // the coefficient, or the one bit that refines it
	ac bitReader // at the coded AC coefficients
	n  int       // their length in bits
}

// deinterleave returns a scan of component i alone, with no restarts, and with its DC coded by plainDC. An
// interleaved scan goes by minimum coded units (MCUs, A.2.3), and the result goes by rows of blocks.
func (f *file) deinterleave(s scan, i int) ([]byte, error) {
	if f.progressive && s.spectral[1] != 0 {
		return nil, jpeg.FormatError("interleaved AC scan")
	}
	refines := f.progressive && s.spectral[2]>>4 != 0
	c := f.components[i]
	width, height := f.size(i)
	across := ceilDiv(f.width, 8*f.maxH)
	blocks := make([]block, c.v*across*c.h) // of one row of MCUs

	var out bitWriter
	var predictions [4]int
	in, written, mcu := bitReader{data: s.data}, 0, 0
	for top := 0; top < ceilDiv(height, 8); top += c.v {
		for left := range across {
			if s.interval > 0 && mcu > 0 && mcu%s.interval == 0 {
				in.restart(byte(mcu/s.interval-1) % 8)
				predictions = [4]int{}
			}
			mcu++
			for k, m := range s.members {
				for j := range f.components[m.component].h * f.components[m.component].v {
					b := f.readBlock(&in, m, &predictions[k], refines)
					if m.component == i {
						blocks[(j/c.h*across+left)*c.h+j%c.h] = b
					}
				}
			}
		}
		if in.failed {
			return nil, io.ErrUnexpectedEOF
		}
		// Blocks that only fill out an MCU are dropped.
		for y := range min(c.v, ceilDiv(height, 8)-top) {
			for _, b := range blocks[y*across*c.h:][:ceilDiv(width, 8)] {
				if refines {
					out.write(b.dc, 1)
					continue
				}
				writeDifference(&out, b.dc-written)
				written = b.dc
				for n := b.n; n > 0; n -= 16 {
					out.write(b.ac.read(min(n, 16)), min(n, 16))
				}
			}
		}
	}
	return out.finish(), nil
}

// readBlock follows F.2.2 and G.1.2.1. AC coefficients are skipped, and only their length is recorded.
func (f *file) readBlock(in *bitReader, m member, prediction *int, refines bool) block {
	if refines {
		return block{dc: in.read(1)}
	}
	if size := in.symbol(m.dc) & 15; size > 0 {
		difference := in.read(size)
		if difference < 1<<(size-1) {
			difference -= 1<<size - 1
		}
		*prediction += difference
	}
	b := block{dc: *prediction, ac: *in}
	for k := 1; k < 64 && !f.progressive; k++ {
		symbol := in.symbol(m.ac)
		zeros, size := symbol>>4, symbol&15
		if size == 0 && zeros != 15 { // end of block
			break
		}
		k += zeros
		in.read(size)
	}
	b.n = in.count - b.ac.count
	return b
}

func writeDifference(out *bitWriter, difference int) {
	size := min(bits.Len(uint(max(difference, -difference))), 15)
	if difference < 0 {
		difference--
	}
	out.write(size, 5)
	out.write(difference, size)
}
