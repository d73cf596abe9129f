package workload

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
	"github.com/facekern/facekern/subspace"
)

// This file has the cases on data other than faces.

func points(rows, cols int) *mat.Dense { return normal(rand.New(rand.NewPCG(1, 1)), rows, cols) }

func neighborGraph(s []int) (Workload, error) {
	x := points(s[0], s[1])
	return newWorkload(map[string]mat.Matrix{"x": x}, func() (*kernels.Graph, error) { return kernels.NeighborGraph(x, s[2], 0) }), nil
}

// eigenmap computes a Laplacian eigenmap of the unweighted 10-nearest-neighbour graph.
func eigenmap(s []int) (Workload, error) {
	graph, err := kernels.NeighborGraph(points(s[0], s[1]), 10, math.Inf(1))
	if err != nil {
		return Workload{}, err
	}
	var edges []float64
	for i := range s[0] {
		for j, weight := range graph.Neighbors(i) {
			edges = append(edges, float64(i), float64(j), weight)
		}
	}
	inputs := map[string]mat.Matrix{"edges": mat.NewDense(len(edges)/3, 3, edges)}
	return newWorkload(inputs, func() (*kernels.Eigen, error) { return kernels.Eigenmap(context.Background(), graph, s[2]) }), nil
}

// lpp fits supervised LPP, with the classes assigned round-robin.
func lpp(s []int) (Workload, error) {
	x, labels := points(s[0], s[1]), make([]int, s[0])
	for i := range labels {
		labels[i] = i % s[2]
		x.RawRowView(i)[labels[i]%s[1]] += 3
	}
	return newWorkload(map[string]mat.Matrix{"x": x}, func() (*subspace.Linear, error) { return subspace.LPP{}.Fit(x, labels) }), nil
}

// Sparse returns rows that each have the given number of non-zeros, spread uniformly over the columns.
func Sparse(rows, cols, nonZeros int) (*kernels.CSR, error) {
	rng, starts, columns, values := rand.New(rand.NewPCG(1, 1)), []int{0}, []int(nil), []float64(nil)
	for range rows {
		for at := range nonZeros {
			lo, hi := at*cols/nonZeros, (at+1)*cols/nonZeros
			columns, values = append(columns, lo+rng.IntN(max(1, hi-lo))), append(values, rng.Float64())
		}
		starts = append(starts, len(values))
	}
	return kernels.NewCSR(rows, cols, starts, columns, values)
}

// onSparse times f on sparse rows, which a rival gets as a list of row, column and value.
func onSparse[T any](s []int, f func(mat.Matrix) (T, error)) (Workload, error) {
	x, err := Sparse(s[0], s[1], s[3])
	if err != nil {
		return Workload{}, err
	}
	var entries []float64
	for i := range s[0] {
		x.DoRowNonZero(i, func(i, j int, v float64) { entries = append(entries, float64(i), float64(j), v) })
	}
	return newWorkload(map[string]mat.Matrix{"entries": mat.NewDense(len(entries)/3, 3, entries)}, func() (T, error) { return f(x) }), nil
}

func sparseProjection(kind randproj.Kind) func([]int) (Workload, error) {
	return func(s []int) (Workload, error) {
		p, err := randproj.New(kind, s[1], s[2], 1)
		if err != nil {
			return Workload{}, err
		}
		return onSparse(s, p.Transform)
	}
}

func sparsePCA(s []int) (Workload, error) {
	return onSparse(s, func(x mat.Matrix) (*subspace.Linear, error) { return subspace.PCA{Components: s[2]}.Fit(x, nil) })
}

// spectrumPCA fits PCA to data whose jth column has standard deviation j^−decay.
// With no decay, the spectrum has no gap.
func spectrumPCA(decay float64) func([]int) (Workload, error) {
	return func(s []int) (Workload, error) {
		x := points(s[0], s[1])
		x.Apply(func(_, j int, v float64) float64 { return v * math.Pow(float64(j+1), -decay) }, x)
		return newWorkload(map[string]mat.Matrix{"x": x}, func() (*subspace.Linear, error) { return subspace.PCA{Components: s[2]}.Fit(x, nil) }), nil
	}
}

// ica unmixes sources with heavy tails.
func ica(s []int) (Workload, error) {
	sources, x := points(s[0], s[2]), new(mat.Dense)
	sources.Apply(func(_, _ int, v float64) float64 { return v * math.Abs(v) }, sources)
	x.Mul(sources, normal(rand.New(rand.NewPCG(2, 2)), s[2], s[1]))
	return newWorkload(map[string]mat.Matrix{"x": x}, func() (*subspace.Linear, error) { return subspace.ICA{Components: s[2]}.Fit(x, nil) }), nil
}

func transform(s []int) (Workload, error) {
	x := points(s[0], s[1])
	model, err := subspace.PCA{Components: s[2]}.Fit(points(2*s[2]+1, s[1]), nil)
	return newWorkload(map[string]mat.Matrix{"x": x}, func() (*mat.Dense, error) { return model.Transform(x) }), err
}

func reconstruct(s []int) (Workload, error) {
	scores := points(s[0], s[2])
	model, err := subspace.PCA{Components: s[2]}.Fit(points(2*s[2]+1, s[1]), nil)
	return newWorkload(map[string]mat.Matrix{"scores": scores}, func() (*mat.Dense, error) { return model.Reconstruct(scores) }), err
}
