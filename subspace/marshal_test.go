package subspace_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

var (
	storedImages   = kernels.NewStack(3, 2, 2, []float64{1, 2, 3, 4, 0, 5, 2, 2, 7, 1, 8, 3})
	storedDouble   = kit.Must(subspace.PCA{}.Fit(storedImages, nil))
	storedSingle   = kit.Must(subspace.PCA{}.Fit(kit.Single(storedImages), nil))
	storedBilinear = kit.Must(subspace.TwoSided{Left: subspace.PCA2D{1}, Right: subspace.PCA2D{2}}.Fit(storedImages, nil))
)

func TestFormat1KeepsOpening(t *testing.T) {
	for name, now := range map[string]*subspace.Linear{"linear.v1": storedDouble, "linear32.v1": storedSingle} {
		old := kit.Fixture(t, name, now)
		kit.Close(t, kit.Must(now.Transform(storedImages)), kit.Must(old.Transform(storedImages)), 1e-5)
		assert.InEpsilonSlice(t, now.Values(), old.Values(), 1e-5)
	}
	old := kit.Fixture(t, "bilinear.v1", storedBilinear)
	kit.Close(t, kit.Must(storedBilinear.Transform(storedImages)), kit.Must(old.Transform(storedImages)), 1e-12)
	assert.InEpsilonSlice(t, storedBilinear.Right().Values, old.Right().Values, 1e-12)
}

func FuzzUnmarshal(f *testing.F) {
	type model interface {
		kit.Stored
		subspace.Model
		Dims() (in, out int)
	}
	kit.Fuzz(f, func(t *testing.T, data []byte) {
		for _, m := range []model{new(subspace.Linear), new(subspace.Bilinear)} {
			if !kit.Opens(t, m, data) {
				continue
			}
			in, out := m.Dims()
			assert.Positive(t, min(in, out))
			if in > 1e4 {
				continue
			}
			if _, err := m.Transform(mat.NewDense(2, in, nil)); err != nil {
				assert.ErrorIs(t, err, kernels.ErrNotFinite)
			}
		}
	}, storedDouble, storedSingle, storedBilinear)
}
