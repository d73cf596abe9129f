package linalg

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg/native"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Packed is a float32 matrix B that is laid out once for many products A·Bᵀ. It is routed when it is
// made: OpenBLAS takes plain rows, and our kernel takes panels of transposed rows, which it need not copy.
type Packed struct {
	Rows, Cols int
	data       []float32
	inPanels   bool
}

// NewPacked returns a matrix of zeros.
func NewPacked(rows, cols int) Packed {
	b := Packed{Rows: rows, Cols: cols, inPanels: !routed(stepPacked, cols)}
	if b.inPanels {
		rows = dense.RoundUp(rows, simd.Panel[float32]())
	}
	b.data = scratch.Make[float32](rows * cols)
	return b
}

func (b Packed) plain() dense.Mat[float32] { return dense.Of(b.Rows, b.Cols, b.data) }

// eachPanel visits the transpose of a block of B, in pieces that start at its row at.
func (b Packed) eachPanel(i, j, rows, cols int, visit func(at int, transposed dense.Mat[float32])) {
	width := simd.Panel[float32]()
	for at := 0; at < rows; {
		lane := (i + at) % width
		n := min(width-lane, rows-at)
		visit(at, dense.Of(b.Cols, width, b.data[(i+at-lane)*b.Cols:]).Slice(j, j+cols, lane, lane+n))
		at += n
	}
}

// Set copies block to row i and column j.
func (b Packed) Set(i, j int, block dense.Mat[float32]) {
	if !b.inPanels {
		dense.Copy(b.plain().Slice(i, i+block.Rows, j, j+block.Cols), block)
		return
	}
	b.eachPanel(i, j, block.Rows, block.Cols, func(at int, transposed dense.Mat[float32]) {
		dense.Transpose(transposed, block.RowRange(at, at+transposed.Cols))
	})
}

// Get fills block from row i and column j.
func (b Packed) Get(block dense.Mat[float32], i, j int) {
	if !b.inPanels {
		dense.Copy(block, b.plain().Slice(i, i+block.Rows, j, j+block.Cols))
		return
	}
	b.eachPanel(i, j, block.Rows, block.Cols, func(at int, transposed dense.Mat[float32]) {
		dense.Transpose(block.RowRange(at, at+transposed.Cols), transposed)
	})
}

// Gemm sets C to A·Bᵀ for the rows of B from first on, a multiple of simd.Panel, and as many as C has columns.
func (b Packed) Gemm(c, a dense.Mat[float32], first int, mode dense.Mode) {
	if !b.inPanels {
		Gemm(c, a, b.plain().RowRange(first, first+c.Cols), mode|dense.TransB)
		return
	}
	width := simd.Panel[float32]()
	native.BLAS[float32]{}.Gemm(dense.Product[float32]{
		C: c, A: a, B: dense.Of(b.Cols, width, b.data[first*b.Cols:]), Mode: mode, PanelStride: b.Cols * width,
	})
}

// Blocking suggests the size of C for a caller that takes the product of so many rows of A a block at a
// time, down the rows first, and reads each block once while it is in cache. width is a multiple of simd.Panel.
func (b Packed) Blocking(rows int) (height, width int) {
	panel := simd.Panel[float32]()
	if b.inPanels { // strips of A pass over 256 kB of B
		return min(rows, 12), min(512, max(1, (64<<10)/(b.Cols*panel))*panel)
	}
	// OpenBLAS copies both operands in every call, so the block should be large both ways.
	height = min(rows, 512)
	return height, dense.RoundUp(min(8192, (128<<10)/height), panel)
}

// RoundingBound bounds the error of an element of a Serial Gemm, as a fraction of the sum of its terms'
// sizes. It allows for the operands' own rounding, and is twice what the analysis needs.
func (b Packed) RoundingBound() float64 {
	additions := b.Cols // BLAS promises no order of summation
	if b.inPanels {
		additions = native.LongestSum(b.Cols)
	}
	return float64(additions+8) * 0x1p-22
}

// Gemm64 sets C to scale·A·Bᵀ in float64, widening a block of B at a time.
func (b Packed) Gemm64(c, a dense.Mat[float64], scale float64) {
	var arena scratch.Arena
	defer arena.Release()
	step := min(256, max(1, (1<<20)/b.Rows)) // so that the block stays pooled
	height, width := b.Rows, step
	if b.inPanels {
		height, width = step, b.Rows
	}
	wide := dense.Borrow[float64](&arena, height, width)
	c.Clear()
	for j := 0; j < b.Cols; j += step {
		n := min(step, b.Cols-j)
		if !b.inPanels {
			dense.Scale(wide.ColRange(0, n), b.plain().ColRange(j, j+n), scale)
			Gemm(c, a.ColRange(j, j+n), wide.ColRange(0, n), dense.Add|dense.TransB)
			continue
		}
		b.eachPanel(0, j, b.Rows, n, func(at int, transposed dense.Mat[float32]) {
			dense.Scale(wide.ColRange(at, at+transposed.Cols), transposed, scale)
		})
		Gemm(c, a.ColRange(j, j+n), wide.RowRange(0, n), dense.Add)
	}
}
