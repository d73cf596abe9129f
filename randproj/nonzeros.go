package randproj

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// This file projects sparse samples, in time proportional to their non-zeros.

func (g gaussian) applySparse(dst dense.Mat[float64], x dense.Sparse) { g.SparseMul(dst, x, g.scale()) }

// applySparse adds a column of R for each non-zero, decoding it on the way.
func (c *coded) applySparse(dst dense.Mat[float64], x dense.Sparse) {
	// tables holds, for each place in a code, that place's entry for every code, as simd.AddCoded wants it.
	var tables [5]uint64
	for i, entry := range c.patterns64 {
		tables[i/simd.TableSize] |= math.Float64bits(2*entry) >> 62 << (62 - 2*(i%simd.TableSize))
	}
	nanos := float64(x.Entries()+x.Rows()) * float64(c.outputs+200) / 16 * simd.Slowdown()
	parallel.For(x.Rows(), 1, nanos, func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		sums := scratch.Take[float64](&arena, dense.RoundUp(c.outputs, simd.CodeBlock))
		for i := lo; i < hi; i++ {
			clear(sums)
			columns, values := x.Row(i)
			for at, value := range values {
				w, place := int(columns[at])/c.inputsPerWord(), int(columns[at])%c.inputsPerWord()
				codes, words := c.chunk(w - w%chunkWords)
				simd.AddCoded(sums, codes[w%chunkWords*simd.CodeBlock:], words*simd.CodeBlock, place/c.group*simd.CodeBits, tables[place%c.group], value)
			}
			simd.Scale(dst.Row(i), sums[:c.outputs], c.scale/2)
		}
	})
}

// columnLists is R in compressed sparse column form: input i is added to each of sums[starts[i]:starts[i+1]].
type columnLists struct {
	starts []int
	sums   []uint32
}

// byInput orders each chunk's entries by their input, with a counting sort.
func (p *verySparse) byInput() columnLists {
	c := columnLists{make([]int, len(p.chunks)*simd.PairSources+1), make([]uint32, p.entries)}
	for chunk, pairs := range p.chunks {
		starts := c.starts[chunk*simd.PairSources:][:simd.PairSources+1]
		var next [simd.PairSources]int
		for _, pair := range pairs {
			from, _ := simd.Unpair(pair)
			next[from]++
		}
		for from, count := range next {
			next[from], starts[from+1] = starts[from], starts[from]+count
		}
		for _, pair := range pairs {
			from, to := simd.Unpair(pair)
			c.sums[next[from]] = uint32(to)
			next[from]++
		}
	}
	return c
}

func (p *verySparse) applySparse(dst dense.Mat[float64], x dense.Sparse) {
	p.columnsOnce.Do(func() { p.columns = p.byInput() })
	lists := p.columns
	nanos := float64(x.Entries())*(8+float64(p.entries)/float64(x.Cols)) + float64(x.Rows()*p.outputs)/2
	parallel.For(x.Rows(), 1, nanos, func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		sums := scratch.Take[float64](&arena, 2*p.outputs)
		for i := lo; i < hi; i++ {
			clear(sums)
			columns, values := x.Row(i)
			for at, j := range columns {
				for _, to := range lists.sums[lists.starts[j]:lists.starts[j+1]] {
					sums[to] += values[at]
				}
			}
			sums[0] += 0 * simd.MaxAbs(values) // propagates a NaN or Inf whose column of R is all zero
			simd.Center(dst.Row(i), sums[:p.outputs], sums[p.outputs:], p.scale)
		}
	})
}
