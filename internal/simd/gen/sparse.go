package main

import (
	. "github.com/mmcloughlin/avo/operand"
)

// sparseTile keeps one row of C in registers while it adds the rows of B that belong to it.
func (t target) sparseTile() {
	t.generic("sparseTile", "(n int, starts []int, columns []int32, values []float64, b []T, bRow int, c []float64, cRow int, add, backward bool)")
	double := target{t.isa, 8}
	n, m, starts, c, cRow := integer("n"), length("starts"), pointer("starts"), pointer("c"), double.stride("cRow")
	columns, values, b, bRow, next := pointer("columns"), pointer("values"), pointer("b"), t.stride("bRow"), clone(I32(8))
	advance(-1, m)
	whenSet("backward", func() {
		fromLast(m, c, cRow)
		fromLast(m, starts, next)
	})
	double.forWidth(n, func(only []mask) {
		// Float32 rows fill half of each vector, and need a mask of that size.
		last := step{double, 0, nil}
		if only[len(only)-1] != nil {
			last.left = n
		}
		half, halfMask := double.half(), last.narrow().mask()
		while(m, 1, func() {
			sums := double.zeros(len(only))
			whenSet("add", func() {
				for j, sum := range sums {
					double.addTo(sum, double.load(at(c, j*t.bytes), only[j]))
				}
			})
			entry, count := clone(at(starts, 0)), clone(at(starts, 8))
			cpu.update(sub, count, entry)
			while(count, 1, func() {
				row := cpu.loadInt32(at(columns, 0).Idx(entry, 4))
				cpu.update(mul, row, bRow)
				advanceBy(b, row)
				value := double.factor(at(values, 0).Idx(entry, 8))
				for j, sum := range sums {
					if t.size == 8 {
						double.fma(sum, value, double.load(at(row, j*t.bytes), only[j]))
						continue
					}
					var narrowOnly mask
					if only[j] != nil {
						narrowOnly = halfMask
					}
					double.fma(sum, value, double.unary(float32To64, half.load(at(row, j*half.bytes), narrowOnly)))
				}
				advance(1, entry)
			})
			for j, sum := range sums {
				double.store(sum, at(c, j*t.bytes), only[j])
			}
			advanceBy(cRow, c)
			advanceBy(next, starts)
		})
	})
}

func (t target) addCoded() {
	t.specific("addCoded", "(sums []T, codes []uint32, stride, bit int, table uint64, value T)")
	sums, codes, stride := pointer("sums"), pointer("codes"), target{t.isa, 4}.stride("stride")
	shiftToCode, table, value := cpu.rightShift(t, argument("bit")), t.broadcast(argument("table")), t.factor(argument("value"))
	codeMask, pairMask := t.bits(tableSize-1), t.bits(3<<62)
	while(length("sums"), codeBlock, func() {
		for j := 0; j < codeBlock; j += t.lanes() {
			code := cpu.loadWidened(t, at(codes, 4*j))
			shiftToCode(code)
			t.update(and, code, codeMask)
			t.update(addInt64, code, code)
			term := t.binary(and, t.binary(shiftLeftInt64, table, code), pairMask)
			t.store(t.fma(t.load(at(sums, t.size*j), nil), term, value), at(sums, t.size*j), nil)
		}
		advance(codeBlock*t.size, sums)
		advanceBy(stride, codes)
	})
	end()
}
