package randproj

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// coded stores a Signs or Ternary matrix as 5-bit codes, each for five signs or three ternary entries. It multiplies
// by the method of Four Russians: for each such group of inputs it tabulates every possible signed sum, and an
// output then adds the whole group with one lookup.
type coded struct {
	outputs, words int
	group          int // inputs to a code
	scale          float64
	// patterns is group×simd.TableSize: the entries that each code stands for.
	patterns32 []float32
	patterns64 []float64
	// codes holds chunk after chunk of words, each in the layout of simd.Lookup.
	codes []uint32
}

// chunkWords is how many words' tables fit in the first-level cache for simd.LookupRows rows.
const chunkWords = 8

// ternaryCodes maps three uniform base-6 digits to a code of three base-3 digits. Digit 1 stands for +1 and 2 for −1,
// each with probability ⅙, and 0 for 0.
var ternaryCodes = func() (codes [216]uint32) {
	digits := [6]uint32{1, 2}
	for i := range codes {
		codes[i] = digits[i%6] + 3*digits[i/6%6] + 9*digits[i/36]
	}
	return codes
}()

func drawCoded(s spec) *coded {
	c, symbols := &coded{outputs: s.Out, group: 5, scale: nonzeroMagnitude(1, s.Out)}, []float64{1, -1}
	if s.Kind == Ternary {
		c.group, c.scale, symbols = 3, nonzeroMagnitude(3, s.Out), []float64{0, 1, -1}
	}
	for i, place := 0, 1; i < c.group; i, place = i+1, place*len(symbols) {
		for code := range simd.TableSize {
			symbol := symbols[code/place%len(symbols)]
			c.patterns32, c.patterns64 = append(c.patterns32, float32(symbol)), append(c.patterns64, symbol)
		}
	}
	c.words = (s.In + c.inputsPerWord() - 1) / c.inputsPerWord()
	c.codes = make([]uint32, c.words*dense.RoundUp(s.Out, simd.CodeBlock))
	parallel.For(s.Out, simd.CodeBlock, 2*float64(len(c.codes)), func(lo, hi int) {
		for ; lo < hi; lo += simd.CodeBlock {
			streams := make([]stream, min(simd.CodeBlock, hi-lo))
			for j := range streams {
				streams[j] = s.stream(lo + j)
			}
			for w := range c.words {
				for j, block := 0, c.block(w, lo); j < len(block); j++ {
					block[j] = drawWord(s.Kind, streams[j].next())
				}
			}
		}
	})
	return c
}

// drawWord makes a word of codes from 64 random bits.
func drawWord(kind Kind, random uint64) (word uint32) {
	if kind == Signs {
		return uint32(random >> 34)
	}
	for g := range simd.CodesPerWord {
		word |= ternaryCodes[digit(&random, uint64(len(ternaryCodes)))] << (g * simd.CodeBits)
	}
	return word
}

// inputsPerWord is the number of inputs to a word.
func (c *coded) inputsPerWord() int { return c.group * simd.CodesPerWord }

// shortCodes reports whether codedRows uses simd.LookupShort. Only Signs can: each bit of a word is one entry, so
// the bits can be regrouped into shorter codes.
func (c *coded) shortCodes() bool { return c.group == simd.CodeBits && simd.PrefersShortCodes() }

// chunk returns the codes of the chunk that starts at word w, and how many words it has.
func (c *coded) chunk(w int) (codes []uint32, words int) {
	return c.codes[w*dense.RoundUp(c.outputs, simd.CodeBlock):], min(chunkWords, c.words-w)
}

// block returns word w for the block of outputs that starts at j.
func (c *coded) block(w, j int) []uint32 {
	codes, words := c.chunk(w - w%chunkWords)
	return codes[j*words+w%chunkWords*simd.CodeBlock:][:min(simd.CodeBlock, c.outputs-j)]
}

