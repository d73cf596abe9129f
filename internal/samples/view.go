package samples

import (
	"reflect"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
)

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

// View reads a caller's matrix, in place if its type is known. It copies any other, by its non-zeros if it
// can list them. It refuses an empty matrix but does not check the values: most callers detect a NaN at no
// cost in their result, and then call NonFiniteError.
func View(name string, m mat.Matrix) (Matrix, error) {
	if err := CheckPresent(name, m); err != nil {
		return Matrix{}, err
	}
	rows, cols := m.Dims()
	var x Matrix
	switch m := m.(type) {
	case *Matrix:
		return *m, nil
	case raw32:
		x = Of(name, Mat32(m.RawMatrix32()))
	case mat.RawMatrixer:
		x = Of(name, dense.Mat[float64](m.RawMatrix()))
	default:
		if x, ok, err := viewSparse(name, m); ok {
			return x, err
		}
		if err := fault.CheckBytes(8*float64(rows)*float64(cols), "a dense copy of "+name, "pass it in batches"); err != nil {
			return Matrix{}, err
		}
		x = copyOf(name, m)
	}
	if images, ok := m.(interface{ Shape() (n, rows, cols int) }); ok {
		_, x.ImageRows, x.ImageCols = images.Shape()
		x.Stacked = true
	}
	return x, nil
}

type raw32 interface{ RawMatrix32() blas32.General }

// copyOf keeps transposed float32 data in float32, so that its rounding error is not mistaken for variance.
func copyOf(name string, m mat.Matrix) Matrix {
	if t, ok := m.(mat.Transpose); ok {
		if single, ok := t.Matrix.(raw32); ok {
			return Of(name, Mat32(single.RawMatrix32()).Transposed())
		}
	}
	return Of(name, dense.Mat[float64](mat.DenseCopyOf(m).RawMatrix()))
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

// Mat32 views gonum's float32 storage as ours.
func Mat32(m blas32.General) dense.Mat[float32] {
	return dense.Mat[float32]{Rows: m.Rows, Cols: m.Cols, Data: m.Data, Stride: m.Stride}
}

// Dense returns a gonum matrix that shares m's storage.
func Dense(m dense.Mat[float64]) *mat.Dense {
	var d mat.Dense
	d.SetRawMatrix(blas64.General(m))
	return &d
}

// Symmetric returns a gonum matrix that shares the storage of m's upper triangle.
func Symmetric(m dense.Mat[float64]) *mat.SymDense {
	if m.Stride != m.Cols {
		m = m.Clone()
	}
	return mat.NewSymDense(m.Rows, m.Data[:m.Rows*m.Rows])
}
