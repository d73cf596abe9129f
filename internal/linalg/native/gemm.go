package native

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

func gemm(c, a, b matrix, mode dense.Mode) {
	BLAS[float64]{}.Gemm(dense.Product[float64]{C: c, A: a, B: b, Mode: mode})
}

// kernel multiplies with simd.Tile. Under Upper it also fills the diagonal blocks of simd.SymBlock,
// which the tridiagonal reduction reads.
//
// Each thread packs the B of its own block of C. One copy for all was slower by a tenth to a third on two cores,
// because its cache lines then move between them.
type kernel[T simd.Float] struct{}

func (kernel[T]) Multiply(p dense.Product[T]) {
	// With so few results, transposing B would cost more than the products.
	m, n, k := p.Dims()
	fewResults := m <= 4 || max(m, n) <= 16 && k >= depthStep
	onlyBTransposed := p.Mode&(dense.TransA|dense.TransB) == dense.TransB
	if fewResults && onlyBTransposed {
		viaDots(p)
	} else {
		viaTiles(p)
	}
}

// A block of B, depthStep by simd.Tuning.BlockPanels, stays in the second-level cache while rowStep rows of A
// at a time pass over it.
const (
	depthStep = 256
	rowStep   = 24
)

// LongestSum bounds the additions that a term passes through in a Serial product of the given depth.
func LongestSum(depth int) int { return min(depth, depthStep) + depth/(depthStep/2) }

// worthPacking reports whether a block of the operand spans so much memory that a copy pays, if it is reused.
func worthPacking[T simd.Float](m dense.Mat[T]) bool {
	return min(m.Rows, depthStep)*m.Stride*simd.Size[T]() > 32<<10
}

// viaTiles is the cache-blocked product of Goto's method: it packs a block of B, and sweeps the rows of A over it.
func viaTiles[T simd.Float](p dense.Product[T]) {
	var arena scratch.Arena
	defer arena.Release()
	m, n, k := p.Dims()
	panel := simd.Panel[T]()
	depth, width := dense.EvenStep(k, depthStep, 16), dense.EvenStep(n, simd.Tuned().BlockPanels*panel, panel)
	var packed []T
	if p.PanelStride == 0 && (p.Mode.Has(dense.TransB) || m > rowStep && !p.Mode.Has(dense.Cached) && worthPacking(p.B)) {
		packed = scratch.Take[T](&arena, depth*width)
	}
	blockAt := func(j, k0 int) dense.Product[T] {
		end, rows := min(j+width, n), m
		if p.Mode.Has(dense.Upper) {
			rows = min(m, end)
		}
		return p.Part(0, rows, j, end, k0, min(k0+depth, k))
	}
	var b block[T]
	if p.Mode.Has(dense.TransA) && !p.Mode.Has(dense.Cached) && n > panel && worthPacking(p.A) && !p.A.HasOddStride() {
		b.transposedA = dense.Borrow[T](&arena, 2*rowStep, depth)
	}
	for k0 := 0; k0 < k; k0 += depth {
		for j := 0; j < n; j += width {
			b.Product, b.firstCol, b.add = blockAt(j, k0), j, k0 > 0 || p.Mode.Has(dense.Add|dense.Subtract)
			b.next.C.Cols = 0
			if j+width < n {
				b.next = blockAt(j+width, k0)
			} else if k0+depth < k {
				b.next = blockAt(0, k0+depth)
			}
			if packed != nil {
				b.Product = packPanels(b.Product, packed)
			}
			b.sweep()
			p.Ahead = b.Ahead
		}
	}
}

// packPanels copies op(B) to dst a panel at a time, and returns the product with that copy.
func packPanels[T simd.Float](p dense.Product[T], dst []T) dense.Product[T] {
	_, n, k := p.Dims()
	panel := simd.Panel[T]()
	if p.Mode.Has(dense.TransB) {
		for j := 0; j < n; j += panel {
			simd.Transpose(dst[j*k:], panel, p.B.From(j, 0), p.B.Stride, min(panel, n-j), k)
		}
	} else {
		simd.CopyToPanels(dst, p.B.Data, p.B.Stride, k, n)
	}
	p.B, p.PanelStride, p.Mode = dense.Mat[T]{Rows: k, Cols: n, Data: dst, Stride: panel}, k*panel, p.Mode&^dense.TransB
	return p
}

// viaDots suits a few rows against a transposed B, which is then read once and never copied.
func viaDots[T simd.Float](p dense.Product[T]) {
	var arena scratch.Arena
	defer arena.Release()
	const step, depth = 48, 2048
	dots := scratch.Take[T](&arena, step)
	alpha, _ := p.Scalars()
	if !p.Mode.Has(dense.Add | dense.Subtract) {
		p.C.Clear()
	}
	for j := 0; j < p.C.Cols; j += step {
		dots := dots[:min(step, p.C.Cols-j)]
		for k := 0; k < p.A.Cols; k += depth {
			for i := range p.C.Rows {
				simd.MulVec(dots, p.B.From(j, k), p.B.Stride, p.A.Row(i)[k:min(k+depth, p.A.Cols)])
				sums := p.C.Row(i)[j:]
				for at, dot := range dots {
					sums[at] += alpha * dot
				}
			}
		}
	}
}
