// Package samples is the door through which callers' matrices come in and results go out. It reads
// known types in place, in either precision, and turns bad input into errors that say where.
package samples

import (
	"math"
	"reflect"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Matrix is a read-only matrix in one precision or the other, a sample to a row.
type Matrix struct {
	Rows, Cols int
	// ImageRows and ImageCols are the shape of a sample: 1×Cols, unless it came from a stack of images.
	ImageRows, ImageCols int

	name   string
	single linalg.Mat[float32]
	double linalg.Mat[float64]
}

// Of wraps a matrix of ours. Errors call it by name.
func Of[T simd.Float](name string, m linalg.Mat[T]) Matrix {
	x := Matrix{Rows: m.Rows, Cols: m.Cols, ImageRows: 1, ImageCols: m.Cols, name: name}
	if simd.Size[T]() == 4 {
		x.single = retyped[float32](m)
	} else {
		x.double = retyped[float64](m)
	}
	return x
}

func retyped[To, From simd.Float](m linalg.Mat[From]) linalg.Mat[To] {
	return linalg.Mat[To]{Rows: m.Rows, Cols: m.Cols, Data: simd.As[To](m.Data), Stride: m.Stride}
}

// CheckPresent refuses a matrix that is nil, empty, or failed to be built.
func CheckPresent(name string, m mat.Matrix) error {
	if t, ok := m.(mat.Transpose); ok {
		return CheckPresent(name, t.Matrix)
	}
	if v := reflect.ValueOf(m); m == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return fault.New(fault.ErrEmpty, "%s is nil", name)
	}
	if built, ok := m.(interface{ Err() error }); ok && built.Err() != nil {
		return built.Err()
	}
	if rows, cols := m.Dims(); rows <= 0 || cols <= 0 {
		return fault.New(fault.ErrEmpty, "%s is %d×%d", name, rows, cols)
	}
	return nil
}

// View reads a caller's matrix, copying only types whose storage it does not know. It refuses an empty
// one, but leaves the values unchecked: most callers learn of a NaN for free, from their result.
func View(name string, m mat.Matrix) (Matrix, error) {
	if err := CheckPresent(name, m); err != nil {
		return Matrix{}, err
	}
	rows, cols := m.Dims()
	var x Matrix
	switch m := m.(type) {
	case raw32:
		x = Of(name, Mat32(m.RawMatrix32()))
	case mat.RawMatrixer:
		x = Of(name, linalg.Mat[float64](m.RawMatrix()))
	default:
		if err := fault.CheckBytes(8*float64(rows)*float64(cols), "a dense copy of "+name, "pass it in batches"); err != nil {
			return Matrix{}, err
		}
		x = copyOf(name, m)
	}
	if images, ok := m.(interface{ Shape() (n, rows, cols int) }); ok {
		_, x.ImageRows, x.ImageCols = images.Shape()
	}
	return x, nil
}

type raw32 interface{ RawMatrix32() blas32.General }

// copyOf keeps transposed float32 data in float32, or its rounding would pass for variation.
func copyOf(name string, m mat.Matrix) Matrix {
	if t, ok := m.(mat.Transpose); ok {
		if single, ok := t.Matrix.(raw32); ok {
			return Of(name, Mat32(single.RawMatrix32()).Transposed())
		}
	}
	return Of(name, linalg.Mat[float64](mat.DenseCopyOf(m).RawMatrix()))
}

// ViewWidth is View for a matrix that must have the given number of columns.
func ViewWidth(name string, m mat.Matrix, cols int) (Matrix, error) {
	x, err := View(name, m)
	if err == nil && x.Cols != cols {
		err = fault.New(fault.ErrShape, "%s has %d columns where %d are needed", name, x.Cols, cols)
	}
	return x, err
}

// ViewImages is View for images of the given size: a stack of them, or any matrix with one to a row.
func ViewImages(m mat.Matrix, rows, cols int) (Matrix, error) {
	x, err := View("images", m)
	if err == nil && (x.Cols != rows*cols || x.ImageRows != 1 && x.ImageRows != rows) {
		err = fault.New(fault.ErrShape, "images are %d×%d where %d×%d are needed", x.ImageRows, x.ImageCols, rows, cols)
	}
	x.ImageRows, x.ImageCols = rows, cols
	return x, err
}

// Flat returns the samples as vectors.
func (x Matrix) Flat() Matrix {
	x.ImageRows, x.ImageCols = 1, x.Cols
	return x
}

// RowRange views rows [lo, hi).
func (x Matrix) RowRange(lo, hi int) Matrix {
	if x.Rows = hi - lo; x.Single() {
		x.single = x.single.RowRange(lo, hi)
	} else {
		x.double = x.double.RowRange(lo, hi)
	}
	return x
}

// Clone returns a contiguous copy in the same precision.
func (x Matrix) Clone() Matrix {
	if x.Single() {
		x.single = x.single.Clone()
	} else {
		x.double = x.double.Clone()
	}
	return x
}

// Float64 returns a contiguous copy in float64.
func (x Matrix) Float64() linalg.Mat[float64] {
	m := linalg.New[float64](x.Rows, x.Cols)
	Load(m, &x, 0, 0, nil)
	return m
}

// Single reports whether the elements are float32.
func (x Matrix) Single() bool { return x.single.Data != nil }

// Precision is the relative rounding error of stored values.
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

