package samples

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// MeanOf fills mean for the columns from j on. It sums differences from the first row, so that a
// constant column comes out exact and centres to zeros.
func (x *Matrix) MeanOf(mean []float64, j int) {
	clear(mean)
	if x.Single() { // a float64 sum of equal float32 values is already exact
		for i := range x.Rows {
			x.prefetch(i+rowsAhead, j, len(mean))
			simd.Accumulate(mean, x.single.Row(i)[j:j+len(mean)], 1)
		}
		for at := range mean {
			mean[at] /= float64(x.Rows)
		}
		return
	}
	var arena scratch.Arena
	defer arena.Release()
	first, difference := scratch.Take[float64](&arena, len(mean)), scratch.Take[float64](&arena, len(mean))
	LoadRow(first, x, 0, j, nil, 1)
	for i := 1; i < x.Rows; i++ {
		x.prefetch(i+rowsAhead, j, len(mean))
		LoadRow(difference, x, i, j, first, 1)
		simd.Accumulate(mean, difference, 1/float64(x.Rows))
	}
	simd.Accumulate(mean, first, 1)
}

// Mean returns the mean of the rows.
func (x Matrix) Mean() []float64 {
	mean := make([]float64, x.Cols)
	if s, ok := x.Sparse(); ok {
		for at := s.Starts[0]; at < s.Starts[x.Rows]; at++ {
			mean[s.Columns[at]] += s.Values[at] / float64(x.Rows)
		}
		return mean
	}
	parallel.For(x.Cols, 512, x.Nanos(), func(lo, hi int) { x.MeanOf(mean[lo:hi], lo) })
	return mean
}

// MeanAndScatter returns the mean of the rows, and the sum of their squared distances from it.
func (x Matrix) MeanAndScatter() (mean []float64, scatter float64) {
	mean = x.Mean()
	if s, ok := x.Sparse(); ok {
		zeros := slices.Repeat([]float64{float64(x.Rows)}, x.Cols)
		for at := s.Starts[0]; at < s.Starts[x.Rows]; at++ {
			j := s.Columns[at]
			scatter += (s.Values[at] - mean[j]) * (s.Values[at] - mean[j])
			zeros[j]--
		}
		simd.Multiply(zeros, zeros, mean)
		return mean, scatter + simd.Dot(zeros, mean)
	}
	squares := make([]float64, x.Rows)
	parallel.For(x.Rows, 1, x.Nanos(), func(lo, hi int) {
		spare := make([]float64, x.Cols)
		for i := lo; i < hi && x.Err() == nil; i++ {
			squares[i] = simd.SqDist(x.Row(spare, i), mean)
		}
	})
	return mean, floats.Sum(squares)
}
