package bayes

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
)

// binsAtOnce bounds the memory that a large batch needs.
const binsAtOnce = 1 << 18

// LogPosteriors returns the natural logarithm of each class's probability, with a row for each row of x
// and a column for each of Labels. The probabilities of a row sum to 1.
//
// Errors are ErrEmpty, ErrShape, ErrNotFinite and ErrTooLarge.
func (m *Model) LogPosteriors(x mat.Matrix) (*mat.Dense, error) {
	if m == nil || len(m.labels) == 0 {
		return nil, fault.New(fault.ErrEmpty, "the model was never fitted")
	}
	data, err := samples.ViewWidth("x", x, len(m.widths))
	if err != nil {
		return nil, err
	}
	if _, err := data.MaxAbs(); err != nil {
		return nil, err
	}
	if err := samples.CheckResult[float64](data.Rows, len(m.labels)); err != nil {
		return nil, err
	}
	out := dense.New[float64](data.Rows, len(m.labels))
	bins := dense.New[float64](min(data.Rows, 1+binsAtOnce/data.Cols), data.Cols)
	for lo := 0; lo < data.Rows; lo += bins.Rows {
		hi := min(data.Rows, lo+bins.Rows)
		m.score(out.RowRange(lo, hi), bins, data.RowRange(lo, hi))
	}
	return samples.Dense(out), nil
}

// score fills out with log posteriors, using bins as its work space.
func (m *Model) score(out, bins dense.Mat[float64], x samples.Matrix) {
	values := float64(x.Rows) * float64(x.Cols)
	parallel.For(x.Rows, 1, 2*values, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := bins.Row(i)
			for j, value := range x.Row(row, i) {
				row[j] = bin(value, m.widths[j])
			}
		}
	})
	parallel.For(out.Cols*x.Rows, 1, 4*values*float64(out.Cols), func(lo, hi int) {
		for pair := lo; pair < hi; pair++ {
			c, i := pair/x.Rows, pair%x.Rows
			out.Row(i)[c] = m.logPriors[c] + logLikelihood(bins.Row(i), m.gaussians[c])
		}
	})
	for i := range out.Rows {
		row := out.Row(i)
		// Sums over many features are huge, and would swallow the digits of the normaliser.
		floats.AddConst(-floats.Max(row), row)
		floats.AddConst(-floats.LogSumExp(row), row)
	}
}

// Predict returns the most probable label for each row of x. Ties go to the lower label.
// Errors are those of LogPosteriors.
func (m *Model) Predict(x mat.Matrix) ([]int, error) {
	posteriors, err := m.LogPosteriors(x)
	if err != nil {
		return nil, err
	}
	labels := make([]int, posteriors.RawMatrix().Rows)
	for i := range labels {
		labels[i] = m.labels[floats.MaxIdx(posteriors.RawRowView(i))]
	}
	return labels, nil
}
