package main

import (
	"slices"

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
	t.specific("convolveRows", "(dst []T, planeStride int, src []T, stride, rows, cols, reach int, taps []T)")
	dst, planeStride, src, stride := pointer("dst"), t.stride("planeStride"), pointer("src"), t.stride("stride")
	advanceBy(t.stride("reach"), src)
	while(integer("rows"), 1, func() {
		to, middle, cols := clone(dst), clone(src), integer("cols")
		for _, width := range slices.Compact([]int{t.panel / 2, 1}) {
			while(cols, width*t.lanes(), func() {
				sums, left, right, taps := t.zeros(rowFilters*width), clone(middle), clone(middle), pointer("taps")
				while(length("taps"), rowFilters, func() {
					// Each element is {difference, sum}. The envelope and the real parts, at i = 0, 1, 3, …, take the sum.
					folded := make([][2]vector, width)
					for j := range folded {
						folded[j][1], folded[j][0] = t.sumAndDifferenceAt(at(left, j*t.bytes), at(right, j*t.bytes))
					}
					for i := range rowFilters {
						tap := t.factor(at(taps, i*t.size))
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
					advanceBy(planeStride, plane)
				}
				advance(width*t.bytes, to, middle)
			})
		}
		advance(t.panel*t.bytes, dst)
		advanceBy(stride, src)
	})
	end()
}

// convolveColumns keeps a row's four real convolutions in registers. A filter and its conjugate share them.
func (t target) convolveColumns() {
	t.specific("convolveColumns", "(dst, mirrored []T, stride, rows, cols int, re, im, bias, taps []T, scale T)")
	dst, mirrored, stride, rows := pointer("dst"), pointer("mirrored"), t.stride("stride"), integer("rows")
	re, toIm, bias, rowBytes := pointer("re"), pointer("im"), pointer("bias"), t.panel*t.bytes
	cpu.update(sub, toIm, re)
	advanceBy(times(length("taps"), rowBytes/2), re)
	advance(-rowBytes, re)

	sweepRows := func(only []mask, hasIm bool) {
		while(rows, 1, func() {
			sums := make([]struct{ reEven, reOdd, imEven, imOdd vector }, len(only))
			for j := range sums {
				sums[j].reEven, sums[j].reOdd, sums[j].imEven, sums[j].imOdd = t.load(at(bias, j*t.bytes), nil), t.zero(), t.zero(), t.zero()
			}
			above, below, taps := clone(re), clone(re), pointer("taps")
			while(length("taps"), 2, func() {
				even, odd := t.factor(at(taps, 0)), t.factor(at(taps, t.size))
				imAbove, imBelow := cpu.offsettable(at(above, 0).Idx(toIm, 1)), cpu.offsettable(at(below, 0).Idx(toIm, 1))
				for j, s := range sums {
					sum, difference := t.sumAndDifferenceAt(at(above, j*t.bytes), at(below, j*t.bytes))
					t.fma(s.reEven, even, sum)
					t.fma(s.reOdd, odd, difference)
					if hasIm {
						sum, difference = t.sumAndDifferenceAt(imAbove.Offset(j*t.bytes), imBelow.Offset(j*t.bytes))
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
					if j*t.bytes%64 == 0 {
						cpu.prefetch(at(to, j*t.bytes).Idx(stride, 8), 2)
					}
				}
				advanceBy(stride, to)
			}
			write(dst, t.plusI)
			when(mirrored, notEqual, I32(0), func() { write(mirrored, t.minusI) })
			advance(rowBytes, re, bias)
		})
	}
	t.forWidth(integer("cols"), func(only []mask) {
		when(lengthOf("im"), notEqual, I32(0), func() { sweepRows(only, true) })
		sweepRows(only, false) // no rows are left if the other form ran
	})
}
