package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/facekern/facekern/internal/simd"
)

// A caller posts its loop in a free slot and starts on it. Workers take parts from any posted loop. There are at most
// as many workers as processors that callers leave free, so when callers fill the machine nobody spins.

// spinTime is how long an idle worker polls before it exits. Factorisations run thousands of short loops back to back,
// and waking a thread costs more than such a loop does. A longer time wastes more processor time after the last one.
const spinTime = 50 * time.Microsecond

var (
	slots [16]atomic.Pointer[loop]
	// posted counts the slots in use, and is all that an idle worker reads.
	posted, callers, workers counter
)

// counter is padded to a cache line, to avoid false sharing.
type counter struct {
	atomic.Int64
	_ [56]byte
}

// loop is one call of Each.
type loop struct {
	parts      int64
	body       func(int)
	slot       *atomic.Pointer[loop] // nil if none was free
	next, done atomic.Int64
	pending    sync.WaitGroup
	panicked   atomic.Pointer[any]
}

// run executes a loop on the calling goroutine and on any workers that join it.
func run(parts int, body func(part int)) {
	l, threads := &loop{parts: int64(parts), body: body}, int64(Threads())
	l.pending.Add(parts)
	callers.Add(1)
	if threads > 1 && parts > 0 {
		l.post()
	}
	for more := true; more; more = l.step() {
		if left := l.parts - l.next.Load(); l.slot != nil && left > 1 { // another caller may have left meanwhile
			startWorkers(min(left-1, threads-callers.Load()))
		}
	}
	spin(func() bool { return l.done.Load() == l.parts })
	l.pending.Wait()
	callers.Add(-1)
	if value := l.panicked.Load(); value != nil {
		panic(*value)
	}
}

// post offers the loop to the workers, if a slot is free.
func (l *loop) post() {
	for i := range slots {
		// l.slot is set first, because a worker may read it as soon as the swap succeeds.
		if l.slot = &slots[i]; l.slot.CompareAndSwap(nil, l) {
			posted.Add(1)
			return
		}
	}
	l.slot = nil
}

// step runs the next part, if one is left. Whoever takes the last part frees the slot.
func (l *loop) step() (ran bool) {
	part := l.next.Add(1) - 1
	if part >= l.parts {
		return false
	} else if part == l.parts-1 && l.slot != nil {
		l.slot.Store(nil)
		posted.Add(-1)
	}
	defer func() {
		if value := recover(); value != nil {
			l.panicked.CompareAndSwap(nil, new(value))
		}
		ran = true
		l.pending.Done()
		l.done.Add(1)
	}()
	l.body(int(part))
	return true
}

// startWorkers raises the number of workers to wanted.
func startWorkers(wanted int64) {
	for have := workers.Load(); have < wanted; have = workers.Load() {
		if workers.CompareAndSwap(have, have+1) {
			go work(int(have))
			// The scheduler keeps the newest goroutine in runnext, which other processors are slow to steal from.
			// An empty goroutine pushes the worker out to the ordinary run queue.
			go func() {}()
		}
	}
}

// work is the body of a worker. It starts its search at slot first, so that workers spread over the loops.
func work(first int) {
	threads := int64(Threads())
	oversubscribed := func() bool { return max(1, callers.Load())+workers.Load() > threads }
	for !oversubscribed() && spin(func() bool { return posted.Load() > 0 }) {
		for i := range slots {
			if l := slots[(first+i)%len(slots)].Load(); l != nil && !oversubscribed() {
				for l.step() {
				}
			}
		}
		threads = min(threads, cmp.Or(maxThreads.Load(), threads))
	}
	workers.Add(-1)
	// A loop posted just now may have counted this worker, and so started none.
	if posted.Load() > 0 {
		startWorkers(min(1, threads-max(1, callers.Load())))
	}
}

// spin polls ready for about spinTime, and reports whether it became true.
func spin(ready func() bool) bool {
	var start time.Time
	for {
		for range 256 {
			if ready() {
				return true
			}
			simd.Pause()
		}
		if start.IsZero() {
			start = time.Now()
		} else if time.Since(start) > spinTime {
			return false
		}
		runtime.Gosched()
	}
}
