package subspace

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
)

// PCA is principal component analysis; on faces, Eigenfaces. The model's directions are orthonormal, and
// its values are the variances along them. N samples have at most N−1 directions.
//
// It solves the N×N Gram form or the d×d covariance form, whichever is smaller, or finds a few components of
// large data by the Lanczos method, to a residual of 10⁻¹¹. A direction is left out only if rounding could
// have made it, however the columns differ in scale. See also [Linear.VarianceRatios].
type PCA struct {
	// Components is how many directions to keep. By default, all that exist.
	Components int
	// Variance, in place of Components, keeps the fewest directions that hold this fraction of the variance.
	Variance float64
	// Whiten scales each direction so that the scores have unit variance.
	Whiten bool
}

func (p PCA) check() error {
	if !(p.Variance >= 0 && p.Variance <= 1) || p.Variance > 0 && p.Components != 0 {
		return fault.New(fault.ErrSetting, "Variance is %v; give a fraction from 0 to 1, and leave Components at zero", p.Variance)
	}
	return checkComponents("Components", p.Components)
}

// Fit learns from the rows of x. It ignores labels.
func (p PCA) Fit(x mat.Matrix, _ []int) (*Linear, error) {
	return p.fit(context.Background(), x, math.MaxInt)
}

func (p PCA) learn(ctx context.Context, x mat.Matrix, _ []int) (Model, error) {
	return p.fit(ctx, x, math.MaxInt)
}

// fit picks among the Lanczos method, the Gram form and the covariance form. It keeps up to defaultK
// directions if Components is zero.
func (p PCA) fit(ctx context.Context, x mat.Matrix, defaultK int) (*Linear, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	data, err := trainingData(ctx, x)
	if err != nil {
		return nil, err
	}
	if budget := lanczosBudget(data, min(p.Components, data.Rows)); budget > 0 {
		if d, mean, trace, ok := lanczosPCA(data, p.Components, budget); ok {
			return p.model(d, mean, summary{n: data.Rows, trace: trace}, defaultK)
		}
	}
	if wide(data) {
		return p.fitGram(data, defaultK)
	}
	var scatter kernels.Scatter
	if err := scatter.Add(data, nil); err != nil {
		return nil, err
	}
	return p.fitScatter(ctx, &scatter, defaultK)
}

// FitScatter learns from the statistics of vectors, however they were labelled.
func (p PCA) FitScatter(s *kernels.Scatter) (*Linear, error) {
	if err := cmp.Or(p.check(), checkScatter(s, true)); err != nil {
		return nil, err
	}
	return p.fitScatter(context.Background(), s, math.MaxInt)
}

// fitScatter solves the covariance form, S_t·a = λ·a.
func (p PCA) fitScatter(ctx context.Context, scatter *kernels.Scatter, defaultK int) (*Linear, error) {
	total := fullMatrix(scatter.Total())
	c := statsOfScatter(scatter, total)
	s := c.summary(nil)
	e, available, err := p.eigenpairs(ctx, total, s, defaultK)
	if err != nil {
		return nil, err
	}
	d := directions{e.Vectors.ColRange(0, available).Transposed(), e.Values[:available]}
	if _, graded, _ := needsGradedSolve(e.Values, available, s, func() (columnStats, error) { return c, nil }); graded {
		if d, err = gradedFromScatter(ctx, total, c); err != nil {
			return nil, err
		}
	}
	return p.model(d, c.mean, s, defaultK)
}

// fitGram solves the Gram form. For centred X, each eigenpair XXᵀ·v = λ·v gives the direction a = Xᵀv/√λ.
func (p PCA) fitGram(x *samples.Matrix, defaultK int) (*Linear, error) {
	mean := make([]float64, x.Cols)
	if x.Single() {
		if e, k, s, ok := p.solveGram32(x, mean, defaultK); ok {
			return modelFromGram[float32](p, x, mean, e, k, s)
		}
	}
	g, err := finiteGram[float64](x, mean, nil)
	if err != nil {
		return nil, err
	}
	s := summaryOfGram(x, g, mean)
	e, available, err := p.eigenpairs(x.Context(), g, s, defaultK)
	if err != nil {
		return nil, err
	}
	c, graded, err := needsGradedSolve(e.Values, available, s, func() (columnStats, error) { return statsOfSamples(x, nil, true) })
	if err != nil {
		return nil, err
	} else if graded {
		d, err := gradedFromSamples(x, mean, c)
		if err != nil {
			return nil, err
		}
		return p.model(d, mean, s, defaultK)
	}
	k, err := p.numToKeep(e.Values[:available], s, defaultK)
	if err != nil {
		return nil, err
	}
	return modelFromGram[float64](p, x, mean, e, k, s)
}

