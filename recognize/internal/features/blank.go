package features

import "github.com/facekern/facekern/internal/simd"

const (
	blankGrid = 8
	// blankContrast is in grey levels. The darkest image of Yale B, whose face can just be made out, has 0.8.
	blankContrast = 0.75
	// blankNoise is the most that a sensor's noise adds to a pixel, in grey levels.
	blankNoise = 10
)

// Blank reports whether an image on the scale 0–255 is one shade or a plain gradient, but for noise, as from a
// covered lens. It averages the image on a grid, and measures their residual from the least-squares plane.
func Blank(pixels []float64, rows, cols int) bool {
	if min(rows, cols) < 2*blankGrid {
		return false
	}
	const cells, middle = blankGrid * blankGrid, (blankGrid - 1) / 2.0
	var sum, squares, alongX, alongY, offsets float64
	for cell := range cells {
		i, j := cell/blankGrid, cell%blankGrid
		top, bottom, left, right := i*rows/blankGrid, (i+1)*rows/blankGrid, j*cols/blankGrid, (j+1)*cols/blankGrid
		var mean float64
		for y := top; y < bottom; y++ {
			for _, v := range pixels[y*cols+left : y*cols+right] {
				mean += v
			}
		}
		mean /= float64((bottom - top) * (right - left))
		x, y := float64(j)-middle, float64(i)-middle
		sum, squares, alongX, alongY, offsets = sum+mean, squares+mean*mean, alongX+x*mean, alongY+y*mean, offsets+x*x
	}
	residual := (squares - sum*sum/cells - (alongX*alongX+alongY*alongY)/offsets) / cells
	if residual >= blankContrast*blankContrast {
		return false
	}
	// A fine pattern averages out too, but it is a picture. Noise of variance v gives a mean squared
	// difference of 2v between adjacent rows.
	last := len(pixels) - cols
	return simd.SqDist(pixels[:last], pixels[cols:])/float64(2*last) < blankNoise*blankNoise
}
