package linalg

import (
	"math"
	"math/rand/v2"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// krylov is an orthonormal basis V, a vector to a row, with A·V[:size] = V[:size+block]ᵀ·H.
type krylov struct {
	Lanczos
	basis, h dense.Mat[float64]
	size     int
	coupled  int // in exact arithmetic, A·(the newest block) is orthogonal to the vectors before this one
	random   *rand.Rand
}

// newKrylov starts from a random block, with room for maxSize vectors and the block after them.
func newKrylov(arena *scratch.Arena, l Lanczos, maxSize int) krylov {
	b := l.Block
	v := krylov{
		Lanczos: l,
		basis:   dense.Borrow[float64](arena, maxSize+b, l.Order),
		h:       dense.Borrow[float64](arena, maxSize+b, maxSize+b),
		random:  rand.New(rand.NewPCG(1, 1)),
	}
	v.basis.RowRange(0, b).Clear() // orthonormalize replaces rows of zeros by random ones
	v.orthonormalize(dense.Borrow[float64](arena, b, b))
	v.h.Clear()
	return v
}

// ritzVectors returns the first n Ritz vectors, one to a row, given the eigenpairs of H.
func (v *krylov) ritzVectors(ritz Eigen, n int) dense.Mat[float64] {
	rows := dense.New[float64](n, v.Order)
	Gemm(rows, ritz.Vectors.ColRange(0, n), v.basis.RowRange(0, v.size), dense.TransA)
	return rows
}

// residuals returns ‖Av − λv‖ for each Ritz vector, given by its coordinates in a column.
func (v *krylov) residuals(coordinates, coupling dense.Mat[float64]) []float64 {
	parts, norms := dense.New[float64](coordinates.Cols, v.Block), make([]float64, coordinates.Cols)
	Gemm(parts, coordinates.RowRange(v.size-v.Block, v.size), coupling, dense.TransA|dense.TransB)
	for i := range norms {
		norms[i] = math.Sqrt(simd.Dot(parts.Row(i), parts.Row(i)))
	}
	return norms
}

func maxAbs(m dense.Mat[float64]) (size float64) {
	for i := range m.Rows {
		size = max(size, simd.MaxAbs(m.Row(i)))
	}
	return size
}

// extend applies the operator to the newest block, and orthonormalises the result to give the next block.
// It fills the newest block's columns of H, and returns the part of them that belongs to the next block.
func (v *krylov) extend() (coupling dense.Mat[float64]) {
	first := v.size
	v.size += v.Block
	v.Apply(v.basis.RowRange(v.size, v.size+v.Block), v.basis.RowRange(first, v.size))
	columns := v.h.Slice(0, v.size+v.Block, first, v.size)
	v.orthonormalize(columns)
	v.coupled = first
	return columns.RowRange(v.size, v.size+v.Block)
}

// orthonormalize makes the block W after the basis orthonormal, and orthogonal to the basis, by block
// Gram–Schmidt. It sets the coefficients C so that the old W is Cᵀ times the basis and the new W. The first
// pass projects out only the vectors from v.coupled on. Full passes repeat while one shrinks a row to under
// 0.7 ≈ 1/√2 of its length (the criterion of Daniel, Gragg, Kaufman and Stewart).
func (v *krylov) orthonormalize(coefficients dense.Mat[float64]) {
	var arena scratch.Arena
	defer arena.Release()
	b, m := v.Block, v.size
	w, triangle := v.basis.RowRange(m, m+b), coefficients.RowRange(m, m+b)
	overlaps, factor, product := dense.Borrow[float64](&arena, m, b), dense.Borrow[float64](&arena, b, b), dense.Borrow[float64](&arena, b, b)
	coefficients.Clear()
	triangle.AddDiagonal(1)
	for pass, from := 0, v.coupled; ; pass, from = pass+1, 0 {
		against, overlaps := v.basis.RowRange(from, m), overlaps.RowRange(from, m)
		Gemm(overlaps, against, w, dense.TransB)
		Gemm(w, overlaps, against, dense.TransA|dense.Subtract)
		Gemm(coefficients.RowRange(from, m), overlaps, triangle, dense.Add)
		least := v.factorRows(w, factor)
		Gemm(product, factor, triangle, 0)
		dense.Copy(triangle, product)
		if pass > 0 && !(least < 0.7) || pass > 8 {
			return
		}
	}
}

// factorRows is modified Gram–Schmidt: it overwrites W with orthonormal rows Q, sets the upper triangular R
// of W = RᵀQ, and returns R's least diagonal element. A row that vanishes is replaced by a random one.
func (v *krylov) factorRows(w, r dense.Mat[float64]) (least float64) {
	r.Clear()
	least = math.Inf(1)
	for j := range w.Rows {
		row := w.Row(j)
		for i := range j {
			r.Row(i)[j] = simd.Dot(w.Row(i), row)
			simd.Accumulate(row, w.Row(i), -r.At(i, j))
		}
		if length := math.Sqrt(simd.Dot(row, row)); length < 1e-140 {
			for i := range row {
				row[i] = v.random.Float64() - 0.5
			}
			Normalize(row)
		} else {
			r.Row(j)[j] = length
			simd.Scale(row, row, 1/length)
		}
		least = min(least, r.At(j, j))
	}
	return least
}

// restart is the thick restart: it shrinks the basis to the Ritz vectors and the next block.
func (v *krylov) restart(ritz Eigen) {
	var arena scratch.Arena
	defer arena.Release()
	keep := len(ritz.Values)
	kept := dense.Borrow[float64](&arena, keep, v.Order)
	Gemm(kept, ritz.Vectors, v.basis.RowRange(0, v.size), dense.TransA)
	dense.Copy(v.basis, kept)
	dense.Copy(v.basis.RowRange(keep, keep+v.Block), v.basis.RowRange(v.size, v.size+v.Block))
	v.h.Clear()
	for i, value := range ritz.Values {
		v.h.Row(i)[i] = value
	}
	v.size, v.coupled = keep, 0
}
