package subspace

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
)

// WCCN is within-class covariance normalisation (Hatch, Kajarekar and Stolcke, 2006). It shrinks the directions
// in which the samples of one class differ, so that the features' inner products are xᵀ(I + S_w/λ)⁻¹y.
//
// This is LDA's metric without LDA's projection. It keeps all d values, and so also what tells a new class
// from the known ones. One class is enough, and with one sample of each it changes nothing but the units.
type WCCN struct {
	// Ridge sets λ = Ridge·tr(S_w)/(N−c), for N samples of c classes, which suits columns that all have one unit.
	//
	// By default each column is first divided by its spread within the classes, so that the features do not
	// depend on any column's unit, and Ridge is 0.03.
	Ridge float64
	// Blocks cuts the columns into so many equal runs, and whitens each alone. Where the runs are known to be
	// uncorrelated, that needs fewer samples and less time. The default is 1.
	Blocks int
}

const (
	// wccnRidge was chosen on ORL, aligned Yale and Yale B, where a tenth of it does as well.
	wccnRidge = 0.03
	// totalWeight is how many samples' worth of a column's total variance is mixed into its spread, which
	// keeps a column whose within-class variance is small by chance from dominating.
	totalWeight = 4
)

// Fit learns from the rows of x and their labels.
func (w WCCN) Fit(x mat.Matrix, labels []int) (*Whitening, error) {
	return w.fit(context.Background(), x, labels)
}

func (w WCCN) learn(ctx context.Context, x mat.Matrix, labels []int) (Model, error) {
	return w.fit(ctx, x, labels)
}

func (w WCCN) fit(ctx context.Context, x mat.Matrix, labels []int) (*Whitening, error) {
	if !(w.Ridge == 0 || w.Ridge >= 1e-4 && w.Ridge <= 1e12) {
		return nil, fault.New(fault.ErrSetting, "Ridge is %v; it must be from 10⁻⁴ to 10¹²", w.Ridge)
	}
	data, err := trainingData(ctx, x)
	if err != nil {
		return nil, err
	}
	blocks := cmp.Or(w.Blocks, 1)
	if blocks < 0 || data.Cols%blocks != 0 {
		return nil, fault.New(fault.ErrSetting, "Blocks is %d, which does not divide the %d columns", w.Blocks, data.Cols)
	}
	classes, err := samples.Group(labels, data.Rows)
	if err != nil {
		return nil, err
	}
	if data.Rows == 1 {
		return nil, cmp.Or(data.CheckFinite(), errNoDirection)
	}
	width, degreesOfFreedom := data.Cols/blocks, data.Rows-len(classes.Members)
	if err := fault.CheckOrder(min(2*degreesOfFreedom, width), "reduce the data first, or set Blocks"); err != nil {
		return nil, err
	}
	scale, err := w.scale(data, classes.Members)
	if err != nil {
		return nil, err
	}
	model, fitBasis := &Whitening{scale: scale}, whiteningBasis[float64]
	if data.Single() {
		fitBasis = whiteningBasis[float32]
	}
	for lo := 0; lo < data.Cols; lo += width {
		basis, err := fitBasis(data, classes.Members, lo, scale[lo:lo+width], cmp.Or(w.Ridge, wccnRidge))
		if err != nil {
			return nil, err
		}
		model.bases = append(model.bases, basis)
	}
	return model, nil
}

// scale returns what each column is multiplied by. By default, a constant column is dropped.
func (w WCCN) scale(x *samples.Matrix, classes [][]int) ([]float64, error) {
	scale := make([]float64, x.Cols)
	if w.Ridge != 0 {
		for j := range scale {
			scale[j] = 1
		}
		return scale, nil
	}
	c, err := statsOfSamples(x, classes, true)
	for j, total := range c.total {
		if total > c.rounding(j) {
			scatter := max(0, total-c.between[j]) + totalWeight*total/float64(x.Rows-1)
			scale[j] = math.Sqrt(float64(x.Rows-len(classes)+totalWeight) / scatter)
		}
	}
	if err == nil && slices.Max(scale) == 0 {
		err = errNoDirection
	}
	return scale, err
}

