package linalg

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg/native"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Packed is a float32 matrix B that is laid out once for many products A·Bᵀ: as panels of Bᵀ, each a
// contiguous matrix. Its back end is chosen when it is made. Our kernel takes panels of its own width, which it need
// not copy, and OpenBLAS takes a wide one in each call.
type Packed struct {
	Rows, Cols int
	data       []float32
	width      int // rows of B in a panel
	ours       bool
}

// NewPacked returns a matrix of zeros.
func NewPacked(rows, cols int) Packed {
	b := Packed{Rows: rows, Cols: cols, width: simd.Panel[float32](), ours: !routed(stepPacked, cols)}
	if !b.ours {
		b.width = dense.EvenStep(rows, 1000, 16) | 16 // an odd number of cache lines
	}
	b.data = scratch.Make[float32](dense.RoundUp(rows, b.width) * cols)
	return b
}

// eachPanel visits rows [i, i+rows) of B, transposed, a panel at a time. Each piece starts at row i+at.
func (b Packed) eachPanel(i, rows int, visit func(at int, transposed dense.Mat[float32])) {
	for at := 0; at < rows; {
		lane := (i + at) % b.width
		n := min(b.width-lane, rows-at)
		visit(at, dense.Of(b.Cols, b.width, b.data[(i+at-lane)*b.Cols:]).ColRange(lane, lane+n))
		at += n
	}
}

// Set copies block to row i and column j.
func (b Packed) Set(i, j int, block dense.Mat[float32]) {
	b.eachPanel(i, block.Rows, func(at int, transposed dense.Mat[float32]) {
		dense.Transpose(transposed.RowRange(j, j+block.Cols), block.RowRange(at, at+transposed.Cols))
	})
}

// Get fills block from row i and column j.
func (b Packed) Get(block dense.Mat[float32], i, j int) {
	b.eachPanel(i, block.Rows, func(at int, transposed dense.Mat[float32]) {
		dense.Transpose(block.RowRange(at, at+transposed.Cols), transposed.RowRange(j, j+block.Cols))
	})
}

// Row sets dst to row i.
func (b Packed) Row(dst []float64, i int) {
	column := b.data[(i-i%b.width)*b.Cols+i%b.width:]
	for j := range dst[:b.Cols] {
		dst[j] = float64(column[j*b.width])
	}
}

// Gemm sets C to A·Bᵀ for the rows of B from first on, a multiple of simd.Panel, and as many as C has columns.
func (b Packed) Gemm(c, a dense.Mat[float32], first int, mode dense.Mode) {
	if b.ours {
		native.BLAS[float32]{}.Gemm(dense.Product[float32]{
			C: c, A: a, B: dense.Of(b.Cols, b.width, b.data[first*b.Cols:]), Mode: mode, PanelStride: b.Cols * b.width,
		})
		return
	}
	b.eachPanel(first, c.Cols, func(at int, transposed dense.Mat[float32]) {
		Gemm(c.ColRange(at, at+transposed.Cols), a, transposed, mode)
	})
}

// Blocking suggests the size of C for a caller that takes the product with an A of the given rows a block at a
// time, down the rows first, and reads each block once while it is in cache.
func (b Packed) Blocking(rows int) (height, width int) {
	if b.ours { // strips of A pass over 256 kB of B
		return min(rows, 12), min(512, max(1, (64<<10)/(b.Cols*b.width))*b.width)
	}
	// OpenBLAS copies both operands in every call, so the block should be large both ways.
	return min(rows, 256), b.width
}

// RoundingBound is the function RoundingBound for an element of a Serial Gemm.
func (b Packed) RoundingBound() float64 {
	if b.ours {
		return RoundingBound(native.LongestSum(b.Cols))
	}
	return RoundingBound(b.Cols) // BLAS promises no order of summation
}

// RoundingBound bounds the error of a float32 inner product whose terms pass through the given number of
// additions, as a fraction of Σ|xᵢyᵢ|. It allows for the operands' own rounding,
// and is twice what the analysis needs.
func RoundingBound(additions int) float64 { return float64(additions+8) * 0x1p-22 }

// Gemm64 sets C to scale·A·Bᵀ in float64, widening a block of B at a time.
func (b Packed) Gemm64(c, a dense.Mat[float64], scale float64) {
	var arena scratch.Arena
	defer arena.Release()
	step := min(256, max(1, (1<<20)/b.Rows)) // so that the block stays pooled
	wide := dense.Borrow[float64](&arena, step, b.Rows)
	c.Clear()
	for j := 0; j < b.Cols; j += step {
		n := min(step, b.Cols-j)
		b.eachPanel(0, b.Rows, func(at int, transposed dense.Mat[float32]) {
			dense.Scale(wide.ColRange(at, at+transposed.Cols), transposed.RowRange(j, j+n), scale)
		})
		Gemm(c, a.ColRange(j, j+n), wide.RowRange(0, n), dense.Add)
	}
}

// SparseMul sets C to scale·S·Bᵀ in float64. It reads only the columns of B that S has entries for.
func (b Packed) SparseMul(c dense.Mat[float64], s dense.Sparse, scale float64) {
	nanos := float64(s.Entries()+s.Rows()) * float64(b.Rows) / 8 * simd.Slowdown()
	parallel.For(s.Rows(), 1, nanos, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			b.eachPanel(0, b.Rows, func(at int, transposed dense.Mat[float32]) {
				dense.SparseMul(c.Slice(i, i+1, at, at+transposed.Cols), s.RowRange(i, i+1), transposed, dense.Serial)
			})
			simd.Scale(c.Row(i), c.Row(i), scale)
		}
	})
}
