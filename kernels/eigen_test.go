package kernels_test

import (
	"fmt"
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
	_, err = kernels.GenEigenSym(kit.Sym(kit.Identity(3)), sym(3, 34, 13, 14, 13, 5, 5, 14, 5, 10), kernels.All())
	assert.ErrorIs(t, err, kernels.ErrNotPositiveDefinite)
	assert.ErrorContains(t, err, ": B ")
}

func TestPitfallScaledRowsAreNotSingular(t *testing.T) {
	f := kit.Normal(kit.Rand(1), 11, 30)
	d := kit.Diagonal([]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10})
	a := squareOf(kit.Normal(kit.Rand(2), 11, 11))
	e := kit.Must(kernels.GenEigenSym(kit.Sym(kit.Times(d, a, d)), kit.Sym(kit.Times(d, squareOf(f), d)), kernels.All()))
	assert.InDeltaSlice(t, kit.Spectrum(a, squareOf(f)), e.Values, 1e-12)
}

// LAPACK's residual here is about 2·10⁻⁶.
func TestPitfallIllConditionedB(t *testing.T) {
	b := kit.Fill(50, 50, func(i, j int) float64 { return math.Exp(-float64((i-j)*(i-j)) / 50) })
	b.Add(b, kit.Affine(kit.Identity(50), 1e-10, 0))
	a := kit.Sym(kit.Normal(kit.Rand(1), 50, 50))
	e := kit.Must(kernels.GenEigenSym(a, kit.Sym(b), kernels.All()))
	av := kit.Times(a, e.Vectors)
	assert.Less(t, mat.Norm(kit.Minus(av, kit.Times(b, e.Vectors, kit.Diagonal(e.Values))), 2)/mat.Norm(av, 2), 2e-5)
}

// Bad values are looked for only after a step has failed, so every position must make one fail.
func TestEigenLocatesEveryBadValue(t *testing.T) {
	const n = 14
	for at := range n * n {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			if i, j := at/n, at%n; i <= j {
				good, spoiled := kit.Sym(kit.Identity(n)), kit.Sym(kit.Identity(n))
				spoiled.SetSym(i, j, bad)
				where := fmt.Sprintf(" holds %v at row %d, column %d", bad, i, j)
				require.ErrorContains(t, kit.Err(kernels.GenEigenSym(spoiled, good, kernels.Largest(1))), "A"+where)
				require.ErrorContains(t, kit.Err(kernels.GenEigenSym(good, spoiled, kernels.Largest(1))), "B"+where)
			}
		}
	}
}
