package kernels_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
)

func squaredDistance(a, b []float64) (sum float64) {
	for i := range a {
		sum += (a[i] - b[i]) * (a[i] - b[i])
	}
	return sum
}

func euclidean(a, b []float64) float64 { return math.Sqrt(squaredDistance(a, b)) }

func cosine(a, b []float64) float64 {
	return 1 - floats.Dot(a, b)/cmp.Or(floats.Norm(a, 2)*floats.Norm(b, 2), 1)
}

// ranking is the double loop: every row, nearest first, and ties by index.
func ranking(gallery [][]float64, query []float64, distance func(a, b []float64) float64) (all []kernels.Neighbor) {
	for i, row := range gallery {
		all = append(all, kernels.Neighbor{Index: i, Distance: distance(row, query)})
	}
	slices.SortStableFunc(all, func(a, b kernels.Neighbor) int { return cmp.Compare(a.Distance, b.Distance) })
	return all
}

func nearest(gallery, queries mat.Matrix, metric kernels.Metric, k int) [][]kernels.Neighbor {
	return kit.Must(kit.Must(kernels.NewIndex(gallery, metric)).Nearest(queries, k))
}

func TestEuclideanSearchIsExact(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		n, d, m := kit.OneOf(t, "n", 1, 2, 17, 65, 530), kit.OneOf(t, "d", 1, 2, 7, 33), kit.OneOf(t, "queries", 1, 5, 13, 50)
		k, limit := kit.Int(t, "k", 1, n), kit.OneOf(t, "limit", 1, 1000)
		gallery, queries := whole(rng, n, d, limit), kit.Affine(whole(rng, m, d, limit), kit.OneOf(t, "far", 1.0, 4096), 0)
		if kit.OneOf(t, "outlier", false, true) { // crowds the rest below what float32 can tell apart
			gallery.Set(0, 0, 1<<23)
		}
		single := kit.OneOf(t, "float32", false, true)
		scale, offset := kit.OneOf(t, "scale", 1, 0x1p500, 0x1p-600), kit.OneOf(t, "offset", 0, 1e9)
		if single {
			scale, offset = kit.OneOf(t, "scale", 1, 0x1p83, 0x1p-83), 0
		}
		moved := func(x mat.Matrix) mat.Matrix { return kit.In(single, kit.Affine(x, scale, scale*offset)) }
		rows := kit.Rows(gallery)
		for i, got := range nearest(moved(gallery), moved(queries), kernels.Euclidean, k) {
			want := ranking(rows, queries.RawRowView(i), squaredDistance)[:k]
			for j := range want {
				want[j].Distance = scale * math.Sqrt(want[j].Distance)
			}
			require.True(t, slices.Equal(want, got), "query %d: %v, not %v", i, got, want)
		}
	})
}

func TestCosineSearchIsExact(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		n, d := kit.OneOf(t, "n", 1, 9, 150), kit.OneOf(t, "d", 1, 2, 3, 40)
		k, gallery, queries := kit.Int(t, "k", 1, n), whole(rng, n, d, 1), whole(rng, 14, d, 1)
		scale, rows := kit.OneOf(t, "scale", 1, 1e300, 1e-300), kit.Rows(gallery)
		for i, got := range nearest(kit.Affine(gallery, scale, 0), kit.Affine(queries, 1/scale, 0), kernels.Cosine, k) {
			query := queries.RawRowView(i)
			for j, want := range ranking(rows, query, cosine)[:k] {
				row := rows[got[j].Index]
				first := slices.IndexFunc(rows, func(other []float64) bool { return slices.Equal(row, other) })
				require.True(t, math.Abs(want.Distance-got[j].Distance)+math.Abs(want.Distance-cosine(row, query)) < 1e-14, "query %d, place %d", i, j)
				require.True(t, slices.ContainsFunc(got[:j+1], func(n kernels.Neighbor) bool { return n.Index == first }), "a copy came first")
			}
		}
	})
}

func TestSearchOnAnyNumberOfThreads(t *testing.T) {
	rng := kit.Rand(1)
	gallery := whole(rng, 2100, 19, 1)
	index, rows := kit.Must(kernels.NewIndex(kit.Strided(gallery), kernels.Euclidean)), kit.Rows(gallery)
	for _, m := range []int{1, 7, 270} {
		queries, want := whole(rng, m, 19, 1), make([][]kernels.Neighbor, m)
		for i := range want {
			want[i] = ranking(rows, queries.RawRowView(i), euclidean)[:5]
		}
		for _, n := range kit.Threads {
			kit.OnThreads(n, func() { require.Equal(t, want, nearest(gallery, queries, kernels.Euclidean, 5)) })
		}
		few := kit.Span(queries, 0, 1)
		for _, got := range kit.Crowd(func(int) [][]kernels.Neighbor { return kit.Must(index.Nearest(few, 5)) }) {
			require.Equal(t, want[:1], got)
		}
	}
}

