package gabor

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fft"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// scale convolves an image with every orientation of one wavelet. Each kernel is a difference of two
// separable ones, so it filters along the rows and then down the columns, with neighbouring rows, and
// then neighbouring columns, in the vector lanes.
type scale struct {
	across, down axis
	// carriers[0] has no wave along the rows. It also supplies the term that removes the mean.
	carriers     []carrier
	dcCorrection []float32 // that term's gains down the columns
	zeros        []float32 // zero gains along the rows
}

// carrier is a filtering along the rows that up to two orientations share.
type carrier struct {
	gains   []float32
	filters []filter
}

type filter struct {
	orientation int
	gains       []float32
	// conjugate marks the mirror image of the carrier's own orientation. For a real image, its response
	// to (−kx, ky) is the conjugate of that to (kx, −ky).
	conjugate bool
}

func newScale(w wavelet, rows, cols int, p Params) scale {
	s := scale{across: newAxis(w, cols, p), down: newAxis(w, rows, p)}
	norm, n := 1/(w.width*w.width), p.Orientations
	s.dcCorrection, s.zeros = s.down.gains(0, -w.offset*norm), make([]float32, s.across.size)
	s.carriers = []carrier{{gains: s.across.gains(0, 1)}}
	for mu := 0; 2*mu <= n; mu++ {
		kx, ky := w.wave(mu, n)
		filters := []filter{{mu, s.down.gains(ky, norm), false}}
		if 2*mu == n {
			s.carriers[0].filters = filters
			break
		}
		if mu > 0 {
			filters = append(filters, filter{n - mu, s.down.gains(-ky, norm), true})
		}
		s.carriers = append(s.carriers, carrier{s.across.gains(kx, 1), filters})
	}
	return s
}

// tile is a window along each axis.
type tile struct{ down, across window }

func (s *scale) tiles() int { return s.down.windows() * s.across.windows() }

func (s *scale) tile(i int) tile {
	return tile{s.down.window(i / s.across.windows()), s.across.window(i % s.across.windows())}
}

// nanos estimates the time for one tile, to decide on threads.
func (s *scale) nanos() float64 {
	return dense.Nanos[float32](s.down.size, s.across.folded, 20*len(s.carriers))
}

// convolve filters a tile of image i, times gain. It hands emit each response a strip at a time: the
// tile's columns from left on, in the lanes.
func (s *scale) convolve(x *samples.Matrix, i int, t tile, gain float64, emit func(f *filter, left int, response fft.Planes)) {
	var arena scratch.Arena
	defer arena.Release()
	strips, plane := ceilDiv(t.across.kept, lanes), (s.down.size|1)*lanes
	store := scratch.Take[float32](&arena, strips*len(s.carriers)*2*plane)
	carried := func(strip, carrier int) fft.Planes {
		both := store[(strip*len(s.carriers)+carrier)*2*plane:][:2*plane]
		return fft.Planes{Re: both[:plane], Im: both[plane:]}
	}
	points := max(s.down.size, s.across.size+lanes)
	planes := newPlanes(&arena, points)
	a, b, work, spare := planes[0], planes[1], planes[2], planes[3]

	height, width := t.down.hi-t.down.lo, t.across.hi-t.across.lo
	pixels := dense.Of(lanes, width, scratch.Zeros[float32](&arena, lanes*width))
	for top := 0; top < height; top += lanes {
		rows := min(lanes, height-top)
		for r := range rows {
			samples.LoadRow(pixels.Row(r), x, i, (t.down.lo+top+r)*s.across.side+t.across.lo, nil, gain)
		}
		simd.Transpose(a.Re, lanes, pixels.Data, pixels.Stride, lanes, pixels.Cols)
		s.across.extend(a.Re, t.across)
		clear(a.Im)
		spectrum, _ := s.across.forward.Forward(a, b)
		for c := range s.carriers {
			filtered := s.across.filter(spectrum, s.carriers[c].gains, spectrum, s.zeros, work, spare).From(t.across.skip)
			for strip := range strips {
				to := carried(strip, c)
				simd.Transpose(to.Re[top*lanes:], lanes, filtered.Re[strip*lanes*lanes:], lanes, lanes, rows)
				simd.Transpose(to.Im[top*lanes:], lanes, filtered.Im[strip*lanes*lanes:], lanes, lanes, rows)
			}
		}
	}

	for strip := range strips {
		var plain fft.Planes
		free := a
		for c := range s.carriers {
			spectrum := carried(strip, c)
			s.down.extend(spectrum.Re, t.down)
			s.down.extend(spectrum.Im, t.down)
			if spectrum, free = s.down.forward.Forward(spectrum, free); c == 0 {
				plain = spectrum
			}
			for j := range s.carriers[c].filters {
				f := &s.carriers[c].filters[j]
				emit(f, strip*lanes, s.down.filter(spectrum, f.gains, plain, s.dcCorrection, work, spare).From(t.down.skip))
			}
		}
	}
}
