package subspace_test

import (
	"context"
	"fmt"
	"iter"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/gabor"
	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

// The maximum margin criterion (Li, Jiang and Zhang, 2006) keeps the leading eigenvectors of S_b − S_w.
func ExampleMethodFunc() {
	mmc := subspace.MethodFunc(func(_ context.Context, x mat.Matrix, labels []int) (subspace.Model, error) {
		var s kernels.Scatter
		if err := s.Add(x, labels); err != nil {
			return nil, err
		}
		margin := s.Within()
		margin.ScaleSym(-1, margin)
		margin.AddSym(margin, s.Between())
		e, err := kernels.EigenSym(margin, kernels.Largest(len(s.Labels())-1))
		if err != nil {
			return nil, err
		}
		return subspace.NewLinear(e.Vectors.T(), s.Mean())
	})

	pixels, labels := synth.Faces(5, 4, 28, 24)
	x := mat.NewDense(20, 28*24, pixels)
	model, err := subspace.Fit(context.Background(), subspace.Chain{subspace.PCA{}, mmc}, x, labels)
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

// Maximum scatter difference (Wang, Yang, Lin and Yang, 2008) takes S_b − S_w of one side of the images. It
// pairs with any other criterion, and works on batches too.
func ExampleCriterionFunc() {
	msd := subspace.CriterionFunc(func(_ context.Context, batches iter.Seq2[subspace.Batch, error], side kernels.Side) (*kernels.Eigen, error) {
		s := kernels.Scatter{Side: side}
		for batch, err := range batches {
			if err == nil {
				err = s.Add(batch.Images, batch.Labels)
			}
			if err != nil {
				return nil, err
			}
		}
		margin := s.Within()
		margin.ScaleSym(-1, margin)
		margin.AddSym(margin, s.Between())
		return kernels.EigenSym(margin, kernels.Largest(5))
	})

	pixels, labels := synth.Faces(5, 4, 28, 24)
	model, err := subspace.TwoSided{Left: msd, Right: subspace.LPP2D{Components: 6}}.Fit(kernels.NewStack(20, 28, 24, pixels), labels)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Shape())
	// Output: 5 6
}

// Fit takes any method, and a context that can end it.
func ExampleFit() {
	ctx, cancel := context.WithCancel(context.Background())
	x := mat.NewDense(3, 2, []float64{-3, -4, 0, 0, 3, 4})
	model, err := subspace.Fit(ctx, subspace.PCA{}, x, nil)
	fmt.Printf("%T, %v\n", model, err)

	cancel()
	_, err = subspace.Fit(ctx, subspace.PCA{}, x, nil)
	fmt.Println(err)
	// Output:
	// *subspace.Linear, <nil>
	// context canceled
}

// A Gabor bank starts this chain, and the fitted pipeline is stored and loaded whole.
func ExampleFixed32() {
	pixels, labels := synth.Faces(5, 4, 16, 16)
	images := kernels.NewStack(20, 16, 16, pixels)
	bank, err := gabor.NewBank(16, 16, gabor.Params{})
	if err != nil {
		log.Fatal(err)
	}
	fitted, err := subspace.Chain{subspace.Fixed32{Model: bank}, subspace.LDA{}}.Fit(images, labels)
	if err != nil {
		log.Fatal(err)
	}
	stored, err := fitted.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	var loaded subspace.Pipeline
	if err := loaded.UnmarshalBinary(stored); err != nil {
		log.Fatal(err)
	}
	scores, err := loaded.Transform(images)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(scores.Dims())
	// Output: 20 4
}

func ExamplePipeline_MarshalBinary() {
	x := mat.NewDense(3, 2, []float64{-3, -4, 0, 0, 3, 4})
	fitted, err := subspace.Chain{subspace.PCA{}}.Fit(x, nil)
	if err != nil {
		log.Fatal(err)
	}
	stored, err := fitted.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	var loaded subspace.Pipeline
	err = loaded.UnmarshalBinary(stored)
	fmt.Printf("%T, %v\n", loaded[0], err)
	// Output: *subspace.Linear, <nil>
}

func ExampleLinear_VarianceRatios() {
	x := mat.NewDense(4, 2, []float64{3, 0, -3, 0, 0, 1, 0, -1})
	model, err := subspace.PCA{}.Fit(x, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", model.VarianceRatios())
	// Output: [0.9 0.1]
}

// The graph says that the first two samples belong together, and so do the last two.
func ExampleLPP() {
	x := mat.NewDense(4, 2, []float64{-1, -5, -1, 5, 1, -5, 1, 5})
	graph, err := kernels.NewGraph(4, []kernels.Edge{{I: 0, J: 1, Weight: 1}, {I: 2, J: 3, Weight: 1}})
	if err != nil {
		log.Fatal(err)
	}
	model, err := subspace.LPP{Components: 1, Graph: graph}.Fit(x, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", model.Basis().At(0, 0))
	// Output: 1
}
