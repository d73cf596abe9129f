package gabor

import (
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fft"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// lanes is how many rows or columns an FFT transforms at once.
const lanes = simd.Signals

// axis convolves along one side of an image at one scale, by FFTs long enough that nothing wraps round.
// A long side is cut into overlapping windows (overlap-save), which keeps the work space in cache.
type axis struct {
	wavelet
	forward, inverse fft.Plan
	border           Border
	reach, stride    int
	side, kept       int       // pixels of the image, and of a response
	size, folded     int       // points of the forward transform, and of the inverse
	zeros, ones      []float32 // constant gains, for filter
	step             int       // pixels of a response that each window gives
}

// window is what one transform along an axis covers.
type window struct {
	lo, hi      int // the image's pixels that it reads
	first, kept int // the response's pixels that it gives
	skip        int // points of the inverse transform before those
}

// windowPoints is the usual length of a window: four passes of radix 4, in 64 kB for 16 signals. Longer windows
// repeat less overlap, but need more cache.
const windowPoints = 256

func newAxis(w wavelet, side int, p Params) axis {
	a := axis{wavelet: w, border: p.Border, stride: p.Stride, side: side, kept: ceilDiv(side, p.Stride), reach: w.reach()}
	if p.Border == Zero {
		a.reach = min(a.reach, side-1)
	}
	a.step, a.size = a.kept, a.wholeSideSize()
	a.splitLongSide()
	a.folded, a.zeros, a.ones = a.size/p.Stride, make([]float32, a.size), slices.Repeat([]float32{1}, a.size)
	a.forward, a.inverse = fft.NewPlan(a.size), fft.NewPlan(a.folded)
	return a
}

// goodSize returns a fast FFT length that is at least n and a multiple of the stride.
func (a *axis) goodSize(n int) int { return a.stride * fft.GoodSize(ceilDiv(n, a.stride)) }

// wholeSideSize returns the FFT length that covers the side in one window.
func (a *axis) wholeSideSize() int {
	if a.border == Zero {
		return a.goodSize(a.side + a.reach)
	}
	size := a.goodSize(a.side + 2*min(a.reach, a.side))
	// Over one period of the mirrored image, circular convolution is exact.
	if period := 2 * a.side; size > period && period%a.stride == 0 && fft.Supports(period) {
		return period
	}
	return size
}

// splitLongSide sets step and size for overlap-save, unless the side is short enough for one window. Of the windows
// from half the usual length to a little over it, it takes those with the lowest total cost.
func (a *axis) splitLongSide() {
	usual := max(windowPoints, 8*a.overlap(), 4*lanes*a.stride)
	if a.side <= 3*usual/2 {
		return
	}
	bestCost := math.Inf(1)
	for step := dense.RoundUp(usual/2/a.stride, lanes); step*a.stride+2*a.overlap() <= 5*usual/4; step += lanes {
		size := a.goodSize(step*a.stride + 2*a.overlap())
		if cost := float64(ceilDiv(a.kept, step)) * fft.Cost(size); cost < bestCost {
			a.step, a.size, bestCost = step, size, cost
		}
	}
}

// overlap is how many pixels a window reads on each side of those that it gives.
func (a *axis) overlap() int { return dense.RoundUp(a.reach, a.stride) }

func (a *axis) windows() int { return ceilDiv(a.kept, a.step) }

func (a *axis) window(i int) window {
	first, end := i*a.step, min((i+1)*a.step, a.kept)
	lo := max(0, first*a.stride-a.overlap())
	return window{lo, min(a.side, end*a.stride+a.overlap()), first, end - first, first - lo/a.stride}
}

func ceilDiv(n, by int) int { return (n-1)/by + 1 }

// gains returns the frequency response of the taps with frequency k, times scale/size to normalise the inverse
// FFT. It is real, because the tap at −t is the conjugate of that at t.
func (a *axis) gains(k, scale float64) []float32 {
	var arena scratch.Arena
	defer arena.Release()
	work := newPlanes(&arena, a.size)
	taps := work[0]
	for t := 0; t <= a.reach; t++ {
		// Doubling the tap and keeping the real part of the spectrum accounts for its conjugate at −t.
		tap, at := 2*a.tap(k, t), a.wrap(t)*lanes
		if t == 0 {
			tap = 1
		}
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

// wrap returns the point of the transform at which the kernel's tap t belongs.
func (a *axis) wrap(t int) int {
	if period := 2 * a.side; a.border == Mirror { // taps a period apart multiply the same pixels
		t = ((t+a.side)%period+period)%period - a.side
	}
	return (t + a.size) % a.size
}

// newPlanes returns zeroed work spaces, staggered to avoid cache-set conflicts.
func newPlanes(arena *scratch.Arena, points int) (work [4]fft.Planes) {
	planes := dense.Borrow[float32](arena, 2*len(work), (points+4)*lanes)
	clear(planes.Data)
	for i := range work {
		work[i] = fft.Planes{Re: planes.Row(2 * i), Im: planes.Row(2*i + 1)}
	}
	return work
}

// extend fills the points past a window's pixels with the image's border, where the window meets an
// edge. The last points stand before the first pixel.
func (a *axis) extend(plane []float32, w window) {
	n, before, after := w.hi-w.lo, 0, 0
	if a.border == Mirror && w.lo == 0 {
		before = min(a.reach, a.side)
	}
	if a.border == Mirror && w.hi == a.side {
		after = min(a.reach, a.side, a.size-n)
	}
	clear(plane[(n+after)*lanes : max(n+after, a.size-before)*lanes])
	point := func(i int) *[lanes]float32 { return (*[lanes]float32)(plane[i*lanes:]) }
	for i := range after {
		*point(n + i) = *point(n - 1 - i)
	}
	for i := range before {
		*point(a.size - 1 - i) = *point(i)
	}
}

// filter returns the signals whose spectrum is x·gains + y·yGains, in one of the two work spaces.
// With a stride, it decimates them by aliasing the spectrum, which shortens the inverse FFT.
func (a *axis) filter(x fft.Planes, gains []float32, y fft.Planes, yGains []float32, work, spare fft.Planes) fft.Planes {
	if a.stride == 1 && a.size > 1 {
		return a.inverse.InverseOfBlend(x, gains, y, yGains, work, spare)
	}
	simd.Blend(work.Re[:a.folded*lanes], x.Re, gains, y.Re, yGains)
	simd.Blend(work.Im[:a.folded*lanes], x.Im, gains, y.Im, yGains)
	return a.inverse.Inverse(work, spare)
}

// invert is filter with gains of 1, and may overwrite x.
func (a *axis) invert(x, work, spare fft.Planes) fft.Planes {
	if a.stride == 1 {
		return a.inverse.Inverse(x, spare)
	}
	return a.filter(x, a.ones, x, a.zeros, work, spare)
}
