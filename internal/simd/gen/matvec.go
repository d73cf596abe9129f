package main

import (
	. "github.com/mmcloughlin/avo/operand"
)

func (t target) mulVec() {
	t.generic("mulVec", "(y, a []T, stride int, x []T)")
	y, m, a, stride := pointer("y"), length("y"), pointer("a"), t.stride("stride")
	for _, height := range []int{6, 2, 1} {
		while(m, height, func() {
			sums, block, x := t.zeros(height), newRows(a, stride, height), pointer("x")
			t.sweep(length("x"), 1, func(s step) {
				only := s.mask()
				v := t.load(at(x, 0), only)
				for i, sum := range sums {
					t.fma(sum, v, t.load(block.at(i, 0), only))
				}
			}, t.advancing(append(block.pointers(), x)...))
			for i, sum := range sums {
				t.storeFirst(t.total(sum), at(y, i*t.size))
			}
			advance(height*t.size, y)
			advanceRows(a, stride, height)
		})
	}
	end()
}

// subtractRows keeps as much of y in registers as it takes to hide the latency of the multiplications.
func (t target) subtractRows() {
	t.specific("subtractRows", "(y, a []T, stride int, weights []T, step, rows int)")
	y, n, a, stride, step := pointer("y"), length("y"), pointer("a"), t.stride("stride"), t.stride("step")
	run := func(only []mask) {
		var sums []vector
		for j := range only {
			sums = append(sums, t.load(at(y, j*t.bytes), only[j]))
		}
		row, weights := clone(a), pointer("weights")
		while(integer("rows"), 1, func() {
			weight := t.factor(at(weights, 0))
			for j, sum := range sums {
				t.fms(sum, weight, t.load(at(row, j*t.bytes), only[j]))
			}
			advanceBy(stride, row)
			advanceBy(step, weights)
		})
		for j, sum := range sums {
			t.store(sum, at(y, j*t.bytes), only[j])
		}
		advance(len(only)*t.bytes, y, a)
	}
	for _, width := range []int{8, 4, 2, 1} {
		while(n, width*t.lanes(), func() { run(make([]mask, width)) })
	}
	when(n, notEqual, I32(0), func() { run([]mask{t.firstLanes(n)}) })
	end()
}

// symMulVec takes as many rows at a time as the registers allow. Each element is read once and used for both triangles.
func (t target) symMulVec() {
	t.specific("symMulVec", "(y, a []T, stride, rows int, x []T)")
	y, a, x, n, stride := pointer("y"), pointer("a"), pointer("x"), length("x"), t.stride("stride")
	height := 2 * t.panel
	while(integer("rows"), height, func() {
		block, xs, ys := newRows(a, stride, height), clone(x), clone(y)
		next := func() { advance(t.bytes, append(block.pointers(), xs, ys)...) }
		sums, weights := t.zeros(height), []vector(nil)
		for range height / t.lanes() { // the diagonal block is whole, and is used only once
			in := t.load(at(xs, 0), nil)
			for i, sum := range sums {
				t.fma(sum, in, block.at(i, 0))
			}
			next()
		}
		for i := range height {
			weights = append(weights, t.factor(at(x, i*t.size)))
		}
		advance(-height, n)
		while(clone(n), t.lanes(), func() {
			in, out := t.load(at(xs, 0), nil), t.load(at(ys, 0), nil)
			for i, sum := range sums {
				v := t.load(block.at(i, 0), nil)
				t.fma(sum, v, in)
				t.fma(out, v, weights[i])
			}
			t.store(out, at(ys, 0), nil)
			next()
		})
		for i, sum := range sums {
			v := t.total(sum)
			t.addTo(v, cpu.loadFirst(t, at(y, i*t.size)))
			t.storeFirst(v, at(y, i*t.size))
		}
		advanceRows(a, stride, height)
		advance(height*t.size, a, x, y)
	})
	end()
}
