package samples

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// momentRows is how many rows AddMoments reads side by side. More would overflow a set of the first-level cache
// when the stride is a power of two.
const momentRows = 8

// AddMoments adds Σ(x − shift) over the given rows to sums, and Σ(x − shift)² to squares. The three slices
// stand for the columns from j on. With one of the rows as the shift, a constant column gives exact zeros.
func (x *Matrix) AddMoments(sums, squares, shift []float64, rows []int, j int) {
	if _, sparse := x.Sparse(); sparse {
		var arena scratch.Arena
		defer arena.Release()
		row := scratch.Take[float64](&arena, len(sums))
		for _, i := range rows {
			LoadRow(row, x, i, j, nil, 1)
			simd.Moments(sums, squares, shift, row, 0, []int{0})
		}
		return
	}
	for rows := range slices.Chunk(rows, momentRows) {
		if x.Single() {
			simd.Moments(sums, squares, shift, x.single.Data[j:], x.single.Stride, rows)
		} else {
			simd.Moments(sums, squares, shift, x.double.Data[j:], x.double.Stride, rows)
		}
	}
}

// MeanOf fills mean for the columns from j on. It sums differences from the first row, so that a
// constant column comes out exact and centres to zeros.
func (x *Matrix) MeanOf(mean []float64, j int) {
	var arena scratch.Arena
	defer arena.Release()
	sums, squares := scratch.Zeros[float64](&arena, len(mean)), scratch.Zeros[float64](&arena, len(mean))
	LoadRow(mean, x, 0, j, nil, 1)
	var rows [momentRows]int
	for i := 1; i < x.Rows; i += momentRows {
		for r := range rows {
			rows[r] = i + r
		}
		x.AddMoments(sums, squares, mean, rows[:min(momentRows, x.Rows-i)], j)
	}
	simd.Accumulate(mean, sums, 1/float64(x.Rows))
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