// whiteningBasis returns the basis B of the block of columns that starts at first; see [Whitening].
func whiteningBasis[T simd.Float](x *samples.Matrix, classes [][]int, first int, scale []float64, ridge float64) (samples.Matrix, error) {
	r, empty := helmertContrasts[T](x, classes, first, scale), samples.Of("basis", dense.Mat[T]{Cols: len(scale)})
	size, err := samples.Of("", r).MaxAbs()
	if err != nil || x.Err() != nil {
		return empty, x.NonFiniteError()
	} else if size == 0 {
		return empty, x.CheckFinite()
	}
	dense.Scale(r, r, dense.UnitScale(size)) // the basis does not depend on this, and the squares stay in range
	solve, order, mode := thinBasis[T], r.Rows, dense.Mode(0)
	if 2*r.Rows > r.Cols { // a thin basis is applied twice, so from here a square one is cheaper
		solve, order, mode = squareBasis[T], r.Cols, dense.TransA
	}
	basis, err := runCancellable(x.Context(), order, func() (dense.Mat[T], error) {
		product := dense.New[T](order, order)
		linalg.Syrk(product, r, mode)
		product.Mirror()
		product64 := dense.Convert[float64](product)
		return solve(x.Context(), r, product64, ridge*product64.Trace()/float64(r.Rows))
	})
	return samples.Of("basis", basis), err
}

// helmertContrasts returns R with RᵀR = S_w, for the scaled columns from first on. It has a row for each sample
// but the first of its class: the sample less the mean of the k before it, times √(k/(k+1)).
func helmertContrasts[T simd.Float](x *samples.Matrix, classes [][]int, first int, scale []float64) dense.Mat[T] {
	starts := make([]int, len(classes)+1)
	for c, members := range classes {
		starts[c+1] = starts[c] + len(members) - 1
	}
	r := dense.New[T](starts[len(classes)], len(scale))
	parallel.For(len(classes), 1, 0.5*float64(x.Rows*r.Cols), func(lo, hi int) {
		mean, difference := make([]float64, r.Cols), make([]float64, r.Cols)
		for c := lo; c < hi && x.Err() == nil; c++ {
			samples.LoadRow(mean, x, classes[c][0], first, nil, 1)
			for before, i := range classes[c][1:] {
				k := float64(before + 1)
				samples.LoadRow(difference, x, i, first, mean, 1)
				simd.Accumulate(mean, difference, 1/(k+1))
				simd.Multiply(difference, difference, scale)
				simd.Scale(r.Row(starts[c]+before), difference, math.Sqrt(k/(k+1)))
			}
		}
	})
	return r
}

// thinBasis returns B with (I − BᵀB)² = (I + RᵀR/λ)⁻¹, from the eigenpairs of the Gram matrix RRᵀ.
func thinBasis[T simd.Float](ctx context.Context, r dense.Mat[T], gram dense.Mat[float64], lambda float64) (dense.Mat[T], error) {
	e, err := linalg.Syev(ctx, gram, r.Rows, linalg.Largest)
	if err != nil {
		return dense.Mat[T]{}, err
	}
	weights, basis := dense.Convert[T](e.Vectors).Transposed(), dense.New[T](r.Rows, r.Cols)
	for i, v := range e.Values {
		v = max(v, 0) + lambda
		simd.Scale(weights.Row(i), weights.Row(i), 1/math.Sqrt(v+math.Sqrt(lambda*v)))
	}
	linalg.Gemm(basis, weights, r, 0)
	return basis, nil
}

// squareBasis returns B with BᵀB = (I + S_w/λ)⁻¹, by Cholesky factorisation. It overwrites S_w.
func squareBasis[T simd.Float](_ context.Context, _ dense.Mat[T], within dense.Mat[float64], lambda float64) (dense.Mat[T], error) {
	within.AddDiagonal(lambda)
	if linalg.Potrf(within) >= 0 {
		return dense.Mat[T]{}, fault.New(fault.ErrNotPositiveDefinite, "the scatter within classes; raise Ridge")
	}
	inverse := dense.New[float64](within.Rows, within.Rows)
	inverse.AddDiagonal(math.Sqrt(lambda))
	linalg.Trsm(within, inverse, dense.TransA)
	return dense.Convert[T](inverse), nil
}
