package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/simd"
)

// call is a routine at a size that its callers use. It does the same work on every instruction set.
type call struct {
	name string
	run  func()
}

// n is the length of a vector. The operands of every call fit the first-level cache.
const n = 1024

// The tile's shape, which on NEON is 24 vectors of sums.
const tileRows, tileBytes, tileDepth = 6, 64, 256

// numbers returns pseudo-random values from −1 to 1.
func numbers[T simd.Float](count int) []T {
	x := make([]T, count)
	for i, w := range words(count) {
		x[i] = T(int32(w)) * 0x1p-31
	}
	return x
}

// words returns pseudo-random bits, by a multiplicative hash of the squared index.
func words(count int) []uint32 {
	x := make([]uint32, count)
	for i := range x {
		x[i] = uint32(i+1) * uint32(i+1) * 2654435761
	}
	return x
}

func calls() []call {
	return slices.Concat(inBothPrecisions[float32](), inFloat32(), inBothPrecisions[float64](), inFloat64())
}

func inBothPrecisions[T simd.Float]() []call {
	x, out, mean, wide, narrow := numbers[T](8*n), make([]T, 8*n), numbers[float64](n), make([]float64, n), make([]float32, n)
	codes, pairs, panel, bundle := words(64), words(64), simd.Panel[T](), simd.Bundle[T]()
	for i := range pairs {
		pairs[i] %= simd.Pair(0, 64)
	}
	starts, columns := []int{0, 32, 64, 96, 128}, make([]int32, 128)
	list := []call{
		{"Tile", func() {
			for j := 0; j < tileBytes/simd.Size[T](); j += panel {
				simd.Tile(tileRows, min(panel, tileBytes/simd.Size[T]()), tileDepth, 1, x, tileDepth, 1, x[j:], 16, out[j:], 16, true)
			}
		}},
		{"MulVec", func() { simd.MulVec(out[:6], x, n, x[:n]) }},
		{"Transpose", func() { simd.Transpose(out, 32, x, 64, 32, 64) }},
		{"CopyToPanels", func() { simd.CopyToPanels(out, x, 256, 8, 256) }},
		{"Dot", func() { simd.Dot(x[:n], x[n:]) }},
		{"MultiplyAdd", func() { simd.MultiplyAdd(out, x[:n], x[n:]) }},
		{"Extremes", func() { simd.Extremes(x[:n]) }},
		{"Center to float32", func() { simd.Center(narrow, x[:n], mean, 2) }},
		{"Center to float64", func() { simd.Center(wide, x[:n], mean, 2) }},
		{"Accumulate", func() { simd.Accumulate(wide, x[:n], 2) }},
		{"Moments", func() { simd.Moments(wide[:128], wide[128:], mean, x, 128, []int{0, 1, 2, 3, 4, 5, 6, 7}) }},
		{"TabulateBundles", func() { simd.TabulateBundles(out, x[:30*bundle], 5) }},
		{"SumCoded", func() { simd.SumCoded(out, x, codes, &simd.Ahead{}) }},
		{"AddPairs", func() { simd.AddPairs(out, x, pairs, simd.Ahead{}) }},
		{"SparseTile", func() { simd.SparseTile(8, starts, columns, mean, x, 8, wide, 8, true, false) }},
		{"Tanh", func() { simd.Tanh(out, x[:240], out[n:]) }},
	}
	return labelled[T](list)
}

func labelled[T simd.Float](list []call) []call {
	for i := range list {
		list[i].name = fmt.Sprintf("%s | float%d", list[i].name, 8*simd.Size[T]())
	}
	return list
}