// apply chooses among GEMM on expanded blocks, lookups by bundle and lookups by row, from the batch size and precision.
func (c *coded) apply(dst dense.Mat[float64], x *samples.Matrix) {
	chunks := (c.words + chunkWords - 1) / chunkWords
	// One row's lookups, at about two vectors of them in a cycle.
	nanos := dense.Nanos[float32](1, c.outputs, c.words*simd.CodesPerWord) / 4
	breakEven := simd.Tuned().BundleRows
	if c.shortCodes() {
		breakEven *= 2
	}
	switch height := simd.LookupRows(); {
	case linalg.ExpandsCodes(x.Rows) && x.Single():
		applyExpanded[float32](c, dst, x)
	case linalg.ExpandsCodes(x.Rows):
		applyExpanded[float64](c, dst, x)
	case !x.Single():
		linalg.Spread(dst, simd.Bundle[float64](), chunks, 32*nanos, codedBundles[float64](c, x))
	case height == 1 && x.Rows >= breakEven:
		linalg.Spread(dst, simd.Bundle[float32](), chunks, 32*nanos, codedBundles[float32](c, x))
	default:
		height *= 4 // several passes then reuse each chunk of codes while it is in cache
		linalg.Spread(dst, height, chunks, float64(min(height, x.Rows))*nanos, codedRows(c, x))
	}
}

// codedRows projects float32 rows a few at a time, with an output in each vector lane.
func codedRows(c *coded, x *samples.Matrix) linalg.PartialSum {
	return func(dst dense.Mat[float64], first, lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		in, _ := samples.Raw[float32](*x)
		outputs := dense.RoundUp(c.outputs, simd.LookupStep)
		sums := dense.Of(dst.Rows, outputs, scratch.Zeros[float32](&arena, dst.Rows*outputs))
		rowsPerPass, group := simd.LookupRows(), c.group
		if c.shortCodes() {
			group = simd.ShortCodeBits
		}
		tables := scratch.Take[float32](&arena, rowsPerPass*chunkWords*c.inputsPerWord()/group*simd.TableSize)
		padded := scratch.Take[float32](&arena, chunkWords*c.inputsPerWord())
		for w := lo * chunkWords; w < hi*chunkWords; w += chunkWords {
			codes, words := c.chunk(w)
			groups := words * c.inputsPerWord() / group
			for r := range dst.Rows {
				values, slot := in.Row(first + r)[w*c.inputsPerWord():], r%rowsPerPass
				if len(values) < groups*group {
					clear(padded[copy(padded, values):])
					values = padded
				}
				simd.Tabulate(tables[slot*groups*simd.TableSize:], values[:groups*group], c.patterns32[:group*simd.TableSize])
				if c.shortCodes() {
					simd.LookupShort(sums.Row(r), tables, codes, words)
				} else if slot == rowsPerPass-1 || r == dst.Rows-1 {
					simd.Lookup(sums.Data[(r-slot)*outputs:], slot+1, outputs, tables, codes, words)
				}
			}
		}
		dense.Scale(dst, sums.ColRange(0, c.outputs), c.scale)
	}
}

// codedBundles projects a bundle of rows at a time, with a row in each vector lane.
func codedBundles[T simd.Float](c *coded, x *samples.Matrix) linalg.PartialSum {
	return func(dst dense.Mat[float64], first, lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		in, _ := samples.Raw[T](*x)
		in = in.RowRange(first, first+dst.Rows)
		width := simd.Bundle[T]()
		sums := scratch.Zeros[T](&arena, c.outputs*width)
		values := scratch.Take[T](&arena, c.inputsPerWord()*width)
		tables := scratch.Take[T](&arena, simd.CodesPerWord*simd.TableSize*width)
		for w := lo * chunkWords; w < min(hi*chunkWords, c.words); w++ {
			loadBundles(values, in, w*c.inputsPerWord(), c.inputsPerWord())
			simd.TabulateBundles(tables, values, c.group)
			ahead := x.Ahead(first, (w+1)*c.inputsPerWord(), in.Rows, c.inputsPerWord())
			for j := 0; j < c.outputs; j += simd.CodeBlock {
				simd.SumCoded(sums[j*width:], tables, c.block(w, j), &ahead)
			}
		}
		storeBundles(dst, sums, c.scale, &arena)
	}
}
