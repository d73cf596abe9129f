package native

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// kernel multiplies with simd.Tile. Under Upper it also fills the diagonal blocks of simd.SymBlock,
// which the tridiagonal reduction reads.
type kernel[T simd.Float] struct{}

func (kernel[T]) Multiply(p dense.Product[T]) {
	// With so few results, transposing B would cost more than the products.
	m, n, k := p.Dims()
	if few := m <= 4 || max(m, n) <= 16 && k >= depthStep; few && p.Mode&(dense.TransA|dense.TransB) == dense.TransB {
		viaDots(p)
	} else {
		viaTiles(p)
	}
}

func gemm(c, a, b matrix, mode dense.Mode) {
	BLAS[float64]{}.Gemm(dense.Product[float64]{C: c, A: a, B: b, Mode: mode})
}

// A block of B, depthStep by panelStep panels, stays in the second-level cache while rowStep rows of A
// at a time pass over it.
const (
	depthStep = 256
	panelStep = 8
	rowStep   = 24
)

// LongestSum bounds the additions that a term passes through in a Serial product of the given depth.
func LongestSum(depth int) int { return min(depth, depthStep) + depth/(depthStep/2) }

func viaTiles[T simd.Float](p dense.Product[T]) {
	var arena scratch.Arena
	defer arena.Release()
	m, n, k := p.Dims()
	panel := simd.Panel[T]()
	depth := dense.EvenStep(k, depthStep, 16)
	width := dense.EvenStep(n, panelStep*panel, panel)

	// Copying pays only for operands that are reused and do not already sit close together.
	const near = 32 << 10
	var packedB []T
	if p.PanelStride == 0 && (p.Mode.Has(dense.TransB) || m > rowStep && !p.Mode.Has(dense.Cached) && depth*p.B.Stride*simd.Size[T]() > near) {
		packedB = scratch.Take[T](&arena, depth*width)
	}
	var transposedA dense.Mat[T]
	if p.Mode.Has(dense.TransA) && n > panel && depth*p.A.Stride*simd.Size[T]() > near {
		transposedA = dense.Borrow[T](&arena, 2*rowStep, depth)
	}

	for k0 := 0; k0 < k; k0 += depth {
		for j0 := 0; j0 < n; j0 += width {
			j1, k1, rows := min(j0+width, n), min(k0+depth, k), m
			if p.Mode.Has(dense.Upper) {
				rows = min(m, j1)
			}
			block := p.Part(0, rows, j0, j1, k0, k1)
			if packedB != nil {
				block.B, block.PanelStride = packPanels(packedB, block.B, p.Mode.Has(dense.TransB))
				block.Mode &^= dense.TransB
			}
			sweep(block, transposedA, j0, k0 > 0 || p.Mode.Has(dense.Add|dense.Subtract))
		}
	}
}

// sweep passes the rows of A over a block of B whose first column is column j0 of the whole.
func sweep[T simd.Float](p dense.Product[T], transposedA dense.Mat[T], j0 int, add bool) {
	m, n, k := p.Dims()
	alpha, _ := p.Scalars()
	panel := simd.Panel[T]()
	step, panelStride, line := rowStep, p.PanelStride, 64/simd.Size[T]()
	if transposedA.Data != nil {
		step = transposedA.Rows
	}
	if panelStride == 0 {
		panelStride = panel
	}
	for i := 0; i < m; i += step {
		rows := min(step, m-i)
		a, aRow, aCol := p.A.From(i, 0), p.A.Stride, 1
		if transposedA.Data != nil {
			simd.Transpose(transposedA.Data, transposedA.Stride, p.A.From(0, i), p.A.Stride, k, rows)
			a, aRow = transposedA.Data, transposedA.Stride
		} else if p.Mode.Has(dense.TransA) {
			a, aRow, aCol = p.A.From(0, i), 1, p.A.Stride
		}
		for j := 0; j < n; j += panel {
			b, cols := p.B.Data[j/panel*panelStride:], min(panel, n-j)
			if !p.Mode.Has(dense.Upper) || i+rows <= j0+j {
				simd.Tile(rows, cols, k, alpha, a, aRow, aCol, b, p.B.Stride, p.C.From(i, j), p.C.Stride, add)
				continue
			}
			// On the diagonal, each strip of six rows leaves out the cache lines to its left.
			for r := 0; r < rows; r += 6 {
				if skip := max(0, (i+r)/line*line-j0-j); skip < cols {
					simd.Tile(min(6, rows-r), cols-skip, k, alpha, a[r*aRow:], aRow, aCol,
						b[skip:], p.B.Stride, p.C.From(i+r, j+skip), p.C.Stride, add)
				}
			}
		}
	}
}

// packPanels copies B, or its transpose, to dst a panel at a time.
func packPanels[T simd.Float](dst []T, b dense.Mat[T], transposed bool) (packed dense.Mat[T], panelStride int) {
	k, n, panel := b.Rows, b.Cols, simd.Panel[T]()
	if transposed {
		k, n = n, k
		for j := 0; j < n; j += panel {
			simd.Transpose(dst[j*k:], panel, b.From(j, 0), b.Stride, min(panel, n-j), k)
		}
	} else {
		for i := range k {
			row := b.Row(i)
			for j := 0; j < n; j += panel {
				copy(dst[j*k+i*panel:][:panel], row[j:])
			}
		}
	}
	return dense.Mat[T]{Rows: k, Cols: n, Data: dst, Stride: panel}, k * panel
}

// viaDots suits a few rows against a transposed B, which is then read once and never copied.
func viaDots[T simd.Float](p dense.Product[T]) {
	var arena scratch.Arena
	defer arena.Release()
	const step, depth = 48, 2048
	dots := scratch.Take[T](&arena, step)
	alpha, _ := p.Scalars()
	if !p.Mode.Has(dense.Add | dense.Subtract) {
		p.C.Clear()
	}
	for j := 0; j < p.C.Cols; j += step {
		dots := dots[:min(step, p.C.Cols-j)]
		for k := 0; k < p.A.Cols; k += depth {
			for i := range p.C.Rows {
				simd.MulVec(dots, p.B.From(j, k), p.B.Stride, p.A.Row(i)[k:min(k+depth, p.A.Cols)])
				sums := p.C.Row(i)[j:]
				for at, dot := range dots {
					sums[at] += alpha * dot
				}
			}
		}
	}
}
