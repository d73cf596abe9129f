package randproj_test

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
)

var kinds = []randproj.Kind{randproj.Signs, randproj.Ternary, randproj.VerySparse, randproj.Gaussian}

func requireProduct(t require.TestingT, p *randproj.Projection, x mat.Matrix, single bool) {
	tolerance, x := map[bool]float64{false: 1e-13, true: 2e-5}[single], kit.In(single, x)
	d, k := p.Dims()
	want := kit.Times(mat.DenseCopyOf(x), p.Matrix().T())
	kit.Within(t, want, kit.Must(p.Transform(x)), tolerance*kit.MaxAbs(x)*math.Sqrt(float64(d)/float64(k)), p.Kind(), single)
}

func TestTransformIsTheProductWithMatrix(t *testing.T) {
	for _, kind := range kinds {
		kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
			d := kit.OneOf(t, "d", 1, 16, 28, 142, 238, 254, 511) + kit.Int(t, "more", 0, 3)
			k, n := kit.OneOf(t, "k", 1, 2, 15, 16, 17, 63, 64, 65, 129), kit.Int(t, "n", 1, 35)
			single, scale := kit.OneOf(t, "float32", false, true), kit.OneOf(t, "scale", 1, 1e25, 1e-25)
			if !single {
				scale = math.Pow(scale, 6)
			}
			requireProduct(t, kit.Must(randproj.New(kind, d, k, rng.Uint64())), kit.Affine(kit.Normal(rng, n, d), scale, 0), single)
		})
	}
}

// The paths change with the number of rows at 4, 6 and 24, and at each multiple of a bundle.
func TestEveryRowCount(t *testing.T) {
	x := kit.Normal(kit.Rand(1), 130, 521)
	for _, kind := range kinds {
		p := kit.Must(randproj.New(kind, 521, 19, 1))
		for _, n := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 15, 16, 17, 23, 24, 25, 31, 32, 33, 63, 64, 65, 130} {
			requireProduct(t, p, kit.Span(x, 0, n), false)
			requireProduct(t, p, kit.Span(x, 0, n), true)
		}
	}
}

func TestSparseInputEqualsDense(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		n, d, k := kit.Int(t, "n", 1, 9), kit.OneOf(t, "d", 20, 257, 1000), kit.OneOf(t, "k", 1, 64, 70, 1100)
		if k > 1000 {
			d = 20
		}
		p, plain := kit.Must(randproj.New(kit.OneOf(t, "kind", kinds...), d, k, 1)), kit.MostlyZeros(rng, n, d, 0.05)
		want := kit.Times(plain, p.Matrix().T())
		for _, x := range []mat.Matrix{kit.Sparse(plain), kit.Sparse(plain.T()).T(), kit.Lister(plain)} {
			dst := kit.Strided(kit.Normal(rng, n, k))
			require.NoError(t, p.TransformTo(dst, x))
			kit.Within(t, want, dst, 1e-13)
		}
		plain.Set(n-1, d-2, math.Inf(1))
		require.ErrorContains(t, kit.Err(p.Transform(kit.Lister(plain))), fmt.Sprintf("+Inf at row %d, column %d", n-1, d-2))
	})
}

func TestSparseInputIsNotMadeDense(t *testing.T) {
	kit.NeedPools(t)
	x := mat.NewBandDense(1000, 131072, 0, 2, slices.Repeat([]float64{1}, 3000)) // gonum's own sparse type
	for _, kind := range kinds {
		p := kit.Must(randproj.New(kind, 131072, 16, 1))
		assert.Less(t, kit.Allocated(func() { kit.Must(p.Transform(x)) }), 3e6, kind)
	}
}

func TestChecks(t *testing.T) {
	for _, kind := range kinds {
		fit := func(_ mat.Matrix, _ []int, s kit.Shape) (any, error) {
			return randproj.New(kind, s.Rows*s.Cols, 2*s.Cols, 3)
		}
		kit.Check(t, kit.Subject{Name: kind.String(), Fit: fit}, kit.Shape{N: 27, Rows: 41, Cols: 3}, kit.Shape{N: 9, Rows: 61, Cols: 67})
	}
}

