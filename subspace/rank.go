package subspace

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/kernels"
)

// spread is what it takes to tell the directions of some data from its rounding.
type spread struct {
	n, d      int
	trace     float64 // of the total scatter
	offset    float64 // the squared length of the mean, over the columns that vary
	precision float64
}

func spreadOfGram(x *samples.Matrix, g dense.Mat[float64], mean []float64) spread {
	s := spread{n: x.Rows, d: x.Cols, trace: g.Trace(), precision: samples.Precision(x.Single())}
	for j, first := range x.Row(make([]float64, x.Cols), 0)[:len(mean)] {
		if first != mean[j] {
			s.offset += mean[j] * mean[j]
		}
	}
	return s
}

// spreadOfSide is for the total scatter of one side of images, where a line of pixels stands for a column.
func spreadOfSide(scatter *kernels.Scatter, total dense.Mat[float64]) spread {
	s, mean := spread{n: scatter.Count(), d: total.Rows, trace: total.Trace(), precision: scatter.Precision()}, scatter.Mean()
	for pixel, m := range mean {
		line := pixel % s.d
		if scatter.Side == kernels.Left {
			line = pixel / (len(mean) / s.d)
		}
		if total.At(line, line) > 0 {
			s.offset += m * m
		}
	}
	return s
}

// noise bounds the eigenvalues that the data's own rounding, and that of a running mean, can put in a scatter matrix.
func (s spread) noise() float64 {
	return relativeRounding(s.n, s.precision) * (s.trace + float64(s.n)*s.offset) * noiseConcentration(s.n, s.d)
}

// relativeRounding is the fraction of n values' sum of squares that their rounding, and a running mean's, can be.
func relativeRounding(n int, precision float64) float64 {
	return precision*precision + float64(n)*0x1p-106
}

// noiseConcentration is the fraction of the energy of an n×d matrix of noise that its largest direction has.
func noiseConcentration(n, d int) float64 {
	root := 1/math.Sqrt(float64(n)) + 1/math.Sqrt(float64(d))
	return min(1, root*root)
}

// resolution is the least eigenvalue that sums of so many terms can resolve, as a share of the largest.
func resolution(terms int) float64 { return (16 + 4*math.Sqrt(float64(terms))) * dense.Epsilon }

// faintest is the least scatter whose resolvable parts do not underflow.
const faintest = 1e-300

// rank counts the falling values that stand above noise, and can be resolved beside the first.
func rank(values []float64, noise float64, terms int) int {
	for i, v := range values {
		if !(v > max(noise, resolution(terms)*values[0]) && values[0] > faintest) {
			return i
		}
	}
	return len(values)
}

func checkComponents(name string, k int) error {
	if k < 0 {
		return fault.New(fault.ErrSetting, "%s is %d", name, k)
	}
	return nil
}

var errNoDirection = fault.New(fault.ErrComponents, "no direction exists, because the data does not vary in the way that the method needs, or varies by under 10⁻¹⁵⁰")

// choose returns how many directions to keep: those asked for, or by default up to usual.
func choose(asked, usual, exist int) (int, error) {
	switch {
	case exist == 0:
		return 0, errNoDirection
	case asked > exist:
		return 0, tooMany(asked, exist)
	case asked == 0:
		return min(usual, exist), nil
	}
	return asked, nil
}

func tooMany(asked, exist int) error {
	return fault.New(fault.ErrComponents, "%d asked for, but only %d exist", asked, exist)
}

// upTo is how many of n eigenpairs to solve for, when zero asks for all.
func upTo(asked, n int) int {
	if asked == 0 {
		return n
	}
	return min(asked, n)
}
