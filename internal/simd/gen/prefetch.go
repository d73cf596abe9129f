package main

import (
	. "github.com/mmcloughlin/avo/operand"
)

// aheadSignature ends the signature of a routine that takes the fields of a simd.Ahead, and returns the runs left.
const aheadSignature = "next uintptr, runStride, lines, runs int) (left int)"

func returnRuns() { cpu.move(result(0), integer("runs")) }

// whilePrefetching runs body count times. Each iteration prefetches a cache line, as long as a whole run is left and
// fits the remaining iterations. Its state stays in the argument frame, because tile has no registers to spare.
func whilePrefetching(count register, body func()) {
	top, done := label("run"), label("done")
	cpu.label(top)
	cpu.jumpIf(argument("runs"), atMost, I32(0), done)
	cpu.jumpIf(count, less, argument("lines"), done)
	cpu.update(sub, argument("runs"), I32(1))
	cpu.update(add, argument("next"), integer("runStride"))
	line := integer("next")
	cpu.update(sub, line, argument("runStride"))
	lines := integer("lines")
	cpu.update(sub, count, lines)
	while(lines, 1, func() {
		cpu.prefetch(at(line, 0), 2)
		advance(64, line)
		body()
	})
	cpu.jump(top)
	cpu.label(done)
	while(count, 1, body)
}

func (t target) prefetch() {
	t.generic("prefetch", "(x []T)")
	x, n := pointer("x"), length("x")
	advance(64/t.size-1, n)
	while(n, 64/t.size, func() {
		cpu.prefetch(at(x, 0), 1)
		advance(64, x)
	})
	end()
}
