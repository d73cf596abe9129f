package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/simd"
)

// random has NaN between its rows, which spreads to the result if anything reads it.
func random[T simd.Float](rng *rand.Rand, rows, cols int) Mat[T] {
	m := Mat[T]{rows, cols, make([]T, rows*(cols+3)), cols + 3}
	for i := range m.Data {
		if m.Data[i] = T(rng.NormFloat64()); i%m.Stride >= cols {
			m.Data[i] = T(math.NaN())
		}
	}
	return m
}

func dense[T simd.Float](m Mat[T]) *mat.Dense {
	var d mat.Dense
	d.SetRawMatrix(blas64.General(Convert[float64](m)))
	return &d
}

func times(factors ...mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Product(factors...)
	return &p
}

// gap is the largest difference, and NaN if either side holds one.
func gap(a, b mat.Matrix) (worst float64) {
	var d mat.Dense
	d.Sub(a, b)
	for _, v := range d.RawMatrix().Data {
		worst = max(worst, math.Abs(v))
	}
	return worst
}

func TestMul(t *testing.T) {
	t.Run("float32", func(t *testing.T) { testMul[float32](t, 2e-3) })
	t.Run("float64", func(t *testing.T) { testMul[float64](t, 1e-11) })
}

func TestMulOnMoreThreadsThanTiles(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(32))
	testMul[float64](t, 1e-11)
}

func testMul[T simd.Float](t *testing.T, tolerance float64) {
	rng := rand.New(rand.NewPCG(1, 1))
	shapes := [][3]int{{1, 1, 1}, {3, 70, 2100}, {7, 7, 9000}, {25, 600, 31}, {301, 33, 257}, {97, 97, 300}}
	for range 30 {
		shapes = append(shapes, [3]int{1 + rng.IntN(70), 1 + rng.IntN(70), 1 + rng.IntN(70)})
	}
	check := func(m, n, k int, mode Mode) {
		a, b, c := random[T](rng, m, k), random[T](rng, k, n), random[T](rng, m, n)
		want := times(dense(a), dense(b))
		if mode.has(Subtract) {
			want.Sub(dense(c), want)
		} else if mode.has(Add) {
			want.Add(dense(c), want)
		}
		if mode.has(TransA) {
			a = a.Transposed()
		}
		if mode.has(TransB) {
			b = b.Transposed()
		}
		Mul(c, a, b, mode)
		got := dense(c)
		for i := range m {
			require.True(t, math.IsNaN(float64(c.At(i, n))), "wrote past a row")
			for j := 0; mode.has(Upper) && j < min(n, i-i%simd.SymBlock); j++ {
				got.Set(i, j, want.At(i, j))
			}
		}
		require.Less(t, gap(got, want), tolerance, "%d×%d×%d, mode %b", m, n, k, mode)
	}
	for _, s := range shapes {
		for _, mode := range []Mode{0, TransA | Add, TransB, TransB | Subtract, TransA | TransB | Serial} {
			check(s[0], s[1], s[2], mode)
			check(s[0], s[0], s[2], mode|Upper)
		}
	}
	check(390, 800, 390, TransB|Add)
	check(400, 400, 390, TransA|Subtract|Upper|Serial)
}

func TestMulPacked(t *testing.T) {
	rng, panel := rand.New(rand.NewPCG(2, 1)), simd.Panel[float32]()
	for _, s := range [][3]int{{1, 70, 5}, {9, 65, 5000}, {40, 700, 300}} {
		a, b := random[float32](rng, s[0], s[2]), random[float32](rng, s[2], s[1])
		packed := NewPacked[float32](b.Rows, b.Cols)
		for j := 0; j < b.Cols; j += panel {
			Scale(packed.Panel(j), b.ColRange(j, min(j+panel, b.Cols)), 1)
		}
		c := New[float32](a.Rows, b.Cols-panel)
		MulPacked(c, a, packed, panel, 0)
		assert.Less(t, gap(dense(c), times(dense(a), dense(b.ColRange(panel, b.Cols)))), 2e-3)
	}
}

func positiveDefinite(rng *rand.Rand, n int) Mat[float64] {
	x, a := random[float64](rng, n, 2*n+1), random[float64](rng, n, n)
	Mul(a, x, x, TransB|Upper)
	Scale(a, a, 1/float64(n))
	a.Mirror()
	return a
}

var orders = []int{1, 2, 7, 8, 9, 12, 13, 16, 17, 25, 33, 49, 130, 301}

func TestCholeskySolves(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 1))
	for _, n := range orders {
		u, b := positiveDefinite(rng, n), random[float64](rng, n, 1+n%40)
		a, want := dense(u), dense(b)
		require.Equal(t, -1, Cholesky(u, 0))
		SolveLower(u, b)
		SolveUpper(u, b)
		assert.Less(t, gap(times(a, dense(b)), want), 1e-11, "order %d", n)
	}
}

