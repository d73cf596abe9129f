// Package bayes is naive Bayes for numeric features, as Weka defines it.
//
// Each feature is cut into bins whose width p is the mean gap between its distinct training values,
// and every value is rounded to a multiple of p. A class has a mean and a standard deviation of at
// least p/6 for each feature. The likelihood of a value is the normal probability of its bin, and at
// least 10⁻⁷⁵. The prior of a class with n of the N samples, among c classes, is (n+1)/(N+c).
//
// The definition is followed where Weka's own arithmetic loses it: both tails keep their precision,
// and no threshold depends on the scale of the data.
//
// Errors and conventions are those of package kernels.
package bayes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
)

// minStdDev is Weka's floor on a standard deviation, in bins.
const minStdDev = 1.0 / 6

// Model is a fitted classifier. It never changes, and is safe for concurrent use.
type Model struct {
	labels    []int
	logPriors []float64
	// widths is zero for a constant feature, which is equally likely under every class.
	widths []float64
	// gaussians has a row for each class and a column for each feature.
	gaussians [][]gaussian
}

// Fit learns from the rows of x and their labels. The model takes 16 bytes for each class and feature.
//
// Errors are ErrEmpty, ErrShape, ErrNotFinite and ErrTooLarge.
func Fit(x mat.Matrix, labels []int) (*Model, error) {
	data, err := samples.View("x", x)
	if err != nil {
		return nil, err
	}
	classes, err := samples.Group(labels, data.Rows)
	if err != nil {
		return nil, err
	}
	if _, err := data.MaxAbs(); err != nil {
		return nil, err
	}
	count := len(classes.Labels)
	if err := fault.CheckBytes(16*float64(count)*float64(data.Cols), "the model", "reduce the features first"); err != nil {
		return nil, err
	}
	m := &Model{labels: classes.Labels, widths: make([]float64, data.Cols)}
	for _, members := range classes.Members {
		m.logPriors = append(m.logPriors, math.Log(float64(len(members)+1)/float64(data.Rows+count)))
		m.gaussians = append(m.gaussians, make([]gaussian, data.Cols))
	}

	const strip = 8 // features that share a cache line
	parallel.For(data.Cols, strip, 30*float64(data.Rows)*float64(data.Cols), func(lo, hi int) {
		rows, columns := dense.New[float64](data.Rows, strip), dense.New[float64](strip, data.Rows)
		sorted := make([]float64, data.Rows)
		for first := lo; first < hi; first += strip {
			n := min(strip, hi-first)
			dense.Transpose(columns.RowRange(0, n), samples.Block(rows.ColRange(0, n), &data, 0, first))
			for j := range n {
				m.fitFeature(first+j, columns.Row(j), sorted, classes.Members)
			}
		}
	})
	if j := slices.Index(m.widths, math.Inf(1)); j >= 0 {
		return nil, fault.New(fault.ErrNotFinite, "the range of column %d of x overflows", j)
	}
	return m, nil
}

// fitFeature sets feature j's bin width and its Gaussian for each class. It overwrites values, and uses sorted as
// work space.
func (m *Model) fitFeature(j int, values, sorted []float64, classes [][]int) {
	copy(sorted, values)
	slices.Sort(sorted)
	if distinct := slices.Compact(sorted); len(distinct) > 1 {
		m.widths[j] = (distinct[len(distinct)-1] - distinct[0]) / float64(len(distinct)-1)
	}
	for i, value := range values {
		values[i] = bin(value, m.widths[j])
	}
	for c, members := range classes {
		var mean, squares float64
		for _, i := range members {
			mean += values[i]
		}
		mean /= float64(len(members))
		for _, i := range members {
			squares += (values[i] - mean) * (values[i] - mean)
		}
		m.gaussians[c][j] = gaussian{mean, 1 / max(minStdDev, math.Sqrt(squares/float64(len(members))))}
	}
}

// bin numbers the multiple of width that is nearest to value.
func bin(value, width float64) float64 {
	if width == 0 {
		return 0
	}
	return math.RoundToEven(value / width)
}

// Labels returns the distinct labels that were fitted, in rising order.
func (m *Model) Labels() []int {
	if m == nil {
		return nil
	}
	return slices.Clone(m.labels)
}
