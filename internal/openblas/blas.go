//go:build cgo && !noblas && !purego

package openblas

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/netlib/blas/netlib"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/simd"
)

// BLAS returns the products in one precision. Each is split among our threads, and each part is one
// call, or a few, on one thread.
func BLAS[T simd.Float]() dense.BLAS[T] { return products[T]{} }

type products[T simd.Float] struct{}

func (products[T]) Gemm(p dense.Product[T]) { p.Run(gemmKernel[T]{}) }
func (products[T]) Gemv(p dense.Product[T]) { p.Run(gemvKernel[T]{}) }
func (products[T]) Syrk(p dense.Product[T]) { p.Run(syrkKernel[T]{}) }

// routines are gonum's bindings for one precision, which check every length.
type routines[T simd.Float] struct {
	gemmName, gemvName, syrkName string

	gemm func(tA, tB blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)
	gemv func(tA blas.Transpose, m, n int, alpha T, a []T, lda int, x []T, incX int, beta T, y []T, incY int)
	syrk func(ul blas.Uplo, tA blas.Transpose, n, k int, alpha T, a []T, lda int, beta T, c []T, ldc int)
}

var (
	bindings netlib.Implementation
	single   = routines[float32]{"sgemm", "sgemv", "ssyrk", bindings.Sgemm, bindings.Sgemv, bindings.Ssyrk}
	double   = routines[float64]{"dgemm", "dgemv", "dsyrk", bindings.Dgemm, bindings.Dgemv, bindings.Dsyrk}
)

func routinesOf[T simd.Float]() *routines[T] {
	if r, ok := any(&single).(*routines[T]); ok {
		return r
	}
	return any(&double).(*routines[T])
}

func transpose(yes bool) blas.Transpose {
	if yes {
		return blas.Trans
	}
	return blas.NoTrans
}

type gemmKernel[T simd.Float] struct{}

// triangleBlock is the side up to which a triangle of a product is computed as a whole square.
const triangleBlock = 96

func (g gemmKernel[T]) Multiply(p dense.Product[T]) {
	m, n, k := p.Dims()
	if p.Mode.Has(dense.Upper) && m > triangleBlock {
		// A triangle is two smaller ones and the rectangle between them. OpenBLAS has gemmt only from 0.3.22.
		half := dense.RoundUp(m/2, 16)
		g.Multiply(p.Part(0, half, 0, half, 0, k))
		g.Multiply(p.Part(half, m, half, n, 0, k))
		p = p.Part(0, half, half, n, 0, k)
	}
	gemm(p)
}

func gemm[T simd.Float](p dense.Product[T]) {
	m, n, k := p.Dims()
	alpha, beta := p.Scalars()
	r := routinesOf[T]()
	call(r.gemmName, false, func() {
		r.gemm(transpose(p.Mode.Has(dense.TransA)), transpose(p.Mode.Has(dense.TransB)), m, n, k,
			alpha, p.A.Data, p.A.Stride, p.B.Data, p.B.Stride, beta, p.C.Data, p.C.Stride)
	})
}

// clearUnlessUpdating stands in for β = 0, under which some releases of gemv and syrk keep a NaN that C held.
func clearUnlessUpdating[T simd.Float](p dense.Product[T]) (alpha T) {
	alpha, beta := p.Scalars()
	if beta == 0 {
		p.C.Clear()
	}
	return alpha
}

type gemvKernel[T simd.Float] struct{}

// Multiply computes the one row of C as op(B)ᵀ·x.
func (gemvKernel[T]) Multiply(p dense.Product[T]) {
	alpha, r, step := clearUnlessUpdating(p), routinesOf[T](), 1
	if p.Mode.Has(dense.TransA) {
		step = p.A.Stride
	}
	call(r.gemvName, false, func() {
		r.gemv(transpose(!p.Mode.Has(dense.TransB)), p.B.Rows, p.B.Cols, alpha, p.B.Data, p.B.Stride, p.A.Data, step, 1, p.C.Data, 1)
	})
}

type syrkKernel[T simd.Float] struct{}

// Multiply computes a triangle, and by gemm the rectangle that a thread's block may be or include.
func (syrkKernel[T]) Multiply(p dense.Product[T]) {
	m, n, k := p.Dims()
	if !p.Mode.Has(dense.Upper) {
		gemm(p)
		return
	}
	if n > m {
		gemm(p.Part(0, m, m, n, 0, k))
	}
	alpha, r := clearUnlessUpdating(p.Part(0, m, 0, m, 0, k)), routinesOf[T]()
	call(r.syrkName, false, func() {
		r.syrk(blas.Upper, transpose(p.Mode.Has(dense.TransA)), m, k, alpha, p.A.Data, p.A.Stride, 1, p.C.Data, p.C.Stride)
	})
}
