package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/operand"
)

// signals is simd.Signals, and pointBytes the size of one point of them all.
const (
	signals    = 16
	pointBytes = 4 * signals
)

type complexVector struct{ re, im vector }

func (t target) sumAndDifference(a, b complexVector) (sum, difference complexVector) {
	return complexVector{t.add(a.re, b.re), t.add(a.im, b.im)}, complexVector{t.sub(a.re, b.re), t.sub(a.im, b.im)}
}

// minusI and plusI are a - ib and a + ib.
func (t target) minusI(a, b complexVector) complexVector {
	return complexVector{t.add(a.re, b.im), t.sub(a.im, b.re)}
}

func (t target) plusI(a, b complexVector) complexVector {
	return complexVector{t.sub(a.re, b.im), t.add(a.im, b.re)}
}

// dft emits each output of a small transform as soon as it is known, to spare registers.
func (t target) dft(radix int, in func(int) complexVector, out func(int, complexVector)) {
	if radix%2 == 1 {
		t.oddDFT(radix, in, out)
		return
	}
	sum, difference := t.sumAndDifference(in(0), in(radix/2))
	if radix == 4 {
		oddSum, oddDifference := t.sumAndDifference(in(1), in(3))
		out(1, t.minusI(difference, oddDifference))
		out(3, t.plusI(difference, oddDifference))
		sum, difference = t.sumAndDifference(sum, oddSum)
	}
	out(0, sum)
	out(radix/2, difference)
}

// oddDFT pairs inputs j and radix-j: their sum is multiplied by cosines, and their difference by sines.
func (t target) oddDFT(radix int, in func(int) complexVector, out func(int, complexVector)) {
	sums, differences := make([]complexVector, radix/2), make([]complexVector, radix/2)
	total := in(0)
	for j := range sums {
		sums[j], differences[j] = t.sumAndDifference(in(j+1), in(radix-1-j))
		t.addTo(total.re, sums[j].re)
		t.addTo(total.im, sums[j].im)
	}
	out(0, total)
	for k := 1; k <= radix/2; k++ {
		even, odd := in(0), complexVector{}
		for j := range sums {
			sin, cos := math.Sincos(2 * math.Pi * float64((j+1)*k) / float64(radix))
			c := t.constant(cos)
			t.fma(even.re, c, sums[j].re)
			t.fma(even.im, c, sums[j].im)
			if s := t.constant(sin); j == 0 {
				odd = complexVector{t.mul(s, differences[j].re), t.mul(s, differences[j].im)}
			} else {
				t.fma(odd.re, s, differences[j].re)
				t.fma(odd.im, s, differences[j].im)
			}
		}
		low, high := t.minusI(even, odd), t.plusI(even, odd)
		out(k, low)
		out(radix-k, high)
	}
}

// twiddle returns output j of a butterfly times its twiddle.
func (t target) twiddle(v complexVector, twiddles register, j int) complexVector {
	if j == 0 {
		return v
	}
	cos, sin := t.factor(at(twiddles, 8*j-8)), t.factor(at(twiddles, 8*j-4))
	re, im := t.mul(v.re, cos), t.mul(v.re, sin)
	return complexVector{t.fms(re, v.im, sin), t.fma(im, v.im, cos)}
}

// blendedButterflies is a first pass, whose runs are single points, with the blend done as it loads.
func (t target) blendedButterflies(radix int) {
	t.specific(fmt.Sprintf("blended%d", radix), "(dstRe, dstIm, aRe, aIm, bRe, bIm, aGains, bGains, twiddles *T, groups int)")
	dstRe, dstIm, twiddles := integer("dstRe"), integer("dstIm"), integer("twiddles")
	aRe, aIm, bRe, bIm, aGains, bGains := integer("aRe"), integer("aIm"), integer("bRe"), integer("bIm"), integer("aGains"), integer("bGains")
	groups, source, gain := integer("groups"), spaced(times(integer("groups"), pointBytes), radix), spaced(t.stride("groups"), radix)
	while(groups, 1, func() {
		for offset := 0; offset < pointBytes; offset += t.bytes {
			t.dft(radix, func(j int) complexVector {
				g, h := t.factor(gain(aGains, j)), t.factor(gain(bGains, j))
				blend := func(a, b register) vector {
					return t.fma(t.mul(g, source(a, j)), h, source(b, j))
				}
				return complexVector{blend(aRe, bRe), blend(aIm, bIm)}
			}, func(j int, v complexVector) {
				v = t.twiddle(v, twiddles, j)
				t.store(v.re, at(dstRe, j*pointBytes+offset), nil)
				t.store(v.im, at(dstIm, j*pointBytes+offset), nil)
			})
			advance(t.bytes, aRe, aIm, bRe, bIm)
		}
		advance(4, aGains, bGains)
		advance(radix*pointBytes, dstRe, dstIm)
		advance(8*(radix-1), twiddles)
	})
	end()
}