func inFloat32() []call {
	const points, rows, reach = 60, 4, 12
	x, out, codes := numbers[float32](8*n), make([]float32, 8*n), words(8*simd.CodeBlock*4)
	in, to, work := &simd.Planes{Re: x, Im: x[n:]}, &simd.Planes{Re: out, Im: out[n:]}, &simd.Planes{Re: out[2*n:], Im: out[3*n:]}
	panel, tables := simd.Panel[float32](), numbers[float32](2*n)
	list := []call{
		{"FirstAbove", func() { simd.FirstAbove(x[:n], x[n:], x[2*n:], 9) }},
		{"Blend", func() { simd.Blend(out[:64*simd.Signals], x, x[:64], x[n:], x[64:]) }},
		{"Hypot", func() { simd.Hypot(out, simd.Signals, 64, simd.Signals, 0, x, x[n:], 2) }},
		{"ConvolveRows", func() {
			for j := 0; j < 16; j += panel {
				simd.ConvolveRows(out, rows*panel, x[j:], 64, rows, min(16, panel), x[:(reach+1)*simd.RowFilters])
			}
		}},
		{"ConvolveColumns", func() {
			for j := 0; j < 16; j += panel {
				simd.ConvolveColumns(out[j:], out[n+j:], 16, rows, min(16, panel), x, x[n:], x[2*n:], x[:2*reach+2], 2)
			}
		}},
		{"BlendButterflies 4", func() { simd.BlendButterflies(4, to, work, in, in, x[:points], x[:points], x) }},
		{"Tabulate", func() { simd.Tabulate(out, x[:240], x[:5*simd.TableSize]) }},
		{"Lookup", func() { simd.Lookup(out, 1, 4*simd.CodeBlock, tables, codes, 8) }},
		screen("Screen, one query", 1),
		screen("Screen, 12 queries", 12),
	}
	for radix := 2; radix <= 5; radix++ {
		list = append(list, call{fmt.Sprint("Butterflies ", radix), func() {
			simd.Butterflies(radix, to.Re, to.Im, in.Re, in.Im, x, points/radix, simd.Signals)
		}})
	}
	return labelled[float32](list)
}

func screen(name string, queries int) call {
	const rows, groups = simd.ScreenBlock, 16
	height, _, _ := simd.ScreenShape()
	height = min(height, queries)
	x, scores, codes, probes := numbers[float32](rows), make([]float32, height*rows), make([]uint8, 4*rows*groups), make([]int8, 4*height*groups)
	terms := make([]simd.ScreenTerms, height)
	for q := range terms {
		terms[q].Threshold = math.MaxFloat32
	}
	return call{name, func() {
		for range queries / height {
			simd.Screen(scores, codes, groups, x, x, x, probes, terms)
		}
	}}
}

func inFloat64() []call {
	x, out, codes, panel := numbers[float64](4*n), make([]float64, 4*n), words(n), simd.Panel[float64]()
	squares := make([]float64, 64)
	simd.Multiply(squares, x[:64], x)
	return labelled[float64]([]call{
		{"SqDist", func() { simd.SqDist(x[:n], x[n:]) }},
		{"SymMulVec", func() { simd.SymMulVec(out, x, 256, 16, x[:256]) }},
		{"SubtractRows", func() { simd.SubtractRows(out[:256], x, 256, x, 1, 16) }},
		{"Rotate", func() {
			for j := 0; j < 32; j += panel {
				simd.Rotate(out[2*n:], x[:64])
			}
		}},
		{"Substitute", func() {
			for j := 0; j < 32; j += panel {
				simd.Substitute(12, panel, x, out[3*n+j:], 32, out[2*n:], false)
			}
		}},
		{"SturmCounts", func() { simd.SturmCounts(out, x, x[:64], squares) }},
		{"SecularSums", func() { simd.SecularSums(x[:n], x[n:], 0, 1e-3) }},
		{"SecularVector", func() { simd.SecularVector(out, x[:n], x[n:], 0, 1e-3) }},
		{"SecularProduct", func() { simd.SecularProduct(x[:n], x, out[3*n:], 2) }},
		{"AddCoded", func() { simd.AddCoded(out[:n], codes, simd.CodeBlock, 5, 0x7777777777777777, 2) }},
	})
}
