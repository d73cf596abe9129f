package linalg_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/simd"
	kit "github.com/facekern/facekern/internal/testkit"
)

func TestProducts(t *testing.T) {
	onEach(t, func(t *testing.T) {
		testProducts[float32](t)
		testProducts[float64](t)
		if !testing.Short() {
			kit.OnThreads(32, func() { testProducts[float64](t) })
		}
	})
}

// testProducts uses small whole numbers, whose products and sums are exact in any order.
func testProducts[T simd.Float](t *testing.T) {
	rng := kit.Rand(1)
	whole := func(rows, cols int) *mat.Dense {
		return kit.Fill(rows, cols, func(int, int) float64 { return float64(rng.IntN(9) - 4) })
	}
	operand := func(m *mat.Dense, transposed bool) dense.Mat[T] {
		if transposed {
			return fenced[T](m.T())
		}
		return fenced[T](m)
	}
	check := func(a, b *mat.Dense, mode dense.Mode, run func(c dense.Mat[T])) {
		want := kit.Times(a, b)
		m, n := want.Dims()
		before := whole(m, n)
		switch {
		case mode.Has(dense.Subtract):
			want.Sub(before, want)
		case mode.Has(dense.Add):
			want.Add(before, want)
		default:
			before = kit.Affine(before, math.NaN(), 0) // work space arrives dirty
		}
		c := fenced[T](before)
		run(c)
		for i := range m {
			require.True(t, math.IsNaN(float64(c.At(i, n))), "wrote past a row")
			for j := range n {
				if got := float64(c.At(i, j)); got != want.At(i, j) && (j >= i || !mode.Has(dense.Upper)) {
					t.Fatalf("%d×%d×%d, mode %b: element %d, %d is %v and not %v", m, n, b.RawMatrix().Rows, mode, i, j, got, want.At(i, j))
				}
			}
		}
	}
	shapes := [][3]int{{1, 1, 1}, {1, 300, 700}, {3, 70, 2100}, {7, 7, 9000}, {25, 600, 31}, {97, 97, 300}}
	if !testing.Short() {
		shapes = append(shapes, [3]int{301, 260, 257})
	}
	for range 20 {
		shapes = append(shapes, [3]int{1 + rng.IntN(70), 1 + rng.IntN(70), 1 + rng.IntN(70)})
	}
	for _, s := range shapes {
		for _, mode := range []dense.Mode{0, dense.TransA | dense.Add, dense.TransB, dense.TransB | dense.Subtract, dense.TransA | dense.TransB | dense.Serial} {
			a, b, square, x := whole(s[0], s[2]), whole(s[2], s[1]), whole(s[2], s[0]), whole(1, s[2])
			left, transB := operand(a, mode.Has(dense.TransA)), mode.Has(dense.TransB)
			check(a, b, mode, func(c dense.Mat[T]) { linalg.Gemm(c, left, operand(b, transB), mode) })
			check(a, square, mode|dense.Upper, func(c dense.Mat[T]) { linalg.Gemm(c, left, operand(square, transB), mode|dense.Upper) })
			mode &^= dense.TransB
			transposed := mat.DenseCopyOf(a.T())
			check(a, transposed, mode|dense.Upper, func(c dense.Mat[T]) { linalg.Syrk(c, left, mode) })
			check(x, transposed, mode, func(c dense.Mat[T]) { linalg.Gemv(c.Row(0), left, fenced[T](x).Row(0), mode) })
		}
	}
}

func TestProductOfNoTerms(t *testing.T) {
	onEach(t, func(t *testing.T) {
		c := dense.Of(2, 1, []float64{1, 2})
		linalg.Gemm(c, dense.New[float64](2, 0), dense.New[float64](0, 1), dense.Add)
		require.Equal(t, []float64{1, 2}, c.Data)
		linalg.Gemm(c, dense.New[float64](2, 0), dense.New[float64](0, 1), 0)
		require.Equal(t, []float64{0, 0}, c.Data)
	})
}

func TestPacked(t *testing.T) {
	onEach(t, func(t *testing.T) {
		rng, panel := kit.Rand(2), simd.Panel[float32]()
		for _, s := range [][3]int{{1, 70, 5}, {9, 65, 5000}, {40, 700, 300}} {
			a, b := fenced[float32](kit.Normal(rng, s[0], s[2])), fenced[float32](kit.Normal(rng, s[1], s[2]))
			packed, back := linalg.NewPacked(b.Rows, b.Cols), dense.New[float32](b.Rows-3, b.Cols-1)
			packed.Set(0, 0, b.RowRange(0, 13))
			packed.Set(13, 0, b.Slice(13, b.Rows, 0, 2))
			packed.Set(13, 2, b.Slice(13, b.Rows, 2, b.Cols))
			packed.Get(back, 3, 1)
			require.Equal(t, b.Slice(3, b.Rows, 1, b.Cols).Clone(), back)

			want, sizes := kit.Times(asGonum(a), asGonum(b).T()), kit.Times(magnitudes(asGonum(a)), magnitudes(asGonum(b)).T())
			single, double := dense.New[float32](a.Rows, b.Rows-panel), dense.New[float64](a.Rows, b.Rows)
			packed.Gemm(single, a, panel, dense.Serial)
			kit.Within(t, want.Slice(0, a.Rows, panel, b.Rows), asGonum(single), packed.RoundingBound()*mat.Min(sizes))
			packed.Gemm64(double, dense.Convert[float64](a), 2)
			kit.Close(t, kit.Affine(want, 2, 0), asGonum(double), 1e-13)
		}
	})
}
