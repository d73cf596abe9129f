// Package fft is a mixed-radix Stockham FFT in float32. It transforms simd.Signals signals at once, one to a vector
// lane, so that no butterfly needs a shuffle. Lengths are products of 2, 3 and 5; convolutions choose theirs
// with GoodSize.
package fft

import (
	"math"
	"slices"

	"github.com/facekern/facekern/internal/simd"
)

// Planes holds the real and imaginary parts of the signals, with point p of signal s at p·simd.Signals + s.
type Planes struct{ Re, Im []float32 }

// From returns the planes from a point on.
func (p Planes) From(point int) Planes {
	return Planes{p.Re[point*simd.Signals:], p.Im[point*simd.Signals:]}
}

// swapped exchanges the real and imaginary parts. Doing so before and after a forward transform gives the inverse.
func (p Planes) swapped() Planes { return Planes{p.Im, p.Re} }

// Plan is the read-only set-up for one length.
type Plan struct{ passes []pass }

type pass struct {
	radix, groups, run int
	twiddles           []float32
}

// radices factors n, and reports whether it could.
func radices(n int) (factors []int, ok bool) {
	for _, radix := range [...]int{5, 4, 3, 2} {
		for ; n%radix == 0; n /= radix {
			factors = append(factors, radix)
		}
	}
	return factors, n == 1
}

// Supports reports whether there is a plan for length n.
func Supports(n int) bool {
	_, ok := radices(n)
	return ok
}

// Cost estimates the time of a transform of a supported length, with one pass to fill or read it. The
// weights are a compromise among least-squares fits to lengths 36 to 512 on each instruction set.
func Cost(n int) float64 {
	passes := 1.0
	factors, _ := radices(n)
	for _, radix := range factors {
		passes += [...]float64{2: 0.8, 3: 1.15, 4: 1, 5: 1.5}[radix]
	}
	return float64(n) * passes
}

// GoodSize returns the length of at least n that costs least. A longer length with fewer passes can win.
func GoodSize(n int) (best int) {
	bestCost := math.Inf(1)
	for fives := 1; fives < 5*n; fives *= 5 {
		for odd := fives; odd < 3*max(n, fives); odd *= 3 {
			size := odd
			for size < n {
				size *= 2
			}
			if cost := Cost(size); cost < bestCost {
				best, bestCost = size, cost
			}
		}
	}
	return best
}

// NewPlan returns the plan for a length that Supports accepts.
func NewPlan(n int) Plan {
	var plan Plan
	factors, _ := radices(n)
	slices.Reverse(factors) // the last pass has no twiddles, and the greatest radix has the most to save
	run := simd.Signals
	for _, radix := range factors {
		p := pass{radix, n / radix, run, make([]float32, 0, 2*n)}
		for g := range p.groups {
			for j := 1; j < radix; j++ {
				sin, cos := math.Sincos(-2 * math.Pi * float64(g*j) / float64(n))
				p.twiddles = append(p.twiddles, float32(cos), float32(sin))
			}
		}
		plan.passes = append(plan.passes, p)
		n, run = n/radix, run*radix
	}
	return plan
}

// Forward computes Xₖ = Σⱼ xⱼ·exp(−2πi·jk/n). The passes alternate between x and spare, and overwrite both.
// It returns whichever holds the result, then the other.
func (p *Plan) Forward(x, spare Planes) (result, free Planes) {
	for i := range p.passes {
		pass := &p.passes[i]
		simd.Butterflies(pass.radix, spare.Re, spare.Im, x.Re, x.Im, pass.twiddles, pass.groups, pass.run)
		x, spare = spare, x
	}
	return x, spare
}

// Inverse is the unnormalised inverse transform: Inverse of Forward is n times the input. It overwrites x and
// spare, and returns one of them.
func (p *Plan) Inverse(x, spare Planes) Planes {
	result, _ := p.Forward(x.swapped(), spare.swapped())
	return result.swapped()
}

// InverseOfBlend is Inverse of the spectrum a·aGains + b·bGains, which has a gain for each point. It overwrites
// work and spare, and returns one of them.
func (p *Plan) InverseOfBlend(a Planes, aGains []float32, b Planes, bGains []float32, work, spare Planes) Planes {
	swap := func(x Planes) *simd.Planes { return &simd.Planes{Re: x.Im, Im: x.Re} }
	first, rest := &p.passes[0], Plan{p.passes[1:]}
	simd.BlendButterflies(first.radix, swap(spare), swap(work), swap(a), swap(b), aGains, bGains, first.twiddles)
	return rest.Inverse(spare, work)
}
