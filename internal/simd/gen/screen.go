package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// screens writes the routines of simd.Screen. The wide ones need VNNI, whose one instruction multiplies four pairs
// of bytes into a 32-bit sum. AVX2 goes through saturating 16-bit sums, so its queries have seven bits.
func (t target) screens() {
	height, limit := 4, 64
	if t.wide() {
		height, limit = 6, 127
	}
	fmt.Fprintf(&tables, "s.screens.height, s.screens.width, s.screens.limit = %d, %d, %d\n", height, t.panel*t.lanes(), limit)
	t.screen("one", 1)
	t.screen("many", height)
}

func (t target) screen(name string, height int) {
	const stripBytes, termBytes = 64, 16 // of one group, and of one query
	symbol := fmt.Sprintf("screen%d%s", height, t.name)
	TEXT(symbol, NOSPLIT, "func(scores []float32, codes []uint8, groups int, steps, radii, biases []float32, queries []int8, "+
		"terms []struct{ Step, Radius, Bar float32; Start int32 }) (first int, hits int)")
	Pragma("noescape")
	fmt.Fprintf(&tables, "s.screens.%s = %s\n", name, symbol)
	labels = 0

	codes, terms, scores := pointer("codes"), pointer("terms"), pointer("scores")
	steps, radii, biases := pointer("steps"), pointer("radii"), pointer("biases")
	row, hits, strip := GP64(), GP64(), integer("groups")
	XORQ(row, row)
	XORQ(hits, hits)
	IMUL3Q(I32(stripBytes), strip, strip)
	// An AVX-512 vector is a whole strip, and an AVX2 vector half of one.
	codesOf := func(v int) Mem { return at(codes, v*t.bytes) }
	var ones vector
	threeStrips := GP64()
	if t.wide() {
		LEAQ(Mem{Base: strip, Index: strip, Scale: 2}, threeStrips)
		codesOf = func(v int) Mem {
			return []Mem{{Base: codes}, {Base: codes, Index: strip, Scale: 1}, {Base: codes, Index: strip, Scale: 2}, {Base: codes, Index: threeStrips, Scale: 1}}[v]
		}
	} else {
		ones = t.broadcast(t.bits(0x00010001))
	}

	block, done := label("block"), label("done")
	Label(block)
	CMPQ(row, address(Param("biases").Len()))
	JGE(LabelRef(done))
	sums := make([][]vector, height)
	for q := range sums {
		for range t.panel {
			sums[q] = append(sums[q], t.broadcast(at(terms, q*termBytes+12)))
		}
	}
	queries, groups, group := pointer("queries"), integer("groups"), label("group")
	Label(group)
	var loaded []vector
	for v := range t.panel {
		loaded = append(loaded, t.load(codesOf(v), nil))
	}
	for q := range sums {
		four := t.broadcast(at(queries, 4*q))
		for v, sum := range sums[q] {
			if t.wide() {
				VPDPBUSD(four, loaded[v], sum)
				continue
			}
			pairs := t.vector()
			VPMADDUBSW(four, loaded[v], pairs)
			VPMADDWD(ones, pairs, pairs)
			VPADDD(pairs, sum, sum)
		}
	}
	advance(stripBytes, codes)
	advance(4*height, queries)
	DECQ(groups)
	JNZ(LabelRef(group))

	for q := height - 1; q >= 0; q-- {
		step, radius := t.broadcast(at(terms, q*termBytes)), t.broadcast(at(terms, q*termBytes+4))
		var highest vector
		for v, sum := range sums[q] {
			of := func(array register) Mem { return Mem{Base: array, Index: row, Scale: 4, Disp: v * t.bytes} }
			VCVTDQ2PS(sum, sum)
			VMULPS(of(steps), sum, sum)
			score := t.fma(t.fma(t.load(of(biases), nil), radius, of(radii)), step, sum)
			t.store(score, at(scores, (q*t.panel+v)*t.bytes), nil)
			if v == 0 {
				highest = score
			} else {
				VMAXPS(score, highest, highest)
			}
		}
		const greater = 0x1e
		bar, lanes := t.broadcast(at(terms, q*termBytes+8)), GP32()
		if t.wide() {
			above := K()
			VCMPPS(U8(greater), bar, highest, above)
			KMOVW(above, lanes)
		} else {
			VCMPPS(U8(greater), bar, highest, highest)
			VMOVMSKPS(highest, lanes)
		}
		NEGL(lanes) // sets the carry if any lane is above
		ADCQ(hits, hits)
	}
	TESTQ(hits, hits)
	JNZ(LabelRef(done))
	if t.wide() {
		ADDQ(threeStrips, codes)
	}
	ADDQ(I32(t.panel*t.lanes()), row)
	JMP(LabelRef(block))

	Label(done)
	Store(row, Return("first"))
	Store(hits, Return("hits"))
	end()
}
