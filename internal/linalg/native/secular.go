package native

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// secular is the eigenproblem of diag(poles) + ρzzᵀ, for ρ > 0, distinct poles in any order, and a z with
// no zero. Its eigenvalues are the roots of f(λ) = 1/ρ + Σ zᵢ²/(poleᵢ − λ), one just above each pole.
type secular struct {
	poles, z []float64
	rho      float64
	// The root above pole j is origins[j] + offsets[j], where the origin is the nearer pole.
	origins, offsets []float64
}

// solve finds every root, given the indices of the poles in rising order. It then overwrites z with the
// vector for which those roots are exact (Löwner's formula, after Gu and Eisenstat), which makes the
// eigenvectors orthogonal to working precision.
func (s *secular) solve(arena *scratch.Arena, rising []int) {
	n := len(s.poles)
	s.origins, s.offsets = scratch.Take[float64](arena, n), scratch.Take[float64](arena, n)
	weights := scratch.Take[float64](arena, n)
	simd.Multiply(weights, s.z, s.z)
	parallel.For(n, 1, float64(n*(150+n/2)), func(lo, hi int) {
		for at := lo; at < hi; at++ {
			j, next := rising[at], -1
			if at+1 < n {
				next = rising[at+1]
			}
			s.origins[j], s.offsets[j] = s.root(weights, j, next)
		}
	})
	parallel.For(n, 1, 0.2*float64(n*n), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			x := s.poles[i]
			square := (x - s.origins[i] - s.offsets[i]) / s.rho *
				simd.SecularProduct(s.poles[:i], s.origins, s.offsets, x) *
				simd.SecularProduct(s.poles[i+1:], s.origins[i+1:], s.offsets[i+1:], x)
			s.z[i] = math.Copysign(math.Sqrt(-square), s.z[i])
		}
	})
}

// vector sets dst to the unit eigenvector of root j.
func (s *secular) vector(dst []float64, j int) {
	simd.SecularVector(dst, s.poles, s.z, s.origins[j], s.offsets[j])
	simd.Scale(dst, dst, 1/math.Sqrt(simd.Dot(dst, dst)))
}

// root finds the root between pole j and the next, or above all the poles if next is −1. As in LAPACK's
// dlaed4, each step solves a model c + s/(low − τ) + S/(high − τ) with the two poles of f around the root
// (Li's "middle way"), within a bracket that bisection shrinks when the model does not.
func (s *secular) root(weights []float64, j, next int) (origin, offset float64) {
	origin = s.poles[j]
	low, high := 0.0, 2*s.rho // ‖z‖ ≤ 1, so the last root is within ρ of its pole
	if next >= 0 {
		high = s.poles[next] - origin
	}
	offset = high / 2
	lower, upper := low, high
	for step := 0; ; step++ {
		below, above, belowSlope, aboveSlope := simd.SecularSums(s.poles, weights, origin, offset)
		f := 1/s.rho + below + above
		roundingError := dense.Epsilon * (1/s.rho + 2*(above-below) + math.Abs(offset)*(belowSlope+aboveSlope)/2)
		if math.Abs(f) <= roundingError {
			return origin, offset
		}
		lowWeight, highWeight := belowSlope*(low-offset)*(low-offset), aboveSlope*(high-offset)*(high-offset)
		if step == 0 && next >= 0 {
			lowWeight, highWeight = weights[j], weights[next]
			if f < 0 { // the root is nearer the upper pole
				origin, low, high, offset = s.poles[next], -high, 0, -offset
				lower, upper = low, high
			}
		}
		if f < 0 {
			lower = offset
		} else {
			upper = offset
		}
		c := f - lowWeight/(low-offset) - highWeight/(high-offset)
		guess := lowWeight / c
		if low < 0 {
			guess = -modelRoot(-c, highWeight, lowWeight, -low)
		} else if next >= 0 {
			guess = modelRoot(c, lowWeight, highWeight, high)
		}
		// After the first step the model matches f and its slope, so its error is the square of its step.
		if step > 0 && math.Abs(guess-offset) <= 0x1p-28*math.Abs(offset) {
			return origin, guess
		}
		if !(lower < guess && guess < upper) || step >= 12 && step%2 == 0 {
			guess = bisect(lower, upper)
		}
		if !(lower < guess && guess < upper) {
			return origin, offset
		}
		offset = guess
	}
}

// modelRoot solves c − near/τ + far/(gap − τ) = 0 for τ between 0 and gap, without cancellation.
func modelRoot(c, near, far, gap float64) float64 {
	b := c*gap + near + far
	root := math.Sqrt(math.Abs(b*b - 4*c*near*gap))
	if b > 0 {
		return 2 * near * gap / (b + root)
	}
	return (b - root) / (2 * c)
}

// bisect splits a bracket of offsets, which does not contain zero and may end there, at its geometric mean.
func bisect(lower, upper float64) float64 {
	near, far := min(math.Abs(lower), math.Abs(upper)), max(math.Abs(lower), math.Abs(upper))
	return math.Copysign(math.Sqrt(max(near, 1e-4*far))*math.Sqrt(far), lower+upper)
}
