// Package parallel runs loops on several threads.
//
// The calling goroutine always takes part, so a loop never waits for another to start. Worker goroutines join it
// while processors are free; see pool.go.
package parallel

import (
	"cmp"
	"math"
	"runtime"
	"sync/atomic"
)

// grain is the least work, in estimated nanoseconds, that gets a part of its own. A smaller grain lets shorter loops
// use more threads, but spends more of their time on scheduling.
const grain = 12_000

// partsPerThread bounds how finely For cuts a loop. More parts balance better, and each costs a few atomic operations.
const partsPerThread = 32

var maxThreads atomic.Int64

// SetMaxThreads limits the threads of a loop, or lifts the limit if n is under 1. It returns the previous limit.
func SetMaxThreads(n int) (previous int) { return int(maxThreads.Swap(int64(max(n, 0)))) }

// Threads returns how many threads a loop may use.
func Threads() int {
	if m := modelling.Load(); m != nil {
		return m.threads
	}
	return min(runtime.GOMAXPROCS(0), cmp.Or(int(maxThreads.Load()), math.MaxInt))
}

// Parts returns how many parts to cut work into: at most one for each processor, and at most limit.
// nanos is a rough time for the whole on one processor with vector routines.
func Parts(limit int, nanos float64) int {
	if limit < 2 || nanos < 2*grain {
		return 1
	}
	return int(min(float64(limit), nanos/grain, float64(Threads())))
}

// Span returns the part-th of parts nearly equal ranges that cover [0, n), cut at multiples of step.
func Span(n, step, part, parts int) (lo, hi int) {
	steps := (n + step - 1) / step
	return min(n, steps*part/parts*step), min(n, steps*(part+1)/parts*step)
}

// For calls body on ranges that cover [0, n) and start at multiples of step. It cuts more ranges than
// there are processors, to balance the load. nanos is as for Parts.
func For(n, step int, nanos float64, body func(lo, hi int)) {
	steps := (n + step - 1) / step
	parts := Parts(steps, nanos)
	if parts > 1 {
		parts = int(min(float64(steps), nanos/grain, float64(partsPerThread*parts)))
	}
	Each(parts, func(part int) { body(Span(n, step, part, parts)) })
}

// Each calls body once for each part in [0, parts), and returns when all calls have. A panic in body reaches the caller.
func Each(parts int, body func(part int)) {
	if parts == 1 {
		body(0)
	} else if m := modelling.Load(); m != nil {
		m.run(parts, body)
	} else {
		run(parts, body)
	}
}
