package subspace

import (
	"context"
	"iter"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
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

// Fit learns from the images. Labels may be nil unless a side is LDA2D.
func (t TwoSided) Fit(images *kernels.Stack, labels []int) (*Bilinear, error) {
	return t.fit(oneBatch(context.Background(), images, labels))
}

func (t TwoSided) learn(ctx context.Context, x mat.Matrix, labels []int) (Model, error) {
	images, ok := x.(*kernels.Stack)
	if !ok {
		return nil, fault.New(fault.ErrShape, "TwoSided needs a Stack of images, so it can only come first")
	}
	return t.fit(oneBatch(ctx, images, labels))
}

// FitBatches gives the model that Fit would give on all the batches together, holding one at a time.
// The sequence may reuse its storage, and stops the fit by yielding an error.
//
// It ranges over the sequence once for each side, and once more for each LPP2D with the default Heat.
// LPP2D needs labels, with all the images of a class in one batch. Without it, batches may be
// split anywhere, and LDA2D then holds a mean for each class.
func (t TwoSided) FitBatches(batches iter.Seq2[Batch, error]) (*Bilinear, error) {
	if batches == nil {
		return nil, errNoBatches
	}
	return t.fit(newSource(context.Background(), batches))
}

func isLPP(c Criterion) bool {
	_, ok := c.(LPP2D)
	return ok
}

// fit finds A from the images X, and then B from the matrices AᵀX.
func (t TwoSided) fit(images source) (*Bilinear, error) {
	if t.Left == nil && t.Right == nil {
		t = TwoSided{LDA2D{}, LPP2D{}}
	}
	images.classesUnsplit = images.singleBatch || isLPP(t.Left) || isLPP(t.Right)

	a, err := fitSide(t.Left, images, kernels.Left)
	if err != nil {
		return nil, err
	}
	if t.Left != nil {
		images.projection = &Bilinear{rows: images.size.rows, cols: images.size.cols, left: a} // X ↦ AᵀX
	}
	b, err := fitSide(t.Right, images, kernels.Right)
	if err != nil {
		return nil, err
	}
	return &Bilinear{rows: images.size.rows, cols: images.size.cols, left: a, right: b}, nil
}

// fitSide returns the factor that c finds for one side. A nil c gives the identity.
func fitSide(c Criterion, images source, side kernels.Side) (factor, error) {
	if c == nil {
		return factor{}, nil
	}
	e, err := c.fit(images, side)
	if err != nil {
		return factor{}, err
	}
	name, length := "the left criterion's Vectors", images.size.rows
	if side == kernels.Right {
		name, length = "the right criterion's Vectors", images.size.cols
	}
	return newFactor(name, e, length)
}
