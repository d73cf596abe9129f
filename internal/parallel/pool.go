package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/facekern/facekern/internal/simd"
)

// A caller posts its loop in a free slot and starts on it. Helpers take parts from any posted loop. There are at most
// as many as the processors that callers leave free, so that callers who fill the machine run alone and nobody spins.
//
// A helper lingers after its last part, because factorisations run thousands of short loops back to back, and waking
// a thread costs more than such a loop does.
const linger = 50 * time.Microsecond

var (
	slots [16]atomic.Pointer[loop]
	// posted counts the slots in use, and is all that an idle helper reads.
	posted, callers, helpers counter
)

// counter has a cache line to itself.
type counter struct {
	atomic.Int64
	_ [56]byte
}

type loop struct {
	parts      int64
	body       func(int)
	slot       *atomic.Pointer[loop] // nil if none was free
	next, done atomic.Int64
	pending    sync.WaitGroup
	panicked   atomic.Pointer[any]
}

func run(parts int, body func(part int)) {
	l, threads := &loop{parts: int64(parts), body: body}, int64(Threads())
	l.pending.Add(parts)
	callers.Add(1)
	for i := 0; i < len(slots) && threads > 1 && parts > 0; i++ {
		if l.slot = &slots[i]; l.slot.CompareAndSwap(nil, l) {
			posted.Add(1)
			break
		}
		l.slot = nil
	}
	for more := true; more; more = l.step() {
		if left := l.parts - l.next.Load(); l.slot != nil && left > 1 { // another caller may have left meanwhile
			recruit(min(left-1, threads-callers.Load()))
		}
	}
	spin(func() bool { return l.done.Load() == l.parts })
	l.pending.Wait()
	callers.Add(-1)
	if value := l.panicked.Load(); value != nil {
		panic(*value)
	}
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

func recruit(wanted int64) {
	for have := helpers.Load(); have < wanted; have = helpers.Load() {
		if helpers.CompareAndSwap(have, have+1) {
			go help(int(have))
			// Other processors are slow to steal the newest goroutine, so push the helper past that slot.
			go func() {}()
		}
	}
}

// help starts its search at the given slot, so that helpers spread over the loops.
func help(first int) {
	threads := int64(Threads())
	crowded := func() bool { return max(1, callers.Load())+helpers.Load() > threads }
	for !crowded() && spin(func() bool { return posted.Load() > 0 }) {
		for i := range slots {
			if l := slots[(first+i)%len(slots)].Load(); l != nil && !crowded() {
				for l.step() {
				}
			}
		}
		threads = min(threads, cmp.Or(maxThreads.Load(), threads))
	}
	helpers.Add(-1)
	// A loop posted a moment ago counted on this helper.
	if posted.Load() > 0 {
		recruit(min(1, threads-max(1, callers.Load())))
	}
}

// spin polls ready for at most the lingering time.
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
		} else if time.Since(start) > linger {
			return false
		}
		runtime.Gosched()
	}
}
