package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
)

// byteProducts is how an instruction set multiplies the four bytes of a query by those of each lane of codes.
type byteProducts struct {
	start, codes, query func(from Mem) vector
	add                 func(sum, codes, query vector)
}

// screens writes the routines of simd.Screen, for one query and for height queries. No query's code is larger than limit.
func (t target) screens(height, limit int, products func(target) byteProducts) {
	fmt.Fprintf(&tables, "s.screens.height, s.screens.width, s.screens.limit = %d, %d, %d\n", height, t.panel*t.lanes(), limit)
	t.screen("one", 1, products)
	t.screen("many", height, products)
}

func (t target) screen(field string, height int, byBytes func(target) byteProducts) {
	const stripBytes, termBytes = 64, 16                       // of one group, and of one query
	const stepAt, radiusAt, thresholdAt, startAt = 0, 4, 8, 12 // offsets in simd.ScreenTerms
	t.begin("s.screens."+field, fmt.Sprint("screen", height), "(scores []T, codes []uint8, groups int, steps, radii, biases []T, queries []int8, "+
		"terms []struct{ Step, Radius, Threshold T; Start int32 }) (first int, hits int)")
	codes, terms, scores := pointer("codes"), pointer("terms"), pointer("scores")
	steps, radii, biases := pointer("steps"), pointer("radii"), pointer("biases")
	row, hits, products := clone(I32(0)), clone(I32(0)), byBytes(t)
	// A panel is one strip of rows, or several if a vector is a whole strip.
	codesOf, skipStrips := func(v int) Mem { return at(codes, v*t.bytes) }, func() {}
	if t.bytes == stripBytes {
		strips := spaced(times(integer("groups"), stripBytes), t.panel)
		codesOf = func(v int) Mem { return strips(codes, v) }
		skipStrips = func() { cpu.loadAddress(codes, codesOf(t.panel-1)) }
	}

	block, done := label("block"), label("done")
	cpu.label(block)
	cpu.jumpIf(row, atLeast, lengthOf("biases"), done)
	sums := make([][]vector, height)
	for q := range sums {
		for range t.panel {
			sums[q] = append(sums[q], products.start(at(terms, q*termBytes+startAt)))
		}
	}
	queries := pointer("queries")
	while(integer("groups"), 1, func() {
		var loaded []vector
		for v := range t.panel {
			loaded = append(loaded, products.codes(codesOf(v)))
		}
		for q := range sums {
			four := products.query(at(queries, 4*q))
			for v, sum := range sums[q] {
				products.add(sum, loaded[v], four)
			}
		}
		advance(stripBytes, codes)
		advance(4*height, queries)
	})

	ofRows := func(array register) Mem { return cpu.offsettable(at(array, 0).Idx(row, 4)) }
	rowSteps, rowRadii, rowBiases := ofRows(steps), ofRows(radii), ofRows(biases)
	for q := height - 1; q >= 0; q-- {
		step, radius := t.factor(at(terms, q*termBytes+stepAt)), t.factor(at(terms, q*termBytes+radiusAt))
		var highest vector
		for v, sum := range sums[q] {
			product := t.mul(t.unary(int32ToFloat, sum), rowSteps.Offset(v*t.bytes))
			score := t.fma(t.fma(t.load(rowBiases.Offset(v*t.bytes), nil), radius, rowRadii.Offset(v*t.bytes)), step, product)
			if t.store(score, at(scores, (q*t.panel+v)*t.bytes), nil); v == 0 {
				highest = score
			} else {
				t.update(maximum, highest, score)
			}
		}
		cpu.shiftIn(hits, cpu.lanesAbove(t, highest, t.broadcast(at(terms, q*termBytes+thresholdAt)), false, nil))
	}
	cpu.jumpIf(hits, notEqual, I32(0), done)
	skipStrips()
	advance(t.panel*t.lanes(), row)
	cpu.jump(block)

	cpu.label(done)
	cpu.move(result(0), row)
	cpu.move(result(1), hits)
	end()
}
