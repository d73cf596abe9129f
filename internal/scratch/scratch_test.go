package scratch_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/facekern/facekern/internal/scratch"
	kit "github.com/facekern/facekern/internal/testkit"
)

func TestBuffersAreSeparateAndZerosAreClean(t *testing.T) {
	for range 3 {
		var arena scratch.Arena
		var buffers [][]float64
		for _, n := range []int{0, 1, 64, 64, 65, 65, 1 << 19, 1<<22 + 1} {
			x := scratch.Zeros[float64](&arena, n)
			assert.Equal(t, [2]int{n, n}, [2]int{len(x), cap(x)})
			assert.False(t, slices.Contains(x, 1))
			buffers = append(buffers, x)
			for i := range x {
				x[i] = 1
			}
		}
		for _, x := range buffers {
			assert.False(t, slices.Contains(x, 0), "a later buffer cleared this one")
		}
		arena.Release()
	}
}

func TestBuffersAreReused(t *testing.T) {
	kit.NeedPools(t)
	assert.Less(t, kit.Steady(func() {
		var arena scratch.Arena
		defer arena.Release()
		scratch.Take[float32](&arena, 1<<20)
	}), 1e3)
}
