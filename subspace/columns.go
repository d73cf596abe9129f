package subspace

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scatter"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
)

// columnStats holds per-column statistics, for decisions that must not depend on a column's unit.
type columnStats struct {
	n         int
	precision float64
	mean      []float64
	// total is the scatter about the mean, and between the part of it that the class means account for.
	total, between []float64
}

// statsOfSamples makes one pass over x. Without classes it leaves between at zero. Unless centred is set, it
// takes the mean to be zero.
func statsOfSamples(x *samples.Matrix, classes [][]int, centred bool) (columnStats, error) {
	c := columnStats{x.Rows, samples.Precision(x.Single()), make([]float64, x.Cols), make([]float64, x.Cols), make([]float64, x.Cols)}
	const width = 512
	parallel.For(x.Cols, width, 4*x.Nanos(), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		row, sum := scratch.Take[float64](&arena, width), scratch.Take[float64](&arena, width)
		for ; lo < hi && x.Err() == nil; lo += width {
			row, sum, mean := row[:min(width, hi-lo)], sum[:min(width, hi-lo)], c.mean[lo:min(lo+width, hi)]
			if centred {
				x.MeanOf(mean, lo)
			}
			for i := 0; classes == nil && i < x.Rows; i++ {
				samples.LoadRow(row, x, i, lo, mean, 1)
				simd.MultiplyAdd(c.total[lo:], row, row)
			}
			for _, members := range classes {
				clear(sum)
				for _, i := range members {
					samples.LoadRow(row, x, i, lo, mean, 1)
					simd.MultiplyAdd(c.total[lo:], row, row)
					simd.Accumulate(sum, row, 1/math.Sqrt(float64(len(members))))
				}
				simd.MultiplyAdd(c.between[lo:], sum, sum)
			}
		}
	})
	if scatter.Overflows(floats.Sum(c.total)) || x.Err() != nil {
		return c, x.NonFiniteError()
	}
	return c, nil
}

// statsOfScatter takes the diagonal of a scatter matrix as the totals.
func statsOfScatter(s *kernels.Scatter, m dense.Mat[float64]) columnStats {
	c := columnStats{s.Count(), s.Precision(), s.Mean(), make([]float64, m.Rows), make([]float64, m.Rows)}
	for j := range c.total {
		c.total[j] = m.At(j, j)
	}
	return c
}

// summary sums the columns that vary, after multiplying them by the scales, unless those are nil.
func (c columnStats) summary(scales []float64) summary {
	s := summary{n: c.n, d: len(c.mean), precision: c.precision}
	for j, total := range c.total {
		scale := 1.0
		if scales != nil {
			scale = scales[j]
		}
		if total > 0 {
			s.trace, s.meanNorm2 = s.trace+total*scale*scale, s.meanNorm2+c.mean[j]*scale*c.mean[j]*scale
		}
	}
	return s
}

// rounding bounds the scatter that rounding alone gives to column j.
func (c columnStats) rounding(j int) float64 {
	if c.total[j] == 0 {
		return 0
	}
	return relativeRounding(c.n, c.precision) * (c.total[j] + float64(c.n)*c.mean[j]*c.mean[j])
}

// noise returns, for each column, what its rounding can add to an eigenvalue whose direction lies along it.
// A unit direction a gets Σ aⱼ²·noiseⱼ, which is summary.noise when the columns are alike.
func (c columnStats) noise() []float64 {
	noise, gain := make([]float64, len(c.mean)), float64(len(c.mean))*noiseConcentration(c.n, len(c.mean))
	for j := range noise {
		noise[j] = gain * c.rounding(j)
	}
	return noise
}
