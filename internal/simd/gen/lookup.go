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
// Its codes have so many bits: codeBits, or 3 where a vector holds only eight entries.
func (t target) lookup(name string, height, bits int) {
	codesPerWord := codesPerWord * codeBits / bits
	t.specific(name, "(sums []T, outputs int, tables []T, codes []uint32, words int)")
	sums, codes, outputs, sumStride := pointer("sums"), pointer("codes"), integer("outputs"), t.stride("outputs")
	const tableBytes = 4 * tableSize
	tableStride, blockBytes := GP64(), GP64()
	IMUL3Q(U32(codesPerWord*tableBytes), integer("words"), tableStride)
	IMUL3Q(U32(4*codeBlock), integer("words"), blockBytes)

	pass := func(offset, width int) {
		out, table, code := newRows(sums, sumStride, height), newRows(pointer("tables"), tableStride, height), clone(codes)
		totals, one, factor := t.zeros(height*width), t.constant(1), t.broadcast(t.bits(1<<(16-bits)))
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
						// Some additions go to the multipliers, which permutations leave idle.
						if v := t.choose(entries, index, j == width-1); (i*width+j)%3 == 1 && height > 1 {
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

// tabulateBundles walks the tree of a code's digits, so that each entry takes one addition at most.
func (t target) tabulateBundles(group int, symbols ...int) {
	t.generic(fmt.Sprintf("tabulateBundles%d", group), "(tables, x []T)")
	tables, x := pointer("tables"), pointer("x")
	while(length("x"), group*bundleBytes/t.size, func() {
		for j := 0; j < bundleBytes; j += t.bytes {
			var values []vector
			for i := range group {
				values = append(values, t.load(at(x, i*bundleBytes+j), nil))
			}
			var fill func(sum vector, digit, code int)
			fill = func(sum vector, digit, code int) {
				if digit < 0 {
					t.store(sum, at(tables, code*bundleBytes+j), nil)
					return
				}
				for s, symbol := range symbols {
					next := sum
					if symbol > 0 {
						next = t.add(sum, values[digit])
					} else if symbol < 0 {
						next = t.sub(sum, values[digit])
					}
					fill(next, digit-1, code*len(symbols)+s)
				}
			}
			// Zeros times the values, so that a NaN reaches every entry.
			start := t.zero()
			for _, v := range values {
				t.fma(start, t.zero(), v)
			}
			fill(start, group-1, 0)
		}
		advance(group*bundleBytes, x)
		advance(tableSize*bundleBytes, tables)
	})
	end()
}

// sumCoded keeps the tables in memory, with a sample in each lane.
func (t target) sumCoded() {
	t.generic("sumCoded", "(sums, tables []T, codes []uint32, " + aheadSignature)
	sums, tables, codes := pointer("sums"), pointer("tables"), pointer("codes")
	whilePrefetching(length("codes"), func() {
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
	returnRuns()
	end()
}

func (t target) addPairs() {
	t.generic("addPairs", "(sums, x []T, pairs []uint32, " + aheadSignature)
	sums, x, pairs := pointer("sums"), pointer("x"), pointer("pairs")
	whilePrefetching(length("pairs"), func() {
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
	returnRuns()
	end()
}
