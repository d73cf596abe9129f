package main

import (
	"math"

	. "github.com/mmcloughlin/avo/operand"
)

// sturmCounts runs four vectors of shifts at once, which hides the latency of the divisions.
func (t target) sturmCounts() {
	t.specific("sturmCounts", "(counts, shifts, diagonal, squares []T)")
	const shiftCount = 32
	counts, shifts := pointer("counts"), pointer("shifts")
	while(clone(I32(shiftCount)), unroll*t.lanes(), func() {
		diagonal, squares, negative := pointer("diagonal"), pointer("squares"), t.zeros(unroll)
		var pivots []vector
		for range unroll {
			pivots = append(pivots, t.constant(math.Inf(1)))
		}
		while(length("diagonal"), 1, func() {
			d, square := t.broadcast(at(diagonal, 0)), t.broadcast(at(squares, 0))
			for j, pivot := range pivots {
				cpu.binary(t, sub, pivot, t.sub(d, at(shifts, j*t.bytes)), t.div(square, pivot))
				t.update(addInt64, negative[j], cpu.shift(t, pivot, -63))
			}
			advance(t.size, diagonal, squares)
		})
		// Convert the counts to float64: ORing n into the mantissa of 2⁵² gives 2⁵² + n.
		base := t.constant(1 << 52)
		for j, count := range negative {
			t.update(or, count, base)
			t.store(t.sub(count, base), at(counts, j*t.bytes), nil)
		}
		advance(unroll*t.bytes, counts, shifts)
	})
	end()
}

// orElse replaces the lanes of v that lie past the end of a sweep, where a quotient would be 0/0.
func (s step) orElse(v, other vector) vector {
	if only := s.mask(); only != nil {
		cpu.replaceRest(v, other, only)
	}
	return v
}

// distances returns the function that reads δ for a step.
func (t target) distances(poles register) func(step) vector {
	origin, offset, one := t.broadcast(argument("origin")), t.broadcast(argument("offset")), t.constant(1)
	return func(s step) vector { return s.orElse(t.sub(t.sub(s.read(poles), origin), offset), one) }
}

func (t target) secularSums() {
	t.specific("secularSums", "(poles, weights []T, origin, offset T) (below, above, belowSlope, aboveSlope T)")
	poles, weights, sums, zero, one := pointer("poles"), pointer("weights"), t.zeros(4), t.zero(), t.constant(1)
	delta := t.distances(poles)
	t.sweep(length("poles"), 1, func(s step) {
		r := t.div(one, delta(s))
		term := t.mul(r, s.read(weights))
		for side, part := range []vector{t.binary(minimum, term, zero), t.binary(maximum, term, zero)} {
			t.addTo(sums[side], part)
			t.fma(sums[2+side], part, r)
		}
	}, t.advancing(poles, weights))
	for i, sum := range sums {
		t.storeFirst(t.total(sum), result(i))
	}
	end()
}

func (t target) secularVector() {
	t.specific("secularVector", "(dst, poles, z []T, origin, offset T)")
	dst, poles, z := pointer("dst"), pointer("poles"), pointer("z")
	delta := t.distances(poles)
	t.sweep(length("poles"), 1, func(s step) { s.write(t.div(s.read(z), delta(s)), dst) }, t.advancing(dst, poles, z))
	end()
}

func (t target) secularProduct() {
	t.specific("secularProduct", "(poles, origins, offsets []T, x T) T")
	poles, origins, offsets := pointer("poles"), pointer("origins"), pointer("offsets")
	x, one, product := t.broadcast(argument("x")), t.constant(1), t.constant(1)
	t.sweep(length("poles"), 1, func(s step) {
		ratio := t.div(t.sub(t.sub(x, s.read(origins)), s.read(offsets)), t.sub(x, s.read(poles)))
		t.update(mul, product, s.orElse(ratio, one))
	}, t.advancing(poles, origins, offsets))
	t.storeFirst(t.fold(mul, []vector{product}), result(0))
	end()
}
