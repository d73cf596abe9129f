package randproj

import (
	"math"
	"sync"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// verySparse lists the entries that are not zero, for each chunk of simd.PairSources inputs. An entry pairs
// its input with one of 2k sums: output j is sum j minus sum k+j.
type verySparse struct {
	outputs, entries int
	scale            float64
	chunks           [][]uint32
	columnsOnce      sync.Once
	columns          columnLists // built for the first sparse input
}

func drawVerySparse(s spec) *verySparse {
	spacing := math.Sqrt(float64(s.In))
	p := &verySparse{outputs: s.Out, scale: nonzeroMagnitude(spacing, s.Out), chunks: make([][]uint32, (s.In+simd.PairSources-1)/simd.PairSources)}
	// The gaps between non-zeros are geometric, and are drawn by inversion: ⌊log u / log(1 − 1/spacing)⌋.
	rate := 0.0
	if s.In > 1 {
		rate = 1 / log(1-1/spacing)
	}
	for j := range s.Out {
		random := s.stream(j)
		for i := -1; ; p.entries++ {
			r := random.next()
			if i += 1 + int(log(float64(r>>11+1)*0x1p-53)*rate); i >= s.In {
				break
			}
			chunk := &p.chunks[i/simd.PairSources]
			*chunk = append(*chunk, simd.Pair(i%simd.PairSources, j+int(r&1)*s.Out))
		}
	}
	return p
}

func (p *verySparse) apply(dst dense.Mat[float64], x *samples.Matrix) {
	if x.Single() {
		applyPairs[float32](p, dst, x)
	} else {
		applyPairs[float64](p, dst, x)
	}
}

func applyPairs[T simd.Float](p *verySparse, dst dense.Mat[float64], x *samples.Matrix) {
	if x.Rows < 4 {
		linalg.Spread(dst, 1, len(p.chunks), float64(p.entries)/2, sparseRow[T](p, x))
	} else {
		linalg.Spread(dst, simd.Bundle[T](), len(p.chunks), 2*float64(p.entries+2*x.Cols), sparseBundles[T](p, x))
	}
}

// A NaN or Inf whose column of R is all zero would never reach the output. sparseRow and sparseBundles therefore
// add 0·MaxAbs of the input to one sum, which is NaN unless the input is finite.

func sparseRow[T simd.Float](p *verySparse, x *samples.Matrix) linalg.PartialSum {
	return func(dst dense.Mat[float64], first, lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		in, _ := samples.Raw[T](*x)
		row, sums := in.Row(first)[lo*simd.PairSources:min(hi*simd.PairSources, in.Cols)], scratch.Zeros[float64](&arena, 2*p.outputs)
		for c, pairs := range p.chunks[lo:hi] {
			values := row[c*simd.PairSources:]
			for _, pair := range pairs {
				from, to := simd.Unpair(pair)
				sums[to] += float64(values[from])
			}
		}
		sums[0] += 0 * simd.MaxAbs(row)
		simd.Center(dst.Row(0), sums[:p.outputs], sums[p.outputs:], p.scale)
	}
}

func sparseBundles[T simd.Float](p *verySparse, x *samples.Matrix) linalg.PartialSum {
	return func(dst dense.Mat[float64], first, lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		in, _ := samples.Raw[T](*x)
		in = in.RowRange(first, first+dst.Rows)
		width := simd.Bundle[T]()
		sums, values := scratch.Zeros[T](&arena, 2*p.outputs*width), scratch.Take[T](&arena, simd.PairSources*width)
		for c := lo; c < hi; c++ {
			loadBundles(values, in, c*simd.PairSources, simd.PairSources)
			sums[0] += T(0 * simd.MaxAbs(values))
			simd.AddPairs(sums, values, p.chunks[c], x.Ahead(first, (c+1)*simd.PairSources, in.Rows, simd.PairSources))
		}
		for i, minus := range sums[p.outputs*width:] {
			sums[i] -= minus
		}
		storeBundles(dst, sums, p.scale, &arena)
	}
}

func (p *verySparse) expand(dst dense.Mat[float64]) {
	for c, pairs := range p.chunks {
		for _, pair := range pairs {
			from, to := simd.Unpair(pair)
			dst.Row(to % p.outputs)[c*simd.PairSources+from] = p.scale * float64(1-2*(to/p.outputs))
		}
	}
}
