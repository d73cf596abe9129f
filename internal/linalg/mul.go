package linalg

import (
	"math"

	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Mode is a set of options for a product.
type Mode uint8

const (
	// TransA and TransB use the transpose of that operand.
	TransA Mode = 1 << iota
	TransB
	// Add and Subtract update C, where the default replaces it.
	Add
	Subtract
	// Upper asks for the upper triangle of C and its diagonal blocks of simd.SymBlock. The rest of C
	// ends up arbitrary.
	Upper
	// Serial keeps to the calling goroutine, for callers that are already parallel.
	Serial
	// Cached says that B has just been written to borrowed space, so copying it again would gain nothing.
	Cached
)

func (m Mode) has(any Mode) bool { return m&any != 0 }

// product is C = op(A)·op(B) under a mode.
type product[T simd.Float] struct {
	c, a, b Mat[T]
	mode    Mode
	// panelStride, if not zero, says that b is packed and how far apart its panels are.
	panelStride int
}

// Mul sets C to A·B, as changed by the mode. C shares no memory with A or B.
func Mul[T simd.Float](c, a, b Mat[T], mode Mode) { product[T]{c: c, a: a, b: b, mode: mode}.run() }

// Nanos estimates the time of an m×k by k×n product on one processor, to decide on threads.
func Nanos[T simd.Float](m, n, k int) float64 {
	// A thin product waits for memory, not arithmetic.
	nanos := float64(m+3) * float64(n+3) * float64(k) * float64(simd.Size[T]()) / 400
	if !simd.Vectorized() {
		return 16 * nanos
	}
	return nanos
}

func (p product[T]) depth() int {
	if p.mode.has(TransA) {
		return p.a.Rows
	}
	return p.a.Cols
}

// part is the product for rows [i0, i1) and columns [j0, j1) of C, summed over [k0, k1).
func (p product[T]) part(i0, i1, j0, j1, k0, k1 int) product[T] {
	p.c = p.c.Slice(i0, i1, j0, j1)
	if p.mode.has(TransA) {
		p.a = p.a.Slice(k0, k1, i0, i1)
	} else {
		p.a = p.a.Slice(i0, i1, k0, k1)
	}
	switch {
	case p.panelStride != 0:
		p.b.Data = p.b.from(k0, j0/simd.Panel[T]()*p.panelStride)
	case p.mode.has(TransB):
		p.b = p.b.Slice(j0, j1, k0, k1)
	default:
		p.b = p.b.Slice(k0, k1, j0, j1)
	}
	return p
}

func (p product[T]) run() {
	m, n, k, parts := p.c.Rows, p.c.Cols, p.depth(), 1
	if !p.mode.has(Serial) {
		parts = parallel.Parts(math.MaxInt, Nanos[T](m, n, k))
	}
	if parts == 1 {
		p.serial()
	} else {
		p.split(parts)
	}
}

func (p product[T]) split(parts int) {
	m, n, k, panel := p.c.Rows, p.c.Cols, p.depth(), simd.Panel[T]()
	switch {
	case k >= 4*parts*max(m, n):
		p.splitDepth(parts)
	case p.mode.has(Upper):
		parallel.Each(parts, func(part int) {
			lo, hi := TriangleSpan(m, rowStep, part, parts)
			p.part(lo, hi, lo, n, 0, k).serial()
		})
	case m >= n:
		parallel.Each(parts, func(part int) {
			lo, hi := parallel.Span(m, 6, part, parts)
			p.part(lo, hi, 0, n, 0, k).serial()
		})
	default:
		parallel.Each(parts, func(part int) {
			lo, hi := parallel.Span(n, panel, part, parts)
			p.part(0, m, lo, hi, 0, k).serial()
		})
	}
}

// TriangleSpan cuts the rows of an upper triangle into ranges of nearly equal area, at multiples of step.
func TriangleSpan(n, step, part, parts int) (lo, hi int) {
	edge := func(part int) int {
		if part == parts {
			return n
		}
		row := float64(n) * (1 - math.Sqrt(1-float64(part)/float64(parts)))
		return min(n, int(math.Round(row/float64(step)))*step)
	}
	return edge(part), edge(part + 1)
}

// splitDepth suits a small C with a long sum: each part reads its own share of both operands.
func (p product[T]) splitDepth(parts int) {
	var arena scratch.Arena
	defer arena.Release()
	m, n := p.c.Rows, p.c.Cols
	extra := Borrow[T](&arena, (parts-1)*m, n)
	parallel.Each(parts, func(part int) {
		lo, hi := parallel.Span(p.depth(), 16, part, parts)
		q := p.part(0, m, 0, n, lo, hi)
		if part > 0 {
			q.c, q.mode = extra.RowRange((part-1)*m, part*m), p.mode&^(Add|Subtract)
		}
		q.serial()
	})
	alpha := p.alpha()
	for i := range extra.Rows {
		sum := p.c.Row(i % m)
		for j, v := range extra.Row(i) {
			sum[j] += alpha * v
		}
	}
}

func (p product[T]) alpha() T {
	if p.mode.has(Subtract) {
		return -1
	}
	return 1
}

func (p product[T]) serial() {
	switch m, n, k := p.c.Rows, p.c.Cols, p.depth(); {
	case m == 0 || n == 0:
	case k == 0:
		if !p.mode.has(Add | Subtract) {
			p.c.Clear()
		}
	case p.suitsOpenBLAS():
		p.viaOpenBLAS()
	case m <= 4 && p.mode&(TransA|TransB) == TransB:
		p.viaDots()
	default:
		p.viaTiles()
	}
}
