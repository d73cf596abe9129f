package native

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// panels is a right-hand operand in the layout that the kernel reads without copying: simd.Panel
// columns at a time, each such panel a contiguous matrix.
type panels struct {
	rows int
	data []float64
}

func takePanels(arena *scratch.Arena, rows, cols int) panels {
	return panels{rows, scratch.Take[float64](arena, rows*dense.RoundUp(cols, simd.Panel[float64]()))}
}

// panel views the panel that starts at column j, a multiple of simd.Panel.
func (p panels) panel(j int) matrix {
	return dense.Of(p.rows, simd.Panel[float64](), p.data[j*p.rows:])
}

// pack copies m into the leading columns of p.
func (p panels) pack(m matrix) {
	for j, width := 0, simd.Panel[float64](); j < m.Cols; j += width {
		dense.Copy(p.panel(j), m.ColRange(j, min(j+width, m.Cols)))
	}
}

// unpack fills m from the leading columns of p.
func (p panels) unpack(m matrix) {
	for j, width := 0, simd.Panel[float64](); j < m.Cols; j += width {
		end := min(j+width, m.Cols)
		dense.Copy(m.ColRange(j, end), p.panel(j).ColRange(0, end-j))
	}
}

// packRows copies the given rows of m.
func packRows(arena *scratch.Arena, m matrix, rows []int) panels {
	p, width := takePanels(arena, len(rows), m.Cols), simd.Panel[float64]()
	parallel.For(len(rows), 16, 0.4*float64(len(rows)*m.Cols), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for j, row := 0, m.Row(rows[i]); j < len(row); j += width {
				copy(p.panel(j).Row(i), row[j:])
			}
		}
	})
	return p
}

// times sets C to A·P on the calling goroutine.
func (p panels) times(c, a matrix) {
	b := p.panel(0)
	BLAS[float64]{}.Gemm(dense.Product[float64]{C: c, A: a, B: b, Mode: dense.Serial, PanelStride: b.Rows * b.Cols})
}
