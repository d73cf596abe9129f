package subspace

import (
	"iter"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/kernels"
)

// TwoSided reduces m×n images X to d×r features AᵀXB. It fits A on the images, and then B on the
// matrices AᵀX. A nil side is left as it is, which gives the one-sided methods:
//
//	Left    Right   Name
//	LDA2D   LPP2D   (2D)²LDALPP, which is also what the zero value fits
//	LPP2D   LDA2D   (2D)²LPPLDA
//	PCA2D   LDA2D   (2D)²PCALDA
//	same on both    (2D)²PCA, (2D)²LDA, (2D)²LPP
//	nil     any     2DPCA, 2DLDA, alternative 2DLPP
//	any     nil     alternative 2DPCA, alternative 2DLDA, 2DLPP
type TwoSided struct{ Left, Right Criterion }

// Batch is some images and their labels.
type Batch struct {
	Images *kernels.Stack
	Labels []int
}

// source is the training data, which can be read again and again.
type source struct {
	each  func(visit func(Batch) error) error
	whole bool // there is just one batch
	// wholeClasses says that no class spans two batches, which any LPP2D requires and checks.
	wholeClasses bool
}

// Fit learns from the images. Labels may be nil unless a side is LDA2D.
func (t TwoSided) Fit(images *kernels.Stack, labels []int) (*Bilinear, error) {
	return t.fit(source{each: func(visit func(Batch) error) error { return visit(Batch{images, labels}) }, whole: true})
}

// FitBatches gives the model that Fit would give on all the batches together, holding one at a time.
// The sequence may reuse its storage, and stops the fit by yielding an error.
//
// It ranges over the sequence once for each side, and once more for each LPP2D with the default Heat.
// LPP2D needs labels, with all the images of a class in one batch. Without it, batches may be
// cut anyhow, and LDA2D then holds a mean for each class.
func (t TwoSided) FitBatches(batches iter.Seq2[Batch, error]) (*Bilinear, error) {
	return t.fit(source{each: func(visit func(Batch) error) error {
		if batches == nil {
			return errNoBatches
		}
		result := errNoBatches
		for batch, err := range batches {
			if result = err; err == nil {
				result = visit(batch)
			}
			if result != nil {
				break
			}
		}
		return result
	}})
}

var errNoBatches = fault.New(fault.ErrEmpty, "the sequence gave no batch; it must start afresh each time it is ranged over")

func isLPP(c Criterion) bool {
	_, ok := c.(LPP2D)
	return ok
}

func (t TwoSided) fit(images source) (*Bilinear, error) {
	if t.Left == nil && t.Right == nil {
		t = TwoSided{LDA2D{}, LPP2D{}}
	}
	model := &Bilinear{}
	// reduced yields the images as far as the model has got, once their size is checked.
	reduced := source{whole: images.whole, wholeClasses: images.whole || isLPP(t.Left) || isLPP(t.Right), each: func(visit func(Batch) error) error {
		return images.each(func(b Batch) error {
			if err := samples.CheckPresent("images", b.Images); err != nil {
				return err
			}
			if model.rows == 0 {
				_, model.rows, model.cols = b.Images.Shape()
			}
			if model.left.values == nil {
				return visit(b)
			}
			var arena scratch.Arena
			defer arena.Release()
			n, _ := b.Images.Dims()
			d, r := model.Shape()
			features := scratch.Take[float64](&arena, n*d*r)
			if err := model.TransformTo(mat.NewDense(n, d*r, features), b.Images); err != nil {
				return err
			}
			return visit(Batch{kernels.NewStack(n, d, r, features), b.Labels})
		})
	}}
	for _, s := range []struct {
		criterion Criterion
		side      kernels.Side
		found     *factor
	}{{t.Left, kernels.Left, &model.left}, {t.Right, kernels.Right, &model.right}} {
		if s.criterion == nil {
			continue
		}
		e, err := s.criterion.fit(reduced, s.side)
		if err != nil {
			return nil, err
		}
		*s.found = factorOf(e)
	}
	return model, nil
}
