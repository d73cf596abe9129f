package gabor

import (
	"github.com/facekern/facekern/internal/fft"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

const lanes = simd.Signals

// axis convolves along one side of an image at one scale, by an FFT long enough that nothing wraps round.
type axis struct {
	wavelet
	forward, inverse fft.Plan
	border           Border
	reach            int
	side, kept       int // pixels of the image, and of a response
	size, folded     int // points of the forward transform, and of the inverse
}

func newAxis(w wavelet, side int, p Params) axis {
	a := axis{wavelet: w, border: p.Border, side: side, kept: ceilDiv(side, p.Stride), reach: w.reach()}
	atLeast := func(n int) int { return p.Stride * fft.GoodSize(ceilDiv(n, p.Stride)) }
	if p.Border == Zero {
		a.reach = min(a.reach, side-1)
		a.size = atLeast(side + a.reach)
	} else if a.size = atLeast(side + 2*min(a.reach, side)); a.size > 2*side && 2*side%p.Stride == 0 && fft.Supports(2*side) {
		a.size = 2 * side // a whole period of the mirrored image, where wrapping round is exact
	}
	a.folded = a.size / p.Stride
	a.forward, a.inverse = fft.NewPlan(a.size), fft.NewPlan(a.folded)
	return a
}

func ceilDiv(n, by int) int { return (n + by - 1) / by }

// gains returns the spectrum of the factor with frequency k, times scale and ready for an inverse
// transform. It is real, because the factor at −t is the conjugate of that at t.
func (a *axis) gains(k, scale float64) []float32 {
	var arena scratch.Arena
	defer arena.Release()
	work := newPlanes(&arena, a.size)
	taps := work[0]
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
	spectrum, _ := a.forward.Forward(taps, work[1])
	gains := make([]float32, a.size)
	for i := range gains {
		gains[i] = spectrum.Re[i*lanes] * float32(scale/float64(a.size))
	}
	return gains
}

// newPlanes returns zeroed work spaces, staggered so that they do not compete for cache sets.
func newPlanes(arena *scratch.Arena, points int) (work [4]fft.Planes) {
	planes := linalg.Borrow[float32](arena, 2*len(work), (points+4)*lanes)
	clear(planes.Data)
	for i := range work {
		work[i] = fft.Planes{Re: planes.Row(2 * i), Im: planes.Row(2*i + 1)}
	}
	return work
}

// extend fills the points past the image with its border. The last of them stand before the first pixel.
func (a *axis) extend(plane []float32) {
	margin := 0
	if a.border == Mirror {
		margin = min(a.reach, a.side)
	}
	clear(plane[(a.side+margin)*lanes : max(a.side+margin, a.size-margin)*lanes])
	point := func(i int) *[lanes]float32 { return (*[lanes]float32)(plane[i*lanes:]) }
	for i := range margin {
		*point(a.side + i), *point(a.size - 1 - i) = *point(a.side - 1 - i), *point(i)
	}
}

// filter returns the signals whose spectrum is x·gains + y·yGains, in one of the two work spaces.
// Folding a spectrum onto itself is what skipping pixels does to it.
func (a *axis) filter(x fft.Planes, gains []float32, y fft.Planes, yGains []float32, work, spare fft.Planes) fft.Planes {
	simd.Blend(work.Re[:a.folded*lanes], x.Re, gains, y.Re, yGains)
	simd.Blend(work.Im[:a.folded*lanes], x.Im, gains, y.Im, yGains)
	return a.inverse.Inverse(work, spare)
}
