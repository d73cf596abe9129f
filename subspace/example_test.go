package subspace_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
	"github.com/facekern/facekern/subspace"
)

func ExamplePCA() {
	x := mat.NewDense(3, 2, []float64{-3, -4, 0, 0, 3, 4})
	model, err := subspace.PCA{}.Fit(x, nil)
	if err != nil {
		log.Fatal(err)
	}
	scores, err := model.Transform(mat.NewDense(1, 2, []float64{6, 8}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("direction %.1f, variance %.0f, score %.0f\n", model.Basis().RawRowView(0), model.Values()[0], scores.At(0, 0))
	// Output: direction [0.6 0.8], variance 25, score 10
}

// The classes differ along the first axis, though the samples vary most along the second.
func ExampleLDA() {
	x := mat.NewDense(4, 2, []float64{0, -9, 0.2, 9, 2.2, -9, 2, 9})
	model, err := subspace.LDA{}.Fit(x, []int{7, 7, 8, 8})
	if err != nil {
		log.Fatal(err)
	}
	scores, err := model.Transform(x)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", mat.Col(nil, 0, scores))
	// Output: [-5 -4 5 4]
}

// A Scatter takes the samples a batch at a time, so they need not fit in memory together.
func ExampleLDA_FitScatter() {
	var scatter kernels.Scatter
	for _, batch := range [][]float64{{0, -9, 2, 9}, {0.2, 9, 2.2, -9}} {
		if err := scatter.Add(mat.NewDense(2, 2, batch), []int{7, 8}); err != nil {
			log.Fatal(err)
		}
	}
	model, err := subspace.LDA{}.FitScatter(&scatter)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("λ = %.0f\n", model.Values())
	// Output: λ = [93]
}

// Two sawtooth waves are mixed as 2a + b and a + b. Each direction cancels one of them.
func ExampleICA() {
	x := mat.NewDense(15, 2, nil)
	for i := range 15 {
		a, b := float64(i%3), float64(i%5)
		x.SetRow(i, []float64{2*a + b, a + b})
	}
	model, err := subspace.ICA{}.Fit(x, nil)
	if err != nil {
		log.Fatal(err)
	}
	for j := range 2 {
		direction := model.Basis().RawRowView(j)
		fmt.Printf("x₁ %+.1f·x₂\n", direction[1]/direction[0])
	}
	// Unordered output:
	// x₁ -1.0·x₂
	// x₁ -2.0·x₂
}

// (2D)²LDALPP reduces each 56×48 face to 7×7 features.
func ExampleTwoSided() {
	pixels, labels := synth.Faces(5, 4, 56, 48) // five people, four shots of each
	images := kernels.NewStack(20, 56, 48, pixels)

	ldalpp := subspace.TwoSided{Left: subspace.LDA2D{Components: 7}, Right: subspace.LPP2D{Components: 7}}
	model, err := ldalpp.Fit(images, labels)
	if err != nil {
		log.Fatal(err)
	}
	features, err := model.Project(images)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(features.Shape())
	// Output: 20 7 7
}

// One person's images are in memory at a time.
func ExampleTwoSided_FitBatches() {
	people := func(yield func(subspace.Batch, error) bool) {
		images := kernels.NewStack(3, 28, 24, nil)
		for person := range 10 {
			for shot := range 3 {
				synth.Face(images.Row(shot), 28, 24, person, shot)
			}
			if !yield(subspace.Batch{Images: images, Labels: []int{person, person, person}}, nil) {
				return
			}
		}
	}
	model, err := subspace.TwoSided{}.FitBatches(people)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Dims())
	// Output: 672 49
}

// A random projection first makes LDA cheap on long vectors.
func ExampleChain() {
	pixels, labels := synth.Faces(5, 4, 56, 48)
	x := mat.NewDense(20, 56*48, pixels)

	projection, err := randproj.New(randproj.Signs, 56*48, 200, 1)
	if err != nil {
		log.Fatal(err)
	}
	model, err := subspace.Chain{subspace.Fixed{Model: projection}, subspace.LDA{}}.Fit(x, labels)
	if err != nil {
		log.Fatal(err)
	}
	scores, err := model.Transform(x)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(scores.Dims())
	// Output: 20 4
}

// Both classes vary along the first column alone, so WCCN shrinks it.
func ExampleWCCN() {
	x := mat.NewDense(4, 2, []float64{-3, 0, 3, 0, -3, 1, 3, 1})
	model, err := subspace.WCCN{Ridge: 0.02}.Fit(x, []int{0, 0, 1, 1})
	if err != nil {
		log.Fatal(err)
	}
	z, err := model.Transform(mat.NewDense(1, 2, []float64{1, 1}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", z.RawRowView(0))
	// Output: [0.1 1.0]
}
