package gabor

import (
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/fft"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
)

// Transform returns the magnitudes of the responses, a row for each image, ordered by scale, orientation,
// row and column. images is a [kernels.Stack], or any matrix with one flattened image in each row.
//
// Errors are ErrEmpty, ErrShape, ErrNotFinite and ErrTooLarge.
func (b *Bank) Transform(images mat.Matrix) (*kernels.Dense32, error) {
	var features kernels.Dense32
	if err := b.transform(&features, images, scratch.Uncleared[float32]); err != nil {
		return nil, err
	}
	return &features, nil
}

// TransformTo is Transform into dst, which has the right shape or is empty. After an error, its
// contents are arbitrary.
func (b *Bank) TransformTo(dst *kernels.Dense32, images mat.Matrix) error {
	return b.transform(dst, images, scratch.Make[float32])
}

func (b *Bank) transform(dst *kernels.Dense32, images mat.Matrix, allocate func(n int) []float32) error {
	if err := b.check(); err != nil {
		return err
	}
	if dst == nil {
		return fault.New(fault.ErrEmpty, "the destination is nil")
	}
	x, err := samples.ViewImages(images, b.rows, b.cols)
	if err != nil {
		return err
	}
	_, width := b.Dims()
	if rows, _ := dst.Dims(); rows == 0 {
		if err := samples.CheckResult[float32](x.Rows, width); err != nil {
			return err
		}
		*dst = *kernels.NewDense32(x.Rows, width, allocate(x.Rows*width))
	}
	out := samples.Mat32(dst.RawMatrix32())
	if err := samples.CheckOutput(out, x, width); err != nil {
		return err
	}

	var failure parallel.Failure
	scales := len(b.scales)
	parallel.For(x.Rows*scales, 1, float64(x.Rows*scales)*b.scales[scales/2].nanos(), func(lo, hi int) {
		for task := lo; task < hi; task++ {
			i, scale := task/scales, task%scales
			size := x.RowMaxAbs(i)
			if !(size <= maxPixel) {
				failure.Set(i, fault.ErrNotFinite)
				return
			}
			b.magnitudes(out.Row(i)[scale*width/scales:][:width/scales], &b.scales[scale], &x, i, linalg.UnitScale(size))
		}
	})
	if failure.Err() != nil {
		return x.Blame()
	}
	return nil
}

// magnitudes writes one scale's features. gain brings the image near 1, where squares are safe in float32.
func (b *Bank) magnitudes(dst []float32, s *scale, x *samples.Matrix, i int, gain float64) {
	var arena scratch.Arena
	defer arena.Release()
	maps, pixels := dst, b.down*b.across
	if b.params.Pool > 1 {
		maps = scratch.Take[float32](&arena, b.params.Orientations*pixels)
	}
	s.convolve(x, i, gain, func(f *filter, left int, strip fft.Planes) {
		simd.Hypot(maps[f.orientation*pixels+left:], b.across, b.down, min(lanes, b.across-left), strip.Re, strip.Im, float32(1/gain))
	})
	if b.params.Pool > 1 {
		b.pool(dst, maps, &arena)
	}
}

// pool averages down the columns, turns the result, and averages again, so that both passes run on vectors.
func (b *Bank) pool(dst, maps []float32, arena *scratch.Arena) {
	_, rows, cols := b.Shape()
	tall := b.params.Orientations * rows
	shorter, turned, pooled := linalg.Borrow[float32](arena, tall, b.across), linalg.Borrow[float32](arena, b.across, tall), linalg.Borrow[float32](arena, cols, tall)
	for mu := range b.params.Orientations {
		averageRows(shorter.RowRange(mu*rows, (mu+1)*rows), linalg.Of(b.down, b.across, maps[mu*b.down*b.across:]), b.params.Pool)
	}
	linalg.Transpose(turned, shorter)
	averageRows(pooled, turned, b.params.Pool)
	linalg.Transpose(linalg.Of(tall, cols, dst), pooled)
}

var one = []float32{1}

func averageRows(dst, src linalg.Mat[float32], pool int) {
	panel := simd.Panel[float32]()
	for i := range dst.Rows {
		n := min(pool, src.Rows-i*pool)
		for j := 0; j < dst.Cols; j += panel {
			simd.Tile(1, min(panel, dst.Cols-j), n, 1/float32(n), one, 0, 0, src.Data[i*pool*src.Stride+j:], src.Stride, dst.Row(i)[j:], 0, false)
		}
	}
}
