package subspace

import (
	"context"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
)

// minCancellableOrder is the matrix order from which a dense solve may take long enough to delay cancellation.
const minCancellableOrder = 400

// runCancellable returns the result of solve, or the context's error as soon as the context ends. order is
// that of the matrix solved; small problems run on the calling goroutine. LAPACK cannot be interrupted, so
// solve may outlive this call, and must not touch memory that belongs to the caller of Fit.
func runCancellable[T any](ctx context.Context, order int, solve func() (T, error)) (result T, err error) {
	if err := ctx.Err(); err != nil {
		return result, err
	} else if ctx.Done() == nil || order < minCancellableOrder {
		return solve()
	}
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := solve()
		done <- outcome{result, err}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		return result, ctx.Err()
	}
}

// largestEigenpairs returns the k largest eigenpairs of the symmetric matrix a, through runCancellable.
func largestEigenpairs(ctx context.Context, a dense.Mat[float64], k int) (linalg.Eigen, error) {
	return runCancellable(ctx, a.Rows, func() (linalg.Eigen, error) { return linalg.Syev(ctx, a, k, linalg.Largest) })
}
