// Package simd holds the library's vector routines. Each has a plain Go twin, which is both the fallback and the
// reference for tests, and AVX-512, AVX2 and NEON forms written by the generator in gen. The exported functions
// check bounds and call the form chosen at start-up.
//
// Matrices are row-major, and strides count elements. A parameter such as aRow or aCol is the stride between
// the rows or the columns of A.
//
// Setting FACEKERN_SIMD to "avx2" or "go" selects that instruction set in place of the fastest.
package simd

import (
	"os"
	"strings"
	"unsafe"
)

// Float is an element type.
type Float interface{ float32 | float64 }

// routines are those that exist in both precisions.
type routines[T Float] struct {
	lanes, panel int
	strip        int // rows that transpose takes

	tile                               func(m, n, k int, alpha T, a []T, aRow, aCol int, b []T, bRow int, c []T, cRow int, add bool, next uintptr, runStride, lines, runs int) (left int)
	mulVec                             func(y, a []T, stride int, x []T)
	transpose                          func(dst []T, dstStride int, src []T, srcStride, cols int)
	copyToPanels                       func(dst, src []T, stride, rows, panels int)
	prefetch                           func(x []T)
	dot                                func(x, y []T) T
	extremes                           func(x []T) (low, high T)
	multiply                           func(dst, x, y []T, add bool)
	center32                           func(dst []float32, src []T, mean []float64, scale float64)
	center64                           func(dst []float64, src []T, mean []float64, scale float64)
	accumulate                         func(sum []float64, x []T, weight float64)
	moments                            func(sums, squares, shift []float64, x []T, stride int, rows []int)
	sumCoded                           func(sums, tables []T, codes []uint32, next uintptr, runStride, lines, runs int) (left int)
	tabulateBundles3, tabulateBundles5 func(tables, x []T)
	addPairs                           func(sums, x []T, pairs []uint32, next uintptr, runStride, lines, runs int) (left int)
	sparseTile                         func(n int, starts []int, columns []int32, values []float64, b []T, bRow int, c []float64, cRow int, add, backward bool)
	tanh                               func(dst, x, sums, products []T)
}

type (
	butterflies func(dstRe, dstIm, re, im, twiddles []float32, groups, run int)
	blended     func(dstRe, dstIm, aRe, aIm, bRe, bIm, aGains, bGains, twiddles *float32, groups int)
	lookup      func(sums []float32, outputs int, tables []float32, codes []uint32, words int)
)

// Tuning holds the block sizes and cost ratios that depend on the instruction set.
type Tuning struct {
	// Slowdown is roughly how many times longer arithmetic takes than with x86 vectors.
	Slowdown float64
	// BlockPanels is how many panels of 256 rows a matrix product keeps in the L2 cache.
	BlockPanels int
	// BundleRows is the break-even batch size: this many rows take as long through Lookup as one bundle
	// takes through SumCoded.
	BundleRows int
}

// Tuned returns the tuning of the set in use.
func Tuned() Tuning { return active.Tuning }

// set is every routine for one instruction set.
type set struct {
	name string
	Tuning
	f32 routines[float32]
	f64 routines[float64]

	sqDist         func(x, y []float64) float64
	symMulVec      func(y, a []float64, stride, rows int, x []float64)
	subtractRows   func(y, a []float64, stride int, weights []float64, step, rows int)
	rotate         func(panel, givens []float64)
	substitute     func(m, n int, lower, b []float64, bRow int, x []float64, backward bool)
	sturmCounts    func(counts, shifts, diagonal, squares []float64)
	secularSums    func(poles, weights []float64, origin, offset float64) (below, above, belowSlope, aboveSlope float64)
	secularVector  func(dst, poles, z []float64, origin, offset float64)
	secularProduct func(poles, origins, offsets []float64, x float64) float64

	pause      func()
	screens    screens
	firstAbove func(x, gains, biases []float32, threshold float32) int
	blend      func(dst, a, aGains, b, bGains []float32)
	hypot      func(dst []float32, stride, cols, ahead int, re, im []float32, scale float32)

	convolveRows    func(dst []float32, planeStride int, src []float32, stride, rows, cols, reach int, taps []float32)
	convolveColumns func(dst, mirrored []float32, stride, rows, cols int, re, im, bias, taps []float32, scale float32)

	addCoded func(sums []float64, codes []uint32, stride, bit int, table uint64, value float64)

	radix2, radix3, radix4, radix5 butterflies
	blended2, blended3, blended4   blended // nil in plain Go, where the two steps cost no more
	tabulate3, tabulate5           func(tables, x, patterns []float32)
	lookup1, lookup4               lookup // lookup4 is nil where registers cannot hold a table
	lookupShort                    lookup // for ShortCodeBits, and nil where that is no faster
}

