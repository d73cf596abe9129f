package kernels_test

import (
	"encoding/binary"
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

// referenceIndex is a brute-force index: every row ever added, and nil for those removed.
type referenceIndex [][]float64

func (l referenceIndex) present() (numbers []int) {
	for number, row := range l {
		if row != nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func (l referenceIndex) ranking(query []float64) []kernels.Neighbor {
	all := ranking(l, query, func(row, query []float64) float64 {
		if row == nil {
			return -1
		}
		return euclidean(row, query)
	})
	return all[len(l)-len(l.present()):]
}

func TestIndexFollowsAnyChanges(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		d, limit, mixed := kit.OneOf(t, "d", 1, 5, 3000), kit.OneOf(t, "limit", 1, 1000), kit.OneOf(t, "mixed", false, true)
		if d == 3000 && (testing.Short() || rng.IntN(5) > 0) { // so wide that few rows make several segments
			d = 20
		}
		index, rows := &kernels.Index{}, referenceIndex{}
		for range 12 {
			switch present := rows.present(); rng.IntN(5) {
			case 0:
				rng.Shuffle(len(present), func(i, j int) { present[i], present[j] = present[j], present[i] })
				gone := present[:min(len(present), []int{1, len(present) / 3, len(present)}[rng.IntN(3)])]
				require.NoError(t, index.Remove(gone...))
				for _, number := range gone {
					rows[number] = nil
				}
			case 1:
				index = kit.Reloaded(t, index)
			default:
				batch := whole(rng, []int{1, 2, 70}[rng.IntN(3)], d, limit)
				require.Equal(t, len(rows), kit.Must(index.Add(kit.In(!mixed || rng.IntN(2) == 0, batch))))
				rows = append(rows, kit.Rows(batch)...)
			}
			query := whole(rng, 1, d, limit)
			want := rows.ranking(query.RawRowView(0))
			n, _ := index.Dims()
			if require.Equal(t, len(want), n); n == 0 {
				require.Empty(t, kit.Must(index.Within(query, math.Inf(1)))[0])
				continue
			}
			k := 1 + rng.IntN(min(n, 9))
			require.Equal(t, want[:k], kit.Must(index.Nearest(query, k))[0])
			radius := want[k-1].Distance
			require.Equal(t, slices.DeleteFunc(want, func(n kernels.Neighbor) bool { return n.Distance > radius }), kit.Must(index.Within(query, radius))[0])
		}
	})
}

// Float32 rows are screened as they are, so their offset and their spread in size test the error bound.
func TestFloat32RowsAreExactWhereTheScreenIsWeak(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		d, offset, scale := kit.OneOf(t, "d", 2, 9, 300), kit.OneOf(t, "offset", 0, 1e3, 1e6), kit.OneOf(t, "scale", 1, 1e12, 1e-12, 1e-30)
		metric, plain := kit.OneOf(t, "metric", kernels.Euclidean, kernels.Cosine), kit.Affine(kit.Normal(rng, 150, d), scale, scale*offset)
		for _, wild := range []float64{0, 3e38, -1e20, 1e-40} {
			floats.Scale(wild/kit.MaxAbs(plain), plain.RawRowView(rng.IntN(150)))
		}
		x := kit.Single(plain)
		all, few := nearest(mat.DenseCopyOf(x), x, metric, 150), nearest(x, x, metric, 3)
		radius := all[0][40].Distance
		for i, within := range kit.Must(kit.Must(kernels.NewIndex(x, metric)).Within(x, radius)) {
			require.True(t, slices.Equal(all[i][:3], few[i]), "query %d: %v, not %v", i, few[i], all[i][:3])
			require.True(t, slices.Equal(slices.DeleteFunc(all[i], func(n kernels.Neighbor) bool { return n.Distance > radius }), within), "query %d", i)
		}
	})
}

func TestRefusedChangesChangeNothing(t *testing.T) {
	x := kit.Table(2, 1, 2, 3, 4, 5, 6)
	index := kit.Must(kernels.NewIndex(x, kernels.Cosine))
	require.NoError(t, index.Remove(1))
	before := kit.Must(index.MarshalBinary())
	for _, numbers := range [][]int{{0, 1}, {2, -1}, {3}, {0, 2, 0}, {math.MinInt}} {
		assert.ErrorIs(t, index.Remove(numbers...), kernels.ErrSetting, numbers)
	}
	assert.ErrorIs(t, kit.Err(index.Add(kit.Table(1, 1))), kernels.ErrShape)
	assert.ErrorContains(t, kit.Err(index.Add(kit.Table(2, 1, 2, 3, math.NaN()))), "NaN at row 1, column 1")
	for _, radius := range []float64{-1, math.NaN()} {
		assert.ErrorIs(t, kit.Err(index.Within(x, radius)), kernels.ErrSetting)
	}
	assert.ErrorIs(t, kit.Err(index.Within(kit.Table(1, 1), 1)), kernels.ErrShape)
	assert.Equal(t, before, kit.Must(index.MarshalBinary()))

	kit.RefusesDamage(t, index)
	old := kit.Fixture(t, "index.v1", index)
	assert.Equal(t, kit.Must(index.Nearest(x, 2)), kit.Must(old.Nearest(x, 2)))
	assert.Equal(t, 3, kit.Must(old.Add(x)))
	assert.NotContains(t, string(before), string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(3))), "a removed row is not stored")
}

func TestIndexChangesDuringSearches(t *testing.T) {
	anchor := kit.Table(2, 0, 0)
	index := kit.Must(kernels.NewIndex(anchor, kernels.Euclidean))
	numbers := kit.Crowd(func(i int) int {
		own := kit.Table(2, float64(i+1), 0)
		number := kit.Must(index.Add(own))
		assert.Equal(t, []kernels.Neighbor{{Index: number}}, kit.Must(index.Within(own, 0.5))[0])
		if i%2 == 0 {
			assert.NoError(t, index.Remove(number))
		}
		assert.Equal(t, []kernels.Neighbor{{}}, kit.Must(index.Nearest(anchor, 1))[0])
		return number
	})
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(numbers))), 256)
	rows, _ := index.Dims()
	assert.Equal(t, 129, rows)
}

func TestIndexMemory(t *testing.T) {
	kit.NeedPools(t)
	const n, d = 5000, 32
	x := kit.Single(kit.Normal(kit.Rand(1), n, d))
	for _, batch := range []int{n, 1} {
		var index *kernels.Index
		bytes := kit.Held(func() any {
			index = kit.Must(kernels.NewIndex(nil, kernels.Cosine))
			for lo := 0; lo < n; lo += batch {
				kit.Must(index.Add(x.Slice(lo, lo+batch)))
			}
			return index
		})
		assert.Less(t, bytes, 6.0*n*d, batch)
		assert.Less(t, kit.Steady(func() { kit.Must(index.Add(x.Slice(0, 1))) }), 2000.0, "a row costs a row")
	}
}