func TestEntriesHaveTheirDistribution(t *testing.T) {
	const d, k = 900, 400
	for kind, s := range map[randproj.Kind]float64{randproj.Signs: 1, randproj.Ternary: 3, randproj.VerySparse: 30, randproj.Gaussian: 0} {
		entries := kit.Affine(kit.Must(randproj.New(kind, d, k, 5)).Matrix(), math.Sqrt(k), 0).RawMatrix().Data
		for _, lag := range []int{1, 2, 3, 5, 30, d, d + 1} {
			assert.InDelta(t, 0, stat.Correlation(entries[lag:], entries[:d*k-lag], nil), 4.5/math.Sqrt(d*k), "%v at %d", kind, lag)
		}
		for _, threshold := range []float64{-3, -1.5, -0.5, 0.5, 1.5, 3} {
			want := distuv.UnitNormal.CDF(threshold)
			if root := math.Sqrt(s); s > 0 {
				want = stat.CDF(threshold, stat.Empirical, []float64{-root, 0, root}, []float64{1, 2*s - 2, 1})
			}
			got := float64(floats.Count(func(v float64) bool { return v < threshold }, entries)) / (d * k)
			assert.InDelta(t, want, got, 4.5*math.Sqrt(want*(1-want)/(d*k)), "%v below %v", kind, threshold)
		}
		if s > 0 {
			assert.False(t, slices.ContainsFunc(entries, func(v float64) bool { return v != 0 && math.Abs(v*v-s) > 1e-12 }), kind)
		}
	}
}

func TestPitfallLengthsArePreserved(t *testing.T) {
	for _, kind := range kinds {
		for _, x := range []*mat.Dense{kit.Affine(mat.NewDense(1, 100, nil), 0, 0.1), kit.Span(kit.Identity(100), 99, 100)} {
			var mean float64
			for seed := range uint64(100) {
				y := kit.Must(kit.Must(randproj.New(kind, 100, 200, seed)).Transform(x)).RawRowView(0)
				mean += floats.Dot(y, y) / 100
			}
			assert.InDelta(t, 1, mean, 0.1, kind)
		}
	}
}

// A stored projection is only its seed, so these digests may never change.
func TestSeedsGiveTheSameEntriesForEver(t *testing.T) {
	for kind, want := range map[randproj.Kind]string{
		randproj.Signs:      "7ef9a579cbf2643e7556f6ec",
		randproj.Ternary:    "252e4d55b3be57a4060391c5",
		randproj.VerySparse: "591b8407e96e50e1c2e46852",
		randproj.Gaussian:   "68cf8000a727ee73a11c2874",
	} {
		digest := sha256.New()
		for _, seed := range []uint64{0, 1, math.MaxUint64} {
			for _, size := range [][2]int{{1, 1}, {31, 7}, {1100, 70}} {
				require.NoError(t, binary.Write(digest, binary.LittleEndian, kit.Must(randproj.New(kind, size[0], size[1], seed)).Matrix().RawMatrix().Data))
			}
		}
		assert.Equal(t, want, fmt.Sprintf("%.12x", digest.Sum(nil)), kind)
	}
}

func TestMinDimension(t *testing.T) {
	for epsilon, want := range map[float64]int{0.5: 664, 0.1: 11842} {
		assert.Equal(t, want, kit.Must(randproj.MinDimension(1e6, epsilon, 0)))
	}
	if k, err := randproj.MinDimension(100, 1e-4, 0); math.MaxInt > math.MaxInt32 {
		assert.EqualValues(t, int64(3_684_381_775), k, err)
	}
	assert.Equal(t, 995, kit.Must(randproj.MinDimension(1e6, 0.5, 1)))
	for _, bad := range [][3]float64{{1, 0.5, 0}, {9, 0, 0}, {9, 1, 0}, {9, math.NaN(), 0}, {9, 0.5, -1}, {9, 1e-10, 0}} {
		assert.ErrorIs(t, kit.Err(randproj.MinDimension(int(bad[0]), bad[1], bad[2])), kernels.ErrSetting, bad)
	}
}

func TestRefusals(t *testing.T) {
	for _, bad := range [][3]int{{-1, 1, 1}, {4, 1, 1}, {0, 0, 1}, {0, 1, 0}, {0, 1, math.MaxInt}} {
		assert.ErrorIs(t, kit.Err(randproj.New(randproj.Kind(bad[0]), bad[1], bad[2], 0)), kernels.ErrSetting, bad)
	}
	for _, kind := range kinds {
		assert.ErrorIs(t, kit.Err(randproj.New(kind, math.MaxInt, 1, 0)), kernels.ErrTooLarge)
	}
	assert.ErrorContains(t, kit.Err(randproj.New(randproj.Gaussian, 1<<20, 40960, 0)), "sparser")
}

func TestMemory(t *testing.T) {
	held := kit.Held(func() any { return kit.Must(randproj.New(randproj.Signs, 40960, 1000, 1)) })
	t.Logf("%.2f MB", held/1e6)
	assert.InDelta(t, 5.3e6, held, 0.5e6)
	x := kit.Normal(kit.Rand(1), 50, 4096)
	for _, kind := range kinds {
		p := kit.Must(randproj.New(kind, 4096, 100, 1))
		kit.FillsInPlace(t, p, x)
		kit.FillsInPlace(t, p, kit.Single(x))
	}
}
