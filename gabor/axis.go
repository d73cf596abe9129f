package gabor

import (
	"github.com/facekern/facekern/internal/fft"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

const lanes = simd.Signals

// axis convolves along one side of an image at one scale, by an FFT long enough that nothing wraps round.
type axis struct {
	wavelet
	plan   fft.Plan
	border Border
	side   int // of the image
	size   int // of the transform
	reach  int
}

func newAxis(w wavelet, side int, border Border) axis {
	a := axis{wavelet: w, border: border, side: side, reach: w.reach()}
	if border == Zero {
		a.reach = min(a.reach, side-1)
		a.size = fft.GoodSize(side + a.reach)
	} else if a.size = fft.GoodSize(side + 2*min(a.reach, side)); a.size > 2*side && fft.Supports(2*side) {
		a.size = 2 * side // a whole period of the mirrored image, where wrapping round is exact
	}
	a.plan = fft.NewPlan(a.size)
	return a
}

// gains returns the spectrum of the factor with frequency k, times scale and ready for an inverse
// transform. It is real, because the factor at −t is the conjugate of that at t.
func (a axis) gains(k, scale float64) []float32 {
	var arena scratch.Arena
	defer arena.Release()
	taps := newPlanes(&arena, a.size)
	for t := 0; t <= a.reach; t++ {
		// The real part of the spectrum counts each tap's conjugate twin too.
		tap, at := 2*a.tap(k, t), t
		if t == 0 {
			tap = 1
		}
		if a.border == Mirror { // taps a period apart meet the same pixels
			at = (t+a.side)%(2*a.side) - a.side
		}
		at = (at + a.size) % a.size * lanes
		taps.Re[at] += float32(real(tap))
		taps.Im[at] += float32(imag(tap))
	}
	spectrum, _ := a.plan.Forward(taps, newPlanes(&arena, a.size))
	gains := make([]float32, a.size)
	for i := range gains {
		gains[i] = spectrum.Re[i*lanes] * float32(scale/float64(a.size))
	}
	return gains
}

func newPlanes(arena *scratch.Arena, points int) fft.Planes {
	both := scratch.Zeros[float32](arena, 2*points*lanes)
	return fft.Planes{Re: both[:points*lanes], Im: both[points*lanes:]}
}

// extend fills the points past the image with its border. The last of them stand before the first pixel.
func (a axis) extend(plane []float32) {
	margin := 0
	if a.border == Mirror {
		margin = min(a.reach, a.side)
	}
	clear(plane[a.side*lanes : a.size*lanes])
	point := func(i int) *[lanes]float32 { return (*[lanes]float32)(plane[i*lanes:]) }
	for i := range margin {
		*point(a.side + i), *point(a.size - 1 - i) = *point(a.side - 1 - i), *point(i)
	}
}

// filter returns the signals whose spectrum is x·gains + y·yGains, in one of the two work spaces.
func (a axis) filter(x fft.Planes, gains []float32, y fft.Planes, yGains []float32, work, spare fft.Planes) fft.Planes {
	simd.Blend(work.Re, x.Re, gains, y.Re, yGains)
	simd.Blend(work.Im, x.Im, gains, y.Im, yGains)
	return a.plan.Inverse(work, spare)
}
