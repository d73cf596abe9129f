package gabor

import (
	"github.com/facekern/facekern/internal/fft"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// elliptical holds the filters of an envelope that is not round. Their kernels are not separable, so it
// multiplies two-dimensional spectra. Such a spectrum is a plane for each 16 frequencies down the columns,
// which are its lanes, and has a point for each frequency along the rows.
type elliptical struct {
	// gains holds each orientation's spectrum, plane after plane. It is real, because the kernel at −z is the
	// conjugate of that at z.
	gains [][]float32
}

func newElliptical(s *scale, w wavelet, p Params) *elliptical {
	f, rows, cols := &elliptical{make([][]float32, p.Orientations)}, s.down.size, s.across.size
	parallel.For(p.Orientations, 1, 100*float64(p.Orientations*rows*cols), func(mu, end int) {
		for ; mu < end; mu++ {
			var arena scratch.Arena
			taps, kernel := newPlaneStore(&arena, ceilDiv(cols, lanes), rows), w.kernel(p.angle(mu))
			clear(taps.data)
			for y := -s.down.reach; y <= s.down.reach; y++ {
				for x := -s.across.reach; x <= s.across.reach; x++ {
					tap, column := kernel(y, x)/complex(float64(rows*cols), 0), s.across.wrap(x)
					plane, at := taps.at(column/lanes), s.down.wrap(y)*lanes+column%lanes
					plane.Re[at] += float32(real(tap))
					plane.Im[at] += float32(imag(tap))
				}
			}
			spectrum := s.forward2D(&arena, taps, cols, func(fft.Planes) {})
			for i := range ceilDiv(rows, lanes) {
				f.gains[mu] = append(f.gains[mu], spectrum.at(i).Re[:cols*lanes]...)
			}
			arena.Release()
		}
	})
	return f
}

// forward2D is the row-column 2-D FFT of cols columns, given in strips of lanes. It transforms down the columns,
// calls extend to fill the borders of the rows, and transforms along them. It overwrites the strips.
func (s *scale) forward2D(arena *scratch.Arena, strips planeStore, cols int, extend func(fft.Planes)) planeStore {
	planes := ceilDiv(s.down.size, lanes)
	spectrum, work := newPlaneStore(arena, planes, s.across.size), newPlanes(arena, max(s.down.size, s.across.size))
	clear(spectrum.data)
	for left := 0; left < cols; left += lanes {
		columns, _ := s.down.forward.Forward(strips.at(left/lanes), work[0])
		for i := range planes {
			transposeBlock(spectrum.at(i).From(left), columns.From(i*lanes), min(lanes, s.down.size-i*lanes), min(lanes, cols-left))
		}
	}
	for i := range planes {
		plane := spectrum.at(i)
		extend(plane)
		result, _ := s.across.forward.Forward(plane, work[0])
		copy(plane.Re[:s.across.size*lanes], result.Re)
		copy(plane.Im[:s.across.size*lanes], result.Im)
	}
	return spectrum
}

func (f *elliptical) convolve(s *scale, c *convolution, emit func(strip)) {
	var arena scratch.Arena
	defer arena.Release()
	t := c.tile
	height, width := t.down.hi-t.down.lo, t.across.hi-t.across.lo
	strips := newPlaneStore(&arena, ceilDiv(width, lanes), s.down.size)
	clear(strips.data)
	for left := 0; left < width; left += lanes {
		plane := strips.at(left / lanes).Re
		for y := range height {
			c.load(plane[y*lanes:][:min(lanes, width-left)], s, y, left)
		}
		s.down.extend(plane, t.down)
	}
	spectrum := s.forward2D(&arena, strips, width, func(plane fft.Planes) {
		s.across.extend(plane.Re, t.across)
		s.across.extend(plane.Im, t.across)
	})

	planes, size := newPlanes(&arena, max(s.down.size, s.across.size+lanes)), s.across.size*lanes
	product, work, spare := planes[0], planes[1], planes[2]
	for mu, gains := range f.gains {
		if !c.wants(mu) {
			continue
		}
		for i := range ceilDiv(s.down.size, lanes) {
			simd.Multiply(product.Re, gains[i*size:][:size], spectrum.at(i).Re)
			simd.Multiply(product.Im, gains[i*size:][:size], spectrum.at(i).Im)
			rows := s.across.invert(product, work, spare).From(t.across.skip)
			for left := 0; left < t.across.kept; left += lanes {
				transposeBlock(strips.at(left/lanes).From(i*lanes), rows.From(left), lanes, min(lanes, s.down.size-i*lanes))
			}
		}
		for left := 0; left < t.across.kept; left += lanes {
			emit(strip{Planes: s.down.invert(strips.at(left/lanes), work, spare).From(t.down.skip), orientation: mu, left: left})
		}
	}
}
