package kernels_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
)

var sides = []kernels.Side{kernels.Vector, kernels.Left, kernels.Right}

// whole returns small whole numbers, which tie often, and which float32 and large offsets keep exact.
func whole(rng *rand.Rand, n, d, limit int) *mat.Dense {
	return kit.Fill(n, d, func(int, int) float64 { return float64(rng.IntN(2*limit+1) - limit) })
}

func scatterOf(x mat.Matrix, labels []int, side kernels.Side) *kernels.Scatter {
	s := &kernels.Scatter{Side: side}
	return kit.Must(s, s.Add(x, labels))
}

func laplacianOf(x mat.Matrix, labels []int, heat float64, side kernels.Side) *kernels.Laplacian {
	s := &kernels.Laplacian{Side: side}
	return kit.Must(s, s.Add(x, kit.Must(kernels.ClassGraph(x, labels, heat))))
}

// cuts splits [0, n) into ranges that start at multiples of step, in any order.
func cuts(rng *rand.Rand, n, step int) (ranges [][2]int) {
	for lo := 0; lo < n; {
		hi := min(n, lo+step*(1+rng.IntN(n/step/2+1)))
		ranges, lo = append(ranges, [2]int{lo, hi}), hi
	}
	rng.Shuffle(len(ranges), func(i, j int) { ranges[i], ranges[j] = ranges[j], ranges[i] })
	return ranges
}

func TestScatterMatchesItsDefinition(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		n, rows, cols, side := kit.Int(t, "n", 1, 60), kit.Int(t, "rows", 1, 9), kit.Int(t, "cols", 1, 9), kit.OneOf(t, "side", sides...)
		plain, labels := whole(rng, n, rows*cols, 9), kit.Labels(n, kit.Int(t, "classes", 1, 9))
		change := kit.OneOf(t, "scale and offset", [2]float64{1, 0}, [2]float64{1, 1e9}, [2]float64{1e150, 0}, [2]float64{1e-150, 0})
		x := kit.Images(kit.Affine(plain, change[0], change[1]), rows)
		between, within := kit.Scatters(kit.Affine(plain, change[0], 0), labels, side, rows)

		batched, merged := &kernels.Scatter{Side: side}, &kernels.Scatter{Side: side}
		for _, r := range cuts(rng, n, 1) {
			part, labels := x.Slice(r[0], r[1]), labels[r[0]:r[1]]
			require.NoError(t, batched.Add(part, labels))
			require.NoError(t, merged.Merge(kit.Reloaded(t, scatterOf(part, labels, side))))
		}
		bound := float64(n*rows*cols) * change[0] * change[0] * (1e-12 + 1e-14*change[1])
		for _, s := range []*kernels.Scatter{scatterOf(x, labels, side), batched, kit.Reloaded(t, merged)} {
			require.Equal(t, n, s.Count())
			kit.Within(t, within, s.Within(), bound)
			kit.Within(t, between, s.Between(), bound)
			kit.Within(t, within, kit.Minus(s.Total(), between), bound)
			kit.Within(t, kit.Span(kit.Means(x, nil), 0, 1), kit.Table(rows*cols, s.Mean()...), 1e-13*kit.MaxAbs(x))
			kit.Within(t, between, kit.Outer(s.BetweenFactor(), s.BetweenFactor(), side, rows), bound)
		}
	})
}

func TestLaplacianMatchesItsDefinition(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		n, rows, cols, side := kit.Int(t, "n", 2, 60), kit.Int(t, "rows", 1, 9), kit.Int(t, "cols", 1, 9), kit.OneOf(t, "side", sides...)
		scale, size := kit.OneOf(t, "scale", 1, 1e150, 1e-150), kit.Int(t, "class size", 1, 6)
		x, labels := kit.Images(kit.Affine(whole(rng, n, rows*cols, 9), scale, 0), rows), make([]int, n)
		for i := range labels {
			labels[i] = -i / size
		}
		heat := 60 * float64(rows*cols) * scale * scale
		check := func(s *kernels.Laplacian, g *kernels.Graph) {
			wantL, wantD := kit.Forms(x, g, side, rows)
			l, d := s.Forms()
			kit.Within(t, wantL, l, 1e-13*heat*float64(n))
			kit.Close(t, wantD, d, 1e-13)
		}
		merged, classGraph := &kernels.Laplacian{Side: side}, kit.Must(kernels.ClassGraph(x, labels, heat))
		for _, r := range cuts(rng, n, size) {
			require.NoError(t, merged.Merge(kit.Reloaded(t, laplacianOf(x.Slice(r[0], r[1]), labels[r[0]:r[1]], heat, side))))
		}
		check(merged, classGraph)
		check(laplacianOf(x, labels, heat, side), classGraph)

		near, g := &kernels.Laplacian{Side: side}, kit.Must(kernels.NeighborGraph(x, min(size, n-1), 0))
		require.NoError(t, near.Add(x, g))
		check(near, g)
	})
}

// statistics returns S_w, S_b and both Laplacian forms.
func statistics(x mat.Matrix, labels []int, side kernels.Side) []mat.Matrix {
	s := scatterOf(x, labels, side)
	l, d := laplacianOf(x, labels, 0, side).Forms()
	return []mat.Matrix{s.Within(), s.Between(), l, d}
}

