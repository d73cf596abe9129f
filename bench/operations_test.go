package bench

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/bench/workload"
	"github.com/facekern/facekern/gabor"
	"github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
	"github.com/facekern/facekern/recognize/bayes"
	"github.com/facekern/facekern/subspace"
)

// BenchmarkOperation times the public operations that have no headline case, at small and large sizes.
func BenchmarkOperation(b *testing.B) {
	for _, size := range [][3]int{{37, 19, 13}, {1003, 61, 53}} {
		b.Run(fmt.Sprintf("size=%dx%dx%d", size[0], size[1], size[2]), func(b *testing.B) { operations(b, size[0], size[1], size[2]) })
	}
}

func operations(b *testing.B, n, rows, cols int) {
	x, labels := workload.Faces(n, rows, cols)
	d, k := rows*cols, min(n/3, 101)
	run := func(name string, f func() (any, error)) {
		b.Run("op="+name, func(b *testing.B) { measure(b, func() error { return testkit.Err(f()) }) })
	}
	pca, twoSided := testkit.Must(subspace.PCA{Components: k}.Fit(x, nil)), testkit.Must(subspace.TwoSided{}.Fit(x, labels))
	scores, bank := testkit.Must(pca.Transform(x)), testkit.Must(gabor.NewBank(rows, cols, gabor.Params{Border: gabor.Mirror, Pool: 4}))
	classifier := testkit.Must(bayes.Fit(scores, labels))

	run("gabor.NewBank", func() (any, error) { return gabor.NewBank(rows, cols, gabor.Params{}) })
	run("gabor.Responses", func() (any, error) { return bank.Responses(x.Image(0)) })
	run("gabor.pooled", func() (any, error) { return bank.Transform(x.Slice(0, 7)) })
	for kind := randproj.Signs; kind <= randproj.Gaussian; kind++ {
		p := testkit.Must(randproj.New(kind, d, 3*k, 1))
		run("randproj.New-"+kind.String(), func() (any, error) { return randproj.New(kind, 40*d, 3*k, 1) })
		run("float64-"+kind.String(), func() (any, error) { return p.Transform(x) })
		run("float64-one-"+kind.String(), func() (any, error) { return p.Transform(x.Slice(0, 1)) })
	}
	for _, batch := range []int{1, 7, n} {
		var linear, bilinear mat.Dense
		run(fmt.Sprint("Linear.TransformTo-", batch), func() (any, error) { return nil, pca.TransformTo(&linear, x.Slice(0, batch)) })
		run(fmt.Sprint("Bilinear.TransformTo-", batch), func() (any, error) { return nil, twoSided.TransformTo(&bilinear, x.Slice(0, batch)) })
	}
	run("Reconstruct", func() (any, error) { return pca.Reconstruct(scores) })
	run("Fisherfaces", func() (any, error) { return subspace.Fisherfaces{}.Fit(x, labels) })
	run("Laplacianfaces", func() (any, error) { return subspace.Laplacianfaces{}.Fit(x, labels) })
	run("LPP", func() (any, error) { return subspace.LPP{}.Fit(x, labels) })
	run("ICA", func() (any, error) { return subspace.ICA{Components: k}.Fit(x, nil) })
	run("ClassGraph", func() (any, error) { return kernels.ClassGraph(x, labels, 0) })
	run("NeighborGraph", func() (any, error) { return kernels.NeighborGraph(x, 5, 0) })
	run("NewIndex", func() (any, error) { return kernels.NewIndex(x, kernels.Cosine) })
	run("bayes.Fit", func() (any, error) { return bayes.Fit(scores, labels) })
	run("bayes.Predict", func() (any, error) { return classifier.Predict(scores) })

	stored := testkit.Must(pca.MarshalBinary())
	run("Linear.MarshalBinary", func() (any, error) { return pca.MarshalBinary() })
	run("Linear.UnmarshalBinary", func() (any, error) { return nil, new(subspace.Linear).UnmarshalBinary(stored) })
}
