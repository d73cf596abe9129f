package main

import (
	"math"

	"github.com/facekern/facekern/recognize/internal/features"
)

const side = features.PooledSide

// picture is side×side values, by rows.
type picture []float64

func paint(value func(x, y int) float64) picture {
	p := make(picture, side*side)
	for i := range p {
		p[i] = value(i%side, i/side)
	}
	return p
}

// bilinear reads between the values of a grid, whose border is repeated outwards.
func bilinear[T float32 | float64](values []T, rows, cols int, x, y float64) float64 {
	x, y = max(0, min(x, float64(cols-1))), max(0, min(y, float64(rows-1)))
	left, top := min(int(x), cols-2), min(int(y), rows-2)
	across := func(row []T) float64 { return float64(row[left]) + (x-float64(left))*float64(row[left+1]-row[left]) }
	above := across(values[top*cols:])
	return above + (y-float64(top))*(across(values[(top+1)*cols:])-above)
}

func (p picture) at(x, y float64) float64 { return bilinear(p, side, side, x, y) }

// blurred convolves with a Gaussian, along the rows and then the columns.
func (p picture) blurred(sigma float64) picture {
	radius := int(3*sigma) + 1
	weights, total := make([]float64, 2*radius+1), 0.0
	for i := range weights {
		weights[i] = math.Exp(-square(float64(i-radius)/sigma) / 2)
		total += weights[i]
	}
	for range 2 { // each pass also transposes
		source := p
		p = paint(func(x, y int) (sum float64) {
			for i, w := range weights {
				sum += w * source[x*side+max(0, min(y+i-radius, side-1))]
			}
			return sum / total
		})
	}
	return p
}

func square(x float64) float64 { return x * x }

// bump is a Gaussian of height 1 at (u0, v0), with the given half-widths.
func bump(u, v, u0, v0, across, down float64) float64 {
	return math.Exp(-square((u-u0)/across) - square((v-v0)/down))
}
