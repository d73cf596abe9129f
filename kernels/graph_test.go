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

func TestGraphsMatchTheirDefinitions(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		n, d := kit.OneOf(t, "n", 2, 3, 20, 61), kit.Int(t, "d", 1, 20)
		plain, labels := whole(rng, n, d, kit.OneOf(t, "limit", 0, 1, 9)), kit.Labels(n, kit.Int(t, "classes", 1, n))
		k, heat, rows := kit.Int(t, "k", 1, n-1), kit.OneOf(t, "heat", 0, 100, math.Inf(1)), kit.Rows(plain)
		x := kit.OneOf[mat.Matrix](t, "storage", kit.Strided(plain), kit.Single(plain), kit.Affine(plain, 1, 1e9))
		near := make([][]kernels.Neighbor, n)
		for i := range near {
			near[i] = slices.DeleteFunc(ranking(rows, rows[i], squaredDistance), func(n kernels.Neighbor) bool { return n.Index == i })[:k]
		}
		lists := func(i, j int) bool {
			return slices.ContainsFunc(near[i], func(n kernels.Neighbor) bool { return n.Index == j })
		}
		for g, joined := range map[*kernels.Graph]func(i, j int) bool{
			kit.Must(kernels.ClassGraph(x, labels, heat)): func(i, j int) bool { return i != j && labels[i] == labels[j] },
			kit.Must(kernels.NeighborGraph(x, k, heat)):   func(i, j int) bool { return lists(i, j) || lists(j, i) },
		} {
			var squares []float64
			want := kit.Fill(n, n, func(i, j int) float64 {
				if !joined(i, j) {
					return 0
				}
				squares = append(squares, squaredDistance(rows[i], rows[j]))
				return math.Exp(-squares[len(squares)-1] / cmp.Or(g.Heat(), 1))
			})
			kit.Within(t, want, kit.Weights(g), 1e-14)
			require.Equal(t, len(squares), 2*g.Edges())
			require.InDelta(t, floats.Sum(want.RawRowView(0)), g.Degree(0), 1e-12)
			require.True(t, floats.EqualApprox([]float64{cmp.Or(heat, 2*floats.Sum(squares)/float64(max(1, len(squares))))}, []float64{g.Heat()}, 1e-12))
		}
	})
}

func TestGraphRefusals(t *testing.T) {
	refused := func(x mat.Matrix, heat float64, want error, says string) {
		for _, err := range []error{kit.Err(kernels.ClassGraph(x, []int{0, 0, 1}, heat)), kit.Err(kernels.NeighborGraph(x, 1, heat))} {
			assert.ErrorIs(t, err, want)
			assert.ErrorContains(t, err, says)
		}
	}
	for _, x := range kit.Absent() {
		refused(x, 0, kernels.ErrEmpty, "")
	}
	x := kit.Table(1, 1, 2, 4)
	for _, heat := range []float64{-1, math.NaN(), 1e-9} {
		refused(x, heat, kernels.ErrSetting, "Heat")
	}
	refused(kit.Table(1, 1, 2, math.NaN()), 0, kernels.ErrNotFinite, "x holds NaN at row 2, column 0")
	refused(kit.Affine(x, 1e200, 0), 0, kernels.ErrNotFinite, "overflow")
	assert.ErrorIs(t, kit.Err(kernels.ClassGraph(x, nil, 0)), kernels.ErrShape)
	assert.ErrorIs(t, kit.Err(kernels.NeighborGraph(x, 0, 0)), kernels.ErrSetting)
	assert.ErrorIs(t, kit.Err(kernels.NeighborGraph(x, 3, 0)), kernels.ErrComponents)

	many := mat.NewDense(50000, 1, nil)
	assert.ErrorIs(t, kit.Err(kernels.ClassGraph(many, make([]int, 50000), 0)), kernels.ErrTooLarge)
	assert.ErrorIs(t, kit.Err(kernels.NeighborGraph(many, 40000, 0)), kernels.ErrTooLarge)
}

