package imageset

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadWaitsForMemoryUntilItsContextEnds(t *testing.T) {
	for _, b := range []budget{fileBudget, pixelBudget} {
		synctest.Test(t, func(t *testing.T) {
			read := func(ctx context.Context) error {
				return Frame{Rows: 1, Cols: 1}.Read(ctx, make([]float64, 1), "testdata/small.png")
			}
			require.NoError(t, b.reserve(t.Context(), 2*b.size, func() error {
				ctx, cancel := context.WithCancel(t.Context())
				result := make(chan error, 1)
				go func() { result <- read(ctx) }()
				synctest.Wait()
				assert.Empty(t, result)
				cancel()
				err := <-result
				assert.ErrorIs(t, err, context.Canceled)
				assert.ErrorContains(t, err, "small.png")
				return nil
			}))
			assert.NoError(t, read(t.Context()))
		})
	}
}
