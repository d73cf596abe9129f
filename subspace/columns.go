package subspace

import (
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

// newColumnStats returns zeros, for gather to fill.
func newColumnStats(x *samples.Matrix) columnStats {
	return columnStats{x.Rows, samples.Precision(x.Single()), make([]float64, x.Cols), make([]float64, x.Cols), make([]float64, x.Cols)}
}

// statsOfSamples makes one pass over x. Without classes it leaves between at zero. Unless centred is set, it
// takes the mean to be zero.
func statsOfSamples(x *samples.Matrix, classes [][]int, centred bool) (columnStats, error) {
	c := newColumnStats(x)
	if classes == nil {
		classes = [][]int{make([]int, x.Rows)}
		for i := range x.Rows {
			classes[0][i] = i
		}
	}
	eachColumnBlock(x, func(lo, hi int) { c.gather(x, classes, centred, lo, hi) })
	return c, c.checkFinite(x)
}

// eachColumnBlock visits blocks of the columns of x in parallel.
func eachColumnBlock(x *samples.Matrix, visit func(lo, hi int)) {
	const width = 512
	parallel.For(x.Cols, width, 2*x.Nanos(), func(lo, hi int) {
		for ; lo < hi && x.Err() == nil; lo += width {
			visit(lo, min(lo+width, hi))
		}
	})
}

// gather fills the statistics of columns [lo, hi). It sums differences d from the first sample, S = Σd over all
// n samples and Sₖ over the nₖ of class k:
//
//	total = Σd² − S²/n,    between = ΣSₖ²/nₖ − S²/n.
//
// That sample is within √total of the mean, so cancellation magnifies the rounding by at most n.
func (c columnStats) gather(x *samples.Matrix, classes [][]int, centred bool, lo, hi int) {
	var arena scratch.Arena
	defer arena.Release()
	mean, total, between := c.mean[lo:hi], c.total[lo:hi], c.between[lo:hi]
	sum, classSum := scratch.Zeros[float64](&arena, hi-lo), scratch.Take[float64](&arena, hi-lo)
	if centred {
		samples.LoadRow(mean, x, 0, lo, nil, 1)
	}
	clear(total)
	clear(between)
	for _, members := range classes {
		clear(classSum)
		x.AddMoments(classSum, total, mean, members, lo)
		if simd.Accumulate(sum, classSum, 1); len(classes) > 1 {
			simd.Multiply(classSum, classSum, classSum)
			simd.Accumulate(between, classSum, 1/float64(len(members)))
		}
	}
	for j, inverse := 0, 1/float64(c.n); centred && j < len(sum); j++ {
		offset := sum[j] * inverse
		mean[j] += offset
		total[j], between[j] = max(0, total[j]-offset*sum[j]), max(0, between[j]-offset*sum[j])
	}
}

// checkFinite returns an error if the pass over x stopped early or overflowed.
func (c columnStats) checkFinite(x *samples.Matrix) error {
	if scatter.Overflows(floats.Sum(c.total)+floats.Sum(c.between)) || x.Err() != nil {
		return x.NonFiniteError()
	}
	return nil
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
