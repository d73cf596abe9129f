//go:build unix

package simd

import (
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// maxLen exceeds two unrolled rounds of the widest vector.
const maxLen = 2*4*16 + 18

func TestVectors(t *testing.T) {
	t.Run("float32", testVectors[float32])
	t.Run("float64", testVectors[float64])
	for n := range maxLen {
		matchTwin(t, func(f *guarded) []float64 {
			return []float64{SqDist(floats[float64](f, n), floats[float64](f, n))}
		}, n)
		matchTwin(t, func(f *guarded) (found []float32) {
			x, gains, biases := floats[float32](f, n), floats[float32](f, n), floats[float32](f, n)
			for i := range x {
				x[i], gains[i], biases[i] = float32(i), 2, float32(-i-n)
			}
			for threshold := -n - 1; threshold <= 0; threshold++ {
				found = append(found, float32(FirstAbove(x, gains, biases, float32(threshold))))
			}
			if n > 0 {
				x[n/2] = float32(math.NaN())
				require.Equal(t, n/2, FirstAbove(x, gains, biases, 0))
			}
			return found
		}, n)
	}
}

func testVectors[T Float](t *testing.T) {
	for n := range maxLen {
		matchTwin(t, func(f *guarded) []T {
			x, mean := floats[T](f, n), floats[float64](f, n)
			narrow, wide, tanh := floats[float32](f, n), floats[float64](f, n), floats[T](f, n)
			low, high := Extremes(x)
			out := []T{low, high, Dot(x, tanh), T(Tanh(tanh, x, floats[T](f, TanhWork)))}
			for _, mean := range [][]float64{mean, nil} {
				Center(narrow, x, mean, 3)
				Center(wide, x, mean, 3)
				Accumulate(wide, x, 2)
				for i := range x {
					out = append(out, T(narrow[i]), T(wide[i]))
				}
			}
			out = append(out, tanh...)
			Multiply(tanh, tanh, x)
			MultiplyAdd(x, tanh, floats[T](f, n))
			return append(out, x...)
		}, n)
		matchTwin(t, func(f *guarded) []float64 {
			sums, squares := floats[float64](f, n), floats[float64](f, n)
			Moments(sums, squares, floats[float64](f, n), floats[T](f, 3*(n+1)+n), n+1, []int{3, 0, 1}[:n%4])
			return slices.Concat(sums, squares)
		}, n)
	}
}

func TestFiniteSeesEveryPosition(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		for i := range maxLen {
			wide, narrow := make([]float64, maxLen), make([]float32, maxLen)
			require.True(t, Finite(wide) && Finite(narrow))
			wide[i], narrow[i] = bad, float32(bad)
			require.False(t, Finite(wide) || Finite(narrow), "%v at %d", bad, i)
		}
	}
}

func TestTanhMatchesTheDefinition(t *testing.T) {
	x, got, want := make([]float64, 5000), make([]float64, 5000), 0.0
	for i := range x {
		x[i] = math.Sinh(float64(i-2500) / 400)
		want += math.Log(math.Cosh(x[i]))
	}
	assert.InEpsilon(t, want, Tanh(got, x, make([]float64, TanhWork)), 1e-13)
	for i, v := range x {
		require.InDelta(t, math.Tanh(v), got[i], 1e-15)
	}
}

func TestMatrices(t *testing.T) {
	t.Run("float32", testMatrices[float32])
	t.Run("float64", testMatrices[float64])
	for n := SymBlock; n <= 5*SymBlock; n += SymBlock {
		for rows := SymBlock; rows <= n; rows += SymBlock {
			matchTwin(t, func(f *guarded) []float64 {
				a, y := floats[float64](f, (rows-1)*(n+1)+n), floats[float64](f, n)
				for i := range rows {
					for j := i - i%SymBlock; j < i; j++ {
						a[i*(n+1)+j] = a[j*(n+1)+i]
					}
				}
				SymMulVec(y, a, n+1, rows, floats[float64](f, n))
				return y
			}, n, rows)
		}
	}
	for n := 1; n < maxLen; n++ {
		matchTwin(t, func(f *guarded) []float64 {
			rows, y := 1+n%4, floats[float64](f, n)
			SubtractRows(y, floats[float64](f, (rows-1)*(n+1)+n), n+1, floats[float64](f, 2*rows-1), 2, rows)
			return y
		}, n)
	}
	for n := range 6 {
		matchTwin(t, func(f *guarded) (out []float64) {
			const cols = 32
			whole, givens, width := floats[float64](f, (n+1)*cols), floats[float64](f, 2*n), Panel[float64]()
			out = make([]float64, len(whole))
			for j := 0; j < cols; j += width {
				panel := floats[float64](f, (n+1)*width)
				Transpose(panel, width, whole[j*(n+1):], n+1, width, n+1)
				Rotate(panel, givens)
				Transpose(out[j*(n+1):], n+1, panel, width, n+1, width)
			}
			return out
		}, n)
	}
}

