package parallel

import (
	"slices"
	"sync/atomic"
	"time"
)

// Path is the work and the span (critical path) of a computation. Work/Span bounds its speed-up.
type Path struct {
	// Work is the time on one thread, of which Serial is outside every loop.
	Work, Serial time.Duration
	// Span is the time if each loop's parts went, in order, to the first free thread, at no cost in memory bandwidth.
	Span  time.Duration
	Loops int
}

// forkJoinCost is what the model charges a loop for being posted and joined.
const forkJoinCost = 2 * time.Microsecond

type model struct {
	threads int
	inPart  bool
	Path    // of the loops alone
}

var modelling atomic.Pointer[model]

// Model estimates how f would scale to the given number of threads. It cuts the loops of f for that many, runs them
// on one, and times every part. Nothing else in the process may use this package meanwhile. It is for benchmarks.
func Model(threads int, f func()) Path {
	m := &model{threads: threads}
	modelling.Store(m)
	defer modelling.Store(nil)
	start := time.Now()
	f()
	whole := time.Since(start)
	return Path{whole, whole - m.Work, whole - m.Work + m.Span, m.Loops}
}

func (m *model) run(parts int, body func(part int)) {
	if m.inPart { // a loop within a loop counts as part of its task
		for part := range parts {
			body(part)
		}
		return
	}
	m.inPart = true
	busyUntil := make([]time.Duration, m.threads)
	for part := range parts {
		start := time.Now()
		body(part)
		took := time.Since(start)
		busyUntil[slices.Index(busyUntil, slices.Min(busyUntil))] += took
		m.Work += took
	}
	m.inPart, m.Span, m.Loops = false, m.Span+slices.Max(busyUntil)+forkJoinCost, m.Loops+1
}
