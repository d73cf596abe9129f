package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
)

// consecutive returns n vectors with the numbers from first on, as TBL and LD4 need them.
func (a *arm64) consecutive(t target, first, n int) (vs []vector) {
	for i := range n {
		vs = append(vs, t.vector())
		a.pinned[vs[i].ID()] = first + i
	}
	return vs
}

// lookup picks bytes, because TBL has no wider form. It first rewrites each table as four planes, one for each byte of
// an entry. A plane fits two registers, and gives that byte for 16 outputs at once.
func (a *arm64) lookup(t target) {
	t.specific("lookup1", lookupSignature)
	const tableBytes, outputs = 4 * tableSize, 16
	bytes, plane := a.consecutive(t, 0, 8), a.consecutive(t, 8, 2)
	loadBytes := func(from Mem, to []vector) {
		a.emit("VLD4 (R%d), [V%d.B16, V%d.B16, V%d.B16, V%d.B16]", a.addressOf(from), to[0], to[1], to[2], to[3])
	}
	table := pointer("tables")
	while(times(integer("words"), codesPerWord), 1, func() {
		loadBytes(at(table, 0), bytes)
		loadBytes(at(table, tableBytes/2), bytes[4:])
		for i, v := range bytes {
			t.store(v, at(table, i%4*tableSize+i/4*t.bytes), nil)
		}
		advance(tableBytes, table)
	})

	sums, codes, left, low := pointer("sums"), pointer("codes"), integer("outputs"), t.bits(0x01010101*(tableSize-1))
	bytesAt := func(index vector, from Mem) vector {
		picked := t.vector()
		a.emit(fmt.Sprintf("FLDPQ %d(R%%d), (F%%d, F%%d)", from.Disp), from.Base, plane[0], plane[1])
		a.emit("VTBL V%d.B16, [V%d.B16, V%d.B16], V%d.B16", index, plane[0], plane[1], picked)
		return picked
	}
	sumOutputs := func(codes register) {
		totals, table := t.zeros(outputs/t.lanes()), pointer("tables")
		while(integer("words"), 1, func() {
			loadBytes(at(codes, 0), bytes)
			for group := range codesPerWord {
				index, from := t.binary(and, a.codeBytes(t, bytes, group*codeBits), low), at(table, group*tableBytes)
				lows := a.zip(t, "B16", bytesAt(index, from), bytesAt(index, from.Offset(tableSize)))
				highs := a.zip(t, "B16", bytesAt(index, from.Offset(2*tableSize)), bytesAt(index, from.Offset(3*tableSize)))
				for i := range lows {
					for j, entries := range a.zip(t, "H8", lows[i], highs[i]) {
						t.addTo(totals[2*i+j], entries)
					}
				}
			}
			advance(codesPerWord*tableBytes, table)
			advance(4*codeBlock, codes)
		})
		for j, total := range totals {
			t.store(t.add(total, at(sums, j*t.bytes)), at(sums, j*t.bytes), nil)
		}
		advance(4*outputs, sums)
	}
	inBlock := clone(I32(0))
	while(left, outputs, func() {
		from := clone(codes)
		advanceBy(inBlock, from)
		sumOutputs(from)
		advance(4*outputs, inBlock)
		when(inBlock, equal, I32(4*codeBlock), func() {
			a.move(inBlock, I32(0))
			advanceBy(times(integer("words"), 4*codeBlock), codes)
		})
	})
	end()
}

// codeBytes returns the 8 bits from the given one on of 16 words, which come as planes of bytes. Only a code's worth
// of them is sure to be right.
func (a *arm64) codeBytes(t target, planes []vector, bit int) vector {
	if bit%8 == 0 {
		return planes[bit/8]
	}
	v := t.vector()
	if a.emit(fmt.Sprintf("VUSHR $%d, V%%d.B16, V%%d.B16", bit%8), planes[bit/8], v); bit%8+codeBits > 8 {
		a.emit(fmt.Sprintf("VSLI $%d, V%%d.B16, V%%d.B16", 8-bit%8), planes[bit/8+1], v)
	}
	return v
}

// zip interleaves x and y, in lanes of the given arrangement.
func (a *arm64) zip(t target, lanes string, x, y vector) (halves [2]vector) {
	for i := range halves {
		halves[i] = t.vector()
		a.emit(fmt.Sprintf("VZIP%d V%%d.%[2]s, V%%d.%[2]s, V%%d.%[2]s", i+1, lanes), y, x, halves[i])
	}
	return halves
}

// dotProducts needs the dot-product extension, whose SDOT multiplies four pairs of signed bytes into a 32-bit sum.
func (a *arm64) dotProducts(t target) byteProducts {
	return a.signedCodes(t, t.factor, func(sum, codes, query vector) {
		a.word(0x4f80e000, "sdot v%d.4s, v%d.16b, v%d.4b[0]", sum, codes, query)
	})
}

// widenedProducts goes through 16-bit products, of which two always fit 16 bits.
func (a *arm64) widenedProducts(t target) byteProducts {
	return a.signedCodes(t, t.broadcast, func(sum, codes, query vector) {
		low, high := t.vector(), t.vector()
		a.emit("VSMULL V%d.B8, V%d.B8, V%d.H8", query, codes, low)
		a.emit("VSMULL2 V%d.B16, V%d.B16, V%d.H8", query, codes, high)
		a.emit("VADDP V%d.H8, V%d.H8, V%d.H8", high, low, low)
		a.word(0x4e606800, "sadalp v%d.4s, v%d.8h", sum, low)
	})
}

// signedCodes takes the offset off the codes as it loads them, so the sums start from zero.
func (a *arm64) signedCodes(t target, query func(Mem) vector, add func(sum, codes, query vector)) byteProducts {
	offset := t.bits(0x80808080)
	return byteProducts{func(Mem) vector { return t.zero() }, func(from Mem) vector {
		v := t.load(from, nil)
		a.emit("VEOR V%d.B16, V%d.B16, V%d.B16", offset, v, v)
		return v
	}, query, add}
}
