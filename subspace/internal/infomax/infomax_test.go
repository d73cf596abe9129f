package infomax_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/samples"
	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/subspace/internal/infomax"
)

func unmix(signals mat.Matrix, tolerance float64) (*mat.Dense, error) {
	w, err := infomax.Unmix(context.Background(), dense.Mat[float64](mat.DenseCopyOf(signals).RawMatrix()), infomax.Settings{Tolerance: tolerance, MaxIterations: 2000})
	return samples.Dense(w), err
}

func TestUnmixingUndoesTheMixing(t *testing.T) {
	const m = 12
	rng := kit.Rand(1)
	sources := kit.Fill(m, 3000, func(int, int) float64 { return (rng.ExpFloat64()-rng.ExpFloat64())/math.Sqrt2 + 5 })
	mixing := kit.Normal(rng, m, m)
	for _, threads := range kit.Threads {
		kit.OnThreads(threads, func() {
			p := kit.Times(kit.Must(unmix(kit.Times(mixing, sources), 1e-6)), mixing)
			p.MulElem(p, p) // of a signed permutation, this is a permutation
			kit.Within(t, kit.Identity(m), kit.Times(p, p.T()), 0.2, threads)
		})
	}
}

func TestDegenerateSignalsTerminate(t *testing.T) {
	x := kit.Normal(kit.Rand(2), 3, 200)
	assert.NoError(t, kit.Err(unmix(x, 1e-4)), "Gaussian sources have an optimum too")
	assert.ErrorIs(t, kit.Err(unmix(x, 1e-300)), fault.ErrNoConvergence)
	x.SetRow(2, x.RawRowView(0))
	assert.ErrorIs(t, kit.Err(unmix(x, 1e-4)), fault.ErrComponents)
}
