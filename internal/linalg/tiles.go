package linalg

import (
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// A block of B, depthStep by panelStep panels, stays in the second-level cache while rowStep rows of A
// at a time pass over it.
const (
	depthStep = 256
	panelStep = 8
	rowStep   = 24
)

func (p product[T]) viaTiles() {
	var arena scratch.Arena
	defer arena.Release()
	m, n, k, panel := p.c.Rows, p.c.Cols, p.depth(), simd.Panel[T]()
	depth := EvenStep(k, depthStep, 16)
	width := EvenStep(n, panelStep*panel, panel)

	// Copying pays only for operands that are reused and do not already sit close together.
	const near = 32 << 10
	var packedB []T
	if p.panelStride == 0 && (p.mode.has(TransB) || m > rowStep && !p.mode.has(Cached) && depth*p.b.Stride*simd.Size[T]() > near) {
		packedB = scratch.Take[T](&arena, depth*width)
	}
	var turnedA Mat[T]
	if p.mode.has(TransA) && n > panel && depth*p.a.Stride*simd.Size[T]() > near {
		turnedA = Borrow[T](&arena, 2*rowStep, depth)
	}

	for k0 := 0; k0 < k; k0 += depth {
		for j0 := 0; j0 < n; j0 += width {
			j1, k1, rows := min(j0+width, n), min(k0+depth, k), m
			if p.mode.has(Upper) {
				rows = min(m, j1)
			}
			block := p.part(0, rows, j0, j1, k0, k1)
			if packedB != nil {
				block.b, block.panelStride = packPanels(packedB, block.b, p.mode.has(TransB))
				block.mode &^= TransB
			}
			block.sweep(turnedA, j0, k0 > 0 || p.mode.has(Add|Subtract))
		}
	}
}

// EvenStep returns a multiple of unit that cuts n into nearly equal steps of about most or less.
func EvenStep(n, most, unit int) int {
	steps := (n + most - 1) / most
	return RoundUp((n+steps-1)/steps, unit)
}

// sweep passes the rows of A over a block of B whose first column is column j0 of the whole.
func (p product[T]) sweep(turnedA Mat[T], j0 int, add bool) {
	m, n, k, panel, alpha := p.c.Rows, p.c.Cols, p.depth(), simd.Panel[T](), p.alpha()
	step, panelStride, line := rowStep, p.panelStride, 64/simd.Size[T]()
	if turnedA.Data != nil {
		step = turnedA.Rows
	}
	if panelStride == 0 {
		panelStride = panel
	}
	for i := 0; i < m; i += step {
		rows := min(step, m-i)
		a, aRow, aCol := p.a.from(i, 0), p.a.Stride, 1
		if turnedA.Data != nil {
			simd.Transpose(turnedA.Data, turnedA.Stride, p.a.from(0, i), p.a.Stride, k, rows)
			a, aRow = turnedA.Data, turnedA.Stride
		} else if p.mode.has(TransA) {
			a, aRow, aCol = p.a.from(0, i), 1, p.a.Stride
		}
		for j := 0; j < n; j += panel {
			b, cols := p.b.Data[j/panel*panelStride:], min(panel, n-j)
			if !p.mode.has(Upper) || i+rows <= j0+j {
				simd.Tile(rows, cols, k, alpha, a, aRow, aCol, b, p.b.Stride, p.c.from(i, j), p.c.Stride, add)
				continue
			}
			// On the diagonal, each strip of six rows leaves out the cache lines to its left.
			for r := 0; r < rows; r += 6 {
				if skip := max(0, (i+r)/line*line-j0-j); skip < cols {
					simd.Tile(min(6, rows-r), cols-skip, k, alpha, a[r*aRow:], aRow, aCol,
						b[skip:], p.b.Stride, p.c.from(i+r, j+skip), p.c.Stride, add)
				}
			}
		}
	}
}

// packPanels copies B, or its transpose, to dst a panel at a time.
func packPanels[T simd.Float](dst []T, b Mat[T], transposed bool) (packed Mat[T], panelStride int) {
	k, n, panel := b.Rows, b.Cols, simd.Panel[T]()
	if transposed {
		k, n = n, k
		for j := 0; j < n; j += panel {
			simd.Transpose(dst[j*k:], panel, b.from(j, 0), b.Stride, min(panel, n-j), k)
		}
	} else {
		for i := range k {
			row := b.Row(i)
			for j := 0; j < n; j += panel {
				copy(dst[j*k+i*panel:][:panel], row[j:])
			}
		}
	}
	return Mat[T]{k, n, dst, panel}, k * panel
}

// viaDots suits a few rows against a transposed B, which is then read once and never copied.
func (p product[T]) viaDots() {
	var arena scratch.Arena
	defer arena.Release()
	const step, depth = 48, 2048
	dots, alpha := scratch.Take[T](&arena, step), p.alpha()
	if !p.mode.has(Add | Subtract) {
		p.c.Clear()
	}
	for j := 0; j < p.c.Cols; j += step {
		dots := dots[:min(step, p.c.Cols-j)]
		for k := 0; k < p.a.Cols; k += depth {
			for i := range p.c.Rows {
				simd.MulVec(dots, p.b.from(j, k), p.b.Stride, p.a.Row(i)[k:min(k+depth, p.a.Cols)])
				sums := p.c.Row(i)[j:]
				for at, dot := range dots {
					sums[at] += alpha * dot
				}
			}
		}
	}
}

// Packed is a right-hand operand laid out once for many products.
type Packed[T simd.Float] struct {
	Rows, Cols int
	data       []T
}

// NewPacked returns a matrix of zeros.
func NewPacked[T simd.Float](rows, cols int) Packed[T] {
	return Packed[T]{rows, cols, scratch.Make[T](rows * RoundUp(cols, simd.Panel[T]()))}
}

// Panel views the panel that starts at column j, a multiple of simd.Panel.
func (b Packed[T]) Panel(j int) Mat[T] {
	panel := simd.Panel[T]()
	return Mat[T]{b.Rows, min(panel, b.Cols-j), b.data[j*b.Rows:], panel}
}

// RoundingBound32 bounds the error of a float32 MulPacked of the given depth, as a share of the sum of
// the terms' sizes. It allows for the operands' own rounding, and is twice what the analysis needs.
func RoundingBound32(depth int) float64 {
	return float64(min(depth, depthStep)+depth/(depthStep/2)+8) * 0x1p-22
}

// MulPacked is Mul with columns of B from j on, a multiple of simd.Panel, and as many as C has.
func MulPacked[T simd.Float](c, a Mat[T], b Packed[T], j int, mode Mode) {
	product[T]{c, a, b.Panel(j), mode, b.Rows * simd.Panel[T]()}.run()
}
