// Package samples converts between callers' gonum matrices and our own. It reads known types in place,
// in either precision, and reports bad input with its row and column.
package samples

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/simd"
)

// Matrix is a read-only matrix of float32, of float64 or of sparse rows, a sample to a row. A pointer to one
// is a mat.Matrix, so a package can hand what it has viewed to another's public functions.
type Matrix struct {
	Rows, Cols int
	// ImageRows and ImageCols are the shape of a sample: 1×Cols, unless it came from a stack of images.
	ImageRows, ImageCols int
	Stacked              bool

	ctx    context.Context // or nil
	name   string
	single dense.Mat[float32]
	double dense.Mat[float64]
	sparse dense.Sparse
}

// Of wraps a matrix of ours. Errors call it by name.
func Of[T simd.Float](name string, m dense.Mat[T]) Matrix {
	x := Matrix{Rows: m.Rows, Cols: m.Cols, ImageRows: 1, ImageCols: m.Cols, name: name}
	if simd.Size[T]() == 4 {
		x.single = retyped[float32](m)
	} else {
		x.double = retyped[float64](m)
	}
	return x
}

func retyped[To, From simd.Float](m dense.Mat[From]) dense.Mat[To] {
	return dense.Mat[To]{Rows: m.Rows, Cols: m.Cols, Data: simd.As[To](m.Data), Stride: m.Stride}
}

// Dims, At and T are those of mat.Matrix.
func (x *Matrix) Dims() (rows, cols int) { return x.Rows, x.Cols }
func (x *Matrix) T() mat.Matrix          { return mat.Transpose{Matrix: x} }

func (x *Matrix) At(i, j int) float64 {
	var v [1]float64
	LoadRow(v[:], x, i, j, nil, 1)
	return v[0]
}

// Until returns the matrix with a context. Once that ends, passes over the matrix stop early and leave
// arbitrary results, so whoever makes such a pass checks Err afterwards.
func (x Matrix) Until(ctx context.Context) Matrix {
	x.ctx = ctx
	return x
}

// Context returns the context from Until, or one that never ends.
func (x *Matrix) Context() context.Context { return cmp.Or(x.ctx, context.Background()) }

// Err returns the error of the matrix's context.
func (x *Matrix) Err() error {
	if x.ctx == nil {
		return nil
	}
	return x.ctx.Err()
}

// Flat returns the samples as vectors.
func (x Matrix) Flat() Matrix {
	x.ImageRows, x.ImageCols = 1, x.Cols
	return x
}

// AsOneRow views all the values as a single row, if they are dense and contiguous.
func (x Matrix) AsOneRow() (flat Matrix, ok bool) {
	if x.Single() {
		flat, ok = Of(x.name, dense.Of(1, x.Rows*x.Cols, x.single.Data)), x.single.Stride == x.Cols
	} else {
		flat, ok = Of(x.name, dense.Of(1, x.Rows*x.Cols, x.double.Data)), x.double.Stride == x.Cols
	}
	return flat.Until(x.ctx), ok
}

// RowRange views rows [lo, hi).
func (x Matrix) RowRange(lo, hi int) Matrix {
	switch x.Rows = hi - lo; {
	case x.Single():
		x.single = x.single.RowRange(lo, hi)
	case x.sparse.Starts != nil:
		x.sparse = x.sparse.RowRange(lo, hi)
	default:
		x.double = x.double.RowRange(lo, hi)
	}
	return x
}

// Clone returns a contiguous, dense copy in the same precision.
func (x Matrix) Clone() Matrix {
	if x.Single() {
		x.single = x.single.Clone()
	} else {
		x.double, x.sparse = x.Float64(), dense.Sparse{}
	}
	return x
}

// Float64 returns a contiguous copy in float64.
func (x Matrix) Float64() dense.Mat[float64] {
	m := dense.New[float64](x.Rows, x.Cols)
	Load(m, &x, 0, 0, nil)
	return m
}

// Single reports whether the elements are float32.
func (x Matrix) Single() bool { return x.single.Data != nil }

// Precision is the unit roundoff of float32 if single is set, and otherwise of float64.
func Precision(single bool) float64 {
	if single {
		return 0x1p-24
	}
	return 0x1p-53
}

// Bytes is the size of the elements together.
func (x Matrix) Bytes() float64 {
	if x.Single() {
		return 4 * float64(x.Rows) * float64(x.Cols)
	}
	return 8 * float64(x.Rows) * float64(x.Cols)
}

// Nanos estimates the time of one pass over the matrix, to decide on threads.
func (x Matrix) Nanos() float64 { return x.Bytes() / 30 }

// Raw returns the storage, if it is dense and of precision T.
func Raw[T simd.Float](x Matrix) (m dense.Mat[T], ok bool) {
	switch {
	case x.Single() != (simd.Size[T]() == 4) || x.sparse.Starts != nil:
		return m, false
	case x.Single():
		return retyped[T](x.single), true
	}
	return retyped[T](x.double), true
}

// RowMaxAbs returns the largest magnitude of an element of row i, or NaN unless all are finite.
func (x *Matrix) RowMaxAbs(i int) float64 {
	if x.Single() {
		return simd.MaxAbs(x.single.Row(i))
	}
	if s, ok := x.Sparse(); ok {
		_, values := s.Row(i)
		return simd.MaxAbs(values)
	}
	return simd.MaxAbs(x.double.Row(i))
}

// MaxAbs returns the largest magnitude of an element, or an error that locates the first that is not finite.
func (x Matrix) MaxAbs() (size float64, err error) {
	for i := range x.Rows {
		if size = max(size, x.RowMaxAbs(i)); math.IsNaN(size) {
			return 0, x.locate(i)
		}
	}
	return size, nil
}

// CheckFinite returns an error that locates the first value that is not finite.
func (x Matrix) CheckFinite() (err error) {
	if x.Single() && Finite(x.single) || x.double.Data != nil && Finite(x.double) {
		return nil
	}
	_, err = x.MaxAbs()
	return err
}

// locate returns the error for the first value of row i that is not finite.
func (x *Matrix) locate(i int) error {
	bad := func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
	if s, ok := x.Sparse(); ok {
		columns, values := s.Row(i)
		at := slices.IndexFunc(values, bad)
		return NotFiniteAt(x.name, values[at], i, int(columns[at]))
	}
	row := x.Row(make([]float64, x.Cols), i)
	j := slices.IndexFunc(row, bad)
	return NotFiniteAt(x.name, row[j], i, j)
}

// NotFiniteAt is the error for a NaN or an infinity in the named matrix.
func NotFiniteAt(name string, v float64, row, col int) error {
	return fault.New(fault.ErrNotFinite, "%s holds %v at row %d, column %d", name, v, row, col)
}

// NonFiniteError explains a result that is not finite, or that a pass left unfinished.
func (x Matrix) NonFiniteError() error {
	if err := x.Err(); err != nil {
		return err
	}
	size, err := x.MaxAbs()
	if err == nil {
		err = fault.New(fault.ErrNotFinite, "%s holds values as large as %.3g, and the result overflows; scale it down", x.name, size)
	}
	return err
}
