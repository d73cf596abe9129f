package bench

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/bench/workload"
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
	"github.com/facekern/facekern/subspace"
)

// eachFeatureCount runs a benchmark on 200 images, as in the paper, with growing subsets of their 40,960 Gabor features.
func eachFeatureCount(b *testing.B, run func(b *testing.B, x *kernels.Dense32, labels []int)) {
	const n, all = 200, 40960
	features, labels, err := workload.Features(n, all)
	require.NoError(b, err)
	for _, d := range []int{1024, 4096, 16384, all} {
		b.Run(fmt.Sprint("D=", d), func(b *testing.B) {
			x := kernels.NewDense32(n, d, nil)
			for i := range n {
				for j := range d {
					x.Row(i)[j] = float32(features.At(i, j*all/d))
				}
			}
			run(b, x, labels)
		})
	}
}

// BenchmarkReduce fits a reduction, or draws one, and transforms the samples. PCA and LDA keep every
// direction. ICA keeps 50, since the paper's 199 take minutes without vector routines.
func BenchmarkReduce(b *testing.B) {
	eachFeatureCount(b, func(b *testing.B, x *kernels.Dense32, labels []int) {
		_, d := x.Dims()
		for _, method := range []struct {
			name string
			fit  func() (subspace.Model, error)
		}{
			{"pca", func() (subspace.Model, error) { return subspace.PCA{}.Fit(x, nil) }},
			{"lda", func() (subspace.Model, error) { return subspace.LDA{Ridge: 0.1}.Fit(x, labels) }},
			{"ica50", func() (subspace.Model, error) {
				return subspace.ICA{Architecture: subspace.ArchitectureI, Components: 50}.Fit(x, nil)
			}},
			{"rp260", func() (subspace.Model, error) { return randproj.New(randproj.Signs, d, 260, 1) }},
			{"rp1000", func() (subspace.Model, error) { return randproj.New(randproj.Signs, d, 1000, 1) }},
		} {
			b.Run("method="+method.name, func(b *testing.B) {
				measure(b, func() error {
					model, err := method.fit()
					if err == nil {
						_, err = model.Transform(x)
					}
					return err
				})
			})
		}
	})
}

// BenchmarkProject applies one ±1 projection to 1,000 values: packed, and as a float32 matrix product.
func BenchmarkProject(b *testing.B) {
	const k = 1000
	eachFeatureCount(b, func(b *testing.B, all *kernels.Dense32, _ []int) {
		n, d := all.Dims()
		projection, err := randproj.New(randproj.Signs, d, k, 1)
		require.NoError(b, err)
		r := dense.Convert[float32](dense.Mat[float64](projection.Matrix().RawMatrix()))
		for _, rows := range []int{1, n} {
			x := all.Slice(0, rows)
			b.Run(fmt.Sprintf("rows=%d/form=gemm", rows), func(b *testing.B) {
				out := dense.New[float32](rows, k)
				measure(b, func() error { linalg.Gemm(out, samples.Mat32(x.RawMatrix32()), r, dense.TransB); return nil })
			})
			b.Run(fmt.Sprintf("rows=%d/form=packed", rows), func(b *testing.B) {
				out := mat.NewDense(rows, k, nil)
				measure(b, func() error { return projection.TransformTo(out, x) })
			})
		}
	})
}
