package native

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// sygst overwrites the upper triangle of A with that of C = U⁻ᵀAU⁻¹, by the recursive form of LAPACK's
// dsygst. With Y = U₁₁⁻ᵀA₁₂ − ½C₁₁U₁₂,
//
//	C₁₂ = (Y − ½C₁₁U₁₂)·U₂₂⁻¹    and    U₂₂ᵀC₂₂U₂₂ = A₂₂ − YᵀU₁₂ − U₁₂ᵀY.
//
// Each block is built on the symmetric C₁₁ that is returned. Two plain triangular solves would give a C
// that is not quite symmetric, and keeping one triangle of that loses digits when U is ill-conditioned.
func sygst(a, u matrix) {
	if a.Rows <= scalarOrder {
		sygs2(a, u)
		return
	}
	h := splitPoint(a.Rows)
	a11, a12, a22 := quarters(a, h)
	u11, u12, u22 := quarters(u, h)
	sygst(a11, u11)
	trsm(u11, a12, dense.TransA)

	var arena scratch.Arena
	defer arena.Release()
	cu, transposed := dense.Borrow[float64](&arena, h, a12.Cols), a.Slice(h, a.Rows, 0, h)
	subtractHalf := func(lo, hi int) {
		for i := lo; i < hi; i++ {
			simd.Accumulate(a12.Row(i), cu.Row(i), -0.5)
		}
	}
	a11.Mirror()
	gemm(cu, a11, u12, 0)
	parallel.For(h, 1, 0.3*float64(h*cu.Cols), subtractHalf)
	gemm(a22, a12, u12, dense.TransA|dense.Subtract|dense.Upper)
	gemm(a22, u12, a12, dense.TransA|dense.Subtract|dense.Upper)
	parallel.For(h, 1, 0.3*float64(h*cu.Cols), subtractHalf)

	dense.ParallelTranspose(transposed, a12)
	trsm(u22, transposed, dense.TransA)
	dense.ParallelTranspose(a12, transposed)
	sygst(a22, u22)
}

// sygs2 is the same recurrence with a C₁₁ of one element, as in LAPACK's dsygs2.
func sygs2(a, u matrix) {
	var reciprocals [scalarOrder]float64
	for k := range a.Rows {
		reciprocals[k] = 1 / u.At(k, k)
	}
	for k := range a.Rows {
		y, uk := a.Row(k), u.Row(k)
		y[k] = y[k] * reciprocals[k] * reciprocals[k]
		half := y[k] / 2
		for j := k + 1; j < len(y); j++ {
			y[j] = y[j]*reciprocals[k] - half*uk[j]
		}
		for i := k + 1; i < len(y); i++ {
			row, yi, ui := a.Row(i), y[i], uk[i]
			for j := i; j < len(y); j++ {
				row[j] -= yi*uk[j] + ui*y[j]
			}
		}
		for j := k + 1; j < len(y); j++ {
			y[j] -= half * uk[j]
		}
		for i := k + 1; i < len(y); i++ {
			row, solved := u.Row(i), y[i]*reciprocals[i]
			y[i] = solved
			for j := i + 1; j < len(y); j++ {
				y[j] -= solved * row[j]
			}
		}
	}
}
