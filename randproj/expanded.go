package randproj

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// One GEMM takes at most this many samples, and a block of R of about this size. Larger blocks spread the cost of
// expanding R over more work, and take more memory.
const (
	expandedSamples = 1024
	expandedOutputs = 1024
	expandedInputs  = 512
)

// applyExpanded computes the projection by gemm, on one block of R at a time.
func applyExpanded[T simd.Float](c *coded, dst dense.Mat[float64], x *samples.Matrix) {
	in, _ := samples.Raw[T](*x)
	words := (expandedInputs + c.inputsPerWord() - 1) / c.inputsPerWord()
	words = dense.EvenStep(c.words, words, 1)
	height, outputs := dense.EvenStep(x.Rows, expandedSamples, 1), dense.EvenStep(c.outputs, expandedOutputs, simd.CodeBlock)
	nanos := dense.Nanos[T](height, c.outputs, x.Cols)
	linalg.Spread(dst, height, (c.words+words-1)/words, nanos, func(dst dense.Mat[float64], first, lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		block, sums := dense.Borrow[T](&arena, outputs, words*c.inputsPerWord()), dense.Borrow[T](&arena, dst.Rows, outputs)
		for j := 0; j < c.outputs; j += outputs {
			sums, mode := sums.ColRange(0, min(outputs, c.outputs-j)), dense.TransB|dense.Serial
			for w := lo * words; w < hi*words; w += words {
				from, to := w*c.inputsPerWord(), min((w+words)*c.inputsPerWord(), x.Cols)
				block := block.Slice(0, sums.Cols, 0, to-from)
				expandBlock(c, block, j, w, 1)
				linalg.Gemm(sums, in.Slice(first, first+dst.Rows, from, to), block, mode)
				mode |= dense.Add
			}
			dense.Scale(dst.ColRange(j, j+sums.Cols), sums, c.scale)
		}
	})
}

func (c *coded) expand(dst dense.Mat[float64]) { expandBlock(c, dst, 0, 0, c.scale) }

// expandBlock fills dst with scale times the signs of R, from an output that starts a block of codes
// and from the start of a word.
func expandBlock[T simd.Float](c *coded, dst dense.Mat[T], firstOutput, firstWord int, scale float64) {
	// Each code copies a fixed run, which compiles to a few moves. The next code overwrites the excess.
	const run, longest = 8, 5*simd.CodesPerWord + 8
	var table [simd.TableSize][run]T
	for i, sign := range c.patterns64 {
		table[i%simd.TableSize][i/simd.TableSize] = T(sign * scale)
	}
	var last [longest]T
	group := c.group % 6 // bounds every index below
	for top := 0; top < dst.Rows; top += simd.CodeBlock {
		for w, i := firstWord, 0; i < dst.Cols; w, i = w+1, i+c.inputsPerWord() {
			for r, word := range c.block(w, firstOutput+top)[:min(simd.CodeBlock, dst.Rows-top)] {
				row, out := dst.Row(top + r)[i:], &last
				if len(row) >= longest {
					out = (*[longest]T)(row)
				}
				*(*[run]T)(out[:]) = table[word%simd.TableSize]
				*(*[run]T)(out[group:]) = table[word>>simd.CodeBits%simd.TableSize]
				*(*[run]T)(out[2*group:]) = table[word>>(2*simd.CodeBits)%simd.TableSize]
				*(*[run]T)(out[3*group:]) = table[word>>(3*simd.CodeBits)%simd.TableSize]
				*(*[run]T)(out[4*group:]) = table[word>>(4*simd.CodeBits)%simd.TableSize]
				*(*[run]T)(out[5*group:]) = table[word>>(5*simd.CodeBits)%simd.TableSize]
				if len(row) < longest {
					copy(row, last[:])
				}
			}
		}
	}
}
