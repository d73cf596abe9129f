package linalg_test

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/openblas"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
	kit "github.com/facekern/facekern/internal/testkit"
)

// spectra fall from at most 1.
var spectra = map[string]func(i float64) float64{
	"even":      func(i float64) float64 { return 1 - i/300 },
	"decaying":  func(i float64) float64 { return 1 / (1 + i) },
	"graded":    func(i float64) float64 { return math.Pow(0.5, i) },
	"repeated":  func(i float64) float64 { return math.Pow(0.2, math.Floor(i/11)) },
	"two-level": func(i float64) float64 { return 1 - min(1, math.Floor(i/40)) },
	"clustered": func(i float64) float64 { return 1/(1+math.Floor(i/5)) - 1e-13*i },
	"low-rank":  func(i float64) float64 { return max(0, 1-i/9) },
	"zero":      func(float64) float64 { return 0 },
}

// requirePairs uses the ratios of LAPACK's dsyt21, which are near 1 for a stable method.
func requirePairs(t *testing.T, a mat.Matrix, e linalg.Eigen, what string) {
	v, k := asGonum(e.Vectors), len(e.Values)
	unit := float64(e.Vectors.Rows) * eps
	require.LessOrEqual(t, mat.Norm(kit.Minus(kit.Times(a, v), kit.Times(v, kit.Diagonal(e.Values))), 1), 10*unit*mat.Norm(a, 1), "residual, "+what)
	require.LessOrEqual(t, mat.Norm(kit.Minus(kit.Times(v.T(), v), kit.Identity(k)), 1), 10*unit, "orthogonality, "+what)
}

func TestSyevFindsAKnownSpectrum(t *testing.T) {
	onEach(t, func(t *testing.T) {
		for name, spectrum := range spectra {
			for _, n := range []int{1, 2, 9, 17, 39, 40, 65, 171} {
				want := sequence(n, spectrum)
				a := withSpectrum(kit.Rand(5), want)
				for _, k := range slices.Compact([]int{1, min(n, 12), min(n, 35), n}) {
					for _, end := range []linalg.End{linalg.Largest, linalg.Smallest} {
						if what := fmt.Sprintf("%s, %d of %d from %v", name, k, n, end); n < 100 || k == 12 || !testing.Short() {
							e, err := linalg.Syev(t.Context(), upperOnly(a), k, end)
							require.NoError(t, err, what)
							require.InDeltaSlice(t, want[:k], e.Values, 1e-14, what)
							requirePairs(t, a, e, what)
						}
						slices.Reverse(want)
					}
				}
			}
		}
	})
}

// These reach divide and conquer as they are, with its ties, tiny couplings and roots next to poles.
func TestSyevOnHardTridiagonalMatrices(t *testing.T) {
	const n = 147
	rng := kit.Rand(6)
	wild := func(int) float64 { return rng.NormFloat64() * math.Pow(10, -20*rng.Float64()) }
	constant := func(v float64) func(int) float64 { return func(int) float64 { return v } }
	families := []struct {
		name              string
		diagonal, offDiag func(i int) float64
	}{
		{"second difference", constant(2), constant(-1)},
		{"Wilkinson", func(i int) float64 { return math.Abs(float64(i - n/2)) }, constant(1)},
		{"glued Wilkinson", func(i int) float64 { return math.Abs(float64(i%21 - 10)) }, func(i int) float64 { return math.Pow(1e-9, float64(i%21/20)) }},
		{"Clement", constant(0), func(i int) float64 { return math.Sqrt(float64((i + 1) * (n - 1 - i))) }},
		{"nearly the identity", constant(1), constant(1e-14)},
		{"falling", func(i int) float64 { return math.Pow(0.1, float64(i)) }, func(i int) float64 { return math.Pow(0.1, float64(i)+0.7) }},
		{"rising", func(i int) float64 { return math.Pow(100, float64(i-n)) }, func(i int) float64 { return math.Pow(100, float64(i-n)) }},
		{"wild", wild, wild}, {"wild couplings", constant(1), wild}, {"wild on zero", constant(0), wild},
	}
	onEach(t, func(t *testing.T) {
		for _, f := range families {
			a := mat.NewSymDense(n, nil)
			for i := range n {
				if a.SetSym(i, i, f.diagonal(i)); i+1 < n {
					a.SetSym(i, i+1, f.offDiag(i))
				}
			}
			all, err := linalg.Syev(t.Context(), upperOnly(a), n, linalg.Largest)
			require.NoError(t, err, f.name)
			requirePairs(t, a, all, f.name)
			for _, k := range []int{1, 5, 20} {
				corner := a.SliceSym(0, 100) // too small for the reduction to stop early
				want, few := kit.Spectrum(corner, nil), kit.Must(linalg.Syev(t.Context(), upperOnly(corner), k, linalg.Largest))
				requirePairs(t, corner, few, f.name)
				require.InDeltaSlice(t, want[:k], few.Values, 1e-13*norm(corner), f.name)
			}
		}
	})
}

