package gabor

import (
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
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
	if err := b.TransformTo(&features, images); err != nil {
		return nil, err
	}
	return &features, nil
}

// TransformTo is Transform into dst, which has the right shape or is empty. After an error, its
// contents are arbitrary.
func (b *Bank) TransformTo(dst *kernels.Dense32, images mat.Matrix) error {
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
		*dst = *kernels.NewDense32(x.Rows, width, scratch.Make[float32](x.Rows*width))
	}
	out := samples.Mat32(dst.RawMatrix32())
	if err := samples.CheckOutput(out, x, width); err != nil {
		return err
	}

	var arena scratch.Arena
	defer arena.Release()
	maxAbs := scratch.Take[float64](&arena, x.Rows)
	parallel.For(x.Rows, 1, x.Nanos(), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			maxAbs[i] = x.RowMaxAbs(i)
		}
	})
	if !(simd.MaxAbs(maxAbs) <= maxPixel) {
		return x.NonFiniteError()
	}
	if b.params.Pool > 1 {
		out.Clear()
	}
	var pooling sync.Mutex
	perScale := width / len(b.scales)
	b.eachTile(x.Rows, 0, len(b.scales), b.params.Pool <= 1, func(i, scale int, t tile, only func(int) bool) {
		if x.Err() != nil {
			return
		}
		var arena scratch.Arena
		defer arena.Release()
		features := out.Row(i)[scale*perScale:][:perScale]
		// maps holds the tile's magnitudes, with orientation μ starting at row μ·mapRows.
		var maps dense.Mat[float32]
		mapRows := t.down.kept
		if b.params.Pool > 1 {
			maps = dense.Borrow[float32](&arena, b.params.Orientations*mapRows, t.across.kept)
		} else {
			maps, mapRows = dense.Of(b.params.Orientations*b.down, b.across, features), b.down
			maps = maps.Slice(t.down.first, maps.Rows, t.across.first, maps.Cols)
		}
		// The gain brings the image near 1, so that squaring a response cannot overflow float32.
		b.scales[scale].magnitudes(&convolution{x: &x, image: i, gain: dense.UnitScale(maxAbs[i]), tile: t, only: only}, maps, mapRows)
		if b.params.Pool > 1 {
			b.pool(features, maps, t, &pooling)
		}
	})
	return x.Err()
}
