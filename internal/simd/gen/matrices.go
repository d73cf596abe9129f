package main

import (
	. "github.com/mmcloughlin/avo/operand"
)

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
			if height > 6 { // a narrow product waits for A; if A is transposed, this is what a later strip reads
				ahead := cpu.fix(left.at(0, 384))
				cpu.prefetch(ahead, 1)
				cpu.prefetch(ahead.Offset(64), 1)
			}
			advanceBy(aCol, left.pointers()...)
			advanceBy(bRow, b)
		}
		if height == 12 || height >= 4 && 2*width > t.panel {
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

// substitute keeps one row of the solution in registers while it subtracts the rows before it.
func (t target) substitute() {
	t.specific("substitute", "(m, n int, lower, b []T, bRow int, x []T, backward bool)")
	m, n, lower, b, bRow, x := integer("m"), integer("n"), pointer("lower"), pointer("b"), t.stride("bRow"), pointer("x")
	xRow := clone(I32(t.panel * t.bytes))
	whenSet("backward", func() {
		fromLast(m, b, bRow)
		fromLast(m, x, xRow)
	})
	t.forWidth(n, func(only []mask) {
		solved := clone(I32(0))
		while(m, 1, func() {
			var sums []vector
			for j := range only {
				sums = append(sums, t.load(at(b, j*t.bytes), only[j]))
			}
			row := clone(x)
			while(clone(solved), 1, func() {
				weight := t.factor(at(lower, 0))
				for j, sum := range sums {
					t.fms(sum, weight, at(row, j*t.bytes))
				}
				advance(t.size, lower)
				advanceBy(xRow, row)
			})
			reciprocal := t.factor(at(lower, 0))
			for j, sum := range sums {
				v := t.mul(sum, reciprocal)
				t.store(v, at(row, j*t.bytes), nil)
				t.store(v, at(b, j*t.bytes), only[j])
			}
			advance(t.size, lower)
			advanceBy(bRow, b)
			advance(1, solved)
		})
	})
}

// forWidth writes the rest of a routine once for each number of vectors that n columns of a panel can
// need. body gets a mask for each vector, of which only the last may be partial.
func (t target) forWidth(n register, body func(only []mask)) {
	variant := func(width int, last mask) {
		body(append(make([]mask, width-1), last))
		end()
	}
	when(n, equal, I32(t.panel*t.lanes()), func() { variant(t.panel, nil) })
	for width := 1; width < t.panel; width++ {
		when(n, atMost, I32(t.lanes()), func() { variant(width, t.firstLanes(n)) })
		advance(-t.lanes(), n)
	}
	variant(t.panel, t.firstLanes(n))
}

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

func (t target) copyToPanels() {
	t.generic("copyToPanels", "(dst, src []T, stride, rows, panels int)")
	dst, src, stride, apart := pointer("dst"), pointer("src"), t.stride("stride"), integer("rows")
	times(apart, t.panel*t.bytes)
	while(integer("rows"), 1, func() {
		to, from := clone(dst), clone(src)
		while(integer("panels"), 1, func() {
			for j := range t.panel {
				t.store(t.load(at(from, j*t.bytes), nil), at(to, j*t.bytes), nil)
			}
			advance(t.panel*t.bytes, from)
			advanceBy(apart, to)
		})
		advance(t.panel*t.bytes, dst)
		advanceBy(stride, src)
	})
	end()
}

// strip is how many rows transpose takes. Vectors of 16 bytes would write too little to each row of the result.
func (t target) strip() int {
	if t.bytes == 16 {
		return 8
	}
	return t.lanes()
}

// transpose turns one strip. Loads gather 16 bytes from every few rows into one vector, which leaves only shuffles
// within those 16 bytes.
func (t target) transpose() {
	t.generic("transpose", "(dst []T, dstStride int, src []T, srcStride, cols int)")
	dst, dstStride := pointer("dst"), t.stride("dstStride")
	src := newRows(pointer("src"), t.stride("srcStride"), t.strip())
	side := 16 / t.size
	// square returns side columns of as many rows as a vector has lanes.
	square := func(top int) (vs []vector) {
		for i := range side {
			vs = append(vs, cpu.gather(t, func(part int) Mem { return src.at(top+i+part*side, 0) }))
		}
		// Interleaving the first half of the rows with the second, log₂ side times, transposes them.
		for range side / 2 {
			var next []vector
			for i := range side / 2 {
				next = append(next, t.binary(zipLow, vs[i], vs[i+side/2]), t.binary(zipHigh, vs[i], vs[i+side/2]))
			}
			vs = next
		}
		return vs
	}
	while(integer("cols"), side, func() {
		var squares [][]vector
		for top := 0; top < t.strip(); top += t.lanes() {
			squares = append(squares, square(top))
		}
		for column := range side {
			for i, vs := range squares {
				t.store(vs[column], at(dst, i*t.bytes), nil)
			}
			advanceBy(dstStride, dst)
		}
		advance(16, src.pointers()...)
	})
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
		for range height / t.lanes() { // the diagonal block is whole, and has no mirror image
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

// rotate walks up the panel, carrying the row that two rotations share in registers.
func (t target) rotate() {
	t.specific("rotate", "(panel, turns []T)")
	row, turn, n, rowBytes := pointer("panel"), pointer("turns"), length("turns"), t.panel*t.bytes
	cpu.loadAddress(turn, at(turn, 0).Idx(n, 8))
	advanceBy(times(clone(n), rowBytes/2), row)
	var carry []vector
	for j := range t.panel {
		carry = append(carry, t.load(at(row, j*t.bytes), nil))
	}
	while(n, 2, func() {
		advance(-16, turn)
		advance(-rowBytes, row)
		cos, sin := t.factor(at(turn, 0)), t.factor(at(turn, 8))
		for j, below := range carry {
			above := t.load(at(row, j*t.bytes), nil)
			t.store(t.fma(t.mul(above, sin), below, cos), at(row, rowBytes+j*t.bytes), nil)
			cpu.subtractProductFrom(t, below, sin, t.mul(above, cos))
		}
	})
	for j, v := range carry {
		t.store(v, at(row, j*t.bytes), nil)
	}
	end()
}