func TestSyevLooksPastAnInvariantCorner(t *testing.T) {
	onEach(t, func(t *testing.T) {
		a := upperOnly(kit.Diagonal(sequence(200, func(i float64) float64 { return i })))
		assert.InDeltaSlice(t, []float64{199, 198}, kit.Must(linalg.Syev(t.Context(), a, 2, linalg.Largest)).Values, 1e-12)
	})
}

func TestSyevAtExtremeScales(t *testing.T) {
	onEach(t, func(t *testing.T) {
		for _, scale := range []float64{1e-300, 1e-160, 1e160, 1e300} {
			e, err := linalg.Syev(t.Context(), dense.Of(2, 2, []float64{2 * scale, scale, scale, 2 * scale}), 2, linalg.Largest)
			require.NoError(t, err)
			assert.InEpsilonSlice(t, []float64{3 * scale, scale}, e.Values, 1e-14)
		}
		assert.ErrorIs(t, kit.Err(linalg.Syev(t.Context(), dense.Of(1, 1, []float64{math.Inf(1)}), 1, linalg.Largest)), fault.ErrNotFinite)
	})
}

// Lanczos may decline, and must where an eigenvalue has more copies than a block has vectors. It may never be wrong.
func TestLanczosIsRightOrDeclines(t *testing.T) {
	onEach(t, func(t *testing.T) {
		const n, k = 420, 12
		solved := map[string]bool{}
		for name, spectrum := range spectra {
			if testing.Short() && name != "decaying" && name != "two-level" {
				continue
			}
			want := sequence(n, spectrum)
			a, e := withSpectrum(kit.Rand(7), want), linalg.Eigen{Values: make([]float64, k), Vectors: dense.New[float64](n, k)}
			if solved[name] = linalg.ByLanczos(t.Context(), e, upperOnly(a), 1); solved[name] {
				require.InDeltaSlice(t, want[:k], e.Values, 1e-14, name)
				requirePairs(t, a, e, name)
			}
		}
		assert.True(t, solved["decaying"])
	})
}

// A cluster at the top, alone or under separate values, goes through the shifted and inverted operator.
func TestLanczosSolvesACluster(t *testing.T) {
	kit.Long(t)
	onEach(t, func(t *testing.T) {
		const n, k = 700, 9
		for _, spikes := range [][]float64{nil, {3, 2}, {1e4}} {
			want := sequence(n, func(i float64) float64 { return 1 - math.Pow(i/n, 2.0/3) })
			copy(want, spikes)
			simd.Scale(want, want, 1/want[0])
			a, e := withSpectrum(kit.Rand(7), want), linalg.Eigen{Values: make([]float64, k), Vectors: dense.New[float64](n, k)}
			require.True(t, linalg.ByLanczos(t.Context(), e, upperOnly(a), 1), spikes)
			require.InDeltaSlice(t, want[:k], e.Values, 1e-14, spikes)
			requirePairs(t, a, e, fmt.Sprint(spikes))
		}
	})
}

func TestInertiaCheckSeesAMissedEigenvalue(t *testing.T) {
	onEach(t, func(t *testing.T) {
		a := upperOnly(kit.Diagonal([]float64{5, 4, 4 + 1e-12, 4, 3.9, -20}))
		axes := func(values []float64, at ...int) linalg.RitzPairs {
			rows := dense.New[float64](len(at), a.Rows)
			for i, j := range at {
				rows.Row(i)[j] = 1
			}
			return linalg.RitzPairs{Values: values, Rows: rows, Norm: 20}
		}
		work := sync.OnceValue(func() matrix { return dense.Borrow[float64](new(scratch.Arena), a.Rows, a.Rows) })
		assert.False(t, linalg.CheckInertia(work, a, 1, axes([]float64{5, 4}, 0, 1)))
		assert.True(t, linalg.CheckInertia(work, a, 1, axes([]float64{5, 4 + 1e-12, 4, 4}, 0, 2, 1, 3)), "with a gap, as float32 needs")
		assert.True(t, linalg.CheckInertia(work, a, 1, axes([]float64{5, 4 + 1e-12, 4}, 0, 2, 1)), "a tie with the last is no miss")
		assert.True(t, linalg.CheckInertia(work, a, -1, axes([]float64{20}, 5)))
	})
}

func TestLanczosRestartsOnASpectrumWithNoGap(t *testing.T) {
	onEach(t, func(t *testing.T) {
		const n, k = 1000, 5
		diagonal, products := sequence(n, func(i float64) float64 { return 1 - i/n }), 0
		pairs, ok := linalg.Lanczos{Order: n, Block: 2, Tolerance: 1e-14, Budget: 4 * n, Apply: func(dst, x matrix) {
			for products += x.Rows; x.Rows > 0; dst, x = dst.RowRange(1, dst.Rows), x.RowRange(1, x.Rows) {
				simd.Multiply(dst.Row(0), x.Row(0), diagonal)
			}
		}}.Largest(t.Context(), k)
		require.True(t, ok)
		assert.Greater(t, products, 200, "more than one basis holds")
		assert.InDeltaSlice(t, diagonal[:k], pairs.Values, 1e-13)
		kit.Within(t, kit.Identity(k), magnitudes(asGonum(pairs.Rows.ColRange(0, k))), 1e-10)
	})
}

