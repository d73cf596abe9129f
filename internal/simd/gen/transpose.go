package main

import (
	. "github.com/mmcloughlin/avo/operand"
)

// strip is how many rows transpose takes. Vectors of 16 bytes would write too little to each row of the result.
func (t target) strip() int {
	if t.bytes == 16 {
		return 8
	}
	return t.lanes()
}

// transpose handles one strip of rows. Loads gather 16 bytes from every few rows into one vector, which leaves only shuffles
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
