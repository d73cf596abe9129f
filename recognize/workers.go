package recognize

import (
	"context"
	"runtime"
	"sync/atomic"

	"github.com/facekern/facekern/internal/parallel"
)

// runWorkers calls work for each number below n, and then done on the caller's goroutine. The work waits on files
// and runs callers' functions, so it gets goroutines of its own and not those that the kernels compute on.
//
// A panic or a runtime.Goexit in work is repeated in the caller. When ctx ends, runWorkers returns at once, and
// calls that are under way finish in the background: the memory that they write must not be used again.
func runWorkers(ctx context.Context, n int, work func(i int) error, done func(i int, err error)) error {
	if n == 1 && ctx.Done() == nil {
		done(0, work(0))
		return nil
	}
	type outcome struct {
		i        int
		err      error
		returned bool
		panicked any
	}
	outcomes := make(chan outcome, n)
	run := func(i int) {
		o := outcome{i: i}
		defer func() {
			o.panicked = recover()
			outcomes <- o
		}()
		o.err = work(i)
		o.returned = true
	}
	var next atomic.Int64
	defer next.Store(int64(n))
	for range min(n, parallel.Threads()) {
		go func() {
			for i := next.Add(1) - 1; i < int64(n) && ctx.Err() == nil; i = next.Add(1) - 1 {
				run(int(i))
			}
		}()
	}
	for left := n; left > 0 && ctx.Err() == nil; left-- {
		select {
		case <-ctx.Done():
		case o := <-outcomes:
			if o.panicked != nil {
				panic(o.panicked)
			} else if !o.returned {
				runtime.Goexit()
			}
			done(o.i, o.err)
		}
	}
	return ctx.Err()
}
