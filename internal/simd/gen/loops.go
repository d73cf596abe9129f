package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type register = reg.GPVirtual

var labels int

func label(purpose string) string {
	labels++
	return fmt.Sprintf("%s%d", purpose, labels)
}

func clone(from Op) register {
	r := GP64()
	MOVQ(from, r)
	return r
}

func integer(name string) register { return clone(argument(name)) }
func pointer(name string) register { return clone(address(Param(name).Base())) }
func length(name string) register  { return clone(address(Param(name).Len())) }

// stride loads a count of elements as a count of bytes.
func (t target) stride(name string) register {
	r := integer(name)
	SHLQ(pick(t, U8(2), U8(3)), r)
	return r
}

func at(base register, offset int) Mem { return Mem{Base: base, Disp: offset} }

func advance(bytes int, pointers ...register) {
	for _, p := range pointers {
		ADDQ(I32(bytes), p)
	}
}

// advanceRows moves a pointer on by n strides.
func advanceRows(p, stride register, n int) {
	for scale := 8; scale > 0; scale /= 2 {
		for ; n >= scale; n -= scale {
			LEAQ(Mem{Base: p, Index: stride, Scale: uint8(scale)}, p)
		}
	}
}

// fromLast moves a pointer to the last of so many rows, and turns its stride round.
func fromLast(rows, p, stride register) {
	last := clone(rows)
	DECQ(last)
	IMULQ(stride, last)
	ADDQ(last, p)
	NEGQ(stride)
}

// while takes step from count and runs body, for as long as count holds that much.
func while(count register, step int, body func()) {
	top, done := label("loop"), label("done")
	CMPQ(count, I32(step))
	JL(LabelRef(done))
	Label(top)
	body()
	SUBQ(I32(step), count)
	CMPQ(count, I32(step))
	JGE(LabelRef(top))
	Label(done)
}

// unless runs body if the jump is not taken on the current flags.
func unless(jump func(Op), body func()) {
	skip := label("skip")
	jump(LabelRef(skip))
	body()
	Label(skip)
}

// rows addresses consecutive rows of a matrix with one pointer for every three.
type rows struct {
	bases  []register
	stride register
}

func newRows(first, stride register, n int) rows {
	r := rows{[]register{clone(first)}, stride}
	for i := 3; i < n; i += 3 {
		next := clone(r.bases[i/3-1])
		advanceRows(next, stride, 3)
		r.bases = append(r.bases, next)
	}
	return r
}

func (r rows) at(row, offset int) Mem {
	m := at(r.bases[row/3], offset)
	if row%3 > 0 {
		m.Index, m.Scale = r.stride, uint8(row%3)
	}
	return m
}

// step is one vector's worth of a sweep.
type step struct {
	target
	slot int      // which of the unrolled copies this is
	left register // the elements that remain, if they are fewer than a vector
}

// sweep covers count elements: unrolled, then a vector at a time, then under a mask.
// After each round it calls next with the number of elements done.
func (t target) sweep(count register, unroll int, body func(step), next func(elements int)) {
	round := func(vectors int) {
		while(count, vectors*t.lanes(), func() {
			for slot := range vectors {
				body(step{t, slot, nil})
			}
			next(vectors * t.lanes())
		})
	}
	if unroll > 1 {
		round(unroll)
	}
	round(1)
	TESTQ(count, count)
	unless(JZ, func() { body(step{t, 0, count}) })
}

// advancing is a sweep's next for pointers to the target's own elements.
func (t target) advancing(pointers ...register) func(int) {
	return func(elements int) { advance(elements*t.size, pointers...) }
}

func (s step) mask() mask {
	if s.left == nil {
		return nil
	}
	return s.firstLanes(s.left)
}

func (s step) read(p register) vector     { return s.load(at(p, s.slot*s.bytes), s.mask()) }
func (s step) write(v vector, p register) { s.store(v, at(p, s.slot*s.bytes), s.mask()) }

// narrow is the same step over float32 elements, which fill half a vector.
func (s step) narrow() (target, mask) {
	half := target{isa{s.name, s.bytes / 2, 0}, 4}
	if s.wide() || s.left == nil {
		return half, s.mask()
	}
	return half, half.firstLanes(s.left)
}

// readAs and writeAs move elements of the given size to and from float64 lanes.
func (s step) readAs(size int, p register) vector {
	if size == 8 {
		return s.read(p)
	}
	half, only := s.narrow()
	v := s.vector()
	VCVTPS2PD(half.load(at(p, s.slot*half.bytes), only), v)
	return v
}

func (s step) writeAs(size int, v vector, p register) {
	if size == 8 {
		s.write(v, p)
		return
	}
	half, only := s.narrow()
	narrowed := half.vector()
	if s.wide() {
		VCVTPD2PS(v, narrowed)
	} else {
		VCVTPD2PSY(v, narrowed)
	}
	half.store(narrowed, at(p, s.slot*half.bytes), only)
}