func TestNewGraph(t *testing.T) {
	g := kit.Must(kernels.NewGraph(4, []kernels.Edge{{I: 2, J: 0, Weight: 3}, {I: 0, J: 1, Weight: 0.5}}))
	kit.Within(t, kit.Table(4, 0, 0.5, 3, 0, 0.5, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0), kit.Weights(g), 0)
	var forms kernels.Laplacian
	require.NoError(t, forms.Add(kit.Table(1, 1, 3, 2, 100), g))
	l, d := forms.Forms()
	assert.InDeltaSlice(t, []float64{0.5*4 + 3*1, 3.5 + 0.5*9 + 3*4}, []float64{l.At(0, 0), d.At(0, 0)}, 1e-13)

	for bad, want := range map[kernels.Edge]error{
		{I: 0, J: 3, Weight: 1}: kernels.ErrSetting, {I: -1, J: 0, Weight: 1}: kernels.ErrSetting, {I: 2, J: 2, Weight: 1}: kernels.ErrSetting,
		{I: 1, J: 0, Weight: 1}: kernels.ErrSetting, {I: 1, J: 2, Weight: -1}: kernels.ErrSetting,
		{I: 1, J: 2, Weight: math.NaN()}: kernels.ErrNotFinite, {I: 1, J: 2, Weight: math.Inf(1)}: kernels.ErrNotFinite,
	} {
		assert.ErrorIs(t, kit.Err(kernels.NewGraph(3, []kernels.Edge{{I: 0, J: 1, Weight: 1}, bad})), want, bad)
	}
	assert.ErrorIs(t, kit.Err(kernels.NewGraph(0, nil)), kernels.ErrEmpty)
	assert.ErrorIs(t, kit.Err(kernels.NewGraph(math.MaxInt, nil)), kernels.ErrTooLarge)
}

// Columns of zeros change no distance, and take the points from the k-d tree to the screen.
func TestKDTreeAgreesWithTheScreen(t *testing.T) {
	rng := kit.Rand(1)
	for d := 1; d <= 3; d++ {
		for _, limit := range []int{0, 2, 1000} {
			x, padded := whole(rng, 500, d, limit), mat.NewDense(500, 9, nil)
			padded.Copy(x)
			kit.Within(t, kit.Weights(kit.Must(kernels.NeighborGraph(padded, 6, 0))), kit.Weights(kit.Must(kernels.NeighborGraph(x, 6, 0))), 1e-13, d, limit)
		}
	}
}

func TestSparseClassGraph(t *testing.T) {
	const n = 1500
	x, labels := kit.Normal(kit.Rand(1), n, 4), make([]int, n)
	for i := range 400 { // classes of 1,100, 300 and 100
		labels[i] = 1 + i/300
	}
	forms := func(x mat.Matrix, g *kernels.Graph) (l, d *mat.SymDense) {
		var s kernels.Laplacian
		require.NoError(t, s.Add(x, g))
		return s.Forms()
	}
	sparse, complete := kit.Must(kernels.SparseClassGraph(x, labels, 0)), kit.Must(kernels.ClassGraph(x, labels, 0))
	assert.Less(t, sparse.Edges(), 16*1400+100*99/2)
	assert.InEpsilon(t, complete.Heat(), sparse.Heat(), 0.01)
	wantL, wantD := forms(x, complete)
	gotL, gotD := forms(x, sparse)
	kit.Close(t, wantL, gotL, 0.02)
	kit.Close(t, wantD, gotD, 0.02)

	backwards := kit.Fill(n, 4, func(i, j int) float64 { return x.At(n-1-i, j) })
	slices.Reverse(labels)
	again, _ := forms(backwards, kit.Must(kernels.SparseClassGraph(backwards, labels, 0)))
	kit.Close(t, gotL, again, 1e-12)
}
