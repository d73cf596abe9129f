package kernels_test

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/kernels"
)

func ExampleStack() {
	images := kernels.NewStack(2, 2, 3, []float64{
		1, 2, 3,
		4, 5, 6,

		7, 8, 9,
		0, 1, 2,
	})
	fmt.Println(images.Dims()) // as a matrix, an image to a row
	fmt.Println(mat.Formatted(images.Image(1)))
	// Output:
	// 2 6
	// ⎡7  8  9⎤
	// ⎣0  1  2⎦
}

func ExampleGenEigenSym() {
	a := mat.NewSymDense(2, []float64{2, 1, 1, 2})
	b := mat.NewDiagDense(2, []float64{1, 4})
	e, err := kernels.GenEigenSym(a, b, kernels.Largest(1))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("λ = %.3f, v = %.3f\n", e.Values[0], mat.Col(nil, 0, e.Vectors))
	// Output: λ = 2.151, v = [0.957 0.145]
}

// Each shard gathers its own samples and sends its statistics. A class may span shards.
func ExampleScatter_Merge() {
	shards := []struct {
		x      mat.Matrix
		labels []int
	}{
		{mat.NewDense(3, 1, []float64{1, 3, 10}), []int{7, 7, 8}},
		{mat.NewDense(1, 1, []float64{14}), []int{8}},
	}
	var total kernels.Scatter
	for _, shard := range shards {
		var local, received kernels.Scatter
		if err := local.Add(shard.x, shard.labels); err != nil {
			log.Fatal(err)
		}
		message, err := local.MarshalBinary()
		if err != nil {
			log.Fatal(err)
		}
		if err := received.UnmarshalBinary(message); err != nil {
			log.Fatal(err)
		}
		if err := total.Merge(&received); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%d samples, within %.0f, between %.0f\n", total.Count(), total.Within().At(0, 0), total.Between().At(0, 0))
	// Output: 4 samples, within 10, between 100
}

func ExampleLaplacian() {
	x := mat.NewDense(4, 1, []float64{1, 2, 10, 13})
	graph, err := kernels.NeighborGraph(x, 1, math.Inf(1)) // every weight is 1
	if err != nil {
		log.Fatal(err)
	}
	var forms kernels.Laplacian
	if err := forms.Add(x, graph); err != nil {
		log.Fatal(err)
	}
	l, d := forms.Forms()
	fmt.Println(graph.Edges(), "edges:", l.At(0, 0), d.At(0, 0))
	// Output: 2 edges: 10 274
}

func ExampleIndex() {
	gallery := kernels.NewDense32(3, 2, []float32{0, 0, 3, 4, 10, 0})
	index, err := kernels.NewIndex(gallery, kernels.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	found, err := index.Nearest(kernels.NewDense32(1, 2, []float32{0, 4}), 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", found[0])
	// Output: [{Index:1 Distance:3} {Index:0 Distance:4}]
}

func ExampleIndex_Add() {
	var index kernels.Index // empty and Euclidean; NewIndex(nil, kernels.Cosine) is the other metric
	for _, batch := range [][]float32{{0, 0, 3, 4}, {10, 0}} {
		first, err := index.Add(kernels.NewDense32(len(batch)/2, 2, batch))
		fmt.Println(first, err)
	}
	// Output:
	// 0 <nil>
	// 2 <nil>
}

func ExampleIndex_Remove() {
	index, err := kernels.NewIndex(mat.NewDense(3, 1, []float64{0, 1, 5}), kernels.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	if err := index.Remove(0, 1); err != nil {
		log.Fatal(err)
	}
	fmt.Println(index.Nearest(mat.NewDense(1, 1, nil), 1)) // the last row keeps its number
	// Output: [[{2 5}]] <nil>
}

func ExampleIndex_Within() {
	index, err := kernels.NewIndex(mat.NewDense(3, 1, []float64{0, 1, 5}), kernels.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(index.Within(mat.NewDense(2, 1, []float64{2, 9}), 2))
	// Output: [[{1 1} {0 2}] []] <nil>
}

func ExampleIndex_MarshalBinary() {
	index, err := kernels.NewIndex(mat.NewDense(3, 1, []float64{0, 1, 5}), kernels.Euclidean)
	if err != nil {
		log.Fatal(err)
	}
	data, err := index.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	var loaded kernels.Index
	if err := loaded.UnmarshalBinary(data); err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Dims())
	// Output: 3 1
}

func ExampleNewGraph() {
	graph, err := kernels.NewGraph(3, []kernels.Edge{{I: 0, J: 1, Weight: 0.5}, {I: 2, J: 1, Weight: 2}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(graph.Degree(1))
	// Output: 2.5
}

// One class of 3,200 samples would have five million edges.
func ExampleSparseClassGraph() {
	graph, err := kernels.SparseClassGraph(mat.NewDense(3200, 1, nil), make([]int, 3200), 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(graph.Edges())
	// Output: 49600
}

// The second vector, Fiedler's, changes sign across the weak edge in the middle.
func ExampleLaplacianEigen() {
	graph, err := kernels.NewGraph(4, []kernels.Edge{{I: 0, J: 1, Weight: 1}, {I: 1, J: 2, Weight: 0.01}, {I: 2, J: 3, Weight: 1}})
	if err != nil {
		log.Fatal(err)
	}
	e, err := kernels.LaplacianEigen(context.Background(), graph, 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f, %.1f\n", e.Values, mat.Col(nil, 1, e.Vectors))
	// Output: [0.00 0.01], [0.5 0.5 -0.5 -0.5]
}

// The coordinate after the constant one unrolls a spiral.
func ExampleEigenmap() {
	spiral := mat.NewDense(500, 2, nil)
	for i := range 500 {
		angle := 6 + float64(i)/40
		spiral.SetRow(i, []float64{angle * math.Cos(angle), angle * math.Sin(angle)})
	}
	graph, err := kernels.NeighborGraph(spiral, 2, math.Inf(1))
	if err != nil {
		log.Fatal(err)
	}
	e, err := kernels.Eigenmap(context.Background(), graph, 2)
	if err != nil {
		log.Fatal(err)
	}
	along := mat.Col(nil, 1, e.Vectors)[2:498]
	fmt.Println(slices.IsSorted(along) || slices.IsSortedFunc(along, func(a, b float64) int { return cmp.Compare(b, a) }))
	// Output: true
}

func ExampleCSR() {
	m, err := kernels.NewCSR(2, 4, []int{0, 2, 3}, []int{0, 3, 1}, []float64{5, 4, 6})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mat.Formatted(m))
	// Output:
	// ⎡5  0  0  4⎤
	// ⎣0  6  0  0⎦
}

func ExampleSetMaxThreads() {
	previous := kernels.SetMaxThreads(4)
	defer kernels.SetMaxThreads(previous)
	fmt.Println(previous)
	// Output: 0
}
