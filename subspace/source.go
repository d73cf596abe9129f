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

// source is the training images of a two-sided fit. It can be read any number of times.
type source struct {
	ctx         context.Context
	batches     iter.Seq2[Batch, error]
	singleBatch bool
	// classesUnsplit says that no class spans two batches, which any LPP2D requires and checks.
	classesUnsplit bool
	// size is that of the original images. It is zero until the first batch has been read.
	size *imageSize
	// projection, unless it is nil, is applied to every batch before the batch is visited.
	projection *Bilinear
}

type imageSize struct{ rows, cols int }

func newSource(ctx context.Context, batches iter.Seq2[Batch, error]) source {
	return source{ctx: ctx, batches: batches, size: new(imageSize)}
}

func oneBatch(ctx context.Context, images *kernels.Stack, labels []int) source {
	s := newSource(ctx, func(yield func(Batch, error) bool) { yield(Batch{images, labels}, nil) })
	s.singleBatch = true
	return s
}

var errNoBatches = fault.New(fault.ErrEmpty, "the sequence gave no batch; it must start afresh each time it is ranged over")

// each visits every batch, with a view of its images whose passes stop when the context ends. It returns
// the first error.
func (s source) each(visit func(b Batch, images *samples.Matrix) error) error {
	result := errNoBatches
	for batch, err := range s.batches {
		if result = cmp.Or(err, s.ctx.Err()); result == nil {
			result = s.visitBatch(batch, visit)
		}
		if result != nil {
			break
		}
	}
	return result
}

// visitBatch records the image size, applies any projection, and calls visit.
func (s source) visitBatch(b Batch, visit func(Batch, *samples.Matrix) error) error {
	x, err := samples.View("images", b.Images)
	if err != nil {
		return err
	}
	if s.size.rows == 0 {
		*s.size = imageSize{x.ImageRows, x.ImageCols}
	}
	if s.projection != nil {
		var arena scratch.Arena
		defer arena.Release()
		d, r := s.projection.Shape()
		features := scratch.Take[float64](&arena, x.Rows*d*r)
		if err := s.projection.TransformTo(mat.NewDense(x.Rows, d*r, features), new(x.Until(s.ctx))); err != nil {
			return err
		}
		b.Images = kernels.NewStack(x.Rows, d, r, features)
		if x, err = samples.View("images", b.Images); err != nil {
			return err
		}
	}
	return visit(b, new(x.Until(s.ctx)))
}
