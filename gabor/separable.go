package gabor

import (
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fft"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// separable holds the filters of a round envelope. Each kernel is a difference of two separable ones, so it
// filters along the rows and then down the columns, with neighbouring rows, and then neighbouring columns,
// in the vector lanes.
type separable struct {
	// carriers[0] has no wave along the rows. It also supplies the term that removes the mean.
	carriers     []carrier
	dcCorrection []float32 // that term's gains down the columns
}

// carrier is the row filter common to all orientations with the same |kx|.
type carrier struct {
	kx      float64
	gains   []float32
	filters []filter
}

// filter is the column filter of one orientation.
type filter struct {
	orientation int
	ky          float64
	gains       []float32
	// conjugate marks a negative kx. For a real image, the response to (−kx, ky) is the conjugate of that
	// to (kx, −ky).
	conjugate bool
}

func newSeparable(s *scale, w wavelet, p Params) *separable {
	norm := 1 / (w.width * w.width)
	f := &separable{[]carrier{{gains: s.across.gains(0, 1)}}, s.down.gains(0, -w.offset*norm)}
	for mu := range p.Orientations {
		sin, cos := math.Sincos(p.angle(mu))
		kx, ky, conjugate := w.frequency*cos, w.frequency*sin, cos < -1e-12
		if conjugate {
			kx, ky = -kx, -ky
		}
		c := slices.IndexFunc(f.carriers, func(c carrier) bool { return w.sameFrequency(c.kx, kx) })
		if c < 0 {
			c, f.carriers = len(f.carriers), append(f.carriers, carrier{kx: kx, gains: s.across.gains(kx, 1)})
		}
		f.carriers[c].filters = append(f.carriers[c].filters, filter{mu, ky, s.down.gains(ky, norm), conjugate})
	}
	return f
}

// needed returns the carriers that a convolution uses, which always include carriers[0].
func (f *separable) needed(c *convolution) []carrier {
	if c.only == nil {
		return f.carriers
	}
	return slices.DeleteFunc(slices.Clone(f.carriers), func(other carrier) bool {
		return other.kx != 0 && !slices.ContainsFunc(other.filters, func(f filter) bool { return c.wants(f.orientation) })
	})
}

func (f *separable) convolve(s *scale, c *convolution, emit func(strip)) {
	var arena scratch.Arena
	defer arena.Release()
	t, carriers := c.tile, f.needed(c)
	strips := ceilDiv(t.across.kept, lanes)
	store := newPlaneStore(&arena, strips*len(carriers), s.down.size)
	planes := newPlanes(&arena, max(s.down.size, s.across.size+lanes))
	a, b, work, spare := planes[0], planes[1], planes[2], planes[3]

	// Filter along the rows, and transpose the results into strips of columns.
	height, width := t.down.hi-t.down.lo, t.across.hi-t.across.lo
	pixels := dense.Of(lanes, width, scratch.Zeros[float32](&arena, lanes*width))
	for top := 0; top < height; top += lanes {
		rows := min(lanes, height-top)
		for r := range rows {
			c.load(pixels.Row(r), s, top+r, 0)
		}
		simd.Transpose(a.Re, lanes, pixels.Data, pixels.Stride, lanes, pixels.Cols)
		s.across.extend(a.Re, t.across)
		clear(a.Im)
		spectrum, _ := s.across.forward.Forward(a, b)
		for i := range carriers {
			filtered := s.across.filter(spectrum, carriers[i].gains, spectrum, s.across.zeros, work, spare).From(t.across.skip)
			for j := range strips {
				transposeBlock(store.at(j*len(carriers)+i).From(top), filtered.From(j*lanes), lanes, rows)
			}
		}
	}

	// Filter each strip down its columns.
	for j := range strips {
		var envelopeSpectrum fft.Planes
		free := a
		for i := range carriers {
			spectrum := store.at(j*len(carriers) + i)
			s.down.extend(spectrum.Re, t.down)
			s.down.extend(spectrum.Im, t.down)
			if spectrum, free = s.down.forward.Forward(spectrum, free); i == 0 {
				envelopeSpectrum = spectrum
			}
			for _, filter := range carriers[i].filters {
				if c.wants(filter.orientation) {
					response := s.down.filter(spectrum, filter.gains, envelopeSpectrum, f.dcCorrection, work, spare)
					emit(strip{response.From(t.down.skip), filter.orientation, j * lanes, filter.conjugate})
				}
			}
		}
	}
}
