package gabor_test

import (
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/gabor"
	"github.com/facekern/facekern/kernels"
)

func Example() {
	bank, err := gabor.NewBank(32, 32, gabor.Params{})
	if err != nil {
		log.Fatal(err)
	}
	features, err := bank.Transform(kernels.NewStack(3, 32, 32, nil))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bank.Shape())
	fmt.Println(features.Dims())
	// Output:
	// 40 32 32
	// 3 40960
}

// Pooling over the whole image leaves one feature for each filter. Upright stripes excite the first
// orientation, whose wave runs along the rows.
func ExampleBank_Transform() {
	stripes := kernels.NewStack(1, 32, 32, nil)
	for i := range stripes.Row(0) {
		stripes.Row(0)[i] = math.Cos(math.Pi / 2 * (float64(i%32) + 0.5))
	}
	bank, err := gabor.NewBank(32, 32, gabor.Params{Scales: 1, Orientations: 4, Border: gabor.Mirror, Pool: 32})
	if err != nil {
		log.Fatal(err)
	}
	features, err := bank.Transform(stripes)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", features.Row(0))
	// Output: [3.1 0.2 0.0 0.2]
}

// This is the filter of OpenCV's getGaborKernel with sigma 4, theta 0, lambd 10 and gamma 0.5. One response
// at a time keeps the memory small, however many filters the bank has.
func ExampleBank_Response() {
	const sigma, wavelength, gamma = 4, 10, 0.5
	bank, err := gabor.NewBank(64, 64, gabor.Params{
		Wavelengths: []float64{wavelength}, Angles: []float64{0, math.Pi / 2},
		Sigma: 2 * math.Pi * sigma / wavelength, Aspect: gamma, KeepMean: true,
	})
	if err != nil {
		log.Fatal(err)
	}
	impulse := mat.NewDense(64, 64, nil)
	impulse.Set(32, 32, 1)
	response, err := bank.Response(impulse, 0)
	if err != nil {
		log.Fatal(err)
	}
	for _, x := range []int{32, 37, 42} {
		fmt.Printf("%.2f\n", real(response.At(32, x))*sigma*sigma/gamma)
	}
	// Output:
	// 1.00
	// -0.46
	// 0.04
}
