package bench

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/facekern/facekern/bench/workload"
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/openblas"
	"github.com/facekern/facekern/internal/simd"
	kit "github.com/facekern/facekern/internal/testkit"
)

// BenchmarkBackend times the BLAS and LAPACK routines, and the workloads built on them, in OpenBLAS and in Go.
// The sizes at which package linalg switches between the two come from it. To see them side by side:
//
//	go test -run '^$' -bench Backend ./bench | benchstat -col /impl -
func BenchmarkBackend(b *testing.B) {
	for _, routine := range denseRoutines {
		for _, size := range routine.sizes {
			onBothBackends(b, fmt.Sprintf("op=%s/size=%d", routine.name, size), func() func() error { return routine.build(size) })
		}
	}
	for _, name := range backendWorkloads {
		onBothBackends(b, "op="+strings.Replace(name, "/", "/size=", 1), func() func() error { return kit.Must(workload.New(name)).Run })
	}
}

func onBothBackends(b *testing.B, name string, build func() func() error) {
	for _, impl := range []struct{ name, policy string }{{"openblas", linalg.Always}, {"go", linalg.Never}} {
		b.Run(name+"/impl="+impl.name, func(b *testing.B) {
			if impl.policy == linalg.Always && !openblas.Linked {
				b.Skip("this build has no OpenBLAS")
			}
			defer linalg.SetPolicy(linalg.SetPolicy(impl.policy))
			run := build()
			time.Sleep(150 * time.Millisecond) // until OpenBLAS's workers have stopped spinning
			measure(b, run)
		})
	}
}

var backendWorkloads = []string{
	"pencil/49-7", "pencil/256-256", "pencil/1024-39", "pencil/1024-1024",
	"scatter/4000x1024", "laplacian/4000x1024", "ldalpp/240x56x48-7", "pca/200x40960-199",
	"signs/1x40960-1000", "signs/4x40960-1000", "signs/16x40960-1000", "signs/400x40960-1000", "ternary/400x40960-1000",
	"gaussian/1x40960-260", "gaussian/16x40960-260", "gaussian/400x40960-260",
	"nearest/1x100000x49", "nearest/1000x100000x49", "nearest/1x20000x512", "nearest/1000x20000x512",
}

var (
	sides  = []int{4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048}
	orders = []int{4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 3072}
)

// A routine's size is the dimension by which package linalg chooses its implementation. The other
// dimensions of a product are at least 512, as in the blocks that the methods pass.
var denseRoutines = []struct {
	name  string
	sizes []int
	build func(size int) func() error
}{
	{"sgemm", sides, gemm[float32]},
	{"dgemm", sides, gemm[float64]},
	{"sgemv", sides, gemv[float32]},
	{"dgemv", sides, gemv[float64]},
	{"ssyrk", sides, syrk[float32]},
	{"dsyrk", sides, syrk[float64]},
	{"trsm", sides, func(n int) func() error {
		u := choleskyFactor(max(n, 512))
		return onCopy(normal[float64](u.Rows, n), func(b matrix) { linalg.Trsm(u, b, dense.TransA) })
	}},
	{"potrf", orders, func(n int) func() error { return onCopy(covariance(n), func(a matrix) { linalg.Potrf(a) }) }},
	{"sygst", orders, func(n int) func() error {
		u := choleskyFactor(n)
		return onCopy(covariance(n), func(a matrix) { linalg.Sygst(a, u) })
	}},
	{"syev-all", orders, func(n int) func() error { return syev(n, n) }},
	{"syev-range", orders, func(n int) func() error { return syev(n, max(1, n/10)) }},
}

type matrix = dense.Mat[float64]

func normal[T simd.Float](rows, cols int) dense.Mat[T] {
	return dense.Convert[T](matrix(kit.Normal(kit.Rand(1), rows, cols).RawMatrix()))
}

// covariance returns an n×n scatter matrix of Gaussian noise, whose spectrum has no gap that would let a
// solver stop early.
func covariance(n int) matrix {
	a := dense.New[float64](n, n)
	linalg.Syrk(a, normal[float64](n, 2*n), 0)
	return a
}

func choleskyFactor(n int) matrix {
	u := covariance(n)
	linalg.Potrf(u)
	return u
}

// onCopy returns a function that runs overwrite on a fresh copy of m.
func onCopy(m matrix, overwrite func(matrix)) func() error {
	work := m.Clone()
	return func() error { dense.Copy(work, m); overwrite(work); return nil }
}

func gemm[T simd.Float](n int) func() error {
	long := max(n, 512)
	a, b, c := normal[T](long, long), normal[T](long, n), dense.New[T](long, n)
	return func() error { linalg.Gemm(c, a, b, 0); return nil }
}

func gemv[T simd.Float](n int) func() error {
	a := normal[T](n, max(n, 512))
	x, y := a.Clone().Row(0), make([]T, n)
	return func() error { linalg.Gemv(y, a, x, 0); return nil }
}

func syrk[T simd.Float](n int) func() error {
	a, c := normal[T](max(n, 512), n), dense.New[T](n, n)
	return func() error { linalg.Syrk(c, a, dense.TransA); return nil }
}

func syev(n, k int) func() error {
	a := covariance(n)
	return func() error { return kit.Err(linalg.Syev(context.Background(), a, k, linalg.Largest)) }
}
