package samples

import (
	"sync/atomic"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/simd"
)

// Output readies a caller's destination for a result of cols columns for each row of x. An empty
// destination is sized to fit.
func Output(dst *mat.Dense, x Matrix, cols int) (dense.Mat[float64], error) {
	if dst == nil {
		return dense.Mat[float64]{}, fault.New(fault.ErrEmpty, "the destination is nil")
	}
	if dst.IsEmpty() {
		if err := CheckResult[float64](x.Rows, cols); err != nil {
			return dense.Mat[float64]{}, err
		}
		*dst = *Dense(dense.New[float64](x.Rows, cols))
	}
	out := dense.Mat[float64](dst.RawMatrix())
	return out, CheckOutput(out, x, cols)
}

// CheckResult refuses to allocate a result that could not fit in memory.
func CheckResult[T simd.Float](rows, cols int) error {
	return fault.CheckBytes(float64(rows)*float64(cols)*float64(simd.Size[T]()), "the result", "transform the samples in batches")
}

// CheckOutput refuses a destination of the wrong shape, or one that would overwrite the input.
func CheckOutput[T simd.Float](out dense.Mat[T], x Matrix, cols int) error {
	if out.Rows != x.Rows || out.Cols != cols {
		return fault.New(fault.ErrShape, "the destination is %d×%d where %d×%d is needed", out.Rows, out.Cols, x.Rows, cols)
	}
	if in, ok := Raw[T](x); ok && overlap(in, out) {
		return fault.New(fault.ErrShape, "the destination shares memory with %s", x.name)
	}
	return nil
}

func overlap[T simd.Float](a, b dense.Mat[T]) bool {
	address := func(m dense.Mat[T], i, j int) uintptr { return uintptr(unsafe.Pointer(&m.Row(i)[j])) }
	return address(a, 0, 0) <= address(b, b.Rows-1, b.Cols-1) && address(b, 0, 0) <= address(a, a.Rows-1, a.Cols-1)
}

// Finite reports whether no element of m is NaN or infinite.
func Finite[T simd.Float](m dense.Mat[T]) bool {
	nanos := 0.1 * float64(m.Rows) * float64(m.Cols) * min(4, simd.Slowdown())
	if parallel.Parts(m.Rows, nanos) == 1 {
		return finite(m)
	}
	var failed atomic.Bool
	parallel.For(m.Rows, 1, nanos, func(lo, hi int) {
		if !finite(m.RowRange(lo, hi)) {
			failed.Store(true)
		}
	})
	return !failed.Load()
}

func finite[T simd.Float](m dense.Mat[T]) bool {
	if m.Stride == m.Cols {
		return simd.Finite(m.Data[:m.Rows*m.Cols])
	}
	for i := range m.Rows {
		if !simd.Finite(m.Row(i)) {
			return false
		}
	}
	return true
}

// Fresh calls fill with an empty destination, and returns the result.
func Fresh(fill func(dst *mat.Dense, x mat.Matrix) error, x mat.Matrix) (*mat.Dense, error) {
	var dst mat.Dense
	if err := fill(&dst, x); err != nil {
		return nil, err
	}
	return &dst, nil
}
