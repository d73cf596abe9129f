package subspace

import (
	"cmp"
	"context"
	"iter"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/kernels"
)

// source is the training images of a two-sided fit, which can be read again and again.
type source struct {
	ctx     context.Context
	batches iter.Seq2[Batch, error]
	whole   bool // there is just one batch
	// wholeClasses says that no class spans two batches, which any LPP2D requires and checks.
	wholeClasses bool
	// model is the fit so far. The first batch gives it its size, and once it has A the images come as AᵀX.
	model *Bilinear
}

func oneBatch(ctx context.Context, images *kernels.Stack, labels []int) source {
	return source{ctx: ctx, whole: true, batches: func(yield func(Batch, error) bool) { yield(Batch{images, labels}, nil) }}
}

var errNoBatches = fault.New(fault.ErrEmpty, "the sequence gave no batch; it must start afresh each time it is ranged over")

// each visits every batch, with a view of its images whose passes stop when the context ends. It returns
// the first error.
func (s source) each(visit func(b Batch, images *samples.Matrix) error) error {
	result := errNoBatches
	for batch, err := range s.batches {
		if result = cmp.Or(err, s.ctx.Err()); result == nil {
			result = s.reduce(batch, visit)
		}
		if result != nil {
			break
		}
	}
	return result
}

func (s source) reduce(b Batch, visit func(Batch, *samples.Matrix) error) error {
	x, err := samples.View("images", b.Images)
	if err != nil {
		return err
	}
	if s.model.rows == 0 {
		s.model.rows, s.model.cols = x.ImageRows, x.ImageCols
	}
	if s.model.left.vectors.Data != nil {
		var arena scratch.Arena
		defer arena.Release()
		d, r := s.model.Shape()
		features := scratch.Take[float64](&arena, x.Rows*d*r)
		if err := s.model.TransformTo(mat.NewDense(x.Rows, d*r, features), new(x.Until(s.ctx))); err != nil {
			return err
		}
		b.Images = kernels.NewStack(x.Rows, d, r, features)
		if x, err = samples.View("images", b.Images); err != nil {
			return err
		}
	}
	return visit(b, new(x.Until(s.ctx)))
}
