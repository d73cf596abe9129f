package gabor

import (
	"sync"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// pool adds a tile's part of the averages to the features of one scale. maps holds the tile's magnitudes,
// one orientation under another. A pooling square can straddle two tiles, so they add under the lock.
//
// It averages down the columns, transposes, and averages again, so that both passes run on vectors.
func (b *Bank) pool(features []float32, maps dense.Mat[float32], t tile, lock *sync.Mutex) {
	var arena scratch.Arena
	defer arena.Release()
	side, n := b.params.Pool, maps.Rows/t.down.kept
	top, rows := t.down.squares(side)
	left, cols := t.across.squares(side)
	shorter, transposed := dense.Borrow[float32](&arena, n*rows, maps.Cols), dense.Borrow[float32](&arena, maps.Cols, n*rows)
	for mu := range n {
		t.down.average(shorter.RowRange(mu*rows, (mu+1)*rows), maps.RowRange(mu*t.down.kept, (mu+1)*t.down.kept), side, b.down)
	}
	dense.Transpose(transposed, shorter)
	narrower := dense.Borrow[float32](&arena, cols, n*rows)
	t.across.average(narrower, transposed, side, b.across)

	_, height, width := b.Shape()
	whole := dense.Of(n*height, width, features)
	if t.down.kept == b.down && t.across.kept == b.across {
		dense.Transpose(whole, narrower)
		return
	}
	averages := shorter.ColRange(0, cols)
	dense.Transpose(averages, narrower)
	lock.Lock()
	defer lock.Unlock()
	for i := range averages.Rows {
		sums := whole.Row(i/rows*height + top + i%rows)[left:]
		for j, v := range averages.Row(i) {
			sums[j] += v
		}
	}
}

// squares returns the first of the pooling squares that the window overlaps, and their number.
func (w window) squares(side int) (first, count int) {
	return w.first / side, ceilDiv(w.first+w.kept, side) - w.first/side
}

// one, with strides of zero, is a row of ones, so that simd.Tile sums rows.
var one = []float32{1}

// average sets each row of dst to the window's contribution to the mean of one pooling square. src has a row for
// each of the window's pixels, and total is the length of the whole response along this axis.
func (w window) average(dst, src dense.Mat[float32], side, total int) {
	panel := simd.Panel[float32]()
	for i := range dst.Rows {
		start := (w.first/side + i) * side
		lo, hi := max(start-w.first, 0), min(start+side-w.first, w.kept)
		weight := 1 / float32(min(side, total-start))
		for j := 0; j < dst.Cols; j += panel {
			simd.Tile(1, min(panel, dst.Cols-j), hi-lo, weight, one, 0, 0, src.From(lo, j), src.Stride, dst.Row(i)[j:], 0, false)
		}
	}
}
