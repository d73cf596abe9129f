package bayes_test

import (
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/recognize/bayes"
)

func Example() {
	x := mat.NewDense(4, 2, []float64{1, 10, 2, 12, 8, 3, 9, 1})
	model, err := bayes.Fit(x, []int{7, 7, -2, -2})
	if err != nil {
		log.Fatal(err)
	}
	labels, err := model.Predict(mat.NewDense(2, 2, []float64{2, 11, 7, 2}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(labels)
	// Output: [7 -2]
}
