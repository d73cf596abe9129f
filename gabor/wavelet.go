package gabor

import (
	"cmp"
	"math"
	"math/cmplx"
)

// wavelet is one scale. With u along the wave and v across it,
//
//	ψ = exp(−(u² + aspect²·v²)/(2·width²)) · (exp(i·frequency·u) − offset) · aspect/width²
type wavelet struct {
	frequency float64 // in radians per pixel
	width     float64 // standard deviation of the envelope along the wave, in pixels
	aspect    float64
	offset    float64 // the DC correction exp(−σ²/2), or 0 with KeepMean
}

func (p Params) wavelet(scale int) wavelet {
	k := p.MaxFrequency / math.Pow(p.Spacing, float64(scale))
	if p.Wavelengths != nil {
		k = 2 * math.Pi / p.Wavelengths[scale]
	}
	w := wavelet{k, p.Sigma / k, cmp.Or(p.Aspect, 1), math.Exp(-p.Sigma * p.Sigma / 2)}
	if p.KeepMean {
		w.offset = 0
	}
	return w
}

func (p Params) angle(orientation int) float64 {
	if p.Angles != nil {
		return p.Angles[orientation]
	}
	return math.Pi * float64(orientation) / float64(p.Orientations)
}

// widest is the envelope's standard deviation along its longer axis.
func (w wavelet) widest() float64 { return max(w.width, w.width/w.aspect) }

// reach is the radius in pixels at which the kernel is truncated. The tail beyond it changes a response by about 10⁻⁵.
func (w wavelet) reach() int { return int(math.Ceil(4.5 * w.widest())) }

// sameFrequency reports whether two components of wave vectors are equal up to rounding error.
func (w wavelet) sameFrequency(a, b float64) bool { return math.Abs(a-b) <= 1e-12*w.frequency }

// kernel returns ψ at an angle, as a function of the offset in pixels.
func (w wavelet) kernel(angle float64) func(y, x int) complex128 {
	sin, cos := math.Sincos(angle)
	return func(y, x int) complex128 {
		u, v := float64(x)*cos+float64(y)*sin, w.aspect*(float64(y)*cos-float64(x)*sin)
		envelope := math.Exp(-(u*u+v*v)/(2*w.width*w.width)) * w.aspect / (w.width * w.width)
		return cmplx.Rect(envelope, w.frequency*u) - complex(envelope*w.offset, 0)
	}
}

// tap is exp(−t²/(2·width²))·exp(ikt), a round kernel's factor along one axis.
func (w wavelet) tap(k float64, t int) complex128 {
	x := float64(t)
	return cmplx.Rect(math.Exp(-x*x/(2*w.width*w.width)), k*x)
}
