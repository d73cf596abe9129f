package main

import (
	"fmt"
	"log"
	"math/bits"
	"os"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// arm64 writes Go's arm64 assembly. This file has the registers and the integer instructions, and neon.go the vectors.
type arm64 struct {
	routines []*routine
	*routine // the one that is being written
	// constants lie 16 bytes apart in one table.
	constants []uint64
	factors   map[reg.ID]bool
}

type routine struct {
	heading string
	code    []instruction
	pinned  map[reg.ID]int // registers that must have a certain number
	table   register       // points to the constants, if the routine uses any
}

type instruction struct {
	// format has a %d for the number of each register.
	format    string
	registers []reg.Register
	// word is the encoding of an instruction that Go's assembler lacks, less the registers, which belong at bits 0, 5
	// and 16. The format is then in LLVM's syntax, and becomes a comment.
	word          uint32
	label, target string
}

func (a *arm64) emit(format string, registers ...reg.Register) {
	a.code = append(a.code, instruction{format: format, registers: registers})
}

func (a *arm64) word(encoding uint32, format string, registers ...reg.Register) {
	a.code = append(a.code, instruction{format: format, registers: registers, word: encoding})
}

func (a *arm64) branch(format, to string, registers ...reg.Register) {
	a.code = append(a.code, instruction{format: format + to, registers: registers, target: to})
}

func (a *arm64) begin(symbol string, signature *gotypes.Signature) {
	heading := fmt.Sprintf("\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", symbol, signature, signature.Bytes())
	a.routine = &routine{heading: heading, pinned: map[reg.ID]int{}}
	a.routines, a.factors = append(a.routines, a.routine), map[reg.ID]bool{}
}

func (a *arm64) end() { a.emit("RET") }

func (a *arm64) write(path string) {
	var text strings.Builder
	text.WriteString(header + "#include \"textflag.h\"\n\n")
	for i, bits := range a.constants {
		fmt.Fprintf(&text, "DATA constants<>+%d(SB)/8, $%#016x\nDATA constants<>+%d(SB)/8, $%#016[2]x\n", 16*i, bits, 16*i+8)
	}
	fmt.Fprintf(&text, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 16*len(a.constants))
	for _, r := range a.routines {
		if r.table != nil {
			r.code = slices.Insert(r.code, 0, instruction{format: "MOVD $constants<>(SB), R%d", registers: []reg.Register{r.table}})
		}
		text.WriteString(r.heading)
		numbers := r.allocate()
		for _, in := range r.code {
			text.WriteString(in.text(numbers))
		}
	}
	check(os.WriteFile(path, []byte(text.String()), 0o644))
}

func (in instruction) text(numbers map[reg.ID]int) string {
	if in.label != "" {
		return "\n" + in.label + ":\n"
	}
	var operands []any
	for _, r := range in.registers {
		operands = append(operands, numbers[r.ID()])
	}
	line, word := fmt.Sprintf(in.format, operands...), in.word
	if word == 0 {
		return "\t" + line + "\n"
	}
	for i, number := range operands {
		word |= uint32(number.(int)) << [...]int{0, 5, 16}[i]
	}
	return fmt.Sprintf("\tWORD $%#08x // %s\n", word, line)
}

// allocate is linear-scan register allocation. A register lives from its first mention to its last, and to the end
// of any loop that it enters alive.
func (r *routine) allocate() map[reg.ID]int {
	first, last, labels := map[reg.ID]int{}, map[reg.ID]int{}, map[string]int{}
	for i, in := range r.code {
		labels[in.label] = i
		for _, register := range in.registers {
			if _, seen := first[register.ID()]; !seen {
				first[register.ID()] = i
			}
			last[register.ID()] = i
		}
		if top, backward := labels[in.target]; backward && in.target != "" {
			for id := range first {
				if first[id] < top && last[id] > top {
					last[id] = i
				}
			}
		}
	}
	// R18 belongs to macOS and Windows, R27 to the assembler, R28 to the goroutine, and R29 and R30 to the frame.
	busyUntil := map[reg.Kind][]int{reg.KindGP: make([]int, 27), reg.KindVector: make([]int, 32)}
	busyUntil[reg.KindGP][18] = len(r.code)
	numbers := r.pinned
	for _, number := range numbers {
		busyUntil[reg.KindVector][number] = len(r.code)
	}
	for i, in := range r.code {
		for _, register := range in.registers {
			id, busy := register.ID(), busyUntil[register.Kind()]
			if _, done := numbers[id]; done {
				continue
			}
			if numbers[id] = slices.IndexFunc(busy, func(until int) bool { return until <= i }); numbers[id] < 0 {
				log.Fatalf("out of registers at %q in%s", in.format, r.heading)
			}
			busy[numbers[id]] = last[id]
		}
	}
	return numbers
}

// access emits a load or a store, whose format has "@" for the address and then, or before it, the register's %d.
// The address can have an index or an offset, but not both.
func (a *arm64) access(format string, r reg.Register, m Mem) {
	if m.Index != nil && (m.Scale > 1 || m.Disp != 0) {
		m = a.offsettable(m)
	}
	place, registers := fmt.Sprintf("%d(R%%d)", m.Disp), []reg.Register{m.Base}
	if m.Symbol.Name != "" {
		place, registers = m.Asm(), nil
	} else if m.Index != nil {
		place, registers = "(R%d)(R%d)", append(registers, m.Index)
	}
	if strings.HasSuffix(format, "@") {
		registers = slices.Insert(registers, 0, r)
	} else {
		registers = append(registers, r)
	}
	a.emit(strings.Replace(format, "@", place, 1), registers...)
}

// inRegister loads x unless it is a register already.
func (a *arm64) inRegister(x Op) reg.Register {
	if r, ok := x.(reg.Register); ok {
		return r
	}
	return clone(x)
}

func (a *arm64) move(dst, src Op) {
	if to, ok := dst.(Mem); ok {
		a.access("MOVD R%d, @", a.inRegister(src), to)
		return
	}
	switch r := dst.(reg.Register); src := src.(type) {
	case Mem:
		a.access("MOVD @, R%d", r, src)
	case I32:
		a.emit(fmt.Sprintf("MOVD $%d, R%%d", src), r)
	case reg.Register:
		a.emit("MOVD R%d, R%d", src, r)
	}
}

func (a *arm64) update(op operation, dst, x Op) {
	r, name := a.inRegister(dst), [...]string{add: "ADD", sub: "SUB", mul: "MUL"}[op]
	switch n, constant := x.(I32); {
	case constant && op != mul:
		a.emit(fmt.Sprintf("%s $%d, R%%d", name, n), r)
	case constant && n > 0 && n&(n-1) == 0:
		a.emit(fmt.Sprintf("LSL $%d, R%%d", bits.TrailingZeros(uint(n))), r)
	default:
		a.emit(name+" R%d, R%d", a.inRegister(x), r)
	}
	if IsMem(dst) {
		a.move(dst, r)
	}
}

func (a *arm64) loadInteger(name string, from Mem) register {
	r := build.GP64()
	a.access(name+" @, R%d", r, from)
	return r
}

func (a *arm64) loadInt32(from Mem) register  { return a.loadInteger("MOVW", from) }
func (a *arm64) loadUint32(from Mem) register { return a.loadInteger("MOVWU", from) }

func (a *arm64) loadAddress(dst register, m Mem) {
	base := m.Base
	if m.Index != nil {
		a.emit(fmt.Sprintf("ADD R%%d<<%d, R%%d, R%%d", bits.TrailingZeros8(m.Scale)), m.Index, base, dst)
		base = dst
	}
	if m.Disp != 0 || m.Index == nil {
		a.emit(fmt.Sprintf("ADD $%d, R%%d, R%%d", m.Disp), base, dst)
	}
}

// addressOf returns a register that points to m, which the caller must not change.
func (a *arm64) addressOf(m Mem) reg.Register {
	if m.Index == nil && m.Disp == 0 {
		return m.Base
	}
	r := build.GP64()
	a.loadAddress(r, m)
	return r
}

func (a *arm64) entry(base, word register, first, bits, logSize int) Mem {
	r := build.GP64()
	a.emit(fmt.Sprintf("UBFX $%d, R%%d, $%d, R%%d", first, bits), word, r)
	return a.offsettable(at(base, 0).Idx(r, 1<<logSize))
}

func (a *arm64) offsettable(m Mem) Mem {
	return Mem{Base: a.addressOf(m.Offset(-m.Disp)), Disp: m.Disp}
}

func (*arm64) scalesIndex() bool { return false }

func (a *arm64) prefetch(m Mem, level int) {
	m = a.offsettable(m)
	a.emit(fmt.Sprintf("PRFM %d(R%%d), PLDL%dKEEP", m.Disp, level), m.Base)
}

func (a *arm64) shiftIn(bits, x register) {
	a.emit("CMP $1, R%d", x) // sets the carry unless x is zero
	a.emit("ADC R%d, R%d", bits, bits)
}

func (a *arm64) label(name string) { a.code = append(a.code, instruction{label: name}) }
func (a *arm64) jump(to string)    { a.branch("B ", to) }

func (a *arm64) jumpIf(x Op, c condition, y Op, to string) {
	if n, constant := y.(I32); constant {
		a.emit(fmt.Sprintf("CMP $%d, R%%d", n), a.inRegister(x))
	} else {
		a.emit("CMP R%d, R%d", a.inRegister(y), a.inRegister(x))
	}
	a.branch([...]string{equal: "BEQ ", notEqual: "BNE ", less: "BLT ", atLeast: "BGE ", greater: "BGT ", atMost: "BLE "}[c], to)
}

func (a *arm64) jumpUnless(flag Mem, to string) {
	a.branch("CBZ R%d, ", to, a.loadInteger("MOVBU", flag))
}

func (a *arm64) repeat(count register, step int, to string) {
	if a.emit(fmt.Sprintf("SUBS $%d, R%%d", step), count); step == 1 {
		a.branch("BGT ", to)
	} else {
		a.jumpIf(count, atLeast, I32(step), to)
	}
}
