package linalg

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/facekern/facekern/internal/simd"
)

func BenchmarkMul(b *testing.B) {
	b.Run("type=float32", benchmarkMul[float32])
	b.Run("type=float64", benchmarkMul[float64])
}

func benchmarkMul[T simd.Float](b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{49, 200, 1024, 2000} {
		x, c := random[T](rng, n, n).Clone(), New[T](n, n)
		run := func(name string, mode Mode, flops float64) {
			b.Run(fmt.Sprintf("n=%d/op=%s", n, name), func(b *testing.B) {
				for b.Loop() {
					Mul(c, x, x, mode)
				}
				b.ReportMetric(flops*float64(n*n*n*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
		run("gemm", 0, 2)
		run("syrk", TransA|Upper, 1)
	}
}

func BenchmarkCholesky(b *testing.B) {
	for _, n := range []int{49, 200, 1024} {
		a, u := positiveDefinite(rand.New(rand.NewPCG(1, 1)), n), New[float64](n, n)
		b.Run(fmt.Sprintf("n=%d", n), func(b *testing.B) {
			for b.Loop() {
				Scale(u, a, 1)
				Cholesky(u, 0)
			}
		})
	}
}

func BenchmarkSymEigen(b *testing.B) {
	for _, n := range []int{49, 200, 400, 1024, 2048} {
		a := positiveDefinite(rand.New(rand.NewPCG(1, 1)), n)
		for _, k := range []int{n / 7, n} {
			b.Run(fmt.Sprintf("n=%d/k=%d", n, k), func(b *testing.B) {
				for b.Loop() {
					if _, err := SymEigen(a, k, Largest); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
