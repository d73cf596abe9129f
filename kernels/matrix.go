package kernels

import (
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/internal/wire"
)

// storage returns data, or zeros if it is nil, once it is known to fit the shape.
func storage[T simd.Float](data []T, shape ...int) ([]T, error) {
	n := 1.0
	for _, side := range shape {
		n *= float64(side)
	}
	switch {
	case slices.Min(shape) == 0 && len(data) == 0:
		return nil, fault.New(ErrEmpty, "the shape is %v", shape)
	case data == nil && slices.Min(shape) > 0:
		if err := fault.CheckBytes(n*float64(simd.Size[T]()), "the matrix", "work in batches"); err != nil {
			return nil, err
		}
		return scratch.Make[T](int(n)), nil
	case !wire.Fills(len(data), shape...):
		return nil, fault.New(ErrShape, "%d values cannot fill the shape %v", len(data), shape)
	}
	return slices.Clip(data), nil
}

// Dense32 is a row-major float32 matrix. Methods that take an index panic if it is out of range.
type Dense32 struct {
	rows, cols int
	data       []float32
	err        error
}

// NewDense32 returns a rows×cols matrix that shares data, or holds zeros if data is nil. If the data
// does not fit, the matrix is empty, and Err and every function that is given it return the reason.
func NewDense32(rows, cols int, data []float32) *Dense32 {
	data, err := storage(data, rows, cols)
	if err != nil {
		return &Dense32{err: err}
	}
	return &Dense32{rows: rows, cols: cols, data: data}
}

// Err returns the reason that NewDense32 failed, or nil.
func (m *Dense32) Err() error { return m.err }

// Dims returns the numbers of rows and columns.
func (m *Dense32) Dims() (rows, cols int) { return m.rows, m.cols }

// At returns the element at row i and column j.
func (m *Dense32) At(i, j int) float64 { return float64(m.Row(i)[j]) }

// T returns a transposed view.
func (m *Dense32) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// Row returns row i, sharing the matrix's storage.
func (m *Dense32) Row(i int) []float32 { return m.span(i, i+1) }

// Slice returns rows lo to hi−1, sharing the matrix's storage.
func (m *Dense32) Slice(lo, hi int) *Dense32 {
	return NewDense32(hi-lo, m.cols, m.span(lo, hi))
}

func (m *Dense32) span(lo, hi int) []float32 { return slices.Clip(m.data[lo*m.cols : hi*m.cols]) }

// RawMatrix32 returns the storage.
func (m *Dense32) RawMatrix32() blas32.General {
	return blas32.General{Rows: m.rows, Cols: m.cols, Data: m.data, Stride: m.cols}
}

// Stack is n images of one size, each row-major. As a [mat.Matrix] it has one image in each row.
// Methods that take an index panic if it is out of range.
type Stack struct {
	n, rows, cols int
	data          []float64
	err           error
}

// NewStack returns n images of rows×cols that share data, or are black if data is nil. If the data
// does not fit, the stack is empty, and Err and every function that is given it return the reason.
func NewStack(n, rows, cols int, data []float64) *Stack {
	data, err := storage(data, n, rows, cols)
	if err != nil {
		return &Stack{err: err}
	}
	return &Stack{n: n, rows: rows, cols: cols, data: data}
}

// Err returns the reason that NewStack failed, or nil.
func (s *Stack) Err() error { return s.err }

// Shape returns the number of images and their size.
func (s *Stack) Shape() (n, rows, cols int) { return s.n, s.rows, s.cols }

// Dims returns the number of images and the number of pixels in each.
func (s *Stack) Dims() (n, pixels int) { return s.n, s.rows * s.cols }

// At returns pixel j of image i.
func (s *Stack) At(i, j int) float64 { return s.Row(i)[j] }

// T returns a transposed view, with one image in each column.
func (s *Stack) T() mat.Matrix { return mat.Transpose{Matrix: s} }

// Row returns the pixels of image i, sharing the stack's storage.
func (s *Stack) Row(i int) []float64 { return s.span(i, i+1) }

// Image returns image i as a rows×cols matrix, sharing the stack's storage.
func (s *Stack) Image(i int) *mat.Dense { return mat.NewDense(s.rows, s.cols, s.Row(i)) }

// Slice returns images lo to hi−1, sharing the stack's storage.
func (s *Stack) Slice(lo, hi int) *Stack { return NewStack(hi-lo, s.rows, s.cols, s.span(lo, hi)) }

// Select returns a copy of the given images, in that order.
func (s *Stack) Select(images []int) *Stack {
	chosen := NewStack(len(images), s.rows, s.cols, nil)
	for to := range chosen.n {
		copy(chosen.Row(to), s.Row(images[to]))
	}
	return chosen
}

func (s *Stack) span(lo, hi int) []float64 {
	return slices.Clip(s.data[lo*s.rows*s.cols : hi*s.rows*s.cols])
}

// RawMatrix returns the storage.
func (s *Stack) RawMatrix() blas64.General {
	return blas64.General{Rows: s.n, Cols: s.rows * s.cols, Data: s.data, Stride: s.rows * s.cols}
}