func TestStatisticsAgreeHoweverTheyAreComputed(t *testing.T) {
	plain, labels := whole(kit.Rand(1), 611, 11*13, 9), kit.Labels(611, 97)
	agree := func(want, got []mat.Matrix, tolerance float64, why ...any) {
		for i := range got {
			kit.Close(t, want[i], got[i], tolerance, append(why, i)...)
		}
	}
	for _, side := range sides {
		want := statistics(kit.Images(plain, 11), labels, side)
		for _, n := range kit.Threads {
			kit.OnThreads(n, func() { agree(want, statistics(kit.Images(plain, 11), labels, side), 1e-12, side, n) })
		}
		agree(want, statistics(kit.Images(kit.Affine(plain, 1, 1e9), 11), labels, side)[:3], 1e-6, side, "offset")
	}
	want := statistics(plain, labels, kernels.Vector)
	for _, x := range []mat.Matrix{kit.Single(plain), kit.Strided(plain), mat.DenseCopyOf(plain.T()).T()} {
		agree(want, statistics(x, labels, kernels.Vector), 1e-12, "view")
	}
}

func TestMergeLeavesTheOtherAlone(t *testing.T) {
	x, labels := kit.Classes(9, 4, 3)
	shard, total := scatterOf(kit.Single(x), labels, kernels.Vector), &kernels.Scatter{}
	before := kit.Must(shard.MarshalBinary())
	for _, other := range []*kernels.Scatter{nil, {}, shard, shard, total} {
		require.NoError(t, total.Merge(other))
	}
	assert.Equal(t, before, kit.Must(shard.MarshalBinary()))
	kit.Close(t, kit.Affine(shard.Total(), 4, 0), total.Total(), 1e-13)
	assert.Equal(t, 0x1p-24, total.Precision())
}

func TestStatisticsBeforeTheFirstAdd(t *testing.T) {
	s := kit.Reloaded(t, &kernels.Scatter{Side: kernels.Right})
	l, d := kit.Reloaded(t, &kernels.Laplacian{}).Forms()
	assert.True(t, s.Within().IsEmpty() && s.Between().IsEmpty() && s.Total().IsEmpty() && s.BetweenFactor().IsEmpty() && l.IsEmpty() && d.IsEmpty())
	assert.Empty(t, s.Mean())
	assert.Equal(t, kernels.Right, s.Side)
}

func TestFailedAddsChangeNothing(t *testing.T) {
	x, _ := kit.Classes(5, 6, 2)
	images, labels := kit.Images(x, 2), []int{0, 0, 1, 1, 2}
	graph := kit.Must(kernels.ClassGraph(x, labels, 0))
	for _, side := range sides {
		s, l := scatterOf(images, labels, side), laplacianOf(images, labels, 0, side)
		want := [2]any{kit.Reloaded(t, s).Total(), kit.Must(l.MarshalBinary())}
		refused := func(x mat.Matrix, kind error, says string) {
			for _, err := range []error{s.Add(x, labels), l.Add(x, graph)} {
				assert.ErrorIs(t, err, kind)
				assert.ErrorContains(t, err, says)
			}
		}
		for _, x := range kit.Absent() {
			refused(x, kernels.ErrEmpty, "")
		}
		for at := range 30 {
			bad := kit.Images(x, 2)
			bad.Row(at / 6)[at%6] = []float64{math.NaN(), math.Inf(1)}[at%2]
			refused(bad, kernels.ErrNotFinite, fmt.Sprintf("row %d, column %d", at/6, at%6))
		}
		refused(kit.Images(kit.Affine(x, 1e200, 0), 2), kernels.ErrNotFinite, "overflow")
		refused(kit.Images(kit.Affine(x, 0, 1e200), 2), kernels.ErrNotFinite, "overflow")
		refused(kernels.NewStack(5, 2, 4, nil), kernels.ErrShape, "")
		refused(images.Slice(0, 4), kernels.ErrShape, "4 samples")
		assert.ErrorIs(t, s.Merge(scatterOf(images, nil, (side+1)%3)), kernels.ErrShape)
		assert.ErrorIs(t, l.Merge(laplacianOf(images, labels, 0, (side+1)%3)), kernels.ErrShape)
		assert.Equal(t, want, [2]any{s.Total(), kit.Must(l.MarshalBinary())})
	}
	assert.ErrorIs(t, (&kernels.Scatter{Side: 3}).Add(images, nil), kernels.ErrSetting)
	assert.ErrorIs(t, (&kernels.Scatter{Side: kernels.Left}).Add(x, nil), kernels.ErrShape)
	assert.ErrorIs(t, new(kernels.Scatter).Add(mat.NewDense(2, 40960, nil), nil), kernels.ErrTooLarge)
}

func TestStatisticsThatWouldOverflowAreRefused(t *testing.T) {
	x, labels := kit.Table(1, 3e153, -3e153), []int{0, 0}
	s, l := scatterOf(x, labels, kernels.Vector), laplacianOf(x, labels, 0, kernels.Vector)
	for range 20 {
		_, _ = s.Merge(s), l.Merge(l)
		_, _ = s.Add(x, nil), l.Add(x, kit.Must(kernels.ClassGraph(x, labels, 0)))
	}
	assert.ErrorIs(t, s.Merge(s), kernels.ErrNotFinite)
	assert.ErrorIs(t, l.Merge(l), kernels.ErrNotFinite)
	form, _ := l.Forms()
	assert.LessOrEqual(t, max(kit.MaxAbs(s.Total()), kit.MaxAbs(form)), math.MaxFloat64)
}

func TestPitfallBetweenScatterWeighsBySize(t *testing.T) {
	s := scatterOf(kit.Table(1, 0, 12, 0, 6, 0, 6), []int{1000, -2, 1000, 7, 1000, 7}, kernels.Vector)
	assert.Equal(t, []int{-2, 7, 1000}, s.Labels())
	assert.InDelta(t, 1*64+2*4+3*16, s.Between().At(0, 0), 1e-12)
}
