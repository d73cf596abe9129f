package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// aheadSignature ends the signature of a routine that takes the fields of a simd.Ahead, and returns the runs left.
const aheadSignature = "next uintptr, apart, lines, runs int) (left int)"

func returnRuns() { MOVQ(integer("runs"), result()) }

// whilePrefetching runs body count times. Each time prefetches a line, for as many whole runs as there are and as fit.
// Its state is in the arguments, because the tile has no registers to spare.
func whilePrefetching(count register, body func()) {
	top, done := label("run"), label("done")
	Label(top)
	CMPQ(argument("runs"), U8(0))
	JLE(LabelRef(done))
	CMPQ(count, argument("lines"))
	JL(LabelRef(done))
	line, lines := integer("next"), integer("apart")
	ADDQ(lines, argument("next"))
	DECQ(argument("runs"))
	MOVQ(argument("lines"), lines)
	SUBQ(lines, count)
	while(lines, 1, func() {
		PREFETCHT1(at(line, 0))
		advance(64, line)
		body()
	})
	JMP(LabelRef(top))
	Label(done)
	while(count, 1, body)
}

func (t target) prefetch() {
	t.generic("prefetch", "(x []T)")
	x, n := pointer("x"), length("x")
	advance(64/t.size-1, n)
	while(n, 64/t.size, func() {
		PREFETCHT0(at(x, 0))
		advance(64, x)
	})
	end()
}
