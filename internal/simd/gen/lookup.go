package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// These follow the constants of the same names in package simd.
const (
	codeBits     = 5
	codesPerWord = 6
	tableSize    = 1 << codeBits
	codeBlock    = 64
	bundleBytes  = 128
)

// lookup keeps each table in registers and permutes it by a vector of codes.
func (t target) lookup(height int) {
	t.specific(fmt.Sprintf("lookup%d", height), "(sums []T, outputs int, tables []T, codes []uint32, words int)")
	sums, codes, outputs, sumStride := pointer("sums"), pointer("codes"), integer("outputs"), t.stride("outputs")
	const tableBytes = 4 * tableSize
	tableStride, blockBytes := GP64(), GP64()
	IMUL3Q(U32(codesPerWord*tableBytes), integer("words"), tableStride)
	IMUL3Q(U32(4*codeBlock), integer("words"), blockBytes)

	pass := func(offset, width int) {
		out, table, code := newRows(sums, sumStride, height), newRows(pointer("tables"), tableStride, height), clone(codes)
		totals, one := t.zeros(height*width), t.constant(1)
		while(integer("words"), 1, func() {
			var indexes []vector
			for j := range width {
				indexes = append(indexes, t.load(at(code, offset+j*t.bytes), nil))
				if height > 1 {
					PREFETCHT0(at(code, 2048+j*t.bytes))
				}
			}
			for group := range codesPerWord {
				for i := range height {
					var entries []vector
					for part := 0; part < tableBytes; part += t.bytes {
						entries = append(entries, t.load(table.at(i, group*tableBytes+part), nil))
					}
					for j, index := range indexes {
						// Some additions go to the multipliers, which permutations leave idle.
						if v := t.choose(entries, index, j == width-1); (i*width+j)%3 == 1 && t.wide() {
							t.fma(totals[i*width+j], v, one)
						} else {
							t.addTo(totals[i*width+j], v)
						}
					}
				}
				for _, index := range indexes {
					if group < codesPerWord-1 {
						VPSRLD(U8(codeBits), index, index)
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

// choose returns the table's entries at the low five bits of index. The last use may spoil the table.
func (t target) choose(table []vector, index vector, last bool) vector {
	if t.wide() {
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
		quarters = append(quarters, t.binary(VPERMPS, nil, index, quarter))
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

// tabulate holds the patterns in registers, a few vectors of the table at a time.
func (t target) tabulate(group int) {
	t.specific(fmt.Sprintf("tabulate%d", group), "(tables, x, patterns []T)")
	const width = 2
	for part := 0; part < 4*tableSize; part += width * t.bytes {
		tables, x, from := pointer("tables"), pointer("x"), pointer("patterns")
		var patterns []vector
		for i := range group * width {
			patterns = append(patterns, t.load(at(from, i/width*4*tableSize+part+i%width*t.bytes), nil))
		}
		while(length("x"), group, func() {
			PREFETCHT1(at(x, 1024)) // the caller's next turn at this row
			first := t.broadcast(at(x, 0))
			sums := []vector{t.mul(first, patterns[0])}
			if group != codeBits || !t.wide() { // otherwise the two halves differ only in the last sign
				sums = append(sums, t.mul(first, patterns[1]))
			}
			for i := 1; i < group; i++ {
				v := t.broadcast(at(x, 4*i))
				if i == group-1 && len(sums) < width {
					sums = append(sums, t.vector())
					VMOVAPS(sums[0], sums[1])
				}
				for j, sum := range sums {
					t.fma(sum, v, patterns[i*width+j])
				}
			}
			for j, sum := range sums {
				t.store(sum, at(tables, part+j*t.bytes), nil)
			}
			advance(4*group, x)
			advance(4*tableSize, tables)
		})
	}
	end()
}

// sumCoded keeps the tables in memory, with a sample in each lane.
func (t target) sumCoded() {
	t.generic("sumCoded", "(sums, tables []T, codes []uint32)")
	sums, tables, codes := pointer("sums"), pointer("tables"), pointer("codes")
	while(length("codes"), 1, func() {
		word := GP64()
		MOVL(at(codes, 0), word.As32())
		var totals []vector
		for j := 0; j < bundleBytes; j += t.bytes {
			totals = append(totals, t.load(at(sums, j), nil))
		}
		for group := range codesPerWord {
			entry := GP64()
			RORXQ(U8((group*codeBits-7)&63), word, entry) // 2⁷ bytes to an entry
			ANDQ(U32((tableSize-1)*bundleBytes), entry)
			for j, total := range totals {
				t.addTo(total, Mem{Base: tables, Index: entry, Scale: 1, Disp: group*tableSize*bundleBytes + j*t.bytes})
			}
		}
		for j, total := range totals {
			t.store(total, at(sums, j*t.bytes), nil)
		}
		advance(bundleBytes, sums)
		advance(4, codes)
	})
	end()
}

func (t target) addPairs() {
	t.generic("addPairs", "(sums, x []T, pairs []uint32)")
	sums, x, pairs := pointer("sums"), pointer("x"), pointer("pairs")
	while(length("pairs"), 1, func() {
		from, to := GP64(), GP64()
		MOVBQZX(at(pairs, 0), from)
		MOVL(at(pairs, 0), to.As32())
		SHRQ(U8(8), to)
		SHLQ(U8(7), from)
		SHLQ(U8(7), to)
		for j := 0; j < bundleBytes; j += t.bytes {
			sum := Mem{Base: sums, Index: to, Scale: 1, Disp: j}
			t.store(t.add(t.load(sum, nil), Mem{Base: x, Index: from, Scale: 1, Disp: j}), sum, nil)
		}
		advance(4, pairs)
	})
	end()
}
