package linalg

import (
	"math"

	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Epsilon is the spacing of float64 at 1.
const Epsilon = 0x1p-52

const (
	// pivotBlock is the side of the diagonal blocks that are factored and inverted by scalar code.
	pivotBlock = 12
	// solveBlock is the side of the largest triangle that is solved without splitting it.
	solveBlock = 288
)

// Cholesky replaces the upper triangle of A by U, where A = UᵀU, and spoils the lower. It fails at the
// first pivot that keeps no more than the share tolerance of its diagonal element, and returns that
// pivot's index, or −1 on success.
func Cholesky(a Mat[float64], tolerance float64) (failed int) {
	var arena scratch.Arena
	defer arena.Release()
	floors := scratch.Take[float64](&arena, a.Rows)
	for i := range floors {
		floors[i] = max(0, tolerance*a.At(i, i))
	}
	return factor(a, floors)
}

func halve(n int) int { return RoundUp(n/2, min(2*pivotBlock, RoundUp(n/4, pivotBlock))) }

func factor(a Mat[float64], floors []float64) (failed int) {
	n := a.Rows
	if n <= pivotBlock {
		return factorSmall(a, floors)
	}
	h := halve(n)
	top, side, bottom := a.Slice(0, h, 0, h), a.Slice(0, h, h, n), a.Slice(h, n, h, n)
	if failed := factor(top, floors); failed >= 0 {
		return failed
	}
	SolveLower(top, side)
	Mul(bottom, side, side, TransA|Subtract|Upper)
	if failed := factor(bottom, floors[h:]); failed >= 0 {
		return h + failed
	}
	return -1
}

func factorSmall(a Mat[float64], floors []float64) (failed int) {
	for i := range a.Rows {
		row := a.Row(i)
		if !(row[i] > floors[i]) {
			return i
		}
		scale := 1 / math.Sqrt(row[i])
		for j := i; j < len(row); j++ {
			row[j] *= scale
		}
		for r := i + 1; r < len(row); r++ {
			below, x := a.Row(r), row[r]
			for j := r; j < len(row); j++ {
				below[j] -= x * row[j]
			}
		}
	}
	return -1
}

// invertUpper sets dst to the inverse of the small upper triangle of u, with zeros below.
func invertUpper(dst, u Mat[float64]) {
	for i := u.Rows - 1; i >= 0; i-- {
		row, coefficients := dst.Row(i), u.Row(i)
		clear(row)
		scale := 1 / coefficients[i]
		row[i] = scale
		for r := i + 1; r < len(row); r++ {
			x, solved := coefficients[r]*scale, dst.Row(r)
			for j := r; j < len(row); j++ {
				row[j] -= x * solved[j]
			}
		}
	}
}

// SolveLower replaces B by U⁻ᵀB, for the upper triangle U of u.
func SolveLower(u, b Mat[float64]) { solveLower(u, b, false) }

// solveLower leaves out what lies below the diagonal of the result, if upperOnly is set.
func solveLower(u, b Mat[float64], upperOnly bool) {
	n := u.Rows
	if n <= solveBlock {
		substitute(u, b, true, upperOnly)
		return
	}
	h, first := halve(n), 0
	if upperOnly {
		first = h
	}
	solveLower(u.Slice(0, h, 0, h), b.RowRange(0, h), upperOnly)
	rest := b.Slice(h, n, first, b.Cols)
	mode := TransA | Subtract
	if upperOnly {
		mode |= Upper
	}
	Mul(rest, u.Slice(0, h, h, n), b.Slice(0, h, first, b.Cols), mode)
	solveLower(u.Slice(h, n, h, n), rest, upperOnly)
}

// SolveUpper replaces B by U⁻¹B, for the upper triangle U of u.
func SolveUpper(u, b Mat[float64]) {
	n := u.Rows
	if n <= solveBlock {
		substitute(u, b, false, false)
		return
	}
	h := halve(n)
	SolveUpper(u.Slice(h, n, h, n), b.RowRange(h, n))
	Mul(b.RowRange(0, h), u.Slice(0, h, h, n), b.RowRange(h, n), Subtract)
	SolveUpper(u.Slice(0, h, 0, h), b.RowRange(0, h))
}

// substitute solves a panel of columns at a time, with tiles alone: each block of rows loses what the
// solved ones contribute, and is then multiplied by the inverse of its diagonal block.
func substitute(u, b Mat[float64], forward, upperOnly bool) {
	var arena scratch.Arena
	defer arena.Release()
	n, panel := u.Rows, simd.Panel[float64]()
	inverses := Of(n, pivotBlock, scratch.Take[float64](&arena, n*pivotBlock))
	for i := 0; i < n; i += pivotBlock {
		end := min(i+pivotBlock, n)
		invertUpper(inverses.Slice(i, end, 0, end-i), u.Slice(i, end, i, end))
	}
	parallel.For(b.Cols, panel, Nanos[float64](n, b.Cols, n), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		x := Of(n, panel, scratch.Take[float64](&arena, n*panel))
		for j := lo; j < hi; j += panel {
			cols, rows := min(panel, hi-j), n
			if upperOnly {
				rows = min(n, j+cols)
			}
			for step := 0; step < rows; step += pivotBlock {
				i, aRow, aCol := step, 1, pivotBlock
				if !forward {
					i, aRow, aCol = RoundUp(n, pivotBlock)-pivotBlock-step, pivotBlock, 1
				}
				m := min(pivotBlock, rows-i)
				if forward {
					simd.Tile(m, cols, i, -1, u.from(0, i), 1, u.Stride, x.Data, panel, b.from(i, j), b.Stride, true)
				} else {
					simd.Tile(m, cols, n-i-m, -1, u.from(i, i+m), u.Stride, 1, x.from(i+m, 0), panel, b.from(i, j), b.Stride, true)
				}
				simd.Tile(m, cols, m, 1, inverses.from(i, 0), aRow, aCol, b.from(i, j), b.Stride, x.from(i, 0), panel, false)
				for r := i; r < i+m; r++ {
					copy(b.from(r, j)[:cols], x.Row(r))
				}
			}
		}
	})
}
