package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa is an instruction set.
type isa struct {
	name  string
	bytes int // of a vector
	panel int // vectors across a tile, as many as the register file allows
}

func (s isa) wide() bool { return s.bytes == 64 }

// target is an instruction set at one precision. Its methods hide the differences between targets,
// so that each routine is written once.
type target struct {
	isa
	size int // of an element, in bytes
}

type vector = reg.VecVirtual

func (t target) lanes() int { return t.bytes / t.size }

func (t target) vector() vector {
	return map[int]func() vector{16: XMM, 32: YMM, 64: ZMM}[t.bytes]()
}

// pick chooses between the single- and double-precision forms of an instruction.
func pick[F any](t target, single, double F) F {
	if t.size == 4 {
		return single
	}
	return double
}

// binary returns a op b in a new register.
func (t target) binary(single, double func(...Op), a vector, b Op) vector {
	v := t.vector()
	pick(t, single, double)(b, a, v)
	return v
}

func (t target) add(a vector, b Op) vector { return t.binary(VADDPS, VADDPD, a, b) }
func (t target) sub(a vector, b Op) vector { return t.binary(VSUBPS, VSUBPD, a, b) }
func (t target) mul(a vector, b Op) vector { return t.binary(VMULPS, VMULPD, a, b) }

func (t target) addTo(sum vector, a Op) { pick(t, VADDPS, VADDPD)(a, sum, sum) }

// fma adds a·b to sum, and returns sum.
func (t target) fma(sum, a vector, b Op) vector {
	pick(t, VFMADD231PS, VFMADD231PD)(b, a, sum)
	return sum
}

func (t target) zero() vector {
	v := t.vector()
	VXORPS(v, v, v)
	return v
}

func (t target) zeros(n int) (vs []vector) {
	for range n {
		vs = append(vs, t.zero())
	}
	return vs
}

func (t target) broadcast(m Op) vector {
	v := t.vector()
	pick(t, VBROADCASTSS, VBROADCASTSD)(m, v)
	return v
}

// argument returns the address of a parameter.
func argument(name string) Mem { return address(Param(name)) }

func result() Mem { return address(ReturnIndex(0)) }

func address(c gotypes.Component) Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

var constants = map[string]Mem{}

// bits returns the address of one element with the given bit pattern.
func (t target) bits(pattern uint64) Mem {
	name := fmt.Sprintf("bits%d_%x", 8*t.size, pattern)
	if _, ok := constants[name]; !ok {
		constants[name] = ConstData(name, pick[Constant](t, U32(pattern), U64(pattern)))
	}
	return constants[name]
}

func (t target) constant(x float64) vector {
	return t.broadcast(t.bits(pick(t, uint64(math.Float32bits(float32(x))), math.Float64bits(x))))
}

// mask selects the first lanes of a vector. A nil mask selects them all.
type mask reg.Register

// firstLanes makes the mask of count lanes, from none to all.
func (t target) firstLanes(count reg.Register) mask {
	r := GP64()
	if t.wide() {
		k := K()
		MOVQ(I32(-1), r)
		BZHIQ(count, r, r)
		KMOVW(r.As32(), k)
		return k
	}
	if _, ok := constants["ramp"]; !ok {
		constants["ramp"] = GLOBL("ramp", RODATA|NOPTR)
		for i := range 8 {
			DATA(8*i, U64(math.MaxUint64*uint64(1-i/4)))
		}
	}
	back, v := clone(count), t.vector()
	NEGQ(back)
	LEAQ(constants["ramp"], r)
	VMOVDQU(Mem{Base: r, Index: back, Scale: uint8(t.size), Disp: 32}, v)
	return v
}

// load reads the selected lanes and zeroes the rest, touching no memory under them.
func (t target) load(from Mem, only mask) vector {
	v := t.vector()
	switch {
	case only == nil:
		VMOVUPS(from, v)
	case only.Kind() == reg.KindOpmask:
		pick(t, VMOVUPS_Z, VMOVUPD_Z)(from, only, v)
	default:
		pick(t, VMASKMOVPS, VMASKMOVPD)(from, only, v)
	}
	return v
}

func (t target) store(v vector, to Mem, only mask) {
	switch {
	case only == nil:
		VMOVUPS(v, to)
	case only.Kind() == reg.KindOpmask:
		pick(t, VMOVUPS, VMOVUPD)(v, only, to)
	default:
		pick(t, VMASKMOVPS, VMASKMOVPD)(v, only, to)
	}
}

// total adds up every lane of the vectors, into the first lane of the result.
func (t target) total(vs ...vector) vector { return t.fold(pick(t, VADDPS, VADDPD), vs) }

func (t target) fold(join func(...Op), vs []vector) vector {
	for _, v := range vs[1:] {
		join(v, vs[0], vs[0])
	}
	low, x := Op(vs[0].AsY()), XMM()
	if t.wide() {
		y := YMM()
		VEXTRACTF64X4(U8(1), vs[0], y)
		join(low, y, y)
		low = y
	}
	VEXTRACTF128(U8(1), low, x)
	join(low.(reg.Vec).AsX(), x, x)
	high := XMM()
	VUNPCKHPD(x, x, high)
	join(high, x, x)
	if t.size == 4 {
		VMOVSHDUP(x, high)
		join(high, x, x)
	}
	return x
}

func (t target) storeFirst(v vector, to Mem) { pick(t, VMOVSS, VMOVSD)(v, to) }
