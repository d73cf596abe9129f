package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// sparseTile keeps one row of C in registers while it adds the rows of B that belong to it.
func (t target) sparseTile() {
	t.generic("sparseTile", "(n int, starts []int, columns []int32, values []float64, b []T, bRow int, c []float64, cRow int, add, backward bool)")
	double := target{t.isa, 8}
	n, m, starts, c, cRow := integer("n"), length("starts"), pointer("starts"), pointer("c"), double.stride("cRow")
	columns, values, b, bRow, next := pointer("columns"), pointer("values"), pointer("b"), t.stride("bRow"), clone(I32(8))
	DECQ(m)
	CMPB(argument("backward"), U8(0))
	unless(JE, func() {
		fromLast(m, c, cRow)
		fromLast(m, starts, next)
	})
	double.forWidth(n, func(only []mask) {
		// Float32 rows fill half of each vector, and need a mask of that size.
		last := step{double, 0, nil}
		if only[len(only)-1] != nil {
			last.left = n
		}
		half, halfMask := last.narrow()
		while(m, 1, func() {
			sums := double.zeros(len(only))
			CMPB(argument("add"), U8(0))
			unless(JE, func() {
				for j, sum := range sums {
					double.addTo(sum, double.load(at(c, j*t.bytes), only[j]))
				}
			})
			entry, count, row := clone(at(starts, 0)), clone(at(starts, 8)), GP64()
			SUBQ(entry, count)
			while(count, 1, func() {
				MOVLQSX(Mem{Base: columns, Index: entry, Scale: 4}, row)
				IMULQ(bRow, row)
				ADDQ(b, row)
				value := double.broadcast(Mem{Base: values, Index: entry, Scale: 8})
				for j, sum := range sums {
					if t.size == 8 {
						double.fma(sum, value, double.load(at(row, j*t.bytes), only[j]))
						continue
					}
					var narrowOnly mask
					if only[j] != nil {
						narrowOnly = halfMask
					}
					wide := double.vector()
					VCVTPS2PD(half.load(at(row, j*half.bytes), narrowOnly), wide)
					double.fma(sum, value, wide)
				}
				INCQ(entry)
			})
			for j, sum := range sums {
				double.store(sum, at(c, j*t.bytes), only[j])
			}
			ADDQ(cRow, c)
			ADDQ(next, starts)
		})
	})
}

func (t target) addCoded() {
	t.specific("addCoded", "(sums []T, codes []uint32, stride, bit int, table uint64, value T)")
	const codeBlock = 64
	sums, codes, stride := pointer("sums"), pointer("codes"), target{t.isa, 4}.stride("stride")
	bit, table, value := t.broadcast(argument("bit")), t.broadcast(argument("table")), t.broadcast(argument("value"))
	codeMask, pairMask := t.broadcast(t.bits(31)), t.broadcast(t.bits(3<<62))
	while(length("sums"), codeBlock, func() {
		for j := 0; j < codeBlock; j += t.lanes() {
			v := t.vector()
			VPMOVZXDQ(at(codes, 4*j), v)
			VPSRLVQ(bit, v, v)
			VANDPD(codeMask, v, v)
			VPADDQ(v, v, v)
			VPSLLVQ(v, table, v)
			VANDPD(pairMask, v, v)
			VFMADD213PD(at(sums, t.size*j), value, v)
			t.store(v, at(sums, t.size*j), nil)
		}
		advance(codeBlock*t.size, sums)
		ADDQ(stride, codes)
	})
	end()
}
