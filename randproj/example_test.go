package randproj_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/randproj"
)

// A vector keeps nearly its length in a fortieth of the values.
func Example() {
	projection, err := randproj.New(randproj.Signs, 40000, 1000, 1)
	if err != nil {
		log.Fatal(err)
	}
	x := mat.NewDense(1, 40000, nil)
	x.Apply(func(int, int, float64) float64 { return 0.5 }, x)
	y, err := projection.Transform(x)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f before, %.0f after\n", mat.Norm(x, 2), mat.Norm(y, 2))
	// Output: 100 before, 97 after
}

func ExampleMinDimension() {
	// Keep the squared distances among 400 points within 30%, except with probability 1/400.
	k, err := randproj.MinDimension(400, 0.3, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(k)
	// Output: 999
}
