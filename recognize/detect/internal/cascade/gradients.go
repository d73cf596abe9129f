package cascade

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// The features are histograms of oriented gradients, or HOG (Dalal and Triggs, 2005).
const (
	// directions is the number of signed orientation bins in a cell, and cellSide is a cell's side in pixels.
	directions = 8
	cellSide   = 4
	// margin is the pixels on each side of the cells that their gradients, pooling and normalisation read.
	margin = 1 + cellSide/2 + cellSide
)

// pixelsFor is the side of the image that gives the number of cells.
func pixelsFor(cells int) int { return cells*cellSide + 2*margin }

// describe fills features, which has a row of histograms for each row of cells, from an image of the matching size.
// Each bin becomes √(bin/(s + floor)) − mean, where s is the average sum of the 3×3 histograms round it.
func describe(features, image Plane) {
	var arena scratch.Arena
	defer arena.Release()
	rows, cols := features.Rows+2, features.Cols/directions+2
	cells, sums := dense.Borrow[float32](&arena, rows, cols*directions), dense.Borrow[float32](&arena, rows, cols)
	poolCells(cells, sums, image)
	// The floor, a slope of half a grey level a pixel, keeps noise from being amplified. mean roughly centres a feature.
	const floor, mean = cellSide * cellSide, 0.3
	for y := range features.Rows {
		above, level, below := sums.Row(y), sums.Row(y+1), sums.Row(y+2)
		out, in := features.Row(y), cells.Row(y + 1)[directions:]
		column := func(x int) float32 { return above[x] + level[x] + below[x] }
		left, middle := column(0), column(1)
		for x := range cols - 2 {
			right := column(x + 2)
			gain, to := 1/((left+middle+right)/9+floor), (*[directions]float32)(out[x*directions:])
			for k, bin := range (*[directions]float32)(in[x*directions:]) {
				to[k] = float32(math.Sqrt(float64(bin*gain))) - mean
			}
			left, middle = middle, right
		}
	}
}

// tent is the triangular pooling weights of a cell, over four squares of two pixels.
var tent = []float32{0.25, 0.75, 0.75, 0.25}

// poolCells sums gradients over squares of two pixels, and those into overlapping cells with triangular weights.
// It also gives the sum of each cell's bins.
func poolCells(cells, sums, image Plane) {
	var arena scratch.Arena
	defer arena.Release()
	width := (2*sums.Cols + 2) * directions
	squares := dense.Of(2*sums.Rows+2, width, scratch.Zeros[float32](&arena, (2*sums.Rows+2)*width))
	for y := range 2 * squares.Rows {
		addGradients(squares.Row(y/2), image.Row(y), image.Row(y+1), image.Row(y+2))
	}
	band, panel := scratch.Take[float32](&arena, width), simd.Panel[float32]()
	for y := range cells.Rows {
		for j := 0; j < width; j += panel {
			simd.Tile(1, min(panel, width-j), len(tent), 1, tent, 0, 1, squares.From(2*y, j), width, band[j:], 0, false)
		}
		row, total := cells.Row(y), sums.Row(y)
		for x := range total {
			four, cell, sum := (*[4 * directions]float32)(band[2*x*directions:]), (*[directions]float32)(row[x*directions:]), float32(0)
			for k := range cell {
				cell[k] = tent[0]*(four[k]+four[3*directions+k]) + tent[1]*(four[directions+k]+four[2*directions+k])
				sum += cell[k]
			}
			total[x] = sum
		}
	}
}

// addGradients decomposes each gradient of the middle row into a step along an axis plus a step along a diagonal, and adds
// their lengths to those two bins. That needs no angle, and no branch.
func addGradients(squares, above, row, below []float32) {
	const sign = 1 << 31
	above, below = above[:len(row)], below[:len(row)]
	for x := 1; x < len(row)-1; x++ {
		gx, gy := math.Float32bits(row[x+1]-row[x-1]), math.Float32bits(below[x]-above[x])
		// Non-negative floats compare as their bit patterns do.
		absX, absY := gx&^sign, gy&^sign
		// Bins 0 to 3 are +x, −x, +y and −y. Bins 4 to 7 are the diagonals, by the two sign bits.
		axis, diagonal := gx>>31, 4+gx>>31+gy>>31<<1
		if absY > absX {
			axis = 2 + gy>>31
		}
		long, short := math.Float32frombits(max(absX, absY)), math.Float32frombits(min(absX, absY))
		bins := (*[directions]float32)(squares[(x-1)>>1*directions:])
		bins[axis%directions] += long - short
		bins[diagonal%directions] += math.Sqrt2 * short
	}
}
