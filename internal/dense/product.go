package dense

import (
	"math"

	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Mode is a set of options for a product or a triangular solve.
type Mode uint8

const (
	// TransA and TransB use the transpose of that operand.
	TransA Mode = 1 << iota
	TransB
	// Add and Subtract update C, where the default replaces it.
	Add
	Subtract
	// Upper asks for the upper triangle of C alone. The rest of C ends up arbitrary.
	Upper
	// Serial keeps to the calling goroutine, for callers that are already parallel.
	Serial
	// Cached says that the operands have just been written to borrowed space, so copying them would gain nothing.
	Cached
)

// Has reports whether any of the options is set.
func (m Mode) Has(options Mode) bool { return m&options != 0 }

// Product is C = op(A)·op(B), as changed by a mode. C shares no memory with A or B.
type Product[T simd.Float] struct {
	C, A, B Mat[T]
	Mode    Mode
	// PanelStride, if not zero, says that B is stored in panels of simd.Panel columns, this far apart.
	PanelStride int
	// Ahead is what the caller reads next, which a kernel may prefetch.
	Ahead simd.Ahead
}

// Nanos estimates the time of an m×k by k×n product on one processor, to decide on threads.
func Nanos[T simd.Float](m, n, k int) float64 {
	// The added 3s stand for memory traffic, which dominates a thin product.
	return float64(m+3) * float64(n+3) * float64(k) * float64(simd.Size[T]()) / 400 * simd.Slowdown()
}

// Dims returns the size of C, m×n, and the number of terms in each of its elements.
func (p *Product[T]) Dims() (m, n, k int) {
	if p.Mode.Has(TransA) {
		return p.C.Rows, p.C.Cols, p.A.Rows
	}
	return p.C.Rows, p.C.Cols, p.A.Cols
}

// Scalars returns the α and β of BLAS: C becomes α·op(A)·op(B) + β·C.
func (p *Product[T]) Scalars() (alpha, beta T) {
	switch {
	case p.Mode.Has(Subtract):
		return -1, 1
	case p.Mode.Has(Add):
		return 1, 1
	}
	return 1, 0
}

// Part is the product for rows [i0, i1) and columns [j0, j1) of C, summed over [k0, k1).
func (p Product[T]) Part(i0, i1, j0, j1, k0, k1 int) Product[T] {
	p.C = p.C.Slice(i0, i1, j0, j1)
	if p.Mode.Has(TransA) {
		p.A = p.A.Slice(k0, k1, i0, i1)
	} else {
		p.A = p.A.Slice(i0, i1, k0, k1)
	}
	switch {
	case p.PanelStride != 0:
		p.B.Data = p.B.From(k0, j0/simd.Panel[T]()*p.PanelStride)
	case p.Mode.Has(TransB):
		p.B = p.B.Slice(j0, j1, k0, k1)
	default:
		p.B = p.B.Slice(k0, k1, j0, j1)
	}
	return p
}

// Kernel computes a product on the calling goroutine. No dimension of the product is zero. Under Upper, C
// starts on the diagonal and may be wider than it is tall.
type Kernel[T simd.Float] interface{ Multiply(Product[T]) }

// Run computes the product with the kernel, in parallel if it is large enough.
func (p Product[T]) Run(kernel Kernel[T]) {
	m, n, k := p.Dims()
	parts := 1
	if !p.Mode.Has(Serial) {
		parts = parallel.Parts(math.MaxInt, Nanos[T](m, n, k))
	}
	if parts == 1 {
		p.runSerial(kernel)
	} else {
		p.runParallel(kernel, parts)
	}
}

func (p Product[T]) runSerial(kernel Kernel[T]) {
	switch m, n, k := p.Dims(); {
	case m > 0 && n > 0 && k > 0:
		kernel.Multiply(p)
	case n > 0 && !p.Mode.Has(Add|Subtract):
		p.C.Clear()
	}
}

func (p Product[T]) runParallel(kernel Kernel[T], parts int) {
	switch m, n, k := p.Dims(); {
	case k >= 4*parts*max(m, n):
		p.splitDepth(kernel, parts)
	case p.Mode.Has(Upper):
		parallel.Each(parts, func(part int) { p.upperPart(part, parts).runSerial(kernel) })
	default:
		down, across := grid(m, n, parts)
		parallel.Each(parts, func(part int) {
			i0, i1 := parallel.Span(m, 6, part/across, down)
			j0, j1 := parallel.Span(n, simd.Panel[T](), part%across, across)
			p.Part(i0, i1, j0, j1, 0, k).runSerial(kernel)
		})
	}
}

// grid cuts an m×n result into down×across = parts blocks with the shortest sides. A thread reads, and may copy,
// the operands along both sides of its block.
func grid(m, n, parts int) (down, across int) {
	down, least := 1, math.Inf(1)
	for rows := 1; rows <= parts; rows++ {
		if sides := float64(m)/float64(rows) + float64(n)*float64(rows)/float64(parts); parts%rows == 0 && sides <= least {
			down, least = rows, sides
		}
	}
	return down, parts / down
}

// upperPart cuts a triangle into about √parts bands of rows, and each band by columns into blocks of equal area.
func (p Product[T]) upperPart(part, parts int) Product[T] {
	m, n, k := p.Dims()
	bands := int(math.Ceil(math.Sqrt(float64(parts))))
	first, end := 0, 0 // the parts of this one's band
	for band := 1; end <= part; band++ {
		first, end = end, parts*band*(2*bands-band)/(bands*bands)
	}
	lo, _ := TriangleSpan(m, 8, first, parts)
	_, hi := TriangleSpan(m, 8, end-1, parts)
	edge := func(part int) int {
		if part == first {
			return lo
		}
		middle := (lo + hi) / 2 // the band's trapezoid has the area of a rectangle that starts at this column
		return min(n, max(hi, RoundUp(middle+(n-middle)*(part-first)/(end-first), 8)))
	}
	if part > first {
		p.Mode &^= Upper
	}
	return p.Part(lo, hi, edge(part), edge(part+1), 0, k)
}

// TriangleSpan cuts the rows of an upper triangle into ranges of nearly equal area, at multiples of step.
func TriangleSpan(n, step, part, parts int) (lo, hi int) {
	edge := func(part int) int {
		if part == 0 || part == parts {
			return n * part / parts
		}
		row := float64(n) * (1 - math.Sqrt(1-float64(part)/float64(parts)))
		return min(n, int(math.Round(row/float64(step)))*step)
	}
	return edge(part), edge(part + 1)
}

// splitDepth suits a small C with a long sum: each thread reads its own part of both operands.
func (p Product[T]) splitDepth(kernel Kernel[T], parts int) {
	var arena scratch.Arena
	defer arena.Release()
	m, n, k := p.Dims()
	partials := Borrow[T](&arena, (parts-1)*m, n)
	parallel.Each(parts, func(part int) {
		lo, hi := parallel.Span(k, 16, part, parts)
		q := p.Part(0, m, 0, n, lo, hi)
		if part > 0 {
			q.C, q.Mode = partials.RowRange((part-1)*m, part*m), p.Mode&^(Add|Subtract)
		}
		q.runSerial(kernel)
	})
	alpha, _ := p.Scalars()
	parallel.For(m, 1, 0.7*float64(partials.Rows*n), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for sum, from := p.C.Row(i), i; from < partials.Rows; from += m {
				for j, v := range partials.Row(from) {
					sum[j] += alpha * v
				}
			}
		}
	})
}

// AddShards adds to sum the matrices of its shape that lie one under another in shards, in parallel.
func AddShards(sum, shards Mat[float64]) {
	const width = 1024
	pieces := (sum.Cols + width - 1) / width // of a row, since there may be only a few rows
	parallel.For(sum.Rows*pieces, 1, 0.3*float64(shards.Rows*sum.Cols), func(lo, hi int) {
		for task := lo; task < hi; task++ {
			i, j := task/pieces, task%pieces*width
			for from := i; from < shards.Rows; from += sum.Rows {
				simd.Accumulate(sum.Row(i)[j:], shards.Row(from)[j:min(j+width, sum.Cols)], 1)
			}
		}
	})
}
