package bench

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/bench/workload"
	"github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
)

// BenchmarkSparse projects the same rows, of 0.08% density, from sparse and from dense storage.
func BenchmarkSparse(b *testing.B) {
	const values = 131072
	sparse := testkit.Must(workload.Sparse(200, values, 100))
	inputs := map[string]mat.Matrix{"csr": sparse, "float32": testkit.Single(sparse)}
	for kind := randproj.Signs; kind <= randproj.Gaussian; kind++ {
		p := testkit.Must(randproj.New(kind, values, 256, 1))
		for _, storage := range []string{"csr", "float32"} {
			b.Run(fmt.Sprintf("kind=%v/storage=%s", kind, storage), func(b *testing.B) {
				measure(b, func() error { return testkit.Err(p.Transform(inputs[storage])) })
			})
		}
	}
}

// BenchmarkIndex times changes to an index, and searches after them.
func BenchmarkIndex(b *testing.B) {
	const values = 128
	for _, n := range []int{1000, 100000} {
		gallery, queries := testkit.Single(testkit.Normal(testkit.Rand(1), n, values)), testkit.Normal(testkit.Rand(2), 100, values)
		run := func(name string, f func() error) {
			b.Run(fmt.Sprintf("rows=%d/op=%s", n, name), func(b *testing.B) { measure(b, f) })
		}
		index := testkit.Must(kernels.NewIndex(gallery, kernels.Euclidean))
		search := func() error { return testkit.Err(index.Nearest(queries, 5)) }
		run("search", search)
		run("within", func() error { return testkit.Err(index.Within(queries, 12)) })
		run("add-and-remove", func() error {
			id, err := index.Add(queries.Slice(0, 1, 0, values))
			if err != nil {
				return err
			}
			return index.Remove(id)
		})

		index = testkit.Must(kernels.NewIndex(nil, kernels.Euclidean))
		for i := range n {
			testkit.Must(index.Add(testkit.Single(testkit.Span(gallery, i, i+1))))
		}
		run("search-after-single-adds", search)

		gallery.RawMatrix32().Data[7] = 1e6
		index = testkit.Must(kernels.NewIndex(gallery, kernels.Euclidean))
		run("search-with-outlier", search)
	}
}
