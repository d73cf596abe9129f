package wire_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/samples"
	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/internal/wire"
)

func TestArraysKeepEveryBit(t *testing.T) {
	x := kit.Normal(kit.Rand(1), 3, 5)
	for _, m := range []mat.Matrix{kit.Strided(x), kit.Single(x)} {
		array := wire.ArrayOf(kit.Must(samples.View("x", m)))
		back, ok := array.Matrix()
		assert.True(t, ok)
		kit.Within(t, m, samples.Dense(back.Float64()), 0)
		copy(array.Bytes, "\xff\xff\xff\xff\xff\xff\xff\xff")
		_, ok = array.Matrix()
		assert.False(t, ok, "NaN")
	}
}

func TestFills(t *testing.T) {
	assert.True(t, wire.Fills(24, 2, 3, 4))
	for _, sides := range [][]int{{2, 3}, {5, 5}, {-4, -6}, {0, 24}, {math.MaxInt/2 + 7, 4}} {
		assert.False(t, wire.Fills(24, sides...), sides)
	}
}