// Portable is the name of the plain Go routines.
const Portable = "go"

// goPanel is the panel width of the plain Go routines.
const goPanel = 8

func portable() set {
	return set{
		name: Portable, Slowdown: 16, BlockPanels: 8, BundleRows: 24, f32: portableRoutines[float32](), f64: portableRoutines[float64](),
		sqDist: sqDistGo, symMulVec: symMulVecGo, rotate: rotateGo, subtractRows: subtractRowsGo, substitute: substituteGo, firstAbove: firstAboveGo,
		sturmCounts: sturmCountsGo, secularSums: secularSumsGo, secularVector: secularVectorGo, secularProduct: secularProductGo,
		pause:   func() {},
		screens: screens{screenGo, screenGo, 2, CodeStrip, 127},
		blend:   blendGo, hypot: hypotGo, convolveRows: convolveRowsGo, convolveColumns: convolveColumnsGo,
		radix2: radix2Go, radix3: radix3Go, radix4: radix4Go, radix5: radix5Go,
		tabulate3: tabulateGo, tabulate5: tabulateGo, lookup1: lookupGo, addCoded: addCodedGo,
	}
}

func portableRoutines[T Float]() routines[T] {
	return routines[T]{
		lanes: 4, panel: goPanel, strip: 4,
		tile: tileWithoutPrefetch[T], mulVec: mulVecGo[T], transpose: transposeGo[T], copyToPanels: copyToPanelsGo[T],
		prefetch: func([]T) {}, dot: dotGo[T], extremes: extremesGo[T], multiply: multiplyGo[T],
		center32: centerGo[float32, T], center64: centerGo[float64, T], accumulate: accumulateGo[T], moments: momentsGo[T],
		tabulateBundles3: tabulateBundlesGo[T](3, 0, 1, -1), tabulateBundles5: tabulateBundlesGo[T](5, 1, -1),
		sumCoded: sumCodedGo[T], addPairs: addPairsGo[T], sparseTile: sparseTileGo[T], tanh: tanhGo[T],
	}
}

var active = choose(os.Getenv("FACEKERN_SIMD"))

// choose returns the named instruction set, or the fastest if this processor has none of that name.
func choose(name string) set {
	sets := available()
	for _, s := range sets {
		if strings.EqualFold(s.name, name) {
			return s
		}
	}
	return sets[0]
}

// Name is the instruction set in use: "avx512", "avx2", "NEON" or "go".
func Name() string { return active.name }

// Slowdown returns Tuning.Slowdown, which scales the time estimates that decide how many threads a loop gets.
func Slowdown() float64 { return active.Slowdown }

// Lanes is how many elements a vector holds.
func Lanes[T Float]() int { return of[T]().lanes }

// Size is the size of a T in bytes.
func Size[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// As returns x as a []To. The caller has checked that To and From are the same type.
func As[To, From Float](x []From) []To { return *(*[]To)(unsafe.Pointer(&x)) }

// of returns the active routines for element type T.
func of[T Float]() *routines[T] {
	if Size[T]() == 4 {
		return (*routines[T])(unsafe.Pointer(&active.f32))
	}
	return (*routines[T])(unsafe.Pointer(&active.f64))
}

// Pause is the spin-wait hint (PAUSE or YIELD), which leaves more of the core to its other hardware thread.
func Pause() { active.pause() }