// pencilResidual is ‖AV − BVΛ‖/(‖A‖‖V‖).
func pencilResidual(t *testing.T, a, b mat.Matrix, k int, end linalg.End) float64 {
	u := upperOnly(b)
	require.Nil(t, linalg.FactorPencil(u, 0, k))
	e := kit.Must(linalg.Sygv(t.Context(), upperOnly(a), u, k, end))
	v := asGonum(e.Vectors)
	return norm(kit.Minus(kit.Times(a, v), kit.Times(b, v, kit.Diagonal(e.Values)))) / (norm(a) * norm(v))
}

// A method by Cholesky can promise a residual of about ε·cond(B). Where LAPACK is linked, ours must also
// come within ten times its residual. Single residuals are as random as rounding, so each side is a sum of four.
func TestSygvOnIllConditionedPencils(t *testing.T) {
	orders := []int{5, 20, 50, 140}
	if testing.Short() {
		orders = []int{20}
	}
	defer linalg.SetPolicy(linalg.SetPolicy(linalg.Never))
	rng, worst := kit.Rand(8), 0.0
	for _, family := range definite {
		for _, n := range orders {
			for _, condition := range []float64{1e2, 1e8, 1e12} {
				for _, k := range []int{n, 1 + n/10} {
					what, end := fmt.Sprintf("%s, %d of %d, condition %g", family.name, k, n, condition), linalg.End(1-2*rng.IntN(2))
					var ours, lapack float64
					for range min(4, 200/n) {
						a, b := kit.Sym(kit.Normal(rng, n, n)), family.make(rng, n, condition)
						linalg.SetPolicy(linalg.Never)
						ours += pencilResidual(t, a, b, k, end)
						linalg.SetPolicy(linalg.Always)
						lapack += pencilResidual(t, a, b, k, end)
					}
					require.Less(t, max(ours, lapack), 20*eps*condition, what)
					require.Less(t, ours, 10*lapack, what)
					worst = max(worst, ours/lapack)
				}
			}
		}
	}
	if openblas.Linked {
		t.Logf("our residual is at most %.1f times LAPACK's", worst)
	}
}

// A matrix of low rank takes a shorter way, which one that only looks so on its diagonal must not.
func TestSygvOfLowRank(t *testing.T) {
	onEach(t, func(t *testing.T) {
		const n, rank = 260, 12
		rng := kit.Rand(9)
		for i, condition := range []float64{1e2, 1e8} {
			b := definite[i].make(rng, n, condition)
			f := kit.Times(kit.Diagonal(sequence(rank, func(i float64) float64 { return math.Pow(0.6, i) })), kit.Normal(rng, rank, n))
			f.SetCol(7, make([]float64, rank))
			a := kit.Times(f.T(), f)
			for _, hidden := range []float64{0, 1e-6, 50} {
				a.Set(200, 201, a.At(200, 201)+hidden)
				a.Set(201, 200, a.At(200, 201))
				for _, k := range []int{1, rank, rank + 1} {
					assert.Less(t, pencilResidual(t, a, b, k, linalg.Largest), 20*eps*condition, "%d pairs, %g off the diagonal", k, hidden)
				}
				u := upperOnly(b)
				require.Nil(t, linalg.Cholesky(u, 0))
				v := asGonum(kit.Must(linalg.Sygv(t.Context(), upperOnly(a), u, rank, linalg.Largest)).Vectors)
				kit.Within(t, kit.Identity(rank), kit.Times(v.T(), b, v), 50*eps*condition)
			}
		}
	})
}

// The one large eigenvalue of B leaves a pencil with one eigenvalue 10¹² times smaller than the rest.
func TestSygvKeepsASmallEigenvalueAccurate(t *testing.T) {
	onEach(t, func(t *testing.T) {
		for _, n := range []int{6, 30, 100} {
			b := kit.Affine(kit.Identity(n), 1e-12, 1)
			u := upperOnly(b)
			require.Nil(t, linalg.Cholesky(u, 0))
			e := kit.Must(linalg.Sygv(t.Context(), upperOnly(kit.Identity(n)), u, n, linalg.Smallest))
			assert.InEpsilon(t, 1/float64(n), e.Values[0], 1e-10, n)
		}
	})
}

func TestOrientation(t *testing.T) {
	columns := dense.Of(3, 3, []float64{1, -1, 0, -3, 3, -1, 2, 0, 1 + 1e-12})
	rows := columns.Transposed()
	require.True(t, linalg.OrientColumns(columns) && linalg.Orient(rows))
	assert.Equal(t, []float64{3, 3, 1}, columns.Row(1), "a tie goes to the first")
	assert.Equal(t, columns, rows.Transposed())
	assert.False(t, linalg.OrientColumns(dense.Of(2, 1, []float64{1, math.Inf(1)})))
}
