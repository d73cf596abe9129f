package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// lookup keeps each table in registers and permutes it by a vector of codes.
// A code has the given number of bits: codeBits, or 3 where a vector holds only eight entries.
func (x *x86) lookup(t target, name string, height, bits int) {
	codesPerWord := codesPerWord * codeBits / bits
	t.specific(name, lookupSignature)
	sums, codes, outputs, sumStride := pointer("sums"), pointer("codes"), integer("outputs"), t.stride("outputs")
	const tableBytes = 4 * tableSize
	tableStride, blockBytes := GP64(), GP64()
	IMUL3Q(U32(codesPerWord*tableBytes), integer("words"), tableStride)
	IMUL3Q(U32(4*codeBlock), integer("words"), blockBytes)

	pass := func(offset, width int) {
		out, table, code := newRows(sums, sumStride, height), newRows(pointer("tables"), tableStride, height), clone(codes)
		totals, one, factor := t.zeros(height*width), t.constant(1), t.bits(1<<(16-bits))
		while(integer("words"), 1, func() {
			var indexes []vector
			for j := range width {
				indexes = append(indexes, t.load(at(code, offset+j*t.bytes), nil))
				if j*t.bytes%64 == 0 {
					PREFETCHT0(at(code, 2048+offset+j*t.bytes))
				}
			}
			for group := range codesPerWord {
				for i := range height {
					var entries []vector
					for part := 0; part < 4<<bits; part += t.bytes {
						entries = append(entries, t.load(table.at(i, group*tableBytes+part), nil))
					}
					for j, index := range indexes {
						// Some additions are written as FMAs by 1, whose ports the permutations leave idle.
						if v := x.choose(t, entries, index, j == width-1); (i*width+j)%3 == 1 && height > 1 {
							t.fma(totals[i*width+j], v, one)
						} else {
							t.addTo(totals[i*width+j], v)
						}
					}
				}
				// Shifts compete with permutations, so a single row multiplies instead, within each half of the word.
				for j, index := range indexes {
					switch next := (group + 1) * bits; {
					case group == codesPerWord-1:
					case height > 1:
						VPSRLD(U8(bits), index, index)
					case next == 15:
						VPSRLD(U8(next), t.load(at(code, offset+j*t.bytes), nil), index)
					default:
						VPMULHUW(factor, index, index)
					}
				}
			}
			advance(codesPerWord*tableBytes, table.bases...)
			advance(4*codeBlock, code)
		})
		for i, total := range totals {
			to := out.at(i/width, offset+i%width*t.bytes)
			t.store(t.add(total, to), to, nil)
		}
	}
	// cover spans the first n outputs of a block.
	cover := func(n int) {
		width := min(t.panel, n/t.lanes())
		if bits == 3 && n%32 == 0 {
			width = 4
		}
		for offset := 0; offset < 4*n; offset += width * t.bytes {
			pass(offset, width)
		}
	}
	while(outputs, codeBlock, func() {
		cover(codeBlock)
		advance(4*codeBlock, sums)
		ADDQ(blockBytes, codes)
	})
	for _, n := range []int{48, 32, 16} {
		while(outputs, n, func() { cover(n) })
	}
	end()
}

// choose returns the table's entries at the low five bits of index. The last use may overwrite the table.
func (x *x86) choose(t target, table []vector, index vector, last bool) vector {
	if x.avx512 {
		v := table[0]
		if !last {
			v = t.vector()
			VMOVAPS(table[0], v)
		}
		VPERMT2PS(table[1], index, v)
		return v
	}
	var quarters []vector
	for _, quarter := range table {
		quarters = append(quarters, t.vector())
		VPERMPS(quarter, index, quarters[len(quarters)-1])
	}
	for bit := 3; len(quarters) > 1; bit++ {
		high := t.vector()
		VPSLLD(U8(31-bit), index, high)
		for i := range len(quarters) / 2 {
			VBLENDVPS(high, quarters[2*i+1], quarters[2*i], quarters[2*i])
			quarters[i] = quarters[2*i]
		}
		quarters = quarters[:len(quarters)/2]
	}
	return quarters[0]
}

// vnniProducts multiplies four pairs of bytes into a 32-bit sum with one instruction.
func vnniProducts(t target) byteProducts {
	return unsignedCodes(t, func(sum, codes, query vector) { VPDPBUSD(query, codes, sum) })
}

// avx2Products goes through saturating 16-bit sums, so its queries have seven bits.
func avx2Products(t target) byteProducts {
	ones := t.bits(0x00010001)
	return unsignedCodes(t, func(sum, codes, query vector) {
		pairs := t.vector()
		VPMADDUBSW(query, codes, pairs)
		VPMADDWD(ones, pairs, pairs)
		VPADDD(pairs, sum, sum)
	})
}

func unsignedCodes(t target, add func(sum, codes, query vector)) byteProducts {
	return byteProducts{t.broadcast, func(from Mem) vector { return t.load(from, nil) }, t.broadcast, add}
}
