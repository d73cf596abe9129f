package safefile

import (
	"context"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// lock waits until no other process or goroutine holds the named file, which exists only while it is held.
func lock(ctx context.Context, name string) (unlock func(), err error) {
	file := flock.New(name)
	for {
		if _, err := file.TryLockContext(ctx, 5*time.Millisecond); err != nil {
			return nil, err
		}
		held, err := file.Stat()
		if err != nil {
			_ = file.Close()
			return nil, err
		}
		// The last holder removes the file, so a lock counts only if its file still has the name.
		if named, err := os.Stat(name); err == nil && os.SameFile(held, named) {
			return func() {
				_ = os.Remove(name) // Windows keeps an open file, which does no harm
				_ = file.Close()
			}, nil
		}
		if err := file.Unlock(); err != nil {
			return nil, err
		}
	}
}
