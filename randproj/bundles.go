package randproj

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// loadBundles transposes columns [j, j+n) of x into one bundle each (see simd.Bundle), padded with zeros.
func loadBundles[T simd.Float](bundles []T, x dense.Mat[T], j, n int) {
	width, have := simd.Bundle[T](), min(n, x.Cols-j)
	if x.Rows < width || have < n {
		clear(bundles[:n*width])
	}
	simd.Transpose(bundles, width, x.Data[j:], x.Stride, x.Rows, have)
}

// storeBundles transposes one bundle for each output into the rows of dst, times scale.
func storeBundles[T simd.Float](dst dense.Mat[float64], bundles []T, scale float64, arena *scratch.Arena) {
	width := simd.Bundle[T]()
	rows := dense.Borrow[T](arena, width, dst.Cols)
	dense.Transpose(rows, dense.Of(dst.Cols, width, bundles))
	dense.Scale(dst, rows.RowRange(0, dst.Rows), scale)
}
