package gabor

import (
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// direct computes the magnitudes of a separable scale by spatial convolution, along the rows and then down the columns.
// It needs no padding and no transposition, so it beats the FFT until the kernels are some tens of pixels wide.
type direct struct {
	passes []rowPass
	// dcCorrection is a Toeplitz matrix that convolves toeplitzRows rows with the envelope, times −offset.
	dcCorrection dense.Mat[float32]
}

// toeplitzRows is the height of the strips that simd.Tile works in.
const toeplitzRows = 6

// rowPass filters along the rows with the envelope and with up to carriersPerPass waves.
type rowPass struct {
	taps  []float32
	pairs []mirroredPair
}

const carriersPerPass = simd.RowFilters / 2

// mirroredPair is two orientations with one kx and opposite ky, which one pass down the columns computes together.
type mirroredPair struct {
	first, second int // orientations; second is −1 if the bank lacks the mirrored one
	plane         int // index of the row pass's real part; the imaginary part is the next. Plane 0 is purely real.
	taps          []float32
}

// directIsFaster compares the multiplications per pixel of spatial convolution with the number of FFTs. Wide vectors
// speed up the former more, since the FFT is bound by its stores. The factor 4·lanes is the break-even point
// measured on 112×92 images, on each instruction set.
func directIsFaster(s *scale) bool {
	carriers, transforms := len(s.separable.carriers), 1
	for _, c := range s.separable.carriers {
		transforms += 2 + len(c.filters)
	}
	products := s.across.reach*simd.RowFilters*ceilDiv(max(1, carriers-1), carriersPerPass) + s.down.reach*4*carriers
	return s.across.stride == 1 && products <= 4*simd.Lanes[float32]()*transforms
}

func newDirect(s *scale, w wavelet) *direct {
	d, norm := &direct{}, 1/(w.width*w.width)
	for i, c := range s.separable.carriers {
		// Carrier 0 is the envelope alone, in plane 0 of the first pass. Each other takes two planes, until a pass is full.
		plane := max(0, 1+2*((i-1)%carriersPerPass))
		if i == 0 || i > 1 && plane == 1 {
			d.passes = append(d.passes, rowPass{taps: make([]float32, (s.across.reach+1)*simd.RowFilters)})
		}
		pass := &d.passes[len(d.passes)-1]
		for t := range s.across.reach + 1 {
			if taps := pass.taps[t*simd.RowFilters:]; plane == 0 {
				taps[0], _ = w.foldedTap(0, t, 1)
			} else {
				taps[plane], taps[plane+1] = w.foldedTap(c.kx, t, 1)
			}
		}
		pass.pairs = append(pass.pairs, mirroredPairs(c.filters, w, plane, s.down.reach, norm)...)
	}
	d.dcCorrection = dense.New[float32](toeplitzRows, toeplitzRows+2*s.down.reach)
	for i := range toeplitzRows {
		for t := -s.down.reach; t <= s.down.reach; t++ {
			d.dcCorrection.Row(i)[i+s.down.reach+t] = float32(-w.offset * norm * real(w.tap(0, t)))
		}
	}
	return d
}

// foldedTap is tap times scale, halved at t = 0 as the convolutions of package simd require.
func (w wavelet) foldedTap(k float64, t int, scale float64) (re, im float32) {
	z := w.tap(k, t) * complex(scale*min(1, float64(t)+0.5), 0)
	return float32(real(z)), float32(imag(z))
}

// mirroredPairs pairs the filters of one carrier by opposite ky, and gives each pair its column taps, times norm.
func mirroredPairs(filters []filter, w wavelet, plane, reach int, norm float64) (pairs []mirroredPair) {
	for rest := slices.Clone(filters); len(rest) > 0; {
		f := rest[0]
		rest = rest[1:]
		pair := mirroredPair{first: f.orientation, second: -1, plane: plane, taps: make([]float32, 2*reach+2)}
		if at := slices.IndexFunc(rest, func(g filter) bool { return w.sameFrequency(f.ky, -g.ky) }); at >= 0 {
			pair.second = rest[at].orientation
			rest = slices.Delete(rest, at, at+1)
		}
		for t := range reach + 1 {
			pair.taps[2*t], pair.taps[2*t+1] = w.foldedTap(f.ky, t, norm)
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// magnitudes takes a strip of columns at a time, so that the rows that a filter reaches stay in the first-level cache.
func (d *direct) magnitudes(s *scale, c *convolution, maps dense.Mat[float32], mapRows int) {
	var arena scratch.Arena
	defer arena.Release()
	down, across, panel := c.tile.down, c.tile.across, simd.Panel[float32]()
	pixels := dense.Borrow[float32](&arena, down.hi-down.lo, dense.RoundUp(across.kept, lanes)+2*s.across.reach)
	for y := range pixels.Rows {
		row := pixels.Row(y)
		c.load(row[s.across.before(across):][:across.hi-across.lo], s, y, 0)
		s.across.pad(row, 1, across)
	}
	planes := dense.Borrow[float32](&arena, simd.RowFilters, (down.kept+2*s.down.reach)*panel)
	dc := scratch.Take[float32](&arena, down.kept*panel)
	for left, step := 0, dense.EvenStep(across.kept, panel, min(panel, lanes)); left < across.kept; left += step {
		cols := min(step, across.kept-left)
		for i, pass := range d.passes {
			simd.ConvolveRows(planes.From(0, s.down.before(down)*panel), planes.Stride, pixels.From(0, left), pixels.Stride, pixels.Rows, cols, pass.taps)
			for p := range planes.Rows {
				s.down.pad(planes.Row(p), panel, down)
			}
			for y := 0; i == 0 && y < down.kept; y += toeplitzRows {
				rows, m := min(toeplitzRows, down.kept-y), d.dcCorrection
				simd.Tile(rows, dense.RoundUp(cols, min(panel, lanes)), rows+2*s.down.reach, 1, m.Data, m.Stride, 1, planes.From(0, y*panel), panel, dc[y*panel:], panel, false)
			}
			for _, pair := range pass.pairs {
				if !c.wants(pair.first) {
					continue
				}
				var second, im []float32
				if pair.second >= 0 {
					second = maps.From(pair.second*mapRows, left)
				}
				if pair.plane > 0 {
					im = planes.Row(pair.plane + 1)
				}
				simd.ConvolveColumns(maps.From(pair.first*mapRows, left), second, maps.Stride, down.kept, cols, planes.Row(pair.plane), im, dc, pair.taps, float32(1/c.gain))
			}
		}
	}
}

// before is how many of the positions that a window's first pixel reaches lie before the image.
func (a *axis) before(w window) int { return a.reach - (w.first - w.lo) }

// pad fills the positions of line that lie outside the image. A position is size values, and the window's pixels start
// at the one numbered before.
func (a *axis) pad(line []float32, size int, w window) {
	first := a.before(w)
	end := first + w.hi - w.lo
	if a.border == Zero {
		clear(line[:first*size])
		clear(line[end*size:])
		return
	}
	// Each position copies its reflection in the nearer edge. Alternating the ends ensures that the source is filled.
	for i := 0; i < first || (end+i)*size < len(line); i++ {
		if i < first {
			copy(line[(first-1-i)*size:][:size], line[(first+i)*size:])
		}
		if (end+i)*size < len(line) {
			copy(line[(end+i)*size:][:size], line[max(0, end-1-i)*size:])
		}
	}
}