func TestSubstitute(t *testing.T) {
	for m := 1; m <= 12; m++ {
		for n := 1; n <= 34; n++ {
			matchTwin(t, func(f *guarded) []float64 {
				lower, b, width := floats[float64](f, m*(m+1)/2), floats[float64](f, (m-1)*(n+1)+n), Panel[float64]()
				for j := 0; j < n; j += width {
					x, cols := floats[float64](f, m*width), min(width, n-j)
					Substitute(m, cols, lower, b[j:], n+1, x, (m+n)%2 == 0)
					for i := range m {
						require.Equal(t, b[i*(n+1)+j:][:cols], x[i*width:][:cols])
					}
				}
				return b
			}, m, n)
		}
	}
}

func TestSparse(t *testing.T) {
	t.Run("float32", testSparseTile[float32])
	t.Run("float64", testSparseTile[float64])
	for blocks := 1; blocks <= 3; blocks++ {
		for bit := 0; bit < CodesPerWord*CodeBits; bit += CodeBits {
			matchTwin(t, func(f *guarded) []float64 {
				sums, table := floats[float64](f, blocks*CodeBlock), f.Uint64()
				AddCoded(sums, f.words((blocks-1)*100+CodeBlock, math.MaxUint32), 100, bit, table, 0.3)
				return sums
			}, blocks, bit)
		}
	}
}

func testSparseTile[T Float](t *testing.T) {
	starts, columns := []int{1, 3, 3, 4, 7}, []int32{99, 3, 0, 1, 2, 0, 3}
	for n := 1; n <= 34; n++ {
		for mode := range 4 {
			matchTwin(t, func(f *guarded) []float64 {
				values, b, c := floats[float64](f, len(columns)), floats[T](f, 3*(n+1)+n), floats[float64](f, 3*(n+1)+n)
				if Size[T]() == 8 && n%2 == 0 {
					b = As[T](c)
				}
				for j := 0; j < n; j += Panel[float64]() {
					SparseTile(min(Panel[float64](), n-j), starts, columns, values, b[j:], n+1, c[j:], n+1, mode&1 != 0, mode&2 != 0)
				}
				return c
			}, n, mode)
		}
	}
}

func TestSturmCounts(t *testing.T) {
	for n := 1; n < 20; n++ {
		matchTwin(t, func(f *guarded) []float64 {
			counts, shifts, diagonal, squares := floats[float64](f, SturmShifts), floats[float64](f, SturmShifts), floats[float64](f, n), floats[float64](f, n)
			Multiply(squares, squares, squares)
			shifts[n] = diagonal[0] // a pivot of zero
			SturmCounts(counts, shifts, diagonal, squares)
			return counts
		}, n)
	}
}

func TestSecular(t *testing.T) {
	for n := range maxLen {
		matchTwin(t, func(f *guarded) []float64 {
			poles, weights, offsets, dst := floats[float64](f, n), floats[float64](f, n), floats[float64](f, n), floats[float64](f, n)
			Multiply(weights, weights, weights)
			Scale(offsets, offsets, 1e-3)
			// At an origin of zero, the lanes past the end would divide by zero.
			below, above, belowSlope, aboveSlope := SecularSums(poles, weights, 0, 0)
			SecularVector(dst, poles, weights, 0.25, 1e-3)
			return append([]float64{below, above, belowSlope, aboveSlope, SecularProduct(poles, poles, offsets, 0)}, dst...)
		}, n)
	}
}

func testMatrices[T Float](t *testing.T) {
	for m := 1; m <= 18; m++ {
		for n := 1; n <= 66; n++ {
			k, add := (m+n)%5, m*n%3 == 0
			aRow, aCol := k+1, 1
			if n%2 == 0 {
				aRow, aCol = 1, m+2
			}
			matchTwin(t, func(f *guarded) []T {
				a := floats[T](f, (m-1)*aRow+max(k-1, 0)*aCol+1)
				b, c := floats[T](f, max(k-1, 0)*(n+3)+n), floats[T](f, (m-1)*(n+1)+n)
				y, transposed := floats[T](f, m), floats[T](f, (n-1)*(m+2)+m)
				for j := 0; j < n; j += Panel[T]() {
					ahead := AheadOf(y, 1<<20, 5, 1+m) // mostly unmapped
					TileAhead(m, min(Panel[T](), n-j), k, -2, a, aRow, aCol, b[j:], n+3, c[j:], n+1, add, &ahead)
				}
				panels, panel := floats[T](f, (n+Panel[T]()-1)/Panel[T]()*Panel[T]()*m), Panel[T]()
				CopyToPanels(panels, c, n+1, m, n)
				for i := range m * n {
					if row, col := i/n, i%n; panels[(col/panel*m+row)*panel+col%panel] != c[row*(n+1)+col] {
						t.Fatalf("%s: element %d, %d of %d×%d is not in its panel", active.name, row, col, m, n)
					}
				}
				MulVec(y, c, n+1, b[len(b)-n:])
				Transpose(transposed, m+2, c, n+1, m, n)
				return append(append(append([]T(nil), c...), y...), transposed...)
			}, m, n, k)
		}
	}
}

