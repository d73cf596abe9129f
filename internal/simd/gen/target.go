package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// isa is an instruction set.
type isa struct {
	name  string
	bytes int // of a vector
	panel int // vectors across a tile, as many as the register file allows
}

// target is an instruction set at one precision. Its methods hide the architecture, the width and the precision,
// so that each routine is written once.
type target struct {
	isa
	size int // of an element, in bytes
}

func (t target) lanes() int { return t.bytes / t.size }

// half is the float32 elements that fill the lanes of a float64 vector.
func (t target) half() target { return target{isa{t.name, t.bytes / 2, 0}, 4} }

func (t target) vector() vector {
	return map[int]func() vector{8: build.XMM, 16: build.XMM, 32: build.YMM, 64: build.ZMM}[t.bytes]()
}

// pick chooses between the single- and double-precision forms of something.
func pick[F any](t target, single, double F) F {
	if t.size == 4 {
		return single
	}
	return double
}

// binary returns a op b in a new register.
func (t target) binary(op operation, a vector, b Op) vector {
	v := t.vector()
	cpu.binary(t, op, v, a, b)
	return v
}

func (t target) unary(op operation, a vector) vector {
	v := t.vector()
	cpu.unary(t, op, v, a)
	return v
}

// update sets v to v op b.
func (t target) update(op operation, v vector, b Op) { cpu.binary(t, op, v, v, b) }

func (t target) add(a vector, b Op) vector { return t.binary(add, a, b) }
func (t target) sub(a vector, b Op) vector { return t.binary(sub, a, b) }
func (t target) mul(a vector, b Op) vector { return t.binary(mul, a, b) }
func (t target) div(a vector, b Op) vector { return t.binary(div, a, b) }
func (t target) addTo(sum vector, a Op)    { t.update(add, sum, a) }

// fma adds a·b to sum, and returns sum. fms subtracts it.
func (t target) fma(sum, a vector, b Op) vector {
	cpu.multiplyAdd(t, add, sum, a, b)
	return sum
}

func (t target) fms(sum, a vector, b Op) vector {
	cpu.multiplyAdd(t, sub, sum, a, b)
	return sum
}

func (t target) zero() vector { return cpu.zero(t) }

func (t target) zeros(n int) (vs []vector) {
	for range n {
		vs = append(vs, t.zero())
	}
	return vs
}

func (t target) constant(x float64) vector {
	return t.bits(pick(t, uint64(math.Float32bits(float32(x))), math.Float64bits(x)))
}

// These forward to cpu.

func (t target) bits(pattern uint64) vector        { return cpu.constant(t, pattern) }
func (t target) broadcast(from Mem) vector         { return cpu.broadcast(t, from) }
func (t target) factor(from Mem) vector            { return cpu.factor(t, from) }
func (t target) firstLanes(count register) mask    { return cpu.firstLanes(t, count) }
func (t target) load(from Mem, only mask) vector   { return cpu.load(t, from, only) }
func (t target) store(v vector, to Mem, only mask) { cpu.store(t, v, to, only) }
func (t target) storeFirst(v vector, to Mem)       { cpu.storeFirst(t, v, to) }

// total adds up every lane of the vectors, into the first lane of the result.
func (t target) total(vs ...vector) vector { return t.fold(add, vs) }

// fold reduces every lane of the vectors by op, into the first lane of the result. It overwrites vs[0].
func (t target) fold(op operation, vs []vector) vector {
	for _, v := range vs[1:] {
		t.update(op, vs[0], v)
	}
	return cpu.acrossLanes(t, op, vs[0])
}
