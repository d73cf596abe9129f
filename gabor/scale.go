package gabor

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fft"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// scale convolves an image with every orientation of one wavelet, a tile at a time.
type scale struct {
	across, down axis
	// One of these is set, for a round envelope or for an elliptical one.
	separable  *separable
	elliptical *elliptical
	// direct is set as well as separable if it computes the magnitudes faster.
	direct *direct
}

func (s *scale) addFilters(w wavelet, p Params) {
	if w.aspect == 1 {
		if s.separable = newSeparable(s, w, p); directIsFaster(s) {
			s.direct = newDirect(s, w)
		}
	} else {
		s.elliptical = newElliptical(s, w, p)
	}
}

// tile is a window along each axis.
type tile struct{ down, across window }

func (s *scale) tiles() int { return s.down.windows() * s.across.windows() }

func (s *scale) tile(i int) tile {
	return tile{s.down.window(i / s.across.windows()), s.across.window(i % s.across.windows())}
}

// convolution is the filtering of one tile of image x.Row(image), times gain.
type convolution struct {
	x     *samples.Matrix
	image int
	gain  float64
	tile  tile
	only  func(orientation int) bool // nil for every orientation
}

func (c *convolution) wants(orientation int) bool {
	return c.only == nil || c.only(orientation)
}

// load reads the pixels of the tile's row y from its column x on.
func (c *convolution) load(dst []float32, s *scale, y, x int) {
	samples.LoadRow(dst, c.x, c.image, (c.tile.down.lo+y)*s.across.side+c.tile.across.lo+x, nil, c.gain)
}

// strip is part of a response: the tile's columns from left on, in the lanes.
type strip struct {
	fft.Planes
	orientation, left int
	conjugate         bool // the response is the conjugate of the planes
}

func (s *scale) convolve(c *convolution, emit func(strip)) {
	if s.separable != nil {
		s.separable.convolve(s, c, emit)
	} else {
		s.elliptical.convolve(s, c, emit)
	}
}

// maxPrefetchedValues, 512 kB of float32, bounds the maps that are prefetched whole. Larger ones risk eviction before
// they are written.
const maxPrefetchedValues = 128 << 10

// magnitudes writes the tile's part of each orientation's map. Orientation μ starts at row μ·mapRows of maps.
func (s *scale) magnitudes(c *convolution, maps dense.Mat[float32], mapRows int) {
	if s.direct != nil {
		s.direct.magnitudes(s, c, maps, mapRows)
		return
	}
	// The next task writes the scale before this one. That is prefetched if it fits the cache, and otherwise what lies
	// a few rows down.
	ahead := -maps.Rows * maps.Stride
	if -ahead > maxPrefetchedValues {
		ahead = 8 * maps.Stride
	}
	s.convolve(c, func(r strip) {
		cols := min(lanes, c.tile.across.kept-r.left)
		simd.Hypot(maps.From(r.orientation*mapRows, r.left), maps.Stride, c.tile.down.kept, cols, ahead, r.Re, r.Im, float32(1/c.gain))
	})
}

// planeStore holds several fft.Planes of equal length in one array.
type planeStore struct {
	data []float32
	size int
}

func newPlaneStore(arena *scratch.Arena, planes, points int) planeStore {
	size := (points | 1) * lanes // an odd number of points avoids cache-set conflicts
	return planeStore{scratch.Take[float32](arena, 2*planes*size), size}
}

func (p planeStore) at(i int) fft.Planes {
	both := p.data[2*i*p.size:][:2*p.size]
	return fft.Planes{Re: both[:p.size], Im: both[p.size:]}
}

// transposeBlock makes the first points of src the lanes of dst, and its first signals the points of dst.
func transposeBlock(dst, src fft.Planes, points, signals int) {
	simd.Transpose(dst.Re, lanes, src.Re, lanes, points, signals)
	simd.Transpose(dst.Im, lanes, src.Im, lanes, points, signals)
}
