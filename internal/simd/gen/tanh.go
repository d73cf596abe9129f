package main

import (
	"math"
)

// tanh uses one exponential for both results.
// With e = exp(-2|x|), tanh|x| = (1-e)/(1+e) and log cosh x = |x| + log((1+e)/2). Multiplying the
// factors (1+e)/2 leaves one logarithm for the caller in place of one per element.
func (t target) tanh() {
	t.generic("tanh", "(dst, x, sums, products []T)")
	dst, x := pointer("dst"), pointer("x")
	one, sign := t.constant(1), t.bits(1<<(8*t.size-1))
	sum, product := t.zero(), t.constant(1)
	t.sweep(length("x"), 2, func(s step) {
		v := s.read(x)
		abs := t.binary(andNot, sign, v)
		t.addTo(sum, abs)
		e := t.exp2(t.mul(t.binary(minimum, abs, t.constant(30)), t.constant(-2/math.Ln2)))
		denominator := t.add(one, e)
		t.update(mul, product, t.mul(denominator, t.constant(0.5)))
		quotient := t.div(t.sub(one, e), denominator)
		s.write(t.binary(or, quotient, t.binary(and, sign, v)), dst)
	}, t.advancing(dst, x))
	t.store(sum, at(pointer("sums"), 0), nil)
	t.store(product, at(pointer("products"), 0), nil)
	end()
}

// exp2 returns 2^x for x well inside the exponent's range. It splits x into an integer, which goes into the exponent
// bits, and a fraction in [−½, ½], whose power is a Taylor polynomial evaluated by Horner's rule.
func (t target) exp2(x vector) vector {
	mantissa := pick(t, 23, 52)
	// Adding this rounds x to a whole number and leaves it, biased, in the low bits.
	magic := t.constant(math.Ldexp(1.5, mantissa) + pick(t, 127.0, 1023))
	whole := t.add(x, magic)
	fraction := t.sub(x, t.sub(whole, magic))
	power := cpu.shift(t, whole, mantissa)

	taylor := []float64{1}
	for i := range pick(t, 7, 13) {
		taylor = append(taylor, taylor[i]*math.Ln2/float64(i+1))
	}
	sum := t.constant(taylor[len(taylor)-1])
	for i := len(taylor) - 2; i >= 0; i-- {
		sum = t.fma(t.constant(taylor[i]), sum, fraction)
	}
	return t.mul(sum, power)
}
