package linalg_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/openblas"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
	kit "github.com/facekern/facekern/internal/testkit"
)

type matrix = dense.Mat[float64]

const eps = dense.Epsilon

// onEach runs a test on our implementation, on OpenBLAS, and on the default mixture of the two.
func onEach(t *testing.T, test func(t *testing.T)) {
	for _, name := range []string{linalg.Never, linalg.Always, "measured"} {
		if name == linalg.Never || openblas.Linked {
			t.Run(name, func(t *testing.T) {
				defer linalg.SetPolicy(linalg.SetPolicy(name))
				test(t)
			})
		}
	}
}

// fenced returns a copy with NaN between its rows, which spreads to the result if anything reads it.
func fenced[T simd.Float](m mat.Matrix) dense.Mat[T] {
	rows, cols := m.Dims()
	out := dense.Mat[T]{Rows: rows, Cols: cols, Data: make([]T, rows*(cols+3)), Stride: cols + 3}
	for i := range out.Data {
		if out.Data[i] = T(math.NaN()); i%out.Stride < cols {
			out.Data[i] = T(m.At(i/out.Stride, i%out.Stride))
		}
	}
	return out
}

// upperOnly is fenced, with NaN below the diagonal too.
func upperOnly(m mat.Matrix) matrix {
	out := fenced[float64](m)
	for i := range out.Rows {
		for j := range i {
			out.Row(i)[j] = math.NaN()
		}
	}
	return out
}

func asGonum[T simd.Float](m dense.Mat[T]) *mat.Dense {
	return samples.Dense(dense.Convert[float64](m))
}

func triangle(m matrix) *mat.Dense {
	return kit.Fill(m.Rows, m.Cols, func(i, j int) float64 {
		if j < i {
			return 0
		}
		return m.At(i, j)
	})
}

func magnitudes(m mat.Matrix) *mat.Dense {
	rows, cols := m.Dims()
	return kit.Fill(rows, cols, func(i, j int) float64 { return math.Abs(m.At(i, j)) })
}

func norm(m mat.Matrix) float64 { return mat.Norm(m, 2) }

// withSpectrum hides the values behind three random Householder reflectors.
func withSpectrum(rng *rand.Rand, values []float64) *mat.SymDense {
	n := len(values)
	a := mat.NewSymDense(n, nil)
	a.CopySym(mat.NewDiagDense(n, values))
	for range 3 {
		var w mat.VecDense
		u := mat.NewVecDense(n, kit.Normal(rng, 1, n).RawMatrix().Data)
		u.ScaleVec(math.Sqrt2/u.Norm(2), u)
		w.MulVec(a, u)
		w.AddScaledVec(&w, -mat.Dot(&w, u)/2, u)
		a.RankTwo(a, -1, u, &w)
	}
	return a
}

func sequence(n int, at func(i float64) float64) []float64 {
	return kit.Fill(1, n, func(_, i int) float64 { return at(float64(i)) }).RawMatrix().Data
}

// definite holds families of positive definite matrices of about a given condition number, after the
// modes of LAPACK's dlatms, and two that are ill-conditioned by nature.
var definite = []struct {
	name string
	make func(rng *rand.Rand, n int, condition float64) *mat.SymDense
}{
	{"geometric", rotated(func(x, c float64) float64 { return math.Pow(c, -x) })},
	{"arithmetic", rotated(func(x, c float64) float64 { return 1 - x + x/c })},
	{"one small", rotated(func(x, c float64) float64 { return math.Pow(c, -math.Floor(x)) })},
	{"one large", rotated(func(x, c float64) float64 { return math.Pow(c, -math.Ceil(x)) })},
	{"gaussian kernel", ridged(func(i, j float64) float64 { return math.Exp(-(i-j)*(i-j)/50) / 12 })},
	{"hilbert", ridged(func(i, j float64) float64 { return 0.5 / (i + j + 1) })},
}

func rotated(value func(x, condition float64) float64) func(*rand.Rand, int, float64) *mat.SymDense {
	return func(rng *rand.Rand, n int, condition float64) *mat.SymDense {
		return withSpectrum(rng, sequence(n, func(i float64) float64 { return value(i/float64(max(1, n-1)), condition) }))
	}
}

func ridged(element func(i, j float64) float64) func(*rand.Rand, int, float64) *mat.SymDense {
	return func(_ *rand.Rand, n int, condition float64) *mat.SymDense {
		b := kit.Fill(n, n, func(i, j int) float64 { return element(float64(i), float64(j)) })
		b.Add(b, kit.Affine(kit.Identity(n), 1/condition, 0))
		return kit.Sym(b)
	}
}
