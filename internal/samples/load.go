package samples

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// LoadRow fills dst with (x − mean)·scale from row i, starting at column j. mean lines up with dst, or is nil.
func LoadRow[T simd.Float](dst []T, x *Matrix, i, j int, mean []float64, scale float64) {
	if x.Single() {
		simd.Center(dst, x.single.Row(i)[j:j+len(dst)], mean, scale)
	} else if x.sparse.Starts != nil {
		loadSparseRow(dst, x.sparse, i, j, mean, scale)
	} else {
		simd.Center(dst, x.double.Row(i)[j:j+len(dst)], mean, scale)
	}
}

// Load fills dst with the block at row i and column j, minus mean, which spans a whole row or is nil.
func Load[T simd.Float](dst dense.Mat[T], x *Matrix, i, j int, mean []float64) {
	if mean != nil {
		mean = mean[j:]
	}
	for r := range dst.Rows {
		if r+rowsAhead < dst.Rows {
			x.prefetch(i+r+rowsAhead, j, dst.Cols)
		}
		LoadRow(dst.Row(r), x, i+r, j, mean, 1)
	}
}

// rowsAhead covers the latency of memory with blocks of a few hundred columns.
const rowsAhead = 4

// prefetch asks for n values of row i from column j on, if they are a short part of a long row,
// which the hardware prefetcher would miss.
func (x *Matrix) prefetch(i, j, n int) {
	switch {
	case n > 1024 || 2*n > x.Cols || i >= x.Rows:
	case x.Single():
		simd.Prefetch(x.single.Row(i)[j : j+n])
	case x.double.Data != nil:
		simd.Prefetch(x.double.Row(i)[j : j+n])
	}
}

// Ahead describes a block for prefetching. It may run past the matrix.
func (x *Matrix) Ahead(i, j, rows, cols int) simd.Ahead {
	i, j = min(i, x.Rows), min(j, x.Cols)
	i1, j1 := min(i+rows, x.Rows), min(j+cols, x.Cols)
	if x.Single() {
		return x.single.Slice(i, i1, j, j1).Ahead()
	}
	return x.double.Slice(i, i1, j, j1).Ahead()
}

// AheadOfRows is Ahead for as many of the rows as follow each other in memory.
func (x *Matrix) AheadOfRows(rows []int) simd.Ahead {
	n := 1
	for n < len(rows) && rows[n] == rows[0]+n {
		n++
	}
	return x.Ahead(rows[0], 0, n, x.Cols)
}

// Spare returns a buffer for Block, which is empty unless the matrix needs converting.
func Spare[T simd.Float](arena *scratch.Arena, x *Matrix, rows, cols int) dense.Mat[T] {
	if _, ok := Raw[T](*x); ok {
		return dense.Mat[T]{Rows: rows, Cols: cols}
	}
	return dense.Borrow[T](arena, rows, cols)
}

// Block returns the block at row i and column j with the shape of spare: in place where its precision
// allows, and otherwise copied into spare.
func Block[T simd.Float](spare dense.Mat[T], x *Matrix, i, j int) dense.Mat[T] {
	if m, ok := Raw[T](*x); ok {
		return m.Slice(i, i+spare.Rows, j, j+spare.Cols)
	}
	Load(spare, x, i, j, nil)
	return spare
}

// Row is Block for one whole row. spare may be nil when the matrix is dense float64.
func (x *Matrix) Row(spare []float64, i int) []float64 {
	if x.double.Data != nil {
		return x.double.Row(i)
	}
	LoadRow(spare[:x.Cols], x, i, 0, nil, 1)
	return spare[:x.Cols]
}
