package workload

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/gabor"
	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
	"github.com/facekern/facekern/subspace"
)

// Faces returns n generated faces, ten to a person, and their labels.
func Faces(n, rows, cols int) (*kernels.Stack, []int) {
	pixels, labels := synth.Faces((n+9)/10, 10, rows, cols)
	return kernels.NewStack(n, rows, cols, pixels[:n*rows*cols]), labels[:n]
}

// Features returns n samples of d values: Gabor magnitudes in float32 if d is 40 times a square, and
// otherwise the pixels of the squarest image of that size.
func Features(n, d int) (mat.Matrix, []int, error) {
	if side := int(math.Sqrt(float64(d / 40))); d == 40*side*side {
		images, labels := Faces(n, side, side)
		bank, err := gabor.NewBank(side, side, gabor.Params{})
		if err != nil {
			return nil, nil, err
		}
		x, err := bank.Transform(images)
		return x, labels, err
	}
	rows := int(math.Sqrt(float64(d)))
	for d%rows != 0 {
		rows--
	}
	images, labels := Faces(n, rows, d/rows)
	return images, labels, nil
}

func filtering(s []int) (Workload, error) {
	images, _ := Faces(s[0], s[1], s[2])
	bank, err := gabor.NewBank(s[1], s[2], gabor.Params{})
	return newWorkload(map[string]mat.Matrix{"x": images}, func() (*kernels.Dense32, error) { return bank.Transform(images) }), err
}

func projection(kind randproj.Kind) func([]int) (Workload, error) {
	return func(s []int) (Workload, error) {
		rng, values := rand.New(rand.NewPCG(1, 1)), make([]float32, s[0]*s[1])
		for i := range values {
			values[i] = rng.Float32()
		}
		x := kernels.NewDense32(s[0], s[1], values)
		p, err := randproj.New(kind, s[1], s[2], 1)
		return newWorkload(map[string]mat.Matrix{"x": x}, func() (*mat.Dense, error) { return p.Transform(x) }), err
	}
}

func projection64(kind randproj.Kind) func([]int) (Workload, error) {
	return func(s []int) (Workload, error) {
		x := normal(rand.New(rand.NewPCG(1, 1)), s[0], s[1])
		p, err := randproj.New(kind, s[1], s[2], 1)
		return newWorkload(map[string]mat.Matrix{"x": x}, func() (*mat.Dense, error) { return p.Transform(x) }), err
	}
}

// eigen finds every eigenpair of a covariance matrix.
func eigen(s []int) (Workload, error) {
	w, err := pencil([]int{s[0], 1})
	a, _ := w.Inputs["b"].(*mat.SymDense)
	return newWorkload(map[string]mat.Matrix{"a": a}, func() (*kernels.Eigen, error) { return kernels.EigenSym(a, kernels.All()) }), err
}

// noise finds the largest eigenpairs of a covariance of noise, whose spectrum has no gap or cluster that a
// solver could exploit.
func noise(s []int) (Workload, error) {
	var scatter kernels.Scatter
	err := scatter.Add(normal(rand.New(rand.NewPCG(1, 1)), 2*s[0], s[0]), nil)
	a := scatter.Total()
	return newWorkload(map[string]mat.Matrix{"a": a}, func() (*kernels.Eigen, error) { return kernels.EigenSym(a, kernels.Largest(s[1])) }), err
}

// pencil solves LDA's generalized eigenproblem S_b v = λS_w v, for 40 classes.
func pencil(s []int) (Workload, error) {
	x, labels, err := Features(2*s[0]+400, s[0])
	if err != nil {
		return Workload{}, err
	}
	for i := range labels {
		labels[i] %= 40
	}
	var scatter kernels.Scatter
	err = scatter.Add(x, labels)
	a, b := scatter.Between(), scatter.Within()
	return newWorkload(map[string]mat.Matrix{"a": a, "b": b}, func() (*kernels.Eigen, error) { return kernels.GenEigenSym(a, b, kernels.Largest(s[1])) }), err
}

// fullPencil solves Av = λBv for two covariances of noise. Unlike LDA's S_b, A has full rank, and the
// spectrum has no gap after the wanted eigenvalues.
func fullPencil(pairs func(k int) kernels.Pairs) func([]int) (Workload, error) {
	return func(s []int) (Workload, error) {
		var first, second kernels.Scatter
		rng := rand.New(rand.NewPCG(1, 1))
		err := errors.Join(first.Add(normal(rng, 2*s[0], s[0]), nil), second.Add(normal(rng, 2*s[0], s[0]), nil))
		a, b := first.Total(), second.Total()
		return newWorkload(map[string]mat.Matrix{"a": a, "b": b}, func() (*kernels.Eigen, error) { return kernels.GenEigenSym(a, b, pairs(s[1])) }), err
	}
}

func scatter(s []int) (Workload, error) {
	x, labels, err := Features(s[0], s[1])
	return Workload{map[string]mat.Matrix{"x": x}, func() error { return new(kernels.Scatter).Add(x, labels) }}, err
}

func laplacian(s []int) (Workload, error) {
	x, labels, err := Features(s[0], s[1])
	if err != nil {
		return Workload{}, err
	}
	graph, err := kernels.ClassGraph(x, labels, 0)
	return Workload{map[string]mat.Matrix{"x": x}, func() error { return new(kernels.Laplacian).Add(x, graph) }}, err
}

func pca(s []int) (Workload, error) {
	x, _, err := Features(s[0], s[1])
	return newWorkload(map[string]mat.Matrix{"x": x}, func() (*subspace.Linear, error) { return subspace.PCA{Components: s[2]}.Fit(x, nil) }), err
}

func lda(s []int) (Workload, error) {
	x, labels, err := Features(s[0], s[1])
	return newWorkload(map[string]mat.Matrix{"x": x}, func() (*subspace.Linear, error) { return subspace.LDA{}.Fit(x, labels) }), err
}

func ldalpp(s []int) (Workload, error) {
	images, labels := Faces(s[0], s[1], s[2])
	method := subspace.TwoSided{Left: subspace.LDA2D{Components: s[3]}, Right: subspace.LPP2D{Components: s[3]}}
	return newWorkload(map[string]mat.Matrix{"x": images}, func() (*subspace.Bilinear, error) { return method.Fit(images, labels) }), nil
}

func nearest(s []int) (Workload, error) {
	rng := rand.New(rand.NewPCG(1, 1))
	queries, gallery := normal(rng, s[0], s[2]), normal(rng, s[1], s[2])
	index, err := kernels.NewIndex(gallery, kernels.Euclidean)
	return newWorkload(map[string]mat.Matrix{"x": gallery, "queries": queries}, func() ([][]kernels.Neighbor, error) { return index.Nearest(queries, 1) }), err
}

// embeddings searches float32 points that are clustered around a thousand centres.
func embeddings(s []int) (Workload, error) {
	rng := rand.New(rand.NewPCG(1, 1))
	centres := normal(rng, 1000, s[2])
	points := func(n int) *kernels.Dense32 {
		values := make([]float32, 0, n*s[2])
		for range n {
			for _, v := range centres.RawRowView(rng.IntN(1000)) {
				values = append(values, float32(v+rng.NormFloat64()))
			}
		}
		return kernels.NewDense32(n, s[2], values)
	}
	queries, gallery := points(s[0]), points(s[1])
	index, err := kernels.NewIndex(gallery, kernels.Euclidean)
	return newWorkload(map[string]mat.Matrix{"x": gallery, "queries": queries}, func() ([][]kernels.Neighbor, error) { return index.Nearest(queries, s[3]) }), err
}
