package safefile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRenameWaitsForAReader(t *testing.T) {
	errInUse := errors.New("in use")
	const never = time.Hour
	for _, c := range []struct {
		name              string
		openFor, cancelAt time.Duration
		afterwards        error // of a rename once the reader has gone
		want              error
		wait              time.Duration
	}{
		{name: "no reader", cancelAt: never},
		{name: "the reader finishes", openFor: time.Second, cancelAt: never, wait: time.Second},
		{name: "the reader stays", openFor: never, cancelAt: never, want: errInUse, wait: renameTimeout},
		{name: "the context ends", openFor: never, cancelAt: time.Second, want: context.DeadlineExceeded, wait: time.Second},
		{name: "another error is final", cancelAt: never, afterwards: fs.ErrNotExist, want: fs.ErrNotExist},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { // on a fake clock
				ctx, cancel := context.WithTimeoutCause(t.Context(), c.cancelAt, errors.New("a cause"))
				defer cancel()
				start := time.Now()
				rename := func() error {
					if time.Since(start) < c.openFor {
						return errInUse
					}
					return c.afterwards
				}
				err := retryRename(ctx, rename, func(err error) bool { return errors.Is(err, errInUse) })
				assert.ErrorIs(t, err, c.want)
				assert.NotContains(t, fmt.Sprint(err), "backoff", "users read this message")
				assert.Equal(t, c.wait, time.Since(start))
			})
		})
	}
}
