// Package gallery holds what a model remembers of each enrolled image.
package gallery

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
)

// Rows has one row of values for each image, and is contiguous.
type Rows = dense.Mat[float32]

// Dense wraps rows for the public kernels.
func Dense(rows Rows) *kernels.Dense32 {
	return kernels.NewDense32(rows.Rows, rows.Cols, rows.Data[:rows.Rows*rows.Cols])
}

// ToFloat32 returns a copy of m in float32.
func ToFloat32(m *mat.Dense) Rows { return dense.Convert[float32](dense.Mat[float64](m.RawMatrix())) }

// Select returns a copy of the given rows.
func Select(rows Rows, which []int) Rows {
	chosen := dense.New[float32](len(which), rows.Cols)
	for to, from := range which {
		copy(chosen.Row(to), rows.Row(from))
	}
	return chosen
}

// Gallery is images of people, who are numbered from 0 without gaps. It is never changed.
type Gallery struct {
	Rows    Rows
	Owners  []int
	Members [][]int // each person's rows
}

// New numbers the distinct owners from 0, keeping their order, and returns the original number of each.
func New(rows Rows, owners []int) (g Gallery, before []int) {
	classes, _ := samples.Group(owners, len(owners))
	g = Gallery{rows, make([]int, len(owners)), classes.Members}
	for person, members := range g.Members {
		for _, i := range members {
			g.Owners[i] = person
		}
	}
	return g, classes.Labels
}

// Where returns the rows for which keep holds.
func (g Gallery) Where(keep func(row, person int) bool) (rows []int) {
	for i, person := range g.Owners {
		if keep(i, person) {
			rows = append(rows, i)
		}
	}
	return rows
}

// Subset returns the gallery of the given rows, and the number that each of its people has in g.
func (g Gallery) Subset(rows []int) (Gallery, []int) {
	owners := make([]int, len(rows))
	for to, from := range rows {
		owners[to] = g.Owners[from]
	}
	return New(Select(g.Rows, rows), owners)
}

// Plus returns the gallery with more images.
func (g Gallery) Plus(rows Rows, owners []int) Gallery {
	if len(g.Owners) > 0 {
		all := dense.New[float32](g.Rows.Rows+rows.Rows, rows.Cols)
		copy(all.Data[copy(all.Data, g.Rows.Data[:g.Rows.Rows*rows.Cols]):], rows.Data)
		rows = all
	}
	more, _ := New(rows, slices.Concat(g.Owners, owners))
	return more
}

// Means returns the gallery with one row for each person: the mean of their rows.
func (g Gallery) Means() Gallery {
	means := dense.New[float32](len(g.Members), g.Rows.Cols)
	parallel.For(means.Rows, 1, 0.2*float64(g.Rows.Rows*g.Rows.Cols), func(lo, hi int) {
		sum := make([]float64, means.Cols)
		for person := lo; person < hi; person++ {
			clear(sum)
			for _, row := range g.Members[person] {
				simd.Accumulate(sum, g.Rows.Row(row), 1)
			}
			simd.Scale(means.Row(person), sum, 1/float64(len(g.Members[person])))
		}
	})
	return OnePerPerson(means)
}

// OnePerPerson returns the gallery in which row i is person i.
func OnePerPerson(rows Rows) Gallery {
	g, _ := New(rows, Sequence(rows.Rows))
	return g
}

// Sequence returns 0, 1, … n−1.
func Sequence(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// SquaredLength returns |x|², summed in float64.
func SquaredLength(x []float32) (sum float64) {
	var a [256]float64
	for part := range slices.Chunk(x, len(a)) {
		simd.Scale(a[:len(part)], part, 1)
		sum += simd.Dot(a[:len(part)], a[:len(part)])
	}
	return sum
}

// EvenlySpaced returns at most n of the items, evenly spaced.
func EvenlySpaced(items []int, n int) []int {
	chosen := make([]int, min(n, len(items)))
	for i := range chosen {
		chosen[i] = items[i*len(items)/len(chosen)]
	}
	return chosen
}

// SquaredDistance returns |x − y|², summed in float64.
func SquaredDistance(x, y []float32) (sum float64) {
	var a, b [256]float64
	for lo := 0; lo < len(x); lo += len(a) {
		n := min(len(a), len(x)-lo)
		simd.Scale(a[:n], x[lo:lo+n], 1)
		simd.Scale(b[:n], y[lo:lo+n], 1)
		sum += simd.SqDist(a[:n], b[:n])
	}
	return sum
}
