package subspace

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/kernels"
)

// summary holds the statistics of a data set that bound the rounding error in its scatter matrix.
type summary struct {
	n, d      int     // samples and columns
	trace     float64 // of the total scatter
	meanNorm2 float64 // ‖mean‖², over the columns that vary
	precision float64 // the relative rounding error of one value
}

// summaryOfGram summarises x from its Gram matrix g. mean is nil if g is not centred.
func summaryOfGram(x *samples.Matrix, g dense.Mat[float64], mean []float64) summary {
	s := summary{n: x.Rows, d: x.Cols, trace: g.Trace(), precision: samples.Precision(x.Single())}
	for j, first := range x.Row(make([]float64, x.Cols), 0)[:len(mean)] {
		if first != mean[j] {
			s.meanNorm2 += mean[j] * mean[j]
		}
	}
	return s
}

// summaryOfSide is for the total scatter of one side of images, where a line of pixels stands for a column.
func summaryOfSide(scatter *kernels.Scatter, total dense.Mat[float64]) summary {
	s, mean := summary{n: scatter.Count(), d: total.Rows, trace: total.Trace(), precision: scatter.Precision()}, scatter.Mean()
	for pixel, m := range mean {
		line := pixel % s.d
		if scatter.Side == kernels.Left {
			line = pixel / (len(mean) / s.d)
		}
		if total.At(line, line) > 0 {
			s.meanNorm2 += m * m
		}
	}
	return s
}

// noise bounds the eigenvalues that the data's own rounding, and that of a running mean, can put in a scatter matrix.
func (s summary) noise() float64 {
	return relativeRounding(s.n, s.precision) * (s.trace + float64(s.n)*s.meanNorm2) * noiseConcentration(s.n, s.d)
}

// relativeRounding bounds the scatter due to rounding in n values and in their running mean, as a fraction of
// their sum of squares. 2⁻¹⁰⁶ is the square of float64's unit roundoff.
func relativeRounding(n int, precision float64) float64 {
	return precision*precision + float64(n)*0x1p-106
}

// noiseConcentration estimates σ₁²/‖E‖²_F for an n×d matrix E of independent noise. With entries of unit
// variance, σ₁ ≈ √n + √d (the Marchenko–Pastur edge) and ‖E‖²_F ≈ nd.
func noiseConcentration(n, d int) float64 {
	root := 1/math.Sqrt(float64(n)) + 1/math.Sqrt(float64(d))
	return min(1, root*root)
}

// resolution is the smallest eigenvalue, as a fraction of the largest, that stands above the rounding error
// of a matrix whose elements are sums of the given number of terms.
func resolution(terms int) float64 { return (16 + 4*math.Sqrt(float64(terms))) * dense.Epsilon }

// minScatter is the smallest scatter that counts as variation. Below it, the smaller eigenvalues underflow.
const minScatter = 1e-300

// numericalRank counts the eigenvalues, in descending order, that exceed both the absolute threshold noise
// and resolution(terms) times the largest.
func numericalRank(values []float64, noise float64, terms int) int {
	for i, v := range values {
		if !(v > max(noise, resolution(terms)*values[0]) && values[0] > minScatter) {
			return i
		}
	}
	return len(values)
}
