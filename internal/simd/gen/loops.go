package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
)

// The routine that is being written.
var (
	signature *gotypes.Signature
	labels    int
)

func label(purpose string) string {
	labels++
	return fmt.Sprintf("%s%d", purpose, labels)
}

func end() { cpu.end() }

func address(c gotypes.Component) Mem {
	basic, err := c.Resolve()
	check(err)
	return basic.Addr
}

// argument, lengthOf and result return addresses in the routine's frame.
func argument(name string) Mem { return address(signature.Params().Lookup(name)) }
func lengthOf(name string) Mem { return address(signature.Params().Lookup(name).Len()) }
func result(i int) Mem         { return address(signature.Results().At(i)) }

// clone copies a value into a new register.
func clone(from Op) register {
	r := build.GP64()
	cpu.move(r, from)
	return r
}

// integer, pointer and length load an argument, or the base or length of a slice argument, into a new register.
func integer(name string) register { return clone(argument(name)) }
func pointer(name string) register { return clone(address(signature.Params().Lookup(name).Base())) }
func length(name string) register  { return clone(lengthOf(name)) }

// times multiplies r by n, and returns r.
func times(r register, n int) register {
	cpu.update(mul, r, I32(n))
	return r
}

// stride loads a count of elements as a count of bytes.
func (t target) stride(name string) register { return times(integer(name), t.size) }

func at(base register, offset int) Mem { return Mem{Base: base, Disp: offset} }

// advance adds a constant to each register, and advanceBy adds an operand.
func advance(bytes int, pointers ...register) {
	for _, p := range pointers {
		cpu.update(add, p, I32(bytes))
	}
}

func advanceBy(bytes Op, pointers ...register) {
	for _, p := range pointers {
		cpu.update(add, p, bytes)
	}
}

// advanceRows moves a pointer on by n strides.
func advanceRows(p, stride register, n int) {
	for scale := 8; scale > 0; scale /= 2 {
		for ; n >= scale; n -= scale {
			cpu.loadAddress(p, Mem{Base: p, Index: stride, Scale: uint8(scale)})
		}
	}
}

// fromLast moves a pointer to the last of the given rows, and negates its stride.
func fromLast(rows, p, stride register) {
	last := clone(rows)
	advance(-1, last)
	cpu.update(mul, last, stride)
	advanceBy(last, p)
	times(stride, -1)
}

// while writes the loop: for ; count >= step; count -= step { body }.
func while(count register, step int, body func()) {
	top := label("loop")
	when(count, atLeast, I32(step), func() {
		cpu.label(top)
		body()
		cpu.repeat(count, step, top)
	})
}

// when runs body if the comparison holds.
func when(a Op, c condition, b Op, body func()) {
	skip := label("skip")
	cpu.jumpIf(a, c^1, b, skip)
	body()
	cpu.label(skip)
}

// whenSet runs body if the bool parameter is true.
func whenSet(name string, body func()) {
	skip := label("skip")
	cpu.jumpUnless(argument(name), skip)
	body()
	cpu.label(skip)
}

// rows addresses consecutive rows of a matrix. Where an index can be scaled, one pointer serves three rows. Otherwise
// each has its own, and they share an offset.
type rows struct {
	bases          []register
	stride, offset register
	perBase        int
}

func newRows(first, stride register, n int) rows {
	r := rows{bases: []register{clone(first)}, stride: stride, perBase: 3}
	if !cpu.scalesIndex() {
		r.offset, r.perBase = clone(I32(0)), 1
	}
	for i := r.perBase; i < n; i += r.perBase {
		next := clone(r.bases[len(r.bases)-1])
		advanceRows(next, stride, r.perBase)
		r.bases = append(r.bases, next)
	}
	return r
}

func (r rows) at(row, offset int) Mem {
	m := at(r.bases[row/r.perBase], offset)
	if r.offset != nil {
		return m.Idx(r.offset, 1)
	} else if row%r.perBase > 0 {
		return m.Idx(r.stride, uint8(row%r.perBase))
	}
	return m
}

// pointers returns what to advance to move along all the rows.
func (r rows) pointers() []register {
	if r.offset != nil {
		return []register{r.offset}
	}
	return r.bases
}

// spaced addresses the j-th of up to n ≤ 5 vectors that are stride apart, from any base.
func spaced(stride register, n int) func(base register, j int) Mem {
	multiples := map[int]register{1: stride}
	for j := 2; j < n; j++ {
		if j == 3 || !cpu.scalesIndex() {
			multiples[j] = times(clone(stride), j)
		}
	}
	return func(base register, j int) Mem {
		if j == 0 {
			return at(base, 0)
		} else if multiple, ok := multiples[j]; ok {
			return at(base, 0).Idx(multiple, 1)
		}
		return at(base, 0).Idx(stride, uint8(j))
	}
}

// step is one vector's worth of a sweep.
type step struct {
	target
	slot int      // which of the unrolled copies this is
	left register // the elements that remain, if they are fewer than a vector
}

// sweep writes a loop over count elements: unrolled, then a vector at a time, then a partial vector.
// After each round it calls next with the number of elements done.
func (t target) sweep(count register, unroll int, body func(step), next func(elements int)) {
	t.sweepRounds(count, unroll, func(round []step) {
		for _, s := range round {
			body(s)
		}
	}, next)
}

// sweepRounds is sweep for a body that takes all the steps of a round at once, such as one with an inner loop.
func (t target) sweepRounds(count register, unroll int, body func([]step), next func(elements int)) {
	round := func(vectors int) {
		var steps []step
		for slot := range vectors {
			steps = append(steps, step{t, slot, nil})
		}
		while(count, vectors*t.lanes(), func() {
			body(steps)
			next(vectors * t.lanes())
		})
	}
	if unroll > 1 {
		round(unroll)
	}
	round(1)
	when(count, notEqual, I32(0), func() { body([]step{{t, 0, count}}) })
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
func (s step) narrow() step { return step{s.half(), s.slot, s.left} }

// readAs and writeAs move elements of the given size to and from float64 lanes.
func (s step) readAs(size int, p register) vector {
	if size == 8 {
		return s.read(p)
	}
	return s.unary(float32To64, s.narrow().read(p))
}

func (s step) writeAs(size int, v vector, p register) {
	if size == 8 {
		s.write(v, p)
		return
	}
	s.narrow().write(s.half().unary(float64To32, v), p)
}

// forWidth writes the rest of a routine once for each number of vectors that n columns of a panel can
// need. body gets a mask for each vector, of which only the last may be partial.
func (t target) forWidth(n register, body func(only []mask)) {
	variant := func(width int, last mask) {
		body(append(make([]mask, width-1), last))
		end()
	}
	when(n, equal, I32(t.panel*t.lanes()), func() { variant(t.panel, nil) })
	for width := 1; width < t.panel; width++ {
		when(n, atMost, I32(t.lanes()), func() { variant(width, t.firstLanes(n)) })
		advance(-t.lanes(), n)
	}
	variant(t.panel, t.firstLanes(n))
}