func TestCholeskyNamesThePivot(t *testing.T) {
	x, a := random[float64](rand.New(rand.NewPCG(4, 1)), 60, 41), New[float64](60, 60)
	Mul(a, x, x, TransB)
	assert.Equal(t, 41, Cholesky(a, 1e-10))
}

// checkPairs holds A·V = B·V·Λ and VᵀBV = I.
func checkPairs(t *testing.T, a, b mat.Matrix, e Eigen, tolerance float64) {
	t.Helper()
	v, k := dense(e.Vectors), len(e.Values)
	assert.Less(t, gap(times(a, v), times(b, v, mat.NewDiagDense(k, e.Values))), tolerance, "residual")
	assert.Less(t, gap(times(v.T(), b, v), identity(k)), 1e-11, "orthogonality")
}

func identity(n int) mat.Matrix { return mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)) }

// withSpectrum hides the values behind a random rotation.
func withSpectrum(rng *rand.Rand, values []float64) Mat[float64] {
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(dense(random[float64](rng, len(values), len(values))))
	qr.QTo(&q)
	return Mat[float64](times(&q, mat.NewDiagDense(len(values), values), q.T()).RawMatrix())
}

func TestSymEigenFindsAKnownSpectrum(t *testing.T) {
	spectra := map[string]func(i float64) float64{
		"even":      func(i float64) float64 { return 1 - i/100 },
		"decaying":  func(i float64) float64 { return 1 / (1 + i) },
		"graded":    func(i float64) float64 { return math.Pow(0.5, i) },
		"repeated":  func(i float64) float64 { return math.Pow(0.2, math.Floor(i/7)) },
		"two-level": func(i float64) float64 { return 1 - min(1, math.Floor(i/40)) },
		"clustered": func(i float64) float64 { return 1/(1+math.Floor(i/5)) - 1e-13*i },
		"low-rank":  func(i float64) float64 { return max(0, 1-i/9) },
		"zero":      func(float64) float64 { return 0 },
	}
	rng := rand.New(rand.NewPCG(5, 1))
	for name, spectrum := range spectra {
		for _, n := range []int{1, 2, 9, 16, 17, 49, 171} {
			want := make([]float64, n)
			for i := range want {
				want[i] = spectrum(float64(i))
			}
			a := withSpectrum(rng, want)
			for _, k := range []int{1, min(n, 12), min(n, 35), n} {
				for _, end := range []End{Largest, Smallest} {
					t.Run(fmt.Sprintf("%s/%d of %d/%v", name, k, n, end), func(t *testing.T) {
						e, err := SymEigen(a, k, end)
						require.NoError(t, err)
						assert.InDeltaSlice(t, want[:k], e.Values, 1e-13)
						checkPairs(t, dense(a), identity(n), e, 1e-13)
					})
					slices.Reverse(want)
				}
			}
		}
	}
}

func TestSymEigenLooksPastAnInvariantCorner(t *testing.T) {
	a := New[float64](200, 200)
	for i := range 200 {
		a.Row(i)[i] = float64(i)
	}
	e, err := SymEigen(a, 2, Largest)
	require.NoError(t, err)
	assert.Equal(t, []float64{199, 198}, e.Values)
}

func TestSymEigenAtExtremeScales(t *testing.T) {
	for _, scale := range []float64{1e-300, 1e-160, 1e160, 1e300} {
		e, err := SymEigen(Of(2, 2, []float64{2 * scale, scale, scale, 2 * scale}), 2, Largest)
		require.NoError(t, err)
		assert.InEpsilonSlice(t, []float64{3 * scale, scale}, e.Values, 1e-14)
	}
	_, err := SymEigen(Of(1, 1, []float64{math.Inf(1)}), 1, Largest)
	assert.ErrorIs(t, err, fault.ErrNotFinite)
}

func TestGenEigen(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 1))
	for _, n := range orders {
		a, u := positiveDefinite(rng, n), positiveDefinite(rng, n)
		left, right := dense(a), dense(u)
		require.Equal(t, -1, Cholesky(u, 0))
		e, err := GenEigen(a, u, min(n, 40), Largest)
		require.NoError(t, err)
		checkPairs(t, left, right, e, 1e-11)
	}
}

func TestSign(t *testing.T) {
	assert.Equal(t, -1.0, sign([]float64{1, -3, 2}))
	assert.Equal(t, 1.0, sign([]float32{-1, 3}))
	assert.Equal(t, -1.0, sign([]float64{0, -1, 1 + 1e-12}), "a tie goes to the first")
}
