package main

import (
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (a *arm64) archRoutines(t target) {
	t.specific("pause", "()")
	a.emit("YIELD")
	end()
	a.lookup(t)
	t.screens(6, 127, a.widenedProducts)
	t.name = "DotProduct"
	fmt.Fprintf(&tables, "}\n\nfunc (s *set) use%s() {\n", t.name)
	t.screens(6, 127, a.dotProducts)
}

// named emits an instruction that Go's assembler has. ".T" in the format is the target's arrangement of lanes.
func (a *arm64) named(t target, format string, registers ...reg.Register) {
	a.emit(strings.ReplaceAll(format, ".T", pick(t, ".S4", ".D2")), registers...)
}

// byElement emits a product with the first lane of m, a form that Go's assembler lacks, given its float32 encoding.
func (a *arm64) byElement(t target, encoding uint32, name string, dst, n, m reg.Register) {
	operands := pick(t, " v%d.4s, v%d.4s, v%d.s[0]", " v%d.2d, v%d.2d, v%d.d[0]")
	a.word(encoding|pick[uint32](t, 0, 1<<22), name+operands, dst, n, m)
}

// neonFormats has the instruction for each operation. The destination comes last, and before it the first operand.
var neonFormats = map[operation]string{
	add:            "VFADD V%d.T, V%d.T, V%d.T",
	sub:            "VFSUB V%d.T, V%d.T, V%d.T",
	mul:            "VFMUL V%d.T, V%d.T, V%d.T",
	div:            "VFDIV V%d.T, V%d.T, V%d.T",
	minimum:        "VFMIN V%d.T, V%d.T, V%d.T",
	maximum:        "VFMAX V%d.T, V%d.T, V%d.T",
	and:            "VAND V%d.B16, V%d.B16, V%d.B16",
	or:             "VORR V%d.B16, V%d.B16, V%d.B16",
	addInt64:       "VADD V%d.D2, V%d.D2, V%d.D2",
	shiftLeftInt64: "VUSHL V%d.D2, V%d.D2, V%d.D2",
	zipLow:         "VZIP1 V%d.T, V%d.T, V%d.T",
	zipHigh:        "VZIP2 V%d.T, V%d.T, V%d.T",
	duplicate:      "VMOV V%d.B16, V%d.B16",
	sqrt:           "VFSQRT V%d.T, V%d.T",
	int32ToFloat:   "VSCVTF V%d.T, V%d.T",
	float32To64:    "VFCVTL V%d.S2, V%d.D2",
	float64To32:    "VFCVTN V%d.D2, V%d.S2",
}

// operands returns x and y in registers, with a factor second, and reports whether there is one.
func (a *arm64) operands(t target, x vector, y Op) (first, second reg.Register, byElement bool) {
	if m, ok := y.(Mem); ok {
		y = t.load(m, nil)
	}
	if first, second = x, y.(reg.Register); a.factors[first.ID()] {
		first, second = second, first
	}
	return first, second, a.factors[second.ID()]
}

func (a *arm64) zero(t target) vector {
	v := t.vector()
	a.emit("VMOVI $0, V%d.B16", v)
	return v
}

func (a *arm64) binary(t target, op operation, dst, x vector, y Op) {
	switch n, m, byElement := a.operands(t, x, y); {
	case byElement && op != mul:
		log.Fatalf("a factor is not multiplied by in%s", a.heading)
	case byElement:
		a.byElement(t, 0x4f809000, "fmul", dst, n, m)
	case op == andNot:
		a.emit("VBIC V%d.B16, V%d.B16, V%d.B16", n, m, dst)
	default:
		a.named(t, neonFormats[op], m, n, dst)
	}
}

func (a *arm64) unary(t target, op operation, dst, x vector) { a.named(t, neonFormats[op], x, dst) }

func (a *arm64) multiplyAdd(t target, op operation, sum, x vector, y Op) {
	name := [...]string{add: "fmla", sub: "fmls"}[op]
	if n, m, byElement := a.operands(t, x, y); byElement {
		a.byElement(t, [...]uint32{add: 0x4f801000, sub: 0x4f805000}[op], name, sum, n, m)
	} else {
		a.named(t, "V"+strings.ToUpper(name)+" V%d.T, V%d.T, V%d.T", m, n, sum)
	}
}

func (a *arm64) subtractProductFrom(t target, v, x, c vector) {
	a.unary(t, duplicate, v, t.fms(c, v, x))
}

func (a *arm64) shift(t target, v vector, n int) vector {
	shifted, name := t.vector(), "VSHL"
	if n < 0 {
		name, n = "VUSHR", -n
	}
	a.named(t, fmt.Sprintf("%s $%d, V%%d.T, V%%d.T", name, n), v, shifted)
	return shifted
}

func (a *arm64) rightShift(t target, by Mem) func(vector) {
	negated := t.vector()
	a.emit("VDUP R%d, V%d.D2", times(clone(by), -1), negated)
	return func(v vector) { t.update(shiftLeftInt64, v, negated) }
}

func (a *arm64) acrossLanes(t target, op operation, v vector) vector {
	other := t.vector()
	a.emit("VDUP V%d.D[1], V%d.D2", v, other)
	if v = t.binary(op, v, other); t.size == 4 {
		a.emit("VDUP V%d.S[1], V%d.S4", v, other)
		t.update(op, v, other)
	}
	return v
}

// lanesAbove returns 16 bits for each lane.
func (a *arm64) lanesAbove(t target, v, threshold vector, countsNaN bool, count register) register {
	if countsNaN {
		a.named(t, "VFCMGE V%d.T, V%d.T, V%d.T", v, threshold, v)
	} else {
		a.named(t, "VFCMGT V%d.T, V%d.T, V%d.T", threshold, v, v)
	}
	lanes := build.GP64()
	a.emit("VXTN V%d.S4, V%d.H4", v, v)
	if a.emit("FMOVD F%d, R%d", v, lanes); countsNaN {
		a.emit("MVN R%d, R%d", lanes, lanes)
	}
	if count != nil {
		rest := clone(I32(-1))
		a.emit("LSL R%d, R%d", times(clone(count), 16), rest)
		a.emit("BIC R%d, R%d", rest, lanes)
	}
	return lanes
}

func (a *arm64) firstLane(lanes register) {
	a.emit("RBIT R%d, R%d", lanes, lanes)
	a.emit("CLZ R%d, R%d", lanes, lanes)
	a.emit("LSR $4, R%d", lanes)
}

// firstLanes returns the count itself. NEON has no masks, so a partial load or store branches on it.
func (*arm64) firstLanes(_ target, count register) mask { return count }

func (a *arm64) load(t target, from Mem, only mask) vector {
	v := t.vector()
	a.transfer(t, true, v, from, only)
	return v
}

func (a *arm64) store(t target, v vector, to Mem, only mask) { a.transfer(t, false, v, to, only) }

// transfer loads or stores the selected lanes.
func (a *arm64) transfer(t target, load bool, v vector, m Mem, only mask) {
	lanes := func(n int) { a.transferBytes(n*t.size, load, v, m) }
	if only == nil {
		lanes(t.lanes())
		return
	}
	done := label("done")
	for n := t.lanes(); n > 1; n /= 2 {
		fewer := label("fewer")
		a.branch(fmt.Sprintf("TBZ $%d, R%%d, ", n/2), fewer, only)
		if lanes(n); n < t.lanes() { // the third of four lanes
			a.branch("TBZ $0, R%d, ", done, only)
			if third := a.addressOf(m.Offset(8)); load {
				a.emit("VLD1 (R%d), V%d.S[2]", third, v)
			} else {
				a.emit("VST1 V%d.S[2], (R%d)", v, third)
			}
		}
		a.jump(done)
		a.label(fewer)
	}
	lanes(1)
	a.label(done)
}

// transferBytes loads or stores the first 4, 8 or 16 bytes. A load zeroes the rest.
func (a *arm64) transferBytes(n int, load bool, v vector, m Mem) {
	name, indexed := map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}[n], m.Index != nil && m.Scale == 1 && m.Disp == 0
	switch {
	case n == 16 && indexed && load:
		a.word(0x3ce06800, "ldr q%d, [x%d, x%d]", v, m.Base, m.Index)
	case n == 16 && indexed:
		a.word(0x3ca06800, "str q%d, [x%d, x%d]", v, m.Base, m.Index)
	case load:
		a.access(name+" @, F%d", v, m)
	default:
		a.access(name+" F%d, @", v, m)
	}
}