func (t target) butterflies(radix int) {
	t.specific(fmt.Sprintf("radix%d", radix), "(dstRe, dstIm, re, im, twiddles []T, groups, run int)")
	dstRe, dstIm, re, im, twiddles := pointer("dstRe"), pointer("dstIm"), pointer("re"), pointer("im"), pointer("twiddles")
	groups, dstStride := integer("groups"), t.stride("run")
	srcStride := clone(dstStride)
	cpu.update(mul, srcStride, groups)
	source, destination := spaced(srcStride, radix), spaced(dstStride, radix)
	group := func(twiddled bool) {
		while(clone(dstStride), t.bytes, func() {
			t.dft(radix, func(j int) complexVector {
				return complexVector{t.load(source(re, j), nil), t.load(source(im, j), nil)}
			}, func(j int, v complexVector) {
				if twiddled {
					v = t.twiddle(v, twiddles, j)
				}
				t.store(v.re, destination(dstRe, j), nil)
				t.store(v.im, destination(dstIm, j), nil)
			})
			advance(t.bytes, dstRe, dstIm, re, im)
		})
		advanceRows(dstRe, dstStride, radix-1)
		advanceRows(dstIm, dstStride, radix-1)
		advance(8*(radix-1), twiddles)
	}
	group(false) // the first group's twiddles are 1, and the last pass has no other
	advance(-1, groups)
	while(groups, 1, func() { group(true) })
	end()
}

func (t target) blend() {
	t.specific("blend", "(dst, a, aGains, b, bGains []T)")
	a, aGains, b, bGains := pointer("a"), pointer("aGains"), pointer("b"), pointer("bGains")
	left := length("a")
	// fold runs once through dst, adding to it or not.
	fold := func(add bool) {
		dst := pointer("dst")
		while(length("dst"), signals, func() {
			g, h := t.factor(at(aGains, 0)), t.factor(at(bGains, 0))
			for j := 0; j < pointBytes; j += t.bytes {
				v := t.fma(t.mul(g, at(a, j)), h, at(b, j))
				if add {
					t.addTo(v, at(dst, j))
				}
				t.store(v, at(dst, j), nil)
			}
			advance(pointBytes, dst, a, b)
			advance(4, aGains, bGains)
		})
		cpu.update(sub, left, lengthOf("dst"))
	}
	fold(false)
	again := label("again")
	cpu.label(again)
	when(left, greater, I32(0), func() {
		fold(true)
		cpu.jump(again)
	})
	end()
}

func (t target) magnitude(v complexVector) vector {
	return t.unary(sqrt, t.fma(t.mul(v.re, v.re), v.im, v.im))
}

func (t target) hypot() {
	t.specific("hypot", "(dst []T, stride, cols, ahead int, re, im []T, scale T)")
	stride, scale := t.stride("stride"), t.broadcast(argument("scale"))
	dst, re, im, ahead := pointer("dst"), pointer("re"), pointer("im"), t.stride("ahead")
	t.sweep(integer("cols"), 1, func(s step) {
		only, to, x, y := s.mask(), clone(dst), clone(re), clone(im)
		while(length("re"), signals, func() {
			t.store(t.mul(t.magnitude(complexVector{t.load(at(x, 0), nil), t.load(at(y, 0), nil)}), scale), at(to, 0), only)
			cpu.prefetch(at(to, 0).Idx(ahead, 1), 2)
			advance(pointBytes, x, y)
			advanceBy(stride, to)
		})
	}, t.advancing(dst, re, im))
	end()
}
