package samples

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/simd"
)

// OfSparse wraps a sparse matrix in which each row's columns rise. Errors call it by name.
func OfSparse(name string, s dense.Sparse) Matrix {
	return Matrix{Rows: s.Rows(), Cols: s.Cols, ImageRows: 1, ImageCols: s.Cols, name: name, sparse: s}
}

// Sparse returns the storage, if it is sparse.
func (x *Matrix) Sparse() (dense.Sparse, bool) { return x.sparse, x.sparse.Starts != nil }

// viewSparse reads a matrix by its non-zeros, if it or its transpose can list them. From about one
// non-zero in eight values, the dense routines are the faster, so it then makes a dense copy.
func viewSparse(name string, m mat.Matrix) (x Matrix, ok bool, err error) {
	t, transposed := m.(mat.Transpose)
	if transposed {
		m = t.Matrix
	}
	lister, ok := m.(mat.RowNonZeroDoer)
	if !ok {
		return x, false, nil
	}
	rows, cols := m.Dims()
	s, err := compress(name, lister, rows, cols)
	if err != nil {
		return x, true, err
	}
	if transposed {
		s = s.Transposed()
	}
	if x = OfSparse(name, s); 8*float64(s.Entries()) > float64(rows)*float64(cols) {
		x = Of(name, x.Float64())
	}
	return x, true, nil
}

// Checked is sparse storage whose columns are in range and in order. A type that embeds it is read in place.
type Checked struct{ storage dense.Sparse }

func (c Checked) sparseRows() dense.Sparse { return c.storage }

// Check sorts storage whose columns are in range, and refuses a row that has two entries in one column.
func Check(name string, s dense.Sparse) (Checked, error) { return Checked{s}, sortColumns(name, s) }

// Storage returns what was checked.
func Storage(c Checked) dense.Sparse { return c.storage }

func compress(name string, m mat.RowNonZeroDoer, rows, cols int) (dense.Sparse, error) {
	if own, ok := m.(interface{ sparseRows() dense.Sparse }); ok {
		return own.sparseRows(), nil
	}
	if max(rows, cols) > math.MaxInt32 {
		return dense.Sparse{}, fault.New(fault.ErrTooLarge, "%s is %d×%d, and a sparse matrix may have under 2³¹ rows and columns", name, rows, cols)
	}
	s := dense.Sparse{Cols: cols, Starts: make([]int, 1, rows+1)}
	var err error
	add := func(i, j int, v float64) {
		if j < 0 || j >= cols {
			err = fault.New(fault.ErrShape, "%s has %d columns, and lists a value at row %d, column %d", name, cols, i, j)
		}
		s.Columns, s.Values = append(s.Columns, int32(j)), append(s.Values, v)
	}
	for i := 0; i < rows && err == nil; i++ {
		m.DoRowNonZero(i, add)
		s.Starts = append(s.Starts, len(s.Values))
	}
	if err != nil {
		return s, err
	}
	return s, sortColumns(name, s)
}

func sortColumns(name string, s dense.Sparse) error {
	for i := range s.Rows() {
		columns, values := s.Row(i)
		if !slices.IsSorted(columns) {
			sort.Sort(byColumn{columns, values})
		}
		for at := 1; at < len(columns); at++ {
			if columns[at] == columns[at-1] {
				return fault.New(fault.ErrShape, "%s has two values at row %d, column %d; add them up first", name, i, columns[at])
			}
		}
	}
	return nil
}

type byColumn struct {
	columns []int32
	values  []float64
}

func (r byColumn) Len() int           { return len(r.columns) }
func (r byColumn) Less(i, j int) bool { return r.columns[i] < r.columns[j] }
func (r byColumn) Swap(i, j int) {
	r.columns[i], r.columns[j], r.values[i], r.values[j] = r.columns[j], r.columns[i], r.values[j], r.values[i]
}

// loadSparseRow is LoadRow for sparse storage.
func loadSparseRow[T simd.Float](dst []T, s dense.Sparse, i, j int, mean []float64, scale float64) {
	if mean == nil {
		clear(dst)
	} else {
		simd.Scale(dst, mean[:len(dst)], -scale)
	}
	columns, values := s.Row(i)
	for at, _ := slices.BinarySearch(columns, int32(j)); at < len(columns) && int(columns[at]) < j+len(dst); at++ {
		to, v := int(columns[at])-j, values[at]
		if mean != nil {
			v -= mean[to]
		}
		dst[to] = T(v * scale)
	}
}
