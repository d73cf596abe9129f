package dense

import (
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/simd"
)

// Sparse is a matrix in compressed sparse rows. Row i has its entries from Starts[i] to Starts[i+1], and
// every column is below Cols.
type Sparse struct {
	Cols    int
	Starts  []int
	Columns []int32
	Values  []float64
}

// Rows returns the number of rows.
func (s Sparse) Rows() int { return max(0, len(s.Starts)-1) }

// Entries returns the number of stored values.
func (s Sparse) Entries() int { return s.Starts[s.Rows()] - s.Starts[0] }

// Row returns the entries of row i.
func (s Sparse) Row(i int) (columns []int32, values []float64) {
	return s.Columns[s.Starts[i]:s.Starts[i+1]], s.Values[s.Starts[i]:s.Starts[i+1]]
}

// RowRange views rows [lo, hi).
func (s Sparse) RowRange(lo, hi int) Sparse {
	s.Starts = s.Starts[lo : hi+1]
	return s
}

// Transposed returns a copy of the transpose, in which each row's columns rise.
func (s Sparse) Transposed() Sparse {
	t := Sparse{s.Rows(), make([]int, s.Cols+2), make([]int32, s.Entries()), make([]float64, s.Entries())}
	for _, j := range s.Columns[s.Starts[0]:s.Starts[s.Rows()]] {
		t.Starts[j+2]++
	}
	for j := 2; j < len(t.Starts); j++ {
		t.Starts[j] += t.Starts[j-1]
	}
	for i := range s.Rows() {
		columns, values := s.Row(i)
		for at, j := range columns {
			to := &t.Starts[j+1]
			t.Columns[*to], t.Values[*to] = int32(i), values[at]
			*to++
		}
	}
	t.Starts = t.Starts[:s.Cols+1]
	return t
}

// SparseMul sets C to S·B, under a mode of Add and Serial. B has a row for each column of S.
func SparseMul[T simd.Float](c Mat[float64], s Sparse, b Mat[T], mode Mode) {
	if b.Rows < s.Cols {
		panic("dense: a sparse product with too few rows")
	}
	rows := func(lo, hi int) { sparseTiles(c.RowRange(lo, hi), s.RowRange(lo, hi), b, mode.Has(Add), false) }
	if mode.Has(Serial) {
		rows(0, s.Rows())
		return
	}
	parallel.For(s.Rows(), 1, float64(s.Entries()+s.Rows())*(0.5+float64(c.Cols)/16)*simd.Slowdown(), rows)
}

// SparseSolve overwrites X with (I − S)⁻¹X, for an S that is strictly lower triangular, or strictly upper.
func SparseSolve(x Mat[float64], s Sparse, upper bool) { sparseTiles(x, s, x, true, upper) }

func sparseTiles[T simd.Float](c Mat[float64], s Sparse, b Mat[T], add, backward bool) {
	for j, panel := 0, simd.Panel[float64](); j < c.Cols; j += panel {
		simd.SparseTile(min(panel, c.Cols-j), s.Starts, s.Columns, s.Values, b.From(0, j), b.Stride, c.From(0, j), c.Stride, add, backward)
	}
}
