package linalg

import (
	"github.com/facekern/facekern/internal/openblas"
	"github.com/facekern/facekern/internal/simd"
)

// heavySide is the least side from which OpenBLAS earns back the call and its copies of both operands.
func heavySide() int {
	if simd.Vectorized() {
		return 384
	}
	return 4
}

func (p product[T]) suitsOpenBLAS() bool {
	return openblas.Linked && p.panelStride == 0 &&
		min(p.c.Rows, p.c.Cols, p.depth()) >= heavySide() &&
		max(p.c.Rows, p.depth(), p.a.Stride, p.b.Stride, p.c.Stride) <= openblas.MaxSide
}

func (p product[T]) viaOpenBLAS() {
	m, n, k := p.c.Rows, p.c.Cols, p.depth()
	if p.mode.has(Upper) && m > 2*rowStep {
		// A triangle is two smaller ones and the rectangle between them.
		half := RoundUp(m/2, simd.SymBlock)
		p.part(0, half, 0, half, 0, k).serial()
		p.part(half, m, half, n, 0, k).serial()
		p = p.part(0, half, half, n, 0, k)
	}
	var beta T
	if p.mode.has(Add | Subtract) {
		beta = 1
	}
	openblas.Gemm(p.mode.has(TransA), p.mode.has(TransB), p.c.Rows, p.c.Cols, k,
		p.alpha(), p.a.Data, p.a.Stride, p.b.Data, p.b.Stride, beta, p.c.Data, p.c.Stride)
}

// suitsLAPACK reports whether dsyevd beats our solver for k of n eigenpairs. With vector routines it never
// does. Without them it does unless few pairs are wanted, since it always finds them all.
func suitsLAPACK(n, k int) bool {
	return openblas.Linked && !simd.Vectorized() && n >= 32 && 8*k >= n
}

func eigenViaLAPACK(a Mat[float64], k int) (values []float64, vectors Mat[float64], ok bool) {
	n := a.Rows
	all := make([]float64, n)
	if !openblas.Syevd(n, a.Data, a.Stride, all) {
		return nil, Mat[float64]{}, false
	}
	values, vectors = make([]float64, k), New[float64](n, k)
	for j := range values {
		values[j] = all[n-1-j]
	}
	for i := range n {
		from, to := a.Row(i), vectors.Row(i)
		for j := range to {
			to[j] = from[n-1-j]
		}
	}
	return values, vectors, true
}
