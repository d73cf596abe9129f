package gabor

import (
	"cmp"
	"math"

	"github.com/facekern/facekern/internal/fault"
)

// Border says what lies beyond the edge of an image.
type Border int

const (
	// Zero surrounds the image with black.
	Zero Border = iota
	// Mirror reflects the image about each edge, repeating the edge pixel: cba|abc…xyz|zyx.
	Mirror
)

// Params describes a bank. The zero value is the 40-filter bank of Bouzalmat and others.
type Params struct {
	// Scales and Orientations count the filters, 4,096 at most. The defaults are 5 and 8.
	Scales, Orientations int
	// MaxFrequency is k_max, the finest scale's frequency in radians per pixel. The default is π/2.
	MaxFrequency float64
	// Spacing is the ratio between the frequencies of neighbouring scales. The default is √2.
	Spacing float64
	// Sigma is the width of the envelope, in radians of the wave. The default is π; many papers use 2π.
	Sigma float64
	// Border is Zero by default.
	Border Border
	// Stride keeps every so many rows and columns of each response, starting with the first, and saves
	// the work of the rest. It is 1 by default, and at most 6.
	Stride int
	// Pool then averages magnitudes over squares of this side, which are cut short at the right and bottom
	// edges. The default is 1, which keeps every pixel.
	Pool int
}

const (
	maxFilters = 4096
	maxStride  = 6 // the transform has no radix of 7
)

// resolved fills in the defaults and checks the result.
func (p Params) resolved() (Params, error) {
	p.Scales, p.Orientations, p.Pool = cmp.Or(p.Scales, 5), cmp.Or(p.Orientations, 8), cmp.Or(p.Pool, 1)
	p.Stride = cmp.Or(p.Stride, 1)
	p.MaxFrequency, p.Spacing, p.Sigma = cmp.Or(p.MaxFrequency, math.Pi/2), cmp.Or(p.Spacing, math.Sqrt2), cmp.Or(p.Sigma, math.Pi)
	for _, setting := range []struct {
		name  string
		value float64
	}{
		{"Scales", float64(p.Scales)}, {"Orientations", float64(p.Orientations)}, {"Pool", float64(p.Pool)},
		{"MaxFrequency", p.MaxFrequency}, {"Spacing", p.Spacing}, {"Sigma", p.Sigma},
	} {
		if !(setting.value > 0 && setting.value <= math.MaxInt32) {
			return p, fault.New(fault.ErrSetting, "%s is %v; it must be positive and below 2³¹", setting.name, setting.value)
		}
	}
	if p.Border != Zero && p.Border != Mirror || p.Stride < 1 || p.Stride > maxStride {
		return p, fault.New(fault.ErrSetting, "Border is %d and Stride is %d", p.Border, p.Stride)
	}
	if p.Scales > maxFilters/p.Orientations {
		return p, fault.New(fault.ErrTooLarge, "%d Scales of %d Orientations, and the limit is %d filters; use several banks", p.Scales, p.Orientations, maxFilters)
	}
	for _, scale := range []int{0, p.Scales - 1} {
		if width := p.wavelet(scale).width; !(width >= 0.01 && width <= 10_000) {
			return p, fault.New(fault.ErrSetting, "Sigma, MaxFrequency and Spacing give scale %d an envelope of %.3g pixels, outside 0.01 to 10,000", scale, width)
		}
	}
	return p, nil
}

// wavelet is one scale: ψ(z) = g(x)·g(y)·(exp(ik·z) − offset)/width², where g(t) = exp(−t²/2·width²).
type wavelet struct {
	frequency, width, offset float64
}

func (p Params) wavelet(scale int) wavelet {
	k := p.MaxFrequency / math.Pow(p.Spacing, float64(scale))
	return wavelet{k, p.Sigma / k, math.Exp(-p.Sigma * p.Sigma / 2)}
}

// reach is where the envelope is cut. The tail beyond it changes a response by about 10⁻⁵.
func (w wavelet) reach() int { return int(math.Ceil(4.5 * w.width)) }

// wave returns k for orientation μ of n.
func (w wavelet) wave(mu, n int) (kx, ky float64) {
	sin, cos := math.Sincos(math.Pi * float64(mu) / float64(n))
	return w.frequency * cos, w.frequency * sin
}

// tap is g(t)·exp(ikt), the kernel's factor along one axis.
func (w wavelet) tap(k float64, t int) complex128 {
	x := float64(t)
	g := math.Exp(-x * x / (2 * w.width * w.width))
	sin, cos := math.Sincos(k * x)
	return complex(g*cos, g*sin)
}
