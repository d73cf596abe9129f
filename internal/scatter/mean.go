package scatter

import (
	"math"
	"slices"

	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
)

// Mean is a running mean. Whatever joins it adds the square of its offset from that mean to a scatter
// (Chan, Golub and LeVeque's update), so no product ever sees the data's own offset.
type Mean struct {
	Count  int
	Values []float64
}

// AddSample adds row i. An empty mean must already have room for its values.
func (c *Mean) AddSample(sum *Sum, x *samples.Matrix, i int) {
	if c.Count == 0 {
		samples.LoadRow(c.Values, x, i, 0, nil, 1)
		c.Count = 1
		return
	}
	c.join(sum, 1, func(dst []float64, scale float64) { samples.LoadRow(dst, x, i, 0, c.Values, scale) })
}

// Merge adds the samples of another mean.
func (c *Mean) Merge(sum *Sum, other *Mean) {
	if c.Count == 0 {
		*c = Mean{other.Count, slices.Clone(other.Values)}
		return
	}
	c.join(sum, other.Count, func(dst []float64, scale float64) { simd.Center(dst, other.Values, c.Values, scale) })
}

// join merges count more samples. offset writes their mean less the class's, times a scale.
func (c *Mean) join(sum *Sum, count int, offset func(dst []float64, scale float64)) {
	fraction := float64(count) / float64(c.Count+count)
	scale := math.Sqrt(float64(c.Count) * fraction)
	term, _ := sum.Next()
	offset(term, scale)
	simd.Accumulate(c.Values, term, fraction/scale)
	c.Count += count
}

// Offset writes √count·(the class's mean − mean), whose square is its part of the between-class scatter.
func (c *Mean) Offset(dst, mean []float64) {
	simd.Center(dst, c.Values, mean, math.Sqrt(float64(c.Count)))
}
