package bench

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/bench/workload"
	"github.com/facekern/facekern/internal/experiments/pairing"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

// probeCount is how many images the Test benchmarks classify.
const probeCount = 200

var trainingCounts = []int{200, 400, 800, 1600, 3200, 6400}

// problem is n images of rows×cols, to be reduced to d×d. Each sweep varies one size from 400, 56×48 and 7.
type problem struct {
	name             string
	n, rows, cols, d int
}

func byCount() (problems []problem) {
	for _, n := range trainingCounts {
		problems = append(problems, problem{fmt.Sprint("N=", n), n, 56, 48, 7})
	}
	return problems
}

func bySize() (problems []problem) {
	for _, scale := range []int{2, 4, 8, 16} {
		rows, cols := 14*scale, 12*scale
		problems = append(problems, problem{fmt.Sprint("pixels=", rows*cols), 400, rows, cols, 7})
	}
	return problems
}

func byDimension() (problems []problem) {
	for _, d := range []int{2, 4, 8, 16, 32} {
		problems = append(problems, problem{fmt.Sprint("d=", d), 400, 56, 48, d})
	}
	return problems
}

func BenchmarkTrainByCount(b *testing.B)     { eachMethod(b, byCount(), training) }
func BenchmarkTrainBySize(b *testing.B)      { eachMethod(b, bySize(), training) }
func BenchmarkTrainByDimension(b *testing.B) { eachMethod(b, byDimension(), training) }
func BenchmarkTestByCount(b *testing.B)      { eachMethod(b, byCount(), classifying) }
func BenchmarkTestBySize(b *testing.B)       { eachMethod(b, bySize(), classifying) }
func BenchmarkTestByDimension(b *testing.B)  { eachMethod(b, byDimension(), classifying) }

// task times a method that trains on the images that have labels. The probes follow them.
type task func(b *testing.B, method subspace.TwoSided, images *kernels.Stack, labels []int)

func eachMethod(b *testing.B, problems []problem, run task) {
	for _, p := range problems {
		b.Run(p.name, func(b *testing.B) {
			images, labels := workload.Faces(p.n+probeCount, p.rows, p.cols)
			for _, method := range pairing.All {
				b.Run("method="+method.Name(), func(b *testing.B) { run(b, method.Keeping(p.d, p.d), images, labels[:p.n]) })
			}
		})
	}
}

// discardResult adapts f for measure.
func discardResult[T any](f func() (T, error)) func() error {
	return func() error { _, err := f(); return err }
}

func training(b *testing.B, method subspace.TwoSided, images *kernels.Stack, labels []int) {
	images = images.Slice(0, len(labels))
	measure(b, discardResult(func() (*subspace.Bilinear, error) { return method.Fit(images, labels) }))
}

// classifying projects the probes, and finds the nearest training image to each.
func classifying(b *testing.B, method subspace.TwoSided, images *kernels.Stack, labels []int) {
	train, probes := images.Slice(0, len(labels)), images.Slice(len(labels), len(labels)+probeCount)
	model, err := method.Fit(train, labels)
	require.NoError(b, err)
	gallery, err := model.Transform(train)
	require.NoError(b, err)
	index, err := kernels.NewIndex(gallery, kernels.Euclidean)
	require.NoError(b, err)
	measure(b, func() error {
		features, err := model.Transform(probes)
		if err == nil {
			_, err = index.Nearest(features, 1)
		}
		return err
	})
}