func TestFourier(t *testing.T) {
	for radix := 2; radix <= 5; radix++ {
		for groups := 1; groups <= 3; groups++ {
			for run := Signals; run <= 3*Signals; run += Signals {
				matchTwin(t, func(f *guarded) []float32 {
					plane := func() []float32 { return floats[float32](f, radix*groups*run) }
					re, im := plane(), plane()
					twiddles := floats[float32](f, 2*(radix-1)*groups)
					copy(twiddles, slices.Repeat([]float32{1, 0}, radix-1))
					Butterflies(radix, re, im, plane(), plane(), twiddles, groups, run)
					return append(re[:len(re):len(re)], im...)
				}, radix, groups, run)
			}
		}
	}
	for radix := 2; radix <= 5; radix++ {
		for groups := 1; groups <= 4; groups++ {
			matchTwin(t, func(f *guarded) []float32 {
				n := radix * groups
				planes := func() *Planes { return &Planes{floats[float32](f, n*Signals), floats[float32](f, n*Signals)} }
				dst, twiddles := planes(), floats[float32](f, 2*(radix-1)*groups)
				copy(twiddles, slices.Repeat([]float32{1, 0}, radix-1))
				BlendButterflies(radix, dst, planes(), planes(), planes(), floats[float32](f, n), floats[float32](f, n), twiddles)
				return slices.Concat(dst.Re, dst.Im)
			}, radix, groups)
		}
	}
	for rows := 1; rows <= 3; rows++ {
		for cols := 1; cols <= Signals; cols++ {
			matchTwin(t, func(f *guarded) []float32 {
				plane := func() []float32 { return floats[float32](f, rows*Signals) }
				re, out := plane(), floats[float32](f, (rows-1)*(cols+1)+cols)
				gains := rows * (1 + cols%3)
				Blend(re, floats[float32](f, gains*Signals), floats[float32](f, gains), floats[float32](f, gains*Signals), floats[float32](f, gains))
				Hypot(out, cols+1, rows, cols, 1<<20, re, plane(), 3)
				return append(out[:len(out):len(out)], re...)
			}, rows, cols)
		}
	}
}

func TestConvolve(t *testing.T) {
	const rows, width = 3, 64
	for cols := 1; cols <= width; cols++ {
		reach := cols % 5
		matchTwin(t, func(f *guarded) (out []float32) {
			const stride = width + 9
			src, taps, panel := floats[float32](f, (rows-1)*stride+width+2*reach), floats[float32](f, (reach+1)*RowFilters), Panel[float32]()
			out = make([]float32, RowFilters*rows*width)
			for j := 0; j < cols; j += panel {
				planes := floats[float32](f, RowFilters*rows*panel)
				ConvolveRows(planes, rows*panel, src[j:], stride, rows, min(panel, cols-j), taps)
				for i := range RowFilters * rows {
					copy(out[i*width+j:][:min(panel, cols-j)], planes[i*panel:])
				}
			}
			return out
		}, cols)
		for mode := range 4 {
			matchTwin(t, func(f *guarded) []float32 {
				both, taps, panel := floats[float32](f, 2*rows*cols), floats[float32](f, 2*reach+2), Panel[float32]()
				whole := floats[float32](f, 3*(rows+2*reach)*width)
				for j := 0; j < cols; j += panel {
					plane := func(i, height int) []float32 {
						p := floats[float32](f, height*panel)
						Transpose(p, panel, whole[(i*width+j)*height:], height, panel, height)
						return p
					}
					mirrored, im := both[rows*cols+j:], plane(1, rows+2*reach)
					if mode&1 != 0 {
						mirrored = nil
					}
					if mode&2 != 0 {
						im = nil
					}
					ConvolveColumns(both[j:], mirrored, cols, rows, min(panel, cols-j), plane(0, rows+2*reach), im, plane(2, rows), taps, 3)
				}
				return both
			}, cols, mode)
		}
	}
}

