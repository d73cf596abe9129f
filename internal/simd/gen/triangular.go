package main

import (
	. "github.com/mmcloughlin/avo/operand"
)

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
