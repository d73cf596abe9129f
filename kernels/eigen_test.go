package kernels_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
)

func sym(n int, values ...float64) *mat.SymDense { return mat.NewSymDense(n, values) }

func squareOf(x mat.Matrix) *mat.Dense { return kit.Times(x, x.T()) }

func TestEigenMatchesGonum(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		n, scale := kit.Int(t, "n", 1, 50), kit.OneOf(t, "scale", 1, -1, 1e150, 1e-150)
		a := squareOf(kit.Normal(rng, n, kit.Int(t, "rank", 1, 60)))
		general, k := kit.OneOf(t, "general", false, true), kit.Int(t, "k", 1, n)
		b := kit.Identity(n)
		if general {
			b = kit.Affine(squareOf(kit.Normal(rng, n, 2*n+3)), kit.OneOf(t, "scale of B", 1, 1e100, 1e-100), 0)
		}
		a = kit.Affine(a, scale, 0)
		falling := kit.Spectrum(a, b)
		rising := slices.Clone(falling)
		slices.Reverse(rising)
		for which, want := range map[kernels.Pairs][]float64{kernels.All(): falling, kernels.Largest(k): falling[:k], kernels.Smallest(k): rising[:k]} {
			left, right := kit.Sym(a), kit.Sym(b)
			e, err := kernels.EigenSym(left, which)
			if general {
				e, err = kernels.GenEigenSym(left, right, which)
			}
			require.NoError(t, err)
			kit.Within(t, kit.Table(1, want...), kit.Table(1, e.Values...), 1e-11*max(falling[0], -rising[0]))
			kit.Solves(t, a, b, e.Vectors, e.Values, 1e-10)
			kit.Within(t, kit.Identity(len(want)), kit.Times(e.Vectors.T(), b, e.Vectors), 1e-11)
			kit.Oriented(t, e.Vectors.T())
			require.True(t, mat.Equal(left, kit.Sym(a)) && mat.Equal(right, kit.Sym(b)), "the input changed")
		}
	})
}

func TestEigenOnAnyNumberOfThreads(t *testing.T) {
	rng := kit.Rand(1)
	a, b := kit.Sym(kit.Normal(rng, 301, 301)), kit.Sym(squareOf(kit.Normal(rng, 301, 500)))
	want := kit.Must(kernels.GenEigenSym(a, b, kernels.Largest(45)))
	kit.Solves(t, a, b, want.Vectors, want.Values, 1e-11)
	for _, n := range kit.Threads {
		kit.OnThreads(n, func() {
			kit.Close(t, want.Vectors, kit.Must(kernels.GenEigenSym(a, b, kernels.Largest(45))).Vectors, 1e-9, n)
		})
	}
}

func TestEigenReadsAnySymmetricMatrix(t *testing.T) {
	nan := math.NaN()
	view := sym(3, nan, nan, nan, nan, 3, 0, nan, nan, 5).SliceSym(1, 3)
	for _, a := range []mat.Symmetric{view, mat.NewDiagDense(2, []float64{3, 5}), mat.NewSymBandDense(2, 0, []float64{3, 5})} {
		assert.Equal(t, []float64{5, 3}, kit.Must(kernels.EigenSym(a, kernels.All())).Values)
	}
}

func TestEigenRefusals(t *testing.T) {
	one, huge := sym(1, 1), mat.NewDiagDense(40960, nil)
	for _, c := range []struct {
		err, want error
		says      string
	}{
		{kit.Err(kernels.EigenSym(nil, kernels.All())), kernels.ErrEmpty, "A"},
		{kit.Err(kernels.GenEigenSym(one, &mat.SymDense{}, kernels.All())), kernels.ErrEmpty, "B"},
		{kit.Err(kernels.EigenSym(one, kernels.Largest(0))), kernels.ErrSetting, "0"},
		{kit.Err(kernels.EigenSym(one, kernels.Smallest(2))), kernels.ErrComponents, "only 1"},
		{kit.Err(kernels.GenEigenSym(one, sym(2, 1, 0, 0, 1), kernels.All())), kernels.ErrShape, "2×2"},
		{kit.Err(kernels.EigenSym(sym(2, 1, math.Inf(1), 0, 1), kernels.All())), kernels.ErrNotFinite, "row 0, column 1"},
		{kit.Err(kernels.GenEigenSym(one, sym(1, math.NaN()), kernels.All())), kernels.ErrNotFinite, "B holds NaN"},
		{kit.Err(kernels.GenEigenSym(sym(1, 1e300), sym(1, 1e-300), kernels.All())), kernels.ErrNotFinite, "overflow"},
		{kit.Err(kernels.EigenSym(huge, kernels.Largest(1))), kernels.ErrTooLarge, "package subspace"},
	} {
		assert.ErrorIs(t, c.err, c.want)
		assert.ErrorContains(t, c.err, c.says)
	}
}

func TestPitfallRepeatedEigenvalues(t *testing.T) {
	a := kit.Sym(kit.Affine(kit.Identity(6), 6, -1))
	for k := 1; k <= 5; k++ {
		e := kit.Must(kernels.EigenSym(a, kernels.Largest(k)))
		assert.InDeltaSlice(t, slices.Repeat([]float64{6}, k), e.Values, 1e-13)
		kit.Within(t, kit.Identity(k), kit.Times(e.Vectors.T(), e.Vectors), 1e-13)
		kit.Solves(t, a, kit.Identity(6), e.Vectors, e.Values, 1e-13)
	}
}

func TestPitfallGeneralizedScaling(t *testing.T) {
	b := sym(2, 1, 0, 0, 4)
	e := kit.Must(kernels.GenEigenSym(sym(2, 2, 1, 1, 2), b, kernels.All()))
	assert.InDeltaSlice(t, []float64{(5 + math.Sqrt(13)) / 4, (5 - math.Sqrt(13)) / 4}, e.Values, 1e-14)
	kit.Within(t, kit.Identity(2), kit.Times(e.Vectors.T(), b, e.Vectors), 1e-14)
}

func TestPitfallSingularB(t *testing.T) {
	_, err := kernels.GenEigenSym(sym(2, 1, 0, 0, 1), sym(2, 1, 1, 1, 1), kernels.All())
	assert.ErrorIs(t, err, kernels.ErrNotPositiveDefinite)
	assert.ErrorContains(t, err, "B fails")
}