// replaceRest serves float64, where the rest is the second lane.
func (a *arm64) replaceRest(v, other vector, _ mask) { a.emit("VMOV V%d.D[1], V%d.D[1]", other, v) }

func (a *arm64) loadFirst(t target, from Mem) vector {
	v := t.vector()
	a.transferBytes(t.size, true, v, from)
	return v
}

func (a *arm64) storeFirst(t target, v vector, to Mem) { a.transferBytes(t.size, false, v, to) }

func (a *arm64) broadcast(t target, from Mem) vector {
	v := a.loadFirst(t, from)
	a.named(t, "VDUP V%d"+pick(t, ".S", ".D")+"[0], V%d.T", v, v)
	return v
}

// factor fills one lane, which products then take by element. Filling them all would cost a slot in a vector pipeline.
func (a *arm64) factor(t target, from Mem) vector {
	v := a.loadFirst(t, from)
	a.factors[v.ID()] = true
	return v
}

func (a *arm64) constant(t target, bits uint64) vector {
	if t.size == 4 {
		bits |= bits << 32
	}
	if !slices.Contains(a.constants, bits) {
		a.constants = append(a.constants, bits)
	}
	if a.table == nil {
		a.table = build.GP64()
	}
	return t.load(at(a.table, 16*slices.Index(a.constants, bits)), nil)
}

func (a *arm64) loadWidened(t target, from Mem) vector {
	v := t.half().load(from, nil)
	a.emit("VUXTL V%d.S2, V%d.D2", v, v)
	return v
}

func (*arm64) gather(t target, from func(part int) Mem) vector { return t.load(from(0), nil) }
