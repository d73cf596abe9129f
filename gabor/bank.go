// Package gabor filters images with a bank of Gabor wavelets:
//
//	ψ(z) = (k²/σ²) · exp(−k²‖z‖²/2σ²) · (exp(i k·z) − exp(−σ²/2))
//
// At scale ν and orientation μ, the wave k has length MaxFrequency/Spacing^ν and angle πμ/Orientations,
// with x along a row and y down. A response is the linear convolution, the size of the image. It is
// computed by FFT in float32, and stays within 10⁻³ of the untruncated result, relative to the largest.
// Where every response nearly vanishes, as on a flat image with a mirrored border, the bound is instead
// 10⁻⁴ of the largest pixel. Pixels beyond ±3·10³² are ErrNotFinite.
//
// Errors and conventions are those of package [kernels].
package gabor

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/fft"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/wire"
)

// Bank is a set of filters for images of one size. It is safe for concurrent use.
type Bank struct {
	rows, cols   int // of an image
	down, across int // of a response
	params       Params
	scales       []scale
	tasks        []task // for one image
}

// task is one tile at one scale.
type task struct{ scale, tile int }

// NewBank returns the bank for images of rows×cols. Errors are ErrSetting and ErrTooLarge.
func NewBank(rows, cols int, p Params) (*Bank, error) {
	if rows < 1 || cols < 1 {
		return nil, fault.New(fault.ErrSetting, "the image size is %d×%d", rows, cols)
	}
	p, err := p.resolved()
	if err != nil {
		return nil, err
	}
	bytes := 4 * (float64(rows) + lanes) * (float64(cols) + lanes) * float64(p.Scales*p.Orientations)
	if err := fault.CheckBytes(bytes, "the responses to one image", "shrink the images or cut them into tiles"); err != nil {
		return nil, err
	}
	b := &Bank{rows, cols, ceilDiv(rows, p.Stride), ceilDiv(cols, p.Stride), p, make([]scale, p.Scales), nil}
	for i := range b.scales {
		b.scales[i] = newScale(p.wavelet(i), rows, cols, p)
		for tile := range b.scales[i].tiles() {
			b.tasks = append(b.tasks, task{i, tile})
		}
	}
	return b, nil
}

func (b *Bank) check() error {
	if b == nil || b.scales == nil {
		return fault.New(fault.ErrEmpty, "the bank was not made by NewBank")
	}
	return nil
}

// Params returns the bank's settings, with the defaults filled in.
func (b *Bank) Params() Params { return b.params }

// Shape returns how the features of one image are laid out: a map of rows×cols, after Stride and Pool, for
// each filter. Filters are ordered by scale, finest first, and then by orientation.
func (b *Bank) Shape() (filters, rows, cols int) {
	pool := max(1, b.params.Pool)
	return b.params.Scales * b.params.Orientations, ceilDiv(b.down, pool), ceilDiv(b.across, pool)
}

// Dims returns the number of pixels in an image and the number of features made from it.
func (b *Bank) Dims() (in, out int) {
	filters, rows, cols := b.Shape()
	return b.rows * b.cols, filters * rows * cols
}

// Kernels returns the filters, in the order of Shape. Each has odd sides and its origin in the middle,
// and reaches 4.5 envelope widths or across the image, whichever is less.
func (b *Bank) Kernels() (kernels []*mat.CDense) {
	for i := range b.scales {
		w := b.params.wavelet(i)
		down, across := min(w.reach(), b.rows-1), min(w.reach(), b.cols-1)
		for mu := range b.params.Orientations {
			kx, ky := w.wave(mu, b.params.Orientations)
			kernel := mat.NewCDense(2*down+1, 2*across+1, nil)
			for y := -down; y <= down; y++ {
				wave, mean := w.tap(ky, y), complex(w.offset, 0)*w.tap(0, y)
				for x := -across; x <= across; x++ {
					kernel.Set(down+y, across+x, (wave*w.tap(kx, x)-mean*w.tap(0, x))/complex(w.width*w.width, 0))
				}
			}
			kernels = append(kernels, kernel)
		}
	}
	return kernels
}

// Responses returns the complex responses to one rows×cols image, in the order of Shape. Stride applies
// to them, and Pool does not.
//
// Errors are ErrEmpty, ErrShape and ErrNotFinite.
func (b *Bank) Responses(image mat.Matrix) ([]*mat.CDense, error) {
	if err := b.check(); err != nil {
		return nil, err
	}
	x, err := samples.View("image", image)
	if err != nil {
		return nil, err
	}
	if x.Rows != b.rows || x.Cols != b.cols {
		return nil, fault.New(fault.ErrShape, "the image is %d×%d where %d×%d is needed", x.Rows, x.Cols, b.rows, b.cols)
	}
	size, err := x.MaxAbs()
	if err != nil || size > maxPixel {
		return nil, x.Blame()
	}
	pixels, gain := dense.New[float64](b.rows, b.cols), dense.UnitScale(size)
	samples.Load(pixels, &x, 0, 0, nil)
	flat := samples.Of("image", dense.Of(1, len(pixels.Data), pixels.Data))

	responses := make([]*mat.CDense, b.params.Scales*b.params.Orientations)
	parallel.For(len(responses), 1, float64(len(responses)*b.down*b.across), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			responses[i] = mat.NewCDense(b.down, b.across, nil)
		}
	})
	b.eachTile(1, func(_, scale int, t tile) {
		b.scales[scale].convolve(&flat, 0, t, gain, func(f *filter, left int, strip fft.Planes) {
			response, imaginary := responses[scale*b.params.Orientations+f.orientation].RawCMatrix(), 1/gain
			if f.conjugate {
				imaginary = -imaginary
			}
			for y := range t.down.kept {
				row := response.Data[(t.down.first+y)*response.Stride+t.across.first+left:][:min(lanes, t.across.kept-left)]
				for lane := range row {
					row[lane] = complex(float64(strip.Re[y*lanes+lane])/gain, float64(strip.Im[y*lanes+lane])*imaginary)
				}
			}
		})
	})
	return responses, nil
}

// eachTile visits every tile of so many images at every scale, in parallel.
func (b *Bank) eachTile(images int, visit func(image, scale int, t tile)) {
	n := images * len(b.tasks)
	parallel.For(n, 1, float64(n)*b.scales[len(b.scales)/2].nanos(), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			task := b.tasks[i%len(b.tasks)]
			visit(i/len(b.tasks), task.scale, b.scales[task.scale].tile(task.tile))
		}
	})
}

// maxPixel leaves room in float32 for the gain of the narrowest filter.
const maxPixel = math.MaxFloat32 / 1e6

const bankKind = "gabor.Bank"

type storedBank struct {
	Rows, Cols int
	Params     Params
}

// MarshalBinary returns the bank's settings in a versioned, checksummed form. The error is ErrEmpty.
func (b *Bank) MarshalBinary() ([]byte, error) {
	if err := b.check(); err != nil {
		return nil, err
	}
	return wire.Marshal(bankKind, storedBank{b.rows, b.cols, b.params})
}

// UnmarshalBinary replaces the bank by a stored one. The error is ErrFormat.
func (b *Bank) UnmarshalBinary(data []byte) error {
	var v storedBank
	if err := wire.Unmarshal(bankKind, data, &v); err != nil {
		return err
	}
	bank, err := NewBank(v.Rows, v.Cols, v.Params)
	if err != nil {
		return wire.Damaged(bankKind, err)
	}
	*b = *bank
	return nil
}
