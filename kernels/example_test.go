package kernels_test

import (
	"fmt"
	"log"
	"math"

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
