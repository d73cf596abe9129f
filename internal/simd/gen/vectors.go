package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
)

// unroll is how many vectors a loop takes at a time. Independent sums hide the latency of the additions.
const unroll = 4

func (t target) dot() {
	t.generic("dot", "(x, y []T) T")
	t.reduce(func(sum, x, y vector) { t.fma(sum, x, y) })
}

func (t target) sqDist() {
	t.specific("sqDist", "(x, y []T) T")
	t.reduce(func(sum, x, y vector) {
		d := t.sub(x, y)
		t.fma(sum, d, d)
	})
}

// reduce writes a routine that returns the sum of a term over the elements of x and y.
func (t target) reduce(term func(sum, x, y vector)) {
	x, y, sums := pointer("x"), pointer("y"), t.zeros(unroll)
	t.sweep(length("x"), unroll, func(s step) { term(sums[s.slot], s.read(x), s.read(y)) }, t.advancing(x, y))
	t.storeFirst(t.total(sums...), result(0))
	end()
}

// center computes in float64, whatever the sizes of source and destination.
func (t target) center(to int) {
	t.generic(fmt.Sprintf("center%d", 8*to), fmt.Sprintf("(dst []float%d, src []T, mean []float64, scale float64)", 8*to))
	double := target{t.isa, 8}
	dst, src, mean, scale := pointer("dst"), pointer("src"), pointer("mean"), double.broadcast(argument("scale"))
	run := func(shifted bool) {
		double.sweep(length("src"), unroll, func(s step) {
			v := s.readAs(t.size, src)
			if shifted {
				v = s.sub(v, s.read(mean))
			}
			s.writeAs(to, s.mul(v, scale), dst)
		}, func(n int) {
			advance(n*to, dst)
			advance(n*t.size, src)
			advance(n*8, mean)
		})
		end()
	}
	when(mean, notEqual, I32(0), func() { run(true) })
	run(false)
}

func (t target) accumulate() {
	t.generic("accumulate", "(sum []float64, x []T, weight float64)")
	double := target{t.isa, 8}
	sum, x, weight := pointer("sum"), pointer("x"), double.broadcast(argument("weight"))
	double.sweep(length("x"), unroll, func(s step) {
		s.write(s.fma(s.read(sum), weight, s.readAs(t.size, x)), sum)
	}, func(n int) {
		advance(n*8, sum)
		advance(n*t.size, x)
	})
	end()
}

// moments keeps a few vectors of both sums in registers while it goes down the rows.
func (t target) moments() {
	t.generic("moments", "(sums, squares, shift []float64, x []T, stride int, rows []int)")
	double := target{t.isa, 8}
	sums, squares, shift, x, stride := pointer("sums"), pointer("squares"), pointer("shift"), pointer("x"), t.stride("stride")
	double.sweepRounds(length("sums"), unroll, func(round []step) {
		var first, second, shifts []vector
		for _, s := range round {
			first, second, shifts = append(first, s.read(sums)), append(second, s.read(squares)), append(shifts, s.read(shift))
		}
		rows := pointer("rows")
		while(length("rows"), 1, func() {
			row := clone(at(rows, 0))
			cpu.update(mul, row, stride)
			advanceBy(x, row)
			for i, s := range round {
				v := s.readAs(t.size, row)
				s.update(sub, v, shifts[i])
				s.addTo(first[i], v)
				s.fma(second[i], v, v)
			}
			advance(8, rows)
		})
		for i, s := range round {
			s.write(first[i], sums)
			s.write(second[i], squares)
		}
	}, func(n int) {
		advance(n*8, sums, squares, shift)
		advance(n*t.size, x)
	})
	end()
}

func (t target) multiply() {
	t.generic("multiply", "(dst, x, y []T, add bool)")
	dst, x, y := pointer("dst"), pointer("x"), pointer("y")
	run := func(value func(s step) vector) {
		t.sweep(length("x"), unroll, func(s step) { s.write(value(s), dst) }, t.advancing(dst, x, y))
		end()
	}
	whenSet("add", func() { run(func(s step) vector { return t.fma(s.read(dst), s.read(x), s.read(y)) }) })
	run(func(s step) vector { return t.mul(s.read(x), s.read(y)) })
}

// extremes also sums x·0, which is NaN unless x is finite, because minimum and maximum may drop a NaN.
func (t target) extremes() {
	t.generic("extremes", "(x []T) (low, high T)")
	x, zero, lows, highs, zeroOrNaN := pointer("x"), t.zero(), t.zeros(unroll), t.zeros(unroll), t.zeros(unroll/2)
	t.sweep(length("x"), unroll, func(s step) {
		v := s.read(x)
		if s.slot*t.bytes%64 == 0 { // this is often the first read of the data, and the hardware's prefetch stops at each page
			cpu.prefetch(at(x, 4096+s.slot*t.bytes), 1)
		}
		t.update(minimum, lows[s.slot], v)
		t.update(maximum, highs[s.slot], v)
		t.fma(zeroOrNaN[s.slot/2], v, zero)
	}, t.advancing(x))
	nan := t.total(zeroOrNaN...)
	for i, v := range []vector{t.fold(minimum, lows), t.fold(maximum, highs)} {
		t.addTo(v, nan)
		t.storeFirst(v, result(i))
	}
	end()
}

func (t target) firstAbove() {
	t.specific("firstAbove", "(x, gains, biases []T, threshold T) int")
	gains, biases := pointer("gains"), pointer("biases")
	x, threshold, index, hits, found := pointer("x"), t.broadcast(argument("threshold")), clone(I32(0)), clone(I32(0)), label("found")
	t.sweep(length("x"), unroll, func(s step) {
		cpu.move(hits, cpu.lanesAbove(t, t.fma(s.read(biases), s.read(x), s.read(gains)), threshold, true, s.left))
		cpu.jumpIf(hits, notEqual, I32(0), found)
		advance(t.lanes(), index)
	}, t.advancing(x, gains, biases))
	cpu.move(result(0), length("x"))
	end()

	cpu.label(found)
	cpu.firstLane(hits)
	advanceBy(hits, index)
	cpu.move(result(0), index)
	end()
}
