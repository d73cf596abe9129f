package kernels

import (
	"math"
	"slices"

	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
)

// class is a running mean. Whatever joins it adds the square of its offset from that mean to a scatter
// (Chan, Golub and LeVeque's update), so no product ever sees the data's own offset.
type class struct {
	count int
	mean  []float64
}

// addSample adds row i. An empty class must already have room for its mean.
func (c *class) addSample(scatter *outerSum, x *samples.Matrix, i int) {
	if c.count == 0 {
		samples.LoadRow(c.mean, x, i, 0, nil, 1)
		c.count = 1
		return
	}
	c.join(scatter, 1, func(dst []float64, scale float64) { samples.LoadRow(dst, x, i, 0, c.mean, scale) })
}

func (c *class) addClass(scatter *outerSum, other *class) {
	if c.count == 0 {
		*c = class{other.count, slices.Clone(other.mean)}
		return
	}
	c.join(scatter, other.count, func(dst []float64, scale float64) { simd.Center(dst, other.mean, c.mean, scale) })
}

// join merges count more samples. offset writes their mean less the class's, times a scale.
func (c *class) join(scatter *outerSum, count int, offset func(dst []float64, scale float64)) {
	share := float64(count) / float64(c.count+count)
	scale := math.Sqrt(float64(c.count) * share)
	term, _ := scatter.next()
	offset(term, scale)
	simd.Accumulate(c.mean, term, share/scale)
	c.count += count
}

// offset writes √count·(the class's mean − mean), whose square is its share of the between-class scatter.
func (c *class) offset(dst, mean []float64) {
	simd.Center(dst, c.mean, mean, math.Sqrt(float64(c.count)))
}
