package main

import (
	. "github.com/mmcloughlin/avo/operand"
)

// tile writes the GEMM micro-kernel. It keeps a strip of C in registers, and adds one rank-1 update for each step of k.
func (t target) tile() {
	t.generic("tile", "(m, n, k int, alpha T, a []T, aRow, aCol int, b []T, bRow int, c []T, cRow int, add bool, "+aheadSignature)
	m, n, a, c := integer("m"), integer("n"), pointer("a"), pointer("c")
	aRow, aCol, bRow, cRow := t.stride("aRow"), t.stride("aCol"), t.stride("bRow"), t.stride("cRow")

	// strip computes some rows of C, each a vector for each mask.
	strip := func(height int, only []mask) {
		width := len(only)
		sums := t.zeros(height * width)
		ahead := clone(c)
		for range height {
			for j := 0; j < width*t.bytes; j += 64 {
				cpu.prefetch(at(ahead, j), 1)
			}
			advanceBy(cRow, ahead)
		}
		left, b := newRows(a, aRow, height), pointer("b")
		multiply := func() {
			var right []vector
			for j := range width {
				right = append(right, t.load(at(b, j*t.bytes), only[j]))
			}
			for i := range height {
				x := t.factor(left.at(i, 0))
				for j := range width {
					t.fma(sums[i*width+j], x, right[j])
				}
			}
			if height > 6 { // a narrow product is bound by loading A; if A is transposed, this is what a later strip reads
				ahead := cpu.offsettable(left.at(0, 384))
				cpu.prefetch(ahead, 1)
				cpu.prefetch(ahead.Offset(64), 1)
			}
			advanceBy(aCol, left.pointers()...)
			advanceBy(bRow, b)
		}
		if fullStrip := height == 12 || height >= 4 && 2*width > t.panel; fullStrip {
			whilePrefetching(integer("k"), multiply)
		} else {
			while(integer("k"), 1, multiply)
		}
		alpha := t.broadcast(argument("alpha"))
		finish := func(value func(sum vector, old Mem, only mask) vector) {
			for i := range height {
				for j := range width {
					to := at(c, j*t.bytes)
					t.store(value(sums[i*width+j], to, only[j]), to, only[j])
				}
				advanceBy(cRow, c)
			}
		}
		stored := label("stored")
		whenSet("add", func() {
			finish(func(sum vector, old Mem, only mask) vector { return t.fma(t.load(old, only), sum, alpha) })
			cpu.jump(stored)
		})
		finish(func(sum vector, _ Mem, _ mask) vector { return t.mul(sum, alpha) })
		cpu.label(stored)
		advanceRows(a, aRow, height)
	}
	t.forWidth(n, func(only []mask) {
		heights := []int{6, 4, 2, 1}
		if 2*len(only) <= t.panel { // six narrow rows have too few sums to hide the latency of the multiplications
			heights = []int{12, 6, 4, 2, 1}
		}
		for _, height := range heights {
			while(m, height, func() { strip(height, only) })
		}
		returnRuns()
	})
}

func (t target) copyToPanels() {
	t.generic("copyToPanels", "(dst, src []T, stride, rows, panels int)")
	dst, src, stride, panelStride := pointer("dst"), pointer("src"), t.stride("stride"), integer("rows")
	times(panelStride, t.panel*t.bytes)
	while(integer("rows"), 1, func() {
		to, from := clone(dst), clone(src)
		while(integer("panels"), 1, func() {
			for j := range t.panel {
				t.store(t.load(at(from, j*t.bytes), nil), at(to, j*t.bytes), nil)
			}
			advance(t.panel*t.bytes, from)
			advanceBy(panelStride, to)
		})
		advance(t.panel*t.bytes, dst)
		advanceBy(stride, src)
	})
	end()
}
