package main

import (
	"flag"
	"fmt"
	"math"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// x86 is AVX2 with FMA and BMI2, or AVX-512. avo allocates its registers and prints it.
type x86 struct {
	avx512    bool
	constants map[string]Mem
}

func (*x86) begin(symbol string, signature *gotypes.Signature) {
	TEXT(symbol, NOSPLIT, "func"+signature.String())
}

func (*x86) end() {
	VZEROUPPER()
	RET()
}

func (x *x86) archRoutines(t target) {
	t.specific("pause", "()")
	PAUSE()
	RET()
	x.lookup(t, "lookup1", 1, codeBits)
	if x.avx512 {
		x.lookup(t, "lookup4", 4, codeBits)
		t.screens(6, 127, vnniProducts)
	} else {
		x.lookup(t, "lookupShort", 1, 3)
		t.screens(4, 64, avx2Products)
	}
}

func (*x86) write(path string) {
	check(flag.Set("out", path))
	ConstraintExpr("!purego")
	Generate()
}

func (*x86) move(dst, src Op) { MOVQ(src, dst) }

func (*x86) update(op operation, dst, x Op) {
	n, constant := x.(I32)
	switch {
	case op == add:
		ADDQ(x, dst)
	case op == sub:
		SUBQ(x, dst)
	case !constant:
		IMULQ(x, dst)
	case n > 0 && n&(n-1) == 0:
		SHLQ(U8(bits.TrailingZeros(uint(n))), dst)
	default:
		IMUL3Q(n, dst, dst)
	}
}

func (*x86) loadInt32(from Mem) register {
	r := GP64()
	MOVLQSX(from, r)
	return r
}

func (*x86) loadUint32(from Mem) register {
	r := GP64()
	MOVL(from, r.As32())
	return r
}

func (*x86) loadAddress(dst register, m Mem) { LEAQ(m, dst) }

func (*x86) entry(base, word register, first, bits, logSize int) Mem {
	r := GP64()
	RORXQ(U8((first-logSize)&63), word, r)
	ANDQ(U32((1<<bits-1)<<logSize), r)
	return at(base, 0).Idx(r, 1)
}

func (*x86) offsettable(m Mem) Mem     { return m }
func (*x86) scalesIndex() bool         { return true }
func (*x86) prefetch(m Mem, level int) { [...]func(Op){1: PREFETCHT0, 2: PREFETCHT1}[level](m) }

func (*x86) shiftIn(bits, x register) {
	NEGQ(x) // sets the carry unless x is zero
	ADCQ(bits, bits)
}

func (*x86) label(name string) { Label(name) }
func (*x86) jump(to string)    { JMP(LabelRef(to)) }

func (*x86) jumpIf(a Op, c condition, b Op, to string) {
	CMPQ(a, b)
	[...]func(Op){equal: JE, notEqual: JNE, less: JL, atLeast: JGE, greater: JG, atMost: JLE}[c](LabelRef(to))
}

func (*x86) jumpUnless(flag Mem, to string) {
	CMPB(flag, U8(0))
	JE(LabelRef(to))
}

func (x *x86) repeat(count register, step int, to string) {
	if SUBQ(I32(step), count); step == 1 {
		JG(LabelRef(to))
	} else {
		x.jumpIf(count, atLeast, I32(step), to)
	}
}

func (*x86) zero(t target) vector {
	v := t.vector()
	VXORPS(v, v, v)
	return v
}

// x86Operations has the float32 and the float64 form of each.
var x86Operations = map[operation][2]func(...Op){
	add: {VADDPS, VADDPD}, sub: {VSUBPS, VSUBPD}, mul: {VMULPS, VMULPD}, div: {VDIVPS, VDIVPD},
	minimum: {VMINPS, VMINPD}, maximum: {VMAXPS, VMAXPD},
	and: {VANDPS, VANDPD}, andNot: {VANDNPS, VANDNPD}, or: {VORPS, VORPD}, addInt64: {nil, VPADDQ}, shiftLeftInt64: {nil, VPSLLVQ},
	zipLow: {VUNPCKLPS, VUNPCKLPD}, zipHigh: {VUNPCKHPS, VUNPCKHPD},
	duplicate: {VMOVAPS, VMOVAPD}, sqrt: {VSQRTPS, VSQRTPD}, int32ToFloat: {VCVTDQ2PS, nil},
	float32To64: {nil, VCVTPS2PD}, float64To32: {VCVTPD2PSY, nil},
}

func (*x86) binary(t target, op operation, dst, a vector, b Op) {
	x86Operations[op][t.size/8](b, a, dst)
}

func (x *x86) unary(t target, op operation, dst, a vector) {
	if op == float64To32 && x.avx512 {
		VCVTPD2PS(a, dst)
	} else {
		x86Operations[op][t.size/8](a, dst)
	}
}

func (*x86) multiplyAdd(t target, op operation, sum, a vector, b Op) {
	[...]func(...Op){add: pick(t, VFMADD231PS, VFMADD231PD), sub: pick(t, VFNMADD231PS, VFNMADD231PD)}[op](b, a, sum)
}

func (*x86) subtractProductFrom(t target, v, a, c vector) {
	pick(t, VFNMADD213PS, VFNMADD213PD)(c, a, v)
}

func (*x86) shift(t target, v vector, n int) vector {
	shifted := t.vector()
	if n < 0 {
		pick(t, VPSRLD, VPSRLQ)(U8(-n), v, shifted)
	} else {
		pick(t, VPSLLD, VPSLLQ)(U8(n), v, shifted)
	}
	return shifted
}

func (*x86) rightShift(t target, by Mem) func(vector) {
	n := t.broadcast(by)
	return func(v vector) { VPSRLVQ(n, v, v) }
}

func (x *x86) acrossLanes(t target, op operation, v vector) vector {
	join := x86Operations[op][t.size/8]
	low, sum, high := Op(v.AsY()), XMM(), XMM()
	if x.avx512 {
		y := YMM()
		VEXTRACTF64X4(U8(1), v, y)
		join(low, y, y)
		low = y
	}
	VEXTRACTF128(U8(1), low, sum)
	join(low.(reg.Vec).AsX(), sum, sum)
	VUNPCKHPD(sum, sum, high)
	join(high, sum, sum)
	if t.size == 4 {
		VMOVSHDUP(sum, high)
		join(high, sum, sum)
	}
	return sum
}

func (x *x86) lanesAbove(_ target, v, threshold vector, countsNaN bool, count register) register {
	lanes, predicate := GP64(), U8(0x1e) // greater
	if countsNaN {
		predicate = 0x16 // not less or equal
	}
	if x.avx512 {
		k := K()
		VCMPPS(predicate, threshold, v, k)
		KMOVW(k, lanes.As32())
	} else {
		VCMPPS(predicate, threshold, v, v)
		VMOVMSKPS(v, lanes.As32())
	}
	if count != nil {
		BZHIQ(count, lanes, lanes)
	}
	return lanes
}

func (*x86) firstLane(lanes register) { BSFQ(lanes, lanes) }

// data returns the address of a constant, which define writes the first time.
func (x *x86) data(name string, define func()) Mem {
	if x.constants == nil {
		x.constants = map[string]Mem{}
	}
	if _, ok := x.constants[name]; !ok {
		x.constants[name] = GLOBL(name, RODATA|NOPTR)
		define()
	}
	return x.constants[name]
}

func (x *x86) firstLanes(t target, count register) mask {
	r := GP64()
	if x.avx512 {
		k := K()
		MOVQ(I32(-1), r)
		BZHIQ(count, r, r)
		KMOVW(r.As32(), k)
		return k
	}
	ramp := x.data("ramp", func() {
		for i := range 8 {
			DATA(8*i, U64(math.MaxUint64*uint64(1-i/4)))
		}
	})
	back, v := clone(count), t.vector()
	NEGQ(back)
	LEAQ(ramp, r)
	VMOVDQU(Mem{Base: r, Index: back, Scale: uint8(t.size), Disp: 32}, v)
	return v
}

func (x *x86) load(t target, from Mem, only mask) vector {
	v := t.vector()
	switch {
	case only == nil:
		VMOVUPS(from, v)
	case x.avx512:
		pick(t, VMOVUPS_Z, VMOVUPD_Z)(from, only, v)
	default:
		pick(t, VMASKMOVPS, VMASKMOVPD)(from, only, v)
	}
	return v
}

func (x *x86) store(t target, v vector, to Mem, only mask) {
	switch {
	case only == nil:
		VMOVUPS(v, to)
	case x.avx512:
		pick(t, VMOVUPS, VMOVUPD)(v, only, to)
	default:
		pick(t, VMASKMOVPS, VMASKMOVPD)(v, only, to)
	}
}

func (x *x86) replaceRest(v, other vector, only mask) {
	if x.avx512 {
		VBLENDMPD(v, other, only, v)
	} else {
		VBLENDVPD(only, v, other, v)
	}
}

func (*x86) loadFirst(t target, from Mem) vector {
	v := XMM()
	pick(t, VMOVSS, VMOVSD)(from, v)
	return v
}

func (*x86) storeFirst(t target, v vector, to Mem) { pick(t, VMOVSS, VMOVSD)(v, to) }

func (*x86) broadcast(t target, from Mem) vector {
	v := t.vector()
	pick(t, VBROADCASTSS, VBROADCASTSD)(from, v)
	return v
}

func (x *x86) factor(t target, from Mem) vector { return x.broadcast(t, from) }

func (x *x86) constant(t target, bits uint64) vector {
	return x.broadcast(t, x.data(fmt.Sprintf("bits%d_%x", 8*t.size, bits), func() { DATA(0, pick[Constant](t, U32(bits), U64(bits))) }))
}

func (*x86) loadWidened(t target, from Mem) vector {
	v := t.vector()
	VPMOVZXDQ(from, v)
	return v
}

func (x *x86) gather(t target, from func(part int) Mem) vector {
	v := t.vector()
	VMOVUPS(from(0), v.AsX())
	for part := 1; part < t.bytes/16; part++ {
		if x.avx512 {
			VINSERTF32X4(U8(part), from(part), v, v)
		} else {
			VINSERTF128(U8(part), from(part), v, v)
		}
	}
	return v
}
