package features

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/internal/testkit"
)

func drawn(rows, cols int, shade func(x, y float64) float64) []float64 {
	pixels := make([]float64, rows*cols)
	for i := range pixels {
		pixels[i] = shade(float64(i%cols), float64(i/cols))
	}
	return pixels
}

func TestASymmetricImageHasLittleOddPart(t *testing.T) {
	const rows, cols = PooledSide, PooledSide + 1 // odd, so that the kept columns are symmetric too
	features := make([]float32, PooledWidth)
	require.NoError(t, testkit.Must(NewPooled(rows, cols)).Extract(features, drawn(rows, cols, func(x, y float64) float64 {
		x = math.Abs(x - cols/2)
		return 128 + 100*math.Sin(x/2+y/3)*math.Cos(x*y/200)
	})))
	assert.Less(t, simd.MaxAbs(features[Half:]), 1e-4*simd.MaxAbs(features[:Half]))
}

func TestBlankTellsFramesFromPictures(t *testing.T) {
	const rows, cols = 56, 48
	rng, face := rand.New(rand.NewPCG(1, 1)), make([]float64, rows*cols)
	synth.Face(face, rows, cols, 0, 0)
	for name, c := range map[string]struct {
		shade func(x, y float64) float64
		blank bool
	}{
		"white":        {func(_, _ float64) float64 { return 255 }, true},
		"gradient":     {func(x, y float64) float64 { return 2*x + y }, true},
		"covered lens": {func(_, _ float64) float64 { return 6 + 3*rng.NormFloat64() }, true},
		"dim face":     {func(x, y float64) float64 { return face[int(y*cols+x)] / 10 }, false},
		"chequerboard": {func(x, y float64) float64 { return 200 * math.Mod(x+y, 2) }, false},
	} {
		assert.Equal(t, c.blank, Blank(drawn(rows, cols, c.shade), rows, cols), name)
	}
}
