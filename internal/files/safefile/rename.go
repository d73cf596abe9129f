package safefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v7"
)

const (
	// pollInterval is the pause between attempts at a lock or a rename. It trades latency for system calls.
	pollInterval = 5 * time.Millisecond

	// renameTimeout trades waiting out a slow reader, or a virus scanner, for a late error when the file stays open.
	renameTimeout = 10 * time.Second
)

// retryRename calls rename again while isInUse holds for its error, until renameTimeout passes or ctx ends.
// Windows cannot replace a file that a reader has open.
func retryRename(ctx context.Context, rename func() error, isInUse func(error) bool) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := rename()
		if err != nil && !isInUse(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(pollInterval)), backoff.WithMaxElapsedTime(renameTimeout))
	switch last := backoff.LastError(err); {
	case err == nil:
		return nil
	case errors.Is(err, backoff.ErrMaxElapsedTime):
		return fmt.Errorf("it is open in another program, or is read-only: %w", last)
	default:
		return cmp.Or(ctx.Err(), last) // Retry gives the context's cause, and callers look for its error
	}
}
