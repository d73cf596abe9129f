package subspace

import (
	"context"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
)

// abandonOrder is the order from which a dense solve can outlast a prompt return.
const abandonOrder = 400

// orAbandon returns what solve does, or the context's error as soon as that ends. A step in LAPACK cannot be
// interrupted, so solve may then go on for a while, and must use only memory that belongs to the fit.
func orAbandon[T any](ctx context.Context, order int, solve func() (T, error)) (result T, err error) {
	if err := ctx.Err(); err != nil {
		return result, err
	} else if ctx.Done() == nil || order < abandonOrder {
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

// largest returns the k largest eigenpairs of a matrix that belongs to the fit.
func largest(ctx context.Context, a dense.Mat[float64], k int) (linalg.Eigen, error) {
	return orAbandon(ctx, a.Rows, func() (linalg.Eigen, error) { return linalg.Syev(ctx, a, k, linalg.Largest) })
}
