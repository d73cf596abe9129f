package kernels

import (
	"math"
	"unsafe"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// codes is a segment's rows under 8-bit scalar quantisation, for a screen that reads a quarter of the bytes; see
// segment for the notation.
// A row is u = step·c + e and a query is w = a·q + f, with integer c and q. By Cauchy–Schwarz,
//
//	|w·u − a·step·(q·c)| ≤ ‖f‖‖step·c‖ + ‖w‖‖e‖ ≤ α·radius,
//
// where α = max(‖f‖, ‖w‖/κ) and radius = ‖step·c‖ + κ‖e‖. The bound holds for any κ > 0, and is nearly
// tightest when κ is the largest code.
type codes struct {
	bytes        []uint8
	groups       int
	steps, radii []float32
}

// suitsCodes reports whether a segment gains by codes. Short rows would pay more for their steps and radii than
// they save, and the sums of very long ones would overflow.
func suitsCodes(rows, cols int) bool {
	return rows >= 256 && cols >= 16 && cols <= 1<<16 && linalg.ScreensByCodes()
}

// newCodes takes a multiple of simd.ScreenBlock rows.
func newCodes(rows, cols int) *codes {
	groups := dense.RoundUp(cols, simd.CodeGroup) / simd.CodeGroup
	return &codes{scratch.Make[byte](rows * groups * simd.CodeGroup), groups, make([]float32, rows), make([]float32, rows)}
}

// roundUp returns a float32 that exceeds x by more than the rounding error of the float64 sums that gave it.
func roundUp(x float64) float32 { return float32(x * (1 + 1e-6)) }

// quantize rounds x to multiples of a step, of which the largest is limit. It writes each multiple plus offset as a
// byte, with groups of four stride apart. It returns the lengths of the rounded vector and of the rounding error,
// and overwrites work.
func quantize[B uint8 | int8](dst []B, stride, offset, limit int, x, work []float64) (step float32, length, residual float64) {
	inverse := 0.0
	if step = roundUp(simd.MaxAbs(x) / float64(limit)); step > 1e-20 {
		inverse = 1 / float64(step)
	}
	// Adding 1.5·2⁵² leaves the nearest integer in the lowest bits.
	const shift = 3 << 51
	work = work[:len(x)]
	for j, v := range x {
		shifted := v*inverse + shift
		dst[j/simd.CodeGroup*stride+j%simd.CodeGroup], work[j] = B(math.Float64bits(shifted)+uint64(offset)), (shifted-shift)*float64(step)
	}
	return step, math.Sqrt(simd.Dot(work, work)), math.Sqrt(simd.SqDist(x, work))
}

// set stores u as the given row.
func (c *codes) set(row int, u, work []float64) {
	const stride = simd.CodeStrip * simd.CodeGroup
	_, _, limit := simd.ScreenShape()
	step, length, residual := quantize(c.bytes[row/simd.CodeStrip*c.groups*stride+row%simd.CodeStrip*simd.CodeGroup:], stride, simd.CodeOffset, math.MaxInt8, u, work)
	c.steps[row], c.radii[row] = step, roundUp(length+float64(limit)*residual)
}

// codedQueries is a batch's queries as simd.Screen takes them, in strips of height.
type codedQueries struct {
	height, groups int
	codes          []int8
	terms          []simd.ScreenTerms
}

func newCodedQueries(arena *scratch.Arena, n, groups int) codedQueries {
	height, _, _ := simd.ScreenShape()
	if n == 1 {
		height = 1
	}
	padded := dense.RoundUp(n, height)
	words := scratch.Zeros[float32](arena, padded*groups)
	c := codedQueries{height, groups, unsafe.Slice((*int8)(unsafe.Pointer(&words[0])), len(words)*simd.CodeGroup), make([]simd.ScreenTerms, padded)}
	for i := n; i < padded; i++ {
		c.terms[i].Threshold = float32(math.Inf(1))
	}
	return c
}

// strip returns the codes and the terms of the queries from first on, a multiple of the height.
func (c codedQueries) strip(first int) ([]int8, []simd.ScreenTerms) {
	return c.codes[first*c.groups*simd.CodeGroup:], c.terms[first : first+c.height]
}

// set stores w, of the given length, as query i. It leaves the query's threshold alone.
func (c codedQueries) set(i int, w []float64, length float64, work []float64) {
	_, _, limit := simd.ScreenShape()
	strip, _ := c.strip(i - i%c.height)
	own, stride := strip[i%c.height*simd.CodeGroup:], c.height*simd.CodeGroup
	step, _, residual := quantize(own, stride, 0, limit, w, work)
	var sum int32
	for group := range c.groups {
		four := own[group*stride:][:simd.CodeGroup]
		sum += int32(four[0]) + int32(four[1]) + int32(four[2]) + int32(four[3])
	}
	t := &c.terms[i]
	t.Step, t.Radius, t.Start = step, roundUp(max(residual, length/float64(limit))), -simd.CodeOffset*sum
}