func TestLookup(t *testing.T) {
	for rows := 1; rows <= 9; rows++ {
		for outputs := LookupStep; outputs <= 3*CodeBlock; outputs += LookupStep {
			words := 1 + (rows+outputs/LookupStep)%3
			matchTwin(t, func(f *guarded) []float32 {
				sums := floats[float32](f, rows*outputs)
				codes := f.words((outputs+CodeBlock-1)/CodeBlock*CodeBlock*words, math.MaxUint32)
				Lookup(sums, rows, outputs, floats[float32](f, rows*words*CodesPerWord*TableSize), codes, words)
				tables := floats[float32](f, words*10*TableSize)
				if PrefersShortCodes() {
					LookupShort(sums[:outputs], tables, codes, words)
					return sums
				}
				for j := range outputs {
					for g := range 10 * words {
						sums[j] += tables[g*TableSize+int(codes[(j/CodeBlock*words+g/10)*CodeBlock+j%CodeBlock]>>(g%10*ShortCodeBits)&7)]
					}
				}
				return sums
			}, rows, outputs, words)
		}
	}
	for _, group := range []int{3, 5} {
		for n := range 5 {
			matchTwin(t, func(f *guarded) []float32 {
				tables := floats[float32](f, n*TableSize)
				patterns := floats[float32](f, group*TableSize)
				for at := 0; group == 5 && at < 4*TableSize; at += TableSize {
					copy(patterns[at:][:TableSize/2], patterns[at+TableSize/2:])
				}
				Tabulate(tables, floats[float32](f, n*group), patterns)
				return tables
			}, group, n)
		}
	}
	t.Run("float32", testBundles[float32])
	t.Run("float64", testBundles[float64])
}

func testBundles[T Float](t *testing.T) {
	for n := 1; n < 9; n++ {
		matchTwin(t, func(f *guarded) []T {
			sums := floats[T](f, n*Bundle[T]())
			SumCoded(sums, floats[T](f, CodesPerWord*TableSize*Bundle[T]()), f.words(n, math.MaxUint32), new(AheadOf(sums, 1<<20, 2, 20)))
			AddPairs(sums, floats[T](f, PairSources*Bundle[T]()), f.words(40*n, Pair(0, n)), AheadOf(sums, 0, 1, 1<<20))
			return sums
		}, n)
		matchTwin(t, func(f *guarded) []T {
			group, tables := 3+n%2*2, floats[T](f, n*TableSize*Bundle[T]())
			Prefetch(tables)
			TabulateBundles(tables, floats[T](f, n*group*Bundle[T]()), group)
			return tables
		}, n)
	}
}

// The generator's allocator would spill into registers that only AVX-512 has, and a machine with
// AVX-512 would never notice.
func TestAVX2RoutinesNeedNoAVX512(t *testing.T) {
	source, err := os.ReadFile("avx2_amd64.s")
	require.NoError(t, err)
	assert.Contains(t, string(source), "TEXT ·tileF32AVX2")
	assert.Empty(t, regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b|AVX512`).Find(source))
}

func TestScreen(t *testing.T) {
	defer func(was set) { active = was }(active)
	for _, active = range available() {
		height, width, limit := ScreenShape()
		for _, shape := range [][3]int{{1, 1, 1}, {1, 13, 3}, {height, 1, 2}, {height, 37, 5}} {
			f := &guarded{Rand: rand.New(rand.NewPCG(1, 2)), t: t}
			queries, groups, rows := shape[0], shape[1], shape[2]*ScreenBlock
			codes := unsafe.Slice((*uint8)(f.bytes(4*rows*groups)), 4*rows*groups)
			probes, terms := unsafe.Slice((*int8)(f.bytes(4*queries*groups)), 4*queries*groups), make([]ScreenTerms, queries)
			for i := range codes {
				codes[i] = uint8(min(255, 1+f.IntN(400))) // many at the limit, where 16-bit sums could saturate
			}
			for i := range probes {
				probes[i] = int8(max(-limit, min(limit, f.IntN(4*limit)-2*limit)))
			}
			steps, radii, biases := floats[float32](f, rows), floats[float32](f, rows), floats[float32](f, rows)
			for _, threshold := range []float32{-1e9, 10, 25, 60, 1e9} {
				for q := range terms {
					terms[q] = ScreenTerms{Step: 1e-4, Radius: float32(q), Threshold: threshold}
					for j := range groups * CodeGroup {
						terms[q].Start -= CodeOffset * int32(probes[(j/CodeGroup*queries+q)*CodeGroup+j%CodeGroup])
					}
				}
				want, got := make([]float32, queries*width), floats[float32](f, queries*width)
				wantFirst, wantHits := screenGo(want, codes, groups, steps, radii, biases, probes, terms)
				first, hits := Screen(got, codes, groups, steps, radii, biases, probes, terms)
				require.Equal(t, []int{wantFirst, wantHits}, []int{first, hits}, "%s %v", active.name, shape)
				require.InDeltaSlice(t, want, got, 1e-4)
			}
			f.release()
		}
	}
}
