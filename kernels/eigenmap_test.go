package kernels_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
)

func denseLaplacian(g *kernels.Graph) (l *mat.Dense, degrees mat.Matrix) {
	diagonal := make([]float64, g.Len())
	for i := range diagonal {
		diagonal[i] = g.Degree(i)
	}
	l = kit.Minus(kit.Diagonal(diagonal), kit.Weights(g))
	for i := range diagonal {
		diagonal[i] = cmp.Or(diagonal[i], 1)
	}
	return l, kit.Diagonal(diagonal)
}

// edgesOf joins each i to next(i), where that is in range.
func edgesOf(n int, weight func() float64, nexts ...func(i int) int) (edges []kernels.Edge) {
	seen := map[[2]int]bool{}
	for _, next := range nexts {
		for i := range n {
			if j := next(i); j != i && j < n && !seen[[2]int{min(i, j), max(i, j)}] {
				seen[[2]int{min(i, j), max(i, j)}], edges = true, append(edges, kernels.Edge{I: i, J: j, Weight: weight()})
			}
		}
	}
	return edges
}

func TestLaplacianEigenMatchesTheDenseProblem(t *testing.T) {
	rng := kit.Rand(1)
	weights := map[string]func() float64{
		"equal": func() float64 { return 1 }, "huge": func() float64 { return 1e200 * rng.Float64() },
		"some zero": func() float64 { return float64(min(1, rng.IntN(30))) }, "over 12 decades": func() float64 { return math.Pow(1e-12, rng.Float64()) },
		"a few negligible": func() float64 { return math.Pow(1e-100, float64(rng.IntN(60)/59)) },
	}
	for _, n := range []int{1, 9, 200} {
		shapes := map[string][]func(i int) int{
			"ring": {func(i int) int { return (i + 1) % n }}, "star": {func(int) int { return 0 }},
			"torus":       {func(i int) int { return (i + 10) % n }, func(i int) int { return i/10*10 + (i+1)%10 }},
			"three paths": {func(i int) int { return i + 3 }}, "tree": {func(i int) int { return i / 2 }},
			"expander": {func(i int) int { return (7*i + 1) % n }, func(i int) int { return (i*i + 3) % n }, func(i int) int { return i + 1 }},
		}
		for _, shape := range slices.Sorted(maps.Keys(shapes)) {
			for _, weight := range slices.Sorted(maps.Keys(weights)) {
				if testing.Short() && n > 9 && weight != "equal" {
					continue
				}
				g := kit.Must(kernels.NewGraph(n, edgesOf(n, weights[weight], shapes[shape]...)))
				l, degrees := denseLaplacian(g)
				k := min(n, 1+rng.IntN(12))
				for b, solve := range map[mat.Matrix]func(context.Context, *kernels.Graph, int) (*kernels.Eigen, error){
					kit.Identity(n): kernels.LaplacianEigen, degrees: kernels.Eigenmap,
				} {
					what := fmt.Sprint(k, " of a ", shape, " of ", n, " with weights ", weight)
					got, err := solve(t.Context(), g, k)
					require.NoError(t, err, what)
					want := kit.Must(kernels.GenEigenSym(kit.Sym(l), kit.Sym(b), kernels.Smallest(n))).Values
					require.InDeltaSlice(t, want[:k], got.Values, 1e-11*want[n-1], what)
					kit.Within(t, kit.Identity(k), kit.Times(got.Vectors.T(), b, got.Vectors), 1e-9, what)
					kit.Within(t, kit.Diagonal(got.Values), kit.Times(got.Vectors.T(), l, got.Vectors), 1e-11*want[n-1], what)
					kit.Oriented(t, got.Vectors.T())
				}
			}
		}
	}
}

// A path's eigenvectors are cosines, and its smallest values are a billionth of its largest.
func TestLaplacianEigenOfALongPath(t *testing.T) {
	const n = 20000
	g := kit.Must(kernels.NewGraph(n, edgesOf(n, func() float64 { return 1 }, func(i int) int { return i + 1 })))
	e := kit.Must(kernels.LaplacianEigen(t.Context(), g, 4))
	for j := 1; j < 4; j++ {
		assert.InEpsilon(t, 4*math.Pow(math.Sin(math.Pi*float64(j)/(2*n)), 2), e.Values[j], 1e-6)
		wave := kit.Fill(n, 1, func(i, _ int) float64 { return math.Sqrt(2.0/n) * math.Cos(math.Pi*float64(j)*(float64(i)+0.5)/n) })
		assert.InDelta(t, 1, math.Abs(mat.Dot(wave.ColView(0), e.Vectors.ColView(j))), 1e-9)
	}
}

func TestLaplacianEigenRefusals(t *testing.T) {
	g := kit.Must(kernels.NeighborGraph(kit.Normal(kit.Rand(1), 300, 2), 9, 0))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, kit.Err(kernels.Eigenmap(ended, g, 3)), context.Canceled)
	assert.ErrorIs(t, kit.Err(kernels.Eigenmap(t.Context(), nil, 3)), kernels.ErrEmpty)
	assert.ErrorIs(t, kit.Err(kernels.Eigenmap(t.Context(), g, 0)), kernels.ErrSetting)
	assert.ErrorIs(t, kit.Err(kernels.Eigenmap(t.Context(), g, 301)), kernels.ErrComponents)
}
