package gabor

import (
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
)

// Responses returns the complex responses to one rows×cols image, in the order of Shape. Stride applies
// to them, and Pool does not. They take 16 bytes for each pixel and filter; [Bank.Response] gives one.
//
// Errors are ErrEmpty, ErrShape, ErrNotFinite and ErrTooLarge.
func (b *Bank) Responses(image mat.Matrix) ([]*mat.CDense, error) {
	if err := b.check(); err != nil {
		return nil, err
	}
	return b.respond(image, 0, b.params.Scales*b.params.Orientations)
}

// Response is one of [Bank.Responses], and does only that filter's work. The filter at scale ν and
// orientation μ is number ν·Orientations + μ.
//
// Errors are those of Responses, and ErrSetting.
func (b *Bank) Response(image mat.Matrix, filter int) (*mat.CDense, error) {
	if err := b.check(); err != nil {
		return nil, err
	}
	if filters, _, _ := b.Shape(); filter < 0 || filter >= filters {
		return nil, fault.New(fault.ErrSetting, "filter %d was asked for, and the bank has 0 to %d", filter, filters-1)
	}
	responses, err := b.respond(image, filter, 1)
	if err != nil {
		return nil, err
	}
	return responses[0], nil
}

// respond runs count filters from the first on: either one, or all.
func (b *Bank) respond(image mat.Matrix, first, count int) ([]*mat.CDense, error) {
	x, err := samples.View("image", image)
	if err != nil {
		return nil, err
	}
	if x.Rows != b.rows || x.Cols != b.cols {
		return nil, fault.New(fault.ErrShape, "the image is %d×%d where %d×%d is needed", x.Rows, x.Cols, b.rows, b.cols)
	}
	if err := fault.CheckBytes(16*float64(count)*float64(b.down)*float64(b.across), "the responses", "take one at a time with Response"); err != nil {
		return nil, err
	}
	maxAbs, err := x.MaxAbs()
	if err != nil || maxAbs > maxPixel {
		return nil, x.NonFiniteError()
	}
	flat, ok := x.AsOneRow()
	if !ok {
		flat, _ = x.Clone().AsOneRow()
	}

	responses := make([]*mat.CDense, count)
	parallel.For(count, 1, float64(count*b.down*b.across), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			responses[i] = mat.NewCDense(b.down, b.across, nil)
		}
	})
	n, gain := b.params.Orientations, dense.UnitScale(maxAbs)
	lo, hi := 0, len(b.scales)
	var wanted func(orientation int) bool
	if count == 1 {
		lo, hi, wanted = first/n, first/n+1, func(orientation int) bool { return orientation == first%n }
	}
	b.eachTile(1, lo, hi, false, func(_, scale int, t tile, _ func(int) bool) {
		b.scales[scale].convolve(&convolution{x: &flat, gain: gain, tile: t, only: wanted}, func(s strip) {
			response, imagScale := responses[scale*n+s.orientation-first].RawCMatrix(), 1/gain
			if s.conjugate {
				imagScale = -imagScale
			}
			for y := range t.down.kept {
				row := response.Data[(t.down.first+y)*response.Stride+t.across.first+s.left:][:min(lanes, t.across.kept-s.left)]
				for lane := range row {
					row[lane] = complex(float64(s.Re[y*lanes+lane])/gain, float64(s.Im[y*lanes+lane])*imagScale)
				}
			}
		})
	})
	return responses, nil
}
