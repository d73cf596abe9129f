package kernels

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/samples"
)

// CSR is a sparse matrix in compressed sparse rows, with the arrays of SciPy's csr_array. It never changes,
// and is safe for concurrent use. Methods that take an index panic if it is out of range.
type CSR struct{ checked }

type checked = samples.Checked

func (m *CSR) storage() dense.Sparse { return samples.Storage(m.checked) }

// NewCSR returns the rows×cols matrix whose row i has values[p] in column columns[p], for each p from
// starts[i] to starts[i+1]−1. These are SciPy's data, indices and indptr. It copies them. Columns may come
// in any order, but only once in a row.
//
// Errors are ErrEmpty, ErrShape, ErrNotFinite, and ErrTooLarge for 2³¹ rows or columns.
func NewCSR(rows, cols int, starts, columns []int, values []float64) (*CSR, error) {
	switch {
	case rows < 1 || cols < 1:
		return nil, fault.New(ErrEmpty, "the shape is %d×%d", rows, cols)
	case max(rows, cols) > math.MaxInt32:
		return nil, fault.New(ErrTooLarge, "the shape is %d×%d, and each side must be under 2³¹", rows, cols)
	case len(starts) != rows+1:
		return nil, fault.New(ErrShape, "%d starts for %d rows, which need %d", len(starts), rows, rows+1)
	case len(columns) != len(values):
		return nil, fault.New(ErrShape, "%d columns for %d values", len(columns), len(values))
	case starts[0] != 0 || starts[rows] != len(values) || !slices.IsSorted(starts):
		return nil, fault.New(ErrShape, "the starts must rise from 0 to %d, the number of values", len(values))
	}
	s := dense.Sparse{Cols: cols, Starts: slices.Clone(starts), Columns: make([]int32, len(columns)), Values: slices.Clone(values)}
	for i := range rows {
		for at := starts[i]; at < starts[i+1]; at++ {
			if j := columns[at]; j < 0 || j >= cols {
				return nil, fault.New(ErrShape, "row %d has a value in column %d, and the columns are 0 to %d", i, j, cols-1)
			} else if v := values[at]; math.IsNaN(v) || math.IsInf(v, 0) {
				return nil, samples.NotFiniteAt("the matrix", v, i, j)
			}
			s.Columns[at] = int32(columns[at])
		}
	}
	storage, err := samples.Check("the matrix", s)
	if err != nil {
		return nil, err
	}
	return &CSR{storage}, nil
}

// Dims returns the numbers of rows and columns.
func (m *CSR) Dims() (rows, cols int) { return m.storage().Rows(), m.storage().Cols }

// At returns the element at row i and column j.
func (m *CSR) At(i, j int) float64 {
	if j < 0 || j >= m.storage().Cols {
		panic(mat.ErrColAccess)
	}
	columns, values := m.storage().Row(i)
	if at, found := slices.BinarySearch(columns, int32(j)); found {
		return values[at]
	}
	return 0
}

// T returns a transposed view.
func (m *CSR) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// DoRowNonZero calls fn for each value of row i that is not zero, in order of column.
func (m *CSR) DoRowNonZero(i int, fn func(i, j int, v float64)) {
	columns, values := m.storage().Row(i)
	for at, v := range values {
		if v != 0 {
			fn(i, int(columns[at]), v)
		}
	}
}
