package subspace

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
)

// This file has the forms of gram, combine and project that read sparse samples by their non-zeros. They
// multiply first and take the mean away afterwards.

// sparseGram sums over the pairs of non-zeros in each column. Columns that are over an eighth full go through
// the dense routine instead. That is faster, and the rest have too small a mean for centring to cancel.
func sparseGram(x *samples.Matrix, rows dense.Sparse, mean, scales []float64) dense.Mat[float64] {
	n, columns := x.Rows, rows.Transposed()
	var full []int
	for j := range x.Cols {
		if _, values := columns.Row(j); 8*len(values) > n {
			full = append(full, j)
		}
	}
	// Each column's products are weighted by its squared scale, and those of a full one by zero.
	weights, fullScales := slices.Repeat([]float64{1}, x.Cols), slices.Repeat([]float64{1}, len(full))
	if scales != nil {
		simd.Multiply(weights, scales, scales)
	}
	filled := dense.New[float64](n, len(full))
	for at, j := range full {
		indices, values := columns.Row(j)
		for e, i := range indices {
			filled.Row(int(i))[at] = values[e]
		}
		fullScales[at], weights[j] = math.Sqrt(weights[j]), 0
	}
	var fullMean []float64
	if mean != nil {
		fullMean = make([]float64, len(full))
	}
	g := gram(new(samples.Of("", filled).Until(x.Context())), fullMean, fullScales)

	// Centre by (xᵢ − m)·(xⱼ − m) = xᵢ·xⱼ − xᵢ·m − xⱼ·m + m·m.
	alongMean, meanSquare := dense.New[float64](n, 1), 0.0
	if mean != nil {
		copy(mean, x.Mean())
		weighted := make([]float64, x.Cols)
		simd.Multiply(weighted, weights, mean)
		dense.SparseMul(alongMean, rows, dense.Of(x.Cols, 1, weighted), 0)
		meanSquare = simd.Dot(weighted, mean)
		for at, j := range full {
			mean[j] = fullMean[at]
		}
	}
	parallel.For(n, 1, float64(n*n+20*rows.Entries()), func(lo, hi int) {
		for i := lo; i < hi && x.Err() == nil; i++ {
			sums := g.Row(i)
			indices, values := rows.Row(i)
			for at, j := range indices {
				if weight := weights[j] * values[at]; weight != 0 {
					others, otherValues := columns.Row(int(j))
					for e, other := range others {
						sums[other] += weight * otherValues[e]
					}
				}
			}
			for other, along := range alongMean.Data {
				sums[other] += meanSquare - along - alongMean.Data[i]
			}
		}
	})
	return g
}

// sparseCombine sets out to weights·(x − mean).
func sparseCombine(out, weights dense.Mat[float64], x dense.Sparse, mean []float64) {
	const strip = 32 // directions at a time, which bounds the work space
	columns, transposed := x.Transposed(), dense.New[float64](x.Cols, min(strip, out.Rows))
	for lo := 0; lo < out.Rows; lo += strip {
		hi := min(lo+strip, out.Rows)
		dense.SparseMul(transposed.ColRange(0, hi-lo), columns, weights.RowRange(lo, hi).Transposed(), 0)
		dense.ParallelTranspose(out.RowRange(lo, hi), transposed.ColRange(0, hi-lo))
	}
	for i := 0; mean != nil && i < out.Rows; i++ {
		simd.Accumulate(out.Row(i), mean, -floats.Sum(weights.Row(i)))
	}
}

// sparseProject sets out to x·basisᵀ − meanScores. It applies one direction to many samples at a time, so that
// the direction stays in cache.
func sparseProject[T simd.Float](out dense.Mat[float64], x dense.Sparse, basis dense.Mat[T], meanScores []float64) {
	const height = 4096
	groups := (out.Rows + height - 1) / height
	parallel.For(groups*out.Cols, 1, 2*float64(x.Entries()+x.Rows())*float64(out.Cols), func(task, end int) {
		for ; task < end; task++ {
			first, j := task/out.Cols*height, task%out.Cols
			direction := basis.Row(j)
			for i := first; i < min(first+height, out.Rows); i++ {
				columns, values := x.Row(i)
				sum := -meanScores[j]
				for at, column := range columns {
					sum += values[at] * float64(direction[column])
				}
				out.Row(i)[j] = sum
			}
		}
	})
}