// Raw returns the storage, if it is of precision T.
func Raw[T simd.Float](x Matrix) (m linalg.Mat[T], ok bool) {
	switch {
	case x.Single() != (simd.Size[T]() == 4):
		return m, false
	case x.Single():
		return retyped[T](x.single), true
	}
	return retyped[T](x.double), true
}

// LoadRow fills dst with (x − mean)·scale from row i, starting at column j. mean lines up with dst, or is nil.
func LoadRow[T simd.Float](dst []T, x *Matrix, i, j int, mean []float64, scale float64) {
	if x.Single() {
		simd.Center(dst, x.single.Row(i)[j:j+len(dst)], mean, scale)
	} else {
		simd.Center(dst, x.double.Row(i)[j:j+len(dst)], mean, scale)
	}
}

// Load fills dst with the block at row i and column j, less mean, which spans a whole row or is nil.
func Load[T simd.Float](dst linalg.Mat[T], x *Matrix, i, j int, mean []float64) {
	if mean != nil {
		mean = mean[j:]
	}
	for r := range dst.Rows {
		LoadRow(dst.Row(r), x, i+r, j, mean, 1)
	}
}

// Spare returns room for Block, which is empty unless the matrix needs converting.
func Spare[T simd.Float](arena *scratch.Arena, x *Matrix, rows, cols int) linalg.Mat[T] {
	if _, ok := Raw[T](*x); ok {
		return linalg.Mat[T]{Rows: rows, Cols: cols}
	}
	return linalg.Borrow[T](arena, rows, cols)
}

// Block returns the block at row i and column j with the shape of spare: in place where its precision
// allows, and otherwise copied into spare.
func Block[T simd.Float](spare linalg.Mat[T], x *Matrix, i, j int) linalg.Mat[T] {
	if m, ok := Raw[T](*x); ok {
		return m.Slice(i, i+spare.Rows, j, j+spare.Cols)
	}
	Load(spare, x, i, j, nil)
	return spare
}

// Row is Block for one whole row. spare may be nil when the matrix is float64.
func (x *Matrix) Row(spare []float64, i int) []float64 {
	if !x.Single() {
		return x.double.Row(i)
	}
	LoadRow(spare[:x.Cols], x, i, 0, nil, 1)
	return spare[:x.Cols]
}

// RowMaxAbs returns the largest size of an element of row i, or NaN unless all are finite.
func (x *Matrix) RowMaxAbs(i int) float64 {
	if x.Single() {
		return simd.MaxAbs(x.single.Row(i))
	}
	return simd.MaxAbs(x.double.Row(i))
}

// MaxAbs returns the largest size of an element, or an error that locates the first that is not finite.
func (x Matrix) MaxAbs() (size float64, err error) {
	for i := range x.Rows {
		if size = max(size, x.RowMaxAbs(i)); math.IsNaN(size) {
			for j, v := range x.Row(make([]float64, x.Cols), i) {
				if math.IsNaN(v) || math.IsInf(v, 0) {
					return 0, fault.New(fault.ErrNotFinite, "%s holds %v at row %d, column %d", x.name, v, i, j)
				}
			}
		}
	}
	return size, nil
}

// Blame explains a result that is not finite.
func (x Matrix) Blame() error {
	size, err := x.MaxAbs()
	if err == nil {
		err = fault.New(fault.ErrNotFinite, "%s holds values as large as %.3g, and the result overflows; scale it down", x.name, size)
	}
	return err
}

// MeanOf fills mean for the columns from j on. It sums differences from the first row, so that a
// constant column comes out exact and centres to zeros.
func (x *Matrix) MeanOf(mean []float64, j int) {
	if clear(mean); x.Single() { // float64 sums such a column exactly as it is
		for i := range x.Rows {
			simd.Accumulate(mean, x.single.Row(i)[j:j+len(mean)], 1)
		}
		for at := range mean {
			mean[at] /= float64(x.Rows)
		}
		return
	}
	var arena scratch.Arena
	defer arena.Release()
	first, difference := scratch.Take[float64](&arena, len(mean)), scratch.Take[float64](&arena, len(mean))
	LoadRow(first, x, 0, j, nil, 1)
	for i := 1; i < x.Rows; i++ {
		LoadRow(difference, x, i, j, first, 1)
		simd.Accumulate(mean, difference, 1/float64(x.Rows))
	}
	simd.Accumulate(mean, first, 1)
}

// Mean returns the mean of the rows.
func (x Matrix) Mean() []float64 {
	mean := make([]float64, x.Cols)
	parallel.For(x.Cols, 512, x.Nanos(), func(lo, hi int) { x.MeanOf(mean[lo:hi], lo) })
	return mean
}

// Mat32 views gonum's float32 storage as ours.
func Mat32(m blas32.General) linalg.Mat[float32] {
	return linalg.Mat[float32]{Rows: m.Rows, Cols: m.Cols, Data: m.Data, Stride: m.Stride}
}

// Dense returns a gonum matrix that shares m's storage.
func Dense(m linalg.Mat[float64]) *mat.Dense {
	var d mat.Dense
	d.SetRawMatrix(blas64.General(m))
	return &d
}

// Symmetric returns a gonum matrix that shares the storage of m's upper triangle.
func Symmetric(m linalg.Mat[float64]) *mat.SymDense {
	if m.Stride != m.Cols {
		m = m.Clone()
	}
	return mat.NewSymDense(m.Rows, m.Data[:m.Rows*m.Rows])
}
