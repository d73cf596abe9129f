// Package parallel spreads loops over the processors.
//
// The caller always works, so a loop never waits for a goroutine to start. Helpers join it while processors are
// free; see pool.go.
package parallel

import (
	"cmp"
	"math"
	"runtime"
	"sync/atomic"
)

// grain is the least work worth a part of its own, in rough nanoseconds.
const grain = 12_000

var maxThreads atomic.Int64

// SetMaxThreads limits the threads of a loop, or lifts the limit if n is under 1. It returns the limit before.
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
// there are processors, so that a slow one does not hold the rest up.
func For(n, step int, nanos float64, body func(lo, hi int)) {
	steps := (n + step - 1) / step
	parts := Parts(steps, nanos)
	if parts > 1 {
		parts = int(min(float64(steps), nanos/grain, float64(32*parts)))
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
