// Package parallel spreads loops over the processors.
//
// The caller always works, so a loop never waits for a goroutine to start. Helpers linger briefly after
// a loop because factorisations run thousands of short ones back to back, and waking a thread costs more
// than such a loop does. One loop at a time has the helpers; the others run alone until it ends.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// grain is the least work worth a part of its own, in rough nanoseconds.
	grain  = 12_000
	linger = 200 * time.Microsecond
)

// Parts returns how many parts to cut work into: at most one for each processor, and at most limit.
// nanos is a rough time for the whole on one processor with vector routines.
func Parts(limit int, nanos float64) int {
	if limit < 2 || nanos < 2*grain {
		return 1
	}
	return int(min(float64(limit), nanos/grain, float64(runtime.GOMAXPROCS(0))))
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

// Each calls body once for each part in [0, parts), and returns when all calls have.
func Each(parts int, body func(part int)) {
	if parts == 1 {
		body(0)
		return
	}
	l := &loop{parts: int64(parts), body: body}
	l.pending.Add(parts)
	for posted := false; ; {
		if !posted && board.CompareAndSwap(nil, l) {
			posted = true
			recruit(min(parts, runtime.GOMAXPROCS(0)) - 1)
		}
		if !l.step() {
			break
		}
	}
	board.CompareAndSwap(l, nil)
	spin(func() bool { return l.done.Load() == l.parts })
	l.pending.Wait()
}

type loop struct {
	parts      int64
	body       func(int)
	next, done atomic.Int64
	pending    sync.WaitGroup
}

var (
	board   atomic.Pointer[loop]
	helpers atomic.Int64
)

// step runs the next part, if one is left.
func (l *loop) step() bool {
	part := l.next.Add(1) - 1
	if part >= l.parts-1 {
		board.CompareAndSwap(l, nil)
	}
	if part >= l.parts {
		return false
	}
	l.body(int(part))
	l.pending.Done()
	l.done.Add(1)
	return true
}

func recruit(wanted int) {
	for have := helpers.Load(); have < int64(wanted); have = helpers.Load() {
		if helpers.CompareAndSwap(have, have+1) {
			go help()
			// Other processors are slow to steal the newest goroutine, so push the helper past that slot.
			go func() {}()
		}
	}
}

func help() {
	for spin(func() bool { return board.Load() != nil }) {
		if l := board.Load(); l != nil {
			l.step()
		}
	}
	helpers.Add(-1)
	// A loop posted a moment ago counted on this helper.
	if board.Load() != nil {
		recruit(1)
	}
}

// spin polls ready for at most the lingering time.
func spin(ready func() bool) bool {
	var start time.Time
	for {
		for range 4096 {
			if ready() {
				return true
			}
		}
		if start.IsZero() {
			start = time.Now()
		} else if time.Since(start) > linger {
			return false
		}
		runtime.Gosched()
	}
}

// Failure keeps the error with the lowest index, so that the report does not depend on scheduling.
type Failure struct {
	mu    sync.Mutex
	index int
	err   error
}

// Set records err, unless it is nil or an earlier index has failed.
func (f *Failure) Set(index int, err error) {
	if err == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil || index < f.index {
		f.index, f.err = index, err
	}
}

// Err returns the recorded error once the loop has ended.
func (f *Failure) Err() error { return f.err }
