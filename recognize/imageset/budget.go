package imageset

import (
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"
)

// The memory that all goroutines together may use for reading images. A file's size is known before its
// header is, so there are two budgets. They are always taken in this order, which rules out deadlock.
var (
	fileBudget  = newBudget(128 << 20)
	pixelBudget = newBudget(256 << 20)
)

// budget is a semaphore that counts bytes of memory.
type budget struct {
	size int64
	free *semaphore.Weighted
}

func newBudget(size int64) budget { return budget{size, semaphore.NewWeighted(size)} }

// reserve waits until the bytes are free, and holds them while work runs. Work that needs more than the
// whole budget runs alone.
func (b budget) reserve(ctx context.Context, bytes int64, work func() error) error {
	bytes = min(bytes, b.size)
	if err := b.free.Acquire(ctx, bytes); err != nil {
		return err
	}
	defer b.free.Release(bytes)
	if bytes > b.size/4 {
		// Otherwise the next large image is allocated while this one is still uncollected.
		defer runtime.GC()
	}
	return work()
}
