package randproj

import (
	"math"

	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// gaussian is Rᵀ, packed for multiplication.
type gaussian struct{ linalg.Packed[float32] }

func drawGaussian(s spec) gaussian {
	g, panel := gaussian{linalg.NewPacked[float32](s.In, s.Out)}, simd.Panel[float32]()
	height, run := min(panel, 16), 512 // rows of R and values of each that are drawn before they are turned
	parallel.For(s.Out, height, 2*float64(s.In)*float64(s.Out), func(lo, hi int) {
		drawn := linalg.New[float32](height, run)
		for ; lo < hi; lo += height {
			streams := make([]stream, min(height, hi-lo))
			for r := range streams {
				streams[r] = s.stream(lo + r)
			}
			for i := 0; i < s.In; i += run {
				n := min(run, s.In-i)
				for r := range streams {
					streams[r].normals(drawn.Row(r)[:n])
				}
				at := lo % panel
				linalg.Transpose(g.Panel(lo-at).Slice(i, i+n, at, at+len(streams)), drawn.Slice(0, len(streams), 0, n))
			}
		}
	})
	return g
}

func (g gaussian) scale() float64 { return 1 / math.Sqrt(float64(g.Cols)) }

// widen copies rows of Rᵀ/√k, from row first on, to dst.
func (g gaussian) widen(dst linalg.Mat[float64], first int) {
	for j := 0; j < g.Cols; j += simd.Panel[float32]() {
		panel := g.Panel(j).RowRange(first, first+dst.Rows)
		linalg.Scale(dst.ColRange(j, j+panel.Cols), panel, g.scale())
	}
}

// blockValues bounds the work space, so that it stays pooled.
const blockValues = 1 << 20

func (g gaussian) apply(dst linalg.Mat[float64], x *samples.Matrix) {
	var arena scratch.Arena
	defer arena.Release()
	step := max(1, blockValues/g.Cols)
	if single, ok := samples.Raw[float32](*x); ok {
		sums := linalg.Borrow[float32](&arena, min(step, x.Rows), g.Cols)
		for lo := 0; lo < x.Rows; lo += step {
			hi := min(lo+step, x.Rows)
			linalg.MulPacked(sums.RowRange(0, hi-lo), single.RowRange(lo, hi), g.Packed, 0, 0)
			linalg.Scale(dst.RowRange(lo, hi), sums.RowRange(0, hi-lo), g.scale())
		}
		return
	}
	double, _ := samples.Raw[float64](*x)
	step = min(step, 256)
	wide := linalg.Borrow[float64](&arena, step, g.Cols)
	dst.Clear()
	for lo := 0; lo < x.Cols; lo += step {
		hi := min(lo+step, x.Cols)
		g.widen(wide.RowRange(0, hi-lo), lo)
		linalg.Mul(dst, double.ColRange(lo, hi), wide.RowRange(0, hi-lo), linalg.Add)
	}
}

func (g gaussian) expand(dst linalg.Mat[float64]) {
	wide := linalg.New[float64](64, g.Cols)
	for lo := 0; lo < g.Rows; lo += wide.Rows {
		block := wide.RowRange(0, min(wide.Rows, g.Rows-lo))
		g.widen(block, lo)
		linalg.Transpose(dst.ColRange(lo, lo+block.Rows), block)
	}
}
