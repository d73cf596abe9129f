package safefile

import (
	"context"
	"os"

	"github.com/gofrs/flock"
)

// lock waits until no other process or goroutine holds the named file, which unlock removes.
func lock(ctx context.Context, name string) (unlock func(), err error) {
	file := flock.New(name)
	for {
		if _, err := file.TryLockContext(ctx, pollInterval); err != nil {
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
				_ = os.Remove(name) // fails on Windows, where the file is open; leaving it does no harm
				_ = file.Close()
			}, nil
		}
		if err := file.Unlock(); err != nil {
			return nil, err
		}
	}
}
