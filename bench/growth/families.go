package main

// family is a benchmark of package bench whose first setting is a size.
type family struct{ name, title, size, about string }

const millionName = "Million"

const (
	countAxis   = "training images, N"
	pixelAxis   = "pixels in an image"
	sideAxis    = "d, for features of d×d"
	featureAxis = "features, D"

	twoSidedTraining = "Fitting the six two-sided methods. Sizes that do not vary are N = 400, 56×48 and d = 7."
	twoSidedTesting  = "Projecting 200 images and finding the nearest training image to each."
)

var families = []family{
	{"Weights", "Training with dense weights and with ours", countAxis, "The whole fit, on 28×24 images, ten to a person, with d = 7. The dense form multiplies by the N×N matrix of weights."},
	{"Laplacian", "The Laplacian forms three ways", countAxis, "Both forms of one side, given the graph, on 28×24 images. The Kronecker product takes 250 MB at N = 200, and stops there."},
	{"TrainByCount", "Training against the number of images", countAxis, twoSidedTraining},
	{"TrainBySize", "Training against image size", pixelAxis, twoSidedTraining},
	{"TrainByDimension", "Training against d", sideAxis, twoSidedTraining},
	{"TestByCount", "Testing against the number of images", countAxis, twoSidedTesting},
	{"TestBySize", "Testing against image size", pixelAxis, twoSidedTesting},
	{"TestByDimension", "Testing against d", sideAxis, twoSidedTesting},
	{"Gabor", "Gabor filtering, direct and by FFT", pixelAxis, "Eight images through 40 filters. Direct convolution is a matrix product with the image's patches."},
	{"Reduce", "Four reductions", featureAxis, "Fitting or drawing the reduction, and transforming 200 samples of Gabor features. PCA and LDA keep every direction; a number is how many the others keep. ICA's time follows its number of steps, which varies with the data."},
	{"Project", "Packed projection and a dense product", featureAxis, "One sample or 200, projected to 1,000 values by a ±1 matrix that is already drawn."},
}
