package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// rowFilters is simd.RowFilters.
const rowFilters = 9

// sumAndDifferenceAt returns the sum and the difference of two vectors in memory.
func (t target) sumAndDifferenceAt(a, b Mem) (sum, difference vector) {
	x, y := t.load(a, nil), t.load(b, nil)
	return t.add(x, y), t.sub(x, y)
}

// convolveRows keeps every filter's sums in registers, for as many vectors of a row as they can hold.
func (t target) convolveRows() {
	t.specific("convolveRows", "(dst []T, apart int, src []T, stride, rows, cols, reach int, taps []T)")
	dst, apart, src, stride := pointer("dst"), t.stride("apart"), pointer("src"), t.stride("stride")
	ADDQ(t.stride("reach"), src)
	while(integer("rows"), 1, func() {
		to, middle, cols := clone(dst), clone(src), integer("cols")
		for _, width := range slices.Compact([]int{t.panel / 2, 1}) {
			while(cols, width*t.lanes(), func() {
				sums, left, right, taps := t.zeros(rowFilters*width), clone(middle), clone(middle), pointer("taps")
				while(length("taps"), rowFilters, func() {
					folded := make([][2]vector, width)
					for j := range folded {
						folded[j][1], folded[j][0] = t.sumAndDifferenceAt(at(left, j*t.bytes), at(right, j*t.bytes))
					}
					for i := range rowFilters {
						tap := t.broadcast(at(taps, i*t.size))
						for j := range folded {
							t.fma(sums[i*width+j], tap, folded[j][max(i, 1)%2])
						}
					}
					advance(-t.size, left)
					advance(t.size, right)
					advance(rowFilters*t.size, taps)
				})
				plane := clone(to)
				for i := range rowFilters {
					for j := range width {
						t.store(sums[i*width+j], at(plane, j*t.bytes), nil)
					}
					ADDQ(apart, plane)
				}
				advance(width*t.bytes, to, middle)
			})
		}
		advance(t.panel*t.bytes, dst)
		ADDQ(stride, src)
	})
	end()
}

// convolveColumns keeps a row's four real convolutions in registers. A filter and its conjugate share them.
func (t target) convolveColumns() {
	t.specific("convolveColumns", "(dst, mirrored []T, stride, rows, cols int, re, im, bias, taps []T, scale T)")
	dst, mirrored, stride, rows := pointer("dst"), pointer("mirrored"), t.stride("stride"), integer("rows")
	re, toIm, bias, rowBytes := pointer("re"), pointer("im"), pointer("bias"), t.panel*t.bytes
	SUBQ(re, toIm)
	halo := length("taps")
	IMUL3Q(I32(rowBytes/2), halo, halo)
	ADDQ(halo, re)
	advance(-rowBytes, re)

	sweepRows := func(only []mask, hasIm bool) {
		while(rows, 1, func() {
			sums := make([]struct{ reEven, reOdd, imEven, imOdd vector }, len(only))
			for j := range sums {
				sums[j].reEven, sums[j].reOdd, sums[j].imEven, sums[j].imOdd = t.load(at(bias, j*t.bytes), nil), t.zero(), t.zero(), t.zero()
			}
			above, below, taps := clone(re), clone(re), pointer("taps")
			while(length("taps"), 2, func() {
				even, odd := t.broadcast(at(taps, 0)), t.broadcast(at(taps, t.size))
				for j, s := range sums {
					sum, difference := t.sumAndDifferenceAt(at(above, j*t.bytes), at(below, j*t.bytes))
					t.fma(s.reEven, even, sum)
					t.fma(s.reOdd, odd, difference)
					if hasIm {
						sum, difference = t.sumAndDifferenceAt(at(above, j*t.bytes).Idx(toIm, 1), at(below, j*t.bytes).Idx(toIm, 1))
						t.fma(s.imEven, even, sum)
						t.fma(s.imOdd, odd, difference)
					}
				}
				advance(-rowBytes, above)
				advance(rowBytes, below)
				advance(2*t.size, taps)
			})
			scale := t.broadcast(argument("scale"))
			write := func(to register, join func(a, b complexVector) complexVector) {
				for j, s := range sums {
					v := join(complexVector{s.reEven, s.imEven}, complexVector{s.reOdd, s.imOdd})
					t.store(t.mul(t.magnitude(v), scale), at(to, j*t.bytes), only[j])
					PREFETCHT1(at(to, j*t.bytes).Idx(stride, 8))
				}
				ADDQ(stride, to)
			}
			write(dst, t.plusI)
			TESTQ(mirrored, mirrored)
			unless(JZ, func() { write(mirrored, t.minusI) })
			advance(rowBytes, re, bias)
		})
	}
	t.forWidth(integer("cols"), func(only []mask) {
		CMPQ(address(Param("im").Len()), U8(0))
		unless(JE, func() { sweepRows(only, true) })
		sweepRows(only, false) // no rows are left if the other form ran
	})
}
