// Package gabor filters images with a bank of Gabor wavelets:
//
//	ψ(z) = (k²/σ²) · exp(−k²‖z‖²/2σ²) · (exp(i k·z) − exp(−σ²/2))
//
// [NewBank] builds the filters for one image size. [Bank.Transform] turns a batch of images into feature vectors of
// response magnitudes, and [Bank.Responses] gives the complex responses to one image.
//
// At scale ν and orientation μ, the wave vector k has length MaxFrequency/Spacing^ν and angle πμ/Orientations,
// with x along a row and y down. [Params] can also list the wavelengths and angles, and make the envelope an
// ellipse; docs/other-libraries.md converts OpenCV's and scikit-image's settings.
//
// A response is the linear convolution, the size of the image. It is computed in float32, by direct sums where the
// kernel is narrow and by FFT otherwise, and in tiles, so that a large image needs little memory beyond its result.
//
// A response stays within 10⁻³ of the untruncated one, relative to the largest.
// Where every response nearly vanishes, as on a flat image with a mirrored border, the bound is instead
// 10⁻⁴ of the largest pixel. Pixels beyond ±3·10³² are ErrNotFinite.
//
// Errors and conventions are those of package [kernels].
package gabor

import (
	"cmp"
	"math"
	"sort"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
)

// Bank is a set of filters for images of one size. It is safe for concurrent use.
type Bank struct {
	rows, cols   int // size of an image
	down, across int // size of a response, after Stride and before Pool
	params       Params
	scales       []scale
	firstTile    []int // index of each scale's first tile among those of an image, and then their total
}

// NewBank returns the bank for images of rows×cols. Errors are ErrSetting and ErrTooLarge.
func NewBank(rows, cols int, p Params) (*Bank, error) {
	if rows < 1 || cols < 1 {
		return nil, fault.New(fault.ErrSetting, "the image size is %d×%d", rows, cols)
	}
	p, err := p.resolved()
	if err != nil {
		return nil, err
	}
	b := &Bank{
		rows: rows, cols: cols, down: ceilDiv(rows, p.Stride), across: ceilDiv(cols, p.Stride),
		params: p, scales: make([]scale, p.Scales), firstTile: []int{0},
	}
	filters, height, width := b.Shape()
	if err := cmp.Or(
		fault.CheckBytes(8*(float64(rows)+lanes)*(float64(cols)+lanes), "one image", "shrink it or cut it into parts"),
		fault.CheckBytes(4*float64(filters)*float64(height)*float64(width), "the features of one image", "set Stride or Pool"),
	); err != nil {
		return nil, err
	}
	var spectraBytes float64 // only an elliptical envelope stores two-dimensional spectra
	for i := range b.scales {
		w := p.wavelet(i)
		b.scales[i] = scale{across: newAxis(w, cols, p), down: newAxis(w, rows, p)}
		b.firstTile = append(b.firstTile, b.firstTile[i]+b.scales[i].tiles())
		spectraBytes += 4 * float64(p.Orientations) * float64(b.scales[i].across.size) * float64(b.scales[i].down.size)
	}
	if err := fault.CheckBytes(spectraBytes, "the spectra of the kernels", "use fewer filters, or an Aspect of 1"); err != nil && p.wavelet(0).aspect != 1 {
		return nil, err
	}
	for i := range b.scales {
		b.scales[i].addFilters(p.wavelet(i), p)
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
func (b *Bank) Params() Params { return b.params.cloned() }

// Shape returns how the features of one image are laid out: a map of rows×cols, after Stride and Pool, for
// each filter. Filters are ordered by scale, finest first unless they were listed, and then by orientation.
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
// and reaches 4.5 standard deviations of its envelope or across the image, whichever is less.
func (b *Bank) Kernels() (kernels []*mat.CDense) {
	for i := range b.scales {
		w := b.params.wavelet(i)
		down, across := min(w.reach(), b.rows-1), min(w.reach(), b.cols-1)
		for mu := range b.params.Orientations {
			psi, kernel := w.kernel(b.params.angle(mu)), mat.NewCDense(2*down+1, 2*across+1, nil)
			for y := -down; y <= down; y++ {
				for x := -across; x <= across; x++ {
					kernel.Set(down+y, across+x, psi(y, x))
				}
			}
			kernels = append(kernels, kernel)
		}
	}
	return kernels
}

// eachTile visits, in parallel, every tile of each image at scales [lo, hi). If split is set and there are fewer
// tiles than threads, it visits each tile once for each shard of the orientations, which only selects.
func (b *Bank) eachTile(images, lo, hi int, split bool, visit func(image, scale int, t tile, only func(orientation int) bool)) {
	middle, perImage, n := &b.scales[(lo+hi)/2], b.firstTile[hi]-b.firstTile[lo], b.params.Orientations
	nanos, shards := float64(images*perImage)*dense.Nanos[float32](middle.down.size, middle.across.folded, 12*n), 1
	if split { // each shard repeats the first transforms, so only idle threads get one
		shards = max(1, parallel.Parts(images*perImage*(n/2+1), nanos)/(images*perImage))
	}
	parallel.For(images*perImage*shards, 1, nanos, func(task, end int) {
		for ; task < end; task++ {
			var only func(int) bool
			if shard := task % shards; shards > 1 { // mirrored orientations are computed together
				only = func(orientation int) bool { return min(orientation, n-orientation)%shards == shard }
			}
			number := b.firstTile[hi] - 1 - task/shards%perImage // coarse scales take longest, so they go first
			scale := sort.SearchInts(b.firstTile, number+1) - 1
			visit(task/shards/perImage, scale, b.scales[scale].tile(number-b.firstTile[scale]), only)
		}
	})
}

// maxPixel leaves room in float32 for the gain of the narrowest filter.
const maxPixel = math.MaxFloat32 / 1e6
