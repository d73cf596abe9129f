package randproj

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
)

// gaussian is R, packed for multiplication.
type gaussian struct{ linalg.Packed }

// R is drawn and read in blocks that stay in the first-level cache while they are transposed.
const blockRows, blockCols = 16, 512

func drawGaussian(s spec) gaussian {
	g := gaussian{linalg.NewPacked(s.Out, s.In)}
	parallel.For(s.Out, blockRows, 2*float64(s.In)*float64(s.Out), func(lo, hi int) {
		drawn := dense.New[float32](blockRows, blockCols)
		for ; lo < hi; lo += blockRows {
			streams := make([]stream, min(blockRows, hi-lo))
			for r := range streams {
				streams[r] = s.stream(lo + r)
			}
			for i := 0; i < s.In; i += blockCols {
				block := drawn.Slice(0, len(streams), 0, min(blockCols, s.In-i))
				for r := range streams {
					streams[r].normals(block.Row(r))
				}
				g.Set(lo, i, block)
			}
		}
	})
	return g
}

func (g gaussian) scale() float64 { return 1 / math.Sqrt(float64(g.Rows)) }

// blockValues bounds the work space, so that it stays pooled.
const blockValues = 1 << 20

func (g gaussian) apply(dst dense.Mat[float64], x *samples.Matrix) {
	if double, ok := samples.Raw[float64](*x); ok {
		g.Gemm64(dst, double, g.scale())
		return
	}
	var arena scratch.Arena
	defer arena.Release()
	single, _ := samples.Raw[float32](*x)
	step := max(1, blockValues/g.Rows)
	sums := dense.Borrow[float32](&arena, min(step, x.Rows), g.Rows)
	for lo := 0; lo < x.Rows; lo += step {
		hi := min(lo+step, x.Rows)
		g.Gemm(sums.RowRange(0, hi-lo), single.RowRange(lo, hi), 0, 0)
		dense.Scale(dst.RowRange(lo, hi), sums.RowRange(0, hi-lo), g.scale())
	}
}

func (g gaussian) expand(dst dense.Mat[float64]) {
	read := dense.New[float32](blockRows, blockCols)
	for i := 0; i < g.Rows; i += blockRows {
		for j := 0; j < g.Cols; j += blockCols {
			block := read.Slice(0, min(blockRows, g.Rows-i), 0, min(blockCols, g.Cols-j))
			g.Get(block, i, j)
			dense.Scale(dst.Slice(i, i+block.Rows, j, j+block.Cols), block, g.scale())
		}
	}
}