// solveGram32 fills mean, and returns the eigenpairs of a Gram matrix from float32 products and how many to
// keep. If ok is false, the caller must solve in float64, which also reports any error.
func (p PCA) solveGram32(x *samples.Matrix, mean []float64, defaultK int) (e linalg.Eigen, k int, s summary, ok bool) {
	g := gram[float32](x, mean, nil)
	s = summaryOfGram(x, g, mean)
	e, available, err := p.eigenpairs(x.Context(), g, s, defaultK)
	if err == nil {
		k, err = p.numToKeep(e.Values[:available], s, defaultK)
	}
	return e, k, s, err == nil && p.float32Suffices(e.Values, k)
}

// float32Suffices reports whether a Gram matrix from float32 products is accurate enough to keep the first k
// of its eigenvalues. Rounding moves each by about 10⁻⁸ of the largest.
func (p PCA) float32Suffices(values []float64, k int) bool {
	first, last := values[0], values[k-1]
	accurate := last > 1e-4*first           // about four digits survive
	inRange := last > 1e-20 && first < 1e30 // the products neither underflow nor overflow
	// If k is short of what was computed, it must be Variance that cut it, and not a rank that float32 misjudged.
	keepsAll, cutByVariance := k == len(values), p.Variance > 0 && p.Variance < 0.999
	return accurate && inRange && (keepsAll || cutByVariance)
}

// eigenpairs returns the leading eigenpairs of the total scatter, or of the Gram matrix, which has the same
// non-zero eigenvalues. available is how many of them exceed the rounding error.
func (p PCA) eigenpairs(ctx context.Context, total dense.Mat[float64], s summary, defaultK int) (e linalg.Eigen, available int, err error) {
	limit := max(1, min(s.n-1, total.Rows))
	if p.Components == 0 {
		limit = min(limit, defaultK)
	}
	e, err = largestEigenpairs(ctx, total, pairsToSolve(p.Components, limit))
	return e, numericalRank(e.Values, s.noise(), max(s.n, s.d)), err
}

// numToKeep applies Components or Variance to the eigenvalues of the available directions.
func (p PCA) numToKeep(values []float64, s summary, defaultK int) (int, error) {
	k, err := numComponents(p.Components, defaultK, len(values))
	for i, explained := 0, 0.0; p.Variance > 0 && p.Variance < 1 && i < k; i++ {
		if explained += values[i]; explained >= p.Variance*s.trace*(1-1e-12) {
			k = i + 1
		}
	}
	return k, err
}

// model truncates the unit directions d as the settings ask, and whitens them in place if Whiten is set.
func (p PCA) model(d directions, mean []float64, s summary, defaultK int) (*Linear, error) {
	k, err := p.numToKeep(d.values, s, defaultK)
	if err != nil {
		return nil, err
	}
	if k < d.rows.Rows {
		d.rows = d.rows.RowRange(0, k).Clone()
	}
	for i := 0; p.Whiten && i < k; i++ {
		simd.Scale(d.rows.Row(i), d.rows.Row(i), p.directionNorm(d.values[i], s))
	}
	return finishPCA(d.rows, mean, d.values[:k], s)
}

// modelFromGram builds the directions Xᵀv/√λ from the first k eigenpairs of the Gram matrix, in precision T.
func modelFromGram[T simd.Float](p PCA, x *samples.Matrix, mean []float64, e linalg.Eigen, k int, s summary) (*Linear, error) {
	weights := scaledRows(e.Vectors, k, func(i int) float64 { return p.directionNorm(e.Values[i], s) / math.Sqrt(e.Values[i]) })
	basis := combine[T](weights, x, mean)
	if err := x.Err(); err != nil {
		return nil, err
	}
	return finishPCA(basis, mean, e.Values[:k], s)
}

// directionNorm is the length to give the direction with this eigenvalue: 1, or √((N−1)/λ) when whitening.
func (p PCA) directionNorm(value float64, s summary) float64 {
	if p.Whiten {
		return 1 / math.Sqrt(value/float64(s.n-1))
	}
	return 1
}

// finishPCA returns the model, with each eigenvalue λ of the scatter as the variance λ/(N−1).
func finishPCA[T simd.Float](basis dense.Mat[T], mean, values []float64, s summary) (*Linear, error) {
	variances := make([]float64, len(values))
	for i, value := range values {
		variances[i] = value / float64(s.n-1)
	}
	m, err := finish(basis, mean, variances)
	if err == nil {
		m.totalVariance = s.trace / float64(s.n-1)
	}
	return m, err
}

// fullMatrix views a symmetric matrix from package kernels, which fills both triangles.
func fullMatrix(s *mat.SymDense) dense.Mat[float64] {
	return dense.Of(s.SymmetricDim(), s.SymmetricDim(), s.RawSymmetric().Data)
}

func checkScatter(s *kernels.Scatter, vectors bool) error {
	if s == nil || s.Count() == 0 {
		return fault.New(fault.ErrEmpty, "the scatter has seen no samples")
	}
	if vectors != (s.Side == kernels.Vector) {
		return fault.New(fault.ErrShape, "methods on vectors need the scatter of vectors, and methods on images that of one side")
	}
	return nil
}