func TestQueriesOfAnotherScale(t *testing.T) {
	for _, c := range []struct{ gallery, query float64 }{{1, 1e20}, {1, 1e40}, {1e-150, 1e150}, {1e-300, 1e300}, {0, 1e-200}} {
		found, err := kit.Must(kernels.NewIndex(kit.Table(2, c.gallery, 0, 0, -c.gallery), kernels.Euclidean)).Nearest(kit.Table(2, 3*c.query, 4*c.query), 1)
		require.NoError(t, err, c)
		assert.Zero(t, found[0][0].Index, c)
		assert.InEpsilon(t, 5*c.query, found[0][0].Distance, 1e-14, c)
	}
}

func TestSearchRefusals(t *testing.T) {
	x := kit.Table(2, 1, 2, -1e308, 4)
	index := kit.Must(kernels.NewIndex(x, kernels.Euclidean))
	for _, absent := range kit.Absent() {
		assert.ErrorIs(t, kit.Err(kit.Must(kernels.NewIndex(absent, kernels.Cosine)).Nearest(x, 1)), kernels.ErrEmpty)
		assert.ErrorIs(t, kit.Err(index.Add(absent)), kernels.ErrEmpty)
		assert.ErrorIs(t, kit.Err(index.Nearest(absent, 1)), kernels.ErrEmpty)
	}
	assert.ErrorIs(t, kit.Err(new(kernels.Index).Nearest(x, 1)), kernels.ErrEmpty)
	assert.ErrorIs(t, kit.Err(kernels.NewIndex(x, 2)), kernels.ErrSetting)
	assert.ErrorIs(t, kit.Err(index.Nearest(x, 0)), kernels.ErrSetting)
	assert.ErrorIs(t, kit.Err(index.Nearest(x, 3)), kernels.ErrComponents)
	assert.ErrorIs(t, kit.Err(index.Nearest(kit.Table(1, 1), 1)), kernels.ErrShape)
	assert.ErrorIs(t, kit.Err(index.Nearest(kit.Table(2, 1e308, 0), 2)), kernels.ErrNotFinite)
	assert.Zero(t, kit.Goroutines(func() { kit.Must(index.Nearest(x, 1)) }))
	x.Set(1, 0, math.NaN())
	assert.ErrorContains(t, kit.Err(index.Nearest(x, 1)), "queries holds NaN at row 1, column 0")
	assert.ErrorContains(t, kit.Err(kernels.NewIndex(x, kernels.Cosine)), "gallery holds NaN at row 1, column 0")
}

func TestPitfallNearestAtALargeOffset(t *testing.T) {
	found := nearest(kit.Table(1, 1e9, 1e9+3), kit.Table(1, 1e9+2, 1e9+1.5), kernels.Euclidean, 1)
	assert.Equal(t, [][]kernels.Neighbor{{{Index: 1, Distance: 1}}, {{Index: 0, Distance: 1.5}}}, found)
}

// A search for every row measures them all, whatever the screens say.
func TestSearchIsExactOnAwkwardData(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		n, d, m := kit.OneOf(t, "n", 256, 700, 4500), kit.OneOf(t, "d", 16, 19, 70), kit.OneOf(t, "queries", 1, 2, 7)
		all := kit.AwkwardPoints(rng, kit.OneOf(t, "kind", kit.Awkward...), n+m, d)
		all = kit.Affine(all, kit.OneOf(t, "scale", 1, 1e-12), kit.OneOf(t, "offset", 0, 0, 300.0))
		clear(all.RawRowView(rng.IntN(n + m)))
		single, metric, k := kit.OneOf(t, "float32", false, true), kit.OneOf(t, "metric", kernels.Euclidean, kernels.Cosine), kit.OneOf(t, "k", 1, 3, 40)
		index, queries := kit.Must(kernels.NewIndex(kit.In(single, kit.Span(all, 0, n)), metric)), kit.In(single, kit.Span(all, n-m/2, n+m-m/2))
		require.NoError(t, index.Remove(0, n-1))
		want := kit.Must(index.Within(queries, math.Inf(1)))
		for i, got := range kit.Must(index.Nearest(queries, k)) {
			require.Len(t, want[i], n-2)
			require.True(t, slices.Equal(want[i][:k], got), "query %d: %v, not %v", i, got, want[i][:k])
		}
		radius := want[0][k].Distance
		for i, got := range kit.Must(index.Within(queries, radius)) {
			require.True(t, slices.Equal(slices.DeleteFunc(want[i], func(n kernels.Neighbor) bool { return n.Distance > radius }), got), "query %d", i)
		}
	})
}
