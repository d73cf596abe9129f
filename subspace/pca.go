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
		return fault.New(fault.ErrSetting, "Variance is %v; give a fraction from 0 to 1, and no Components beside it", p.Variance)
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

// fit keeps up to usual directions by default.
func (p PCA) fit(ctx context.Context, x mat.Matrix, usual int) (*Linear, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	data, err := trainingData(ctx, x)
	if err != nil {
		return nil, err
	}
	if budget := lanczosBudget(data, min(p.Components, data.Rows)); budget > 0 {
		if d, mean, trace, ok := byLanczos(data, p.Components, budget); ok {
			return p.model(d, mean, spread{n: data.Rows, trace: trace}, usual)
		}
	}
	if wide(data) {
		return p.fitGram(data, usual)
	}
	var scatter kernels.Scatter
	if err := scatter.Add(data, nil); err != nil {
		return nil, err
	}
	return p.fitScatter(ctx, &scatter, usual)
}

// FitScatter learns from the statistics of vectors, however they were labelled.
func (p PCA) FitScatter(s *kernels.Scatter) (*Linear, error) {
	if err := cmp.Or(p.check(), checkScatter(s, true)); err != nil {
		return nil, err
	}
	return p.fitScatter(context.Background(), s, math.MaxInt)
}

func (p PCA) fitScatter(ctx context.Context, scatter *kernels.Scatter, usual int) (*Linear, error) {
	total := square(scatter.Total())
	c := columnsOfScatter(scatter, total)
	s := c.spread(nil)
	e, exist, err := p.principal(ctx, total, s, usual)
	if err != nil {
		return nil, err
	}
	d := directions{e.Vectors.ColRange(0, exist).Transposed(), e.Values[:exist]}
	if _, hidden, _ := hidesColumns(e.Values, exist, s, func() (columns, error) { return c, nil }); hidden {
		if d, err = gradedFromScatter(ctx, total, c); err != nil {
			return nil, err
		}
	}
	return p.model(d, c.mean, s, usual)
}

func (p PCA) fitGram(x *samples.Matrix, usual int) (*Linear, error) {
	mean := make([]float64, x.Cols)
	if x.Single() {
		g := gram[float32](x, mean, nil)
		s := spreadOfGram(x, g, mean)
		if e, exist, err := p.principal(x.Context(), g, s, usual); err == nil {
			if k, err := p.count(e.Values[:exist], s, usual); err == nil && p.float32Suffices(e.Values, k) {
				return combined[float32](p, x, mean, e, k, s)
			}
		}
	}
	g, err := finiteGram[float64](x, mean, nil)
	if err != nil {
		return nil, err
	}
	s := spreadOfGram(x, g, mean)
	e, exist, err := p.principal(x.Context(), g, s, usual)
	if err != nil {
		return nil, err
	}
	c, hidden, err := hidesColumns(e.Values, exist, s, func() (columns, error) { return columnsOf(x, nil, true) })
	if err != nil {
		return nil, err
	} else if hidden {
		d, err := gradedFromSamples(x, mean, c)
		if err != nil {
			return nil, err
		}
		return p.model(d, mean, s, usual)
	}
	k, err := p.count(e.Values[:exist], s, usual)
	if err != nil {
		return nil, err
	}
	return combined[float64](p, x, mean, e, k, s)
}

// float32Suffices reports whether a float32 Gram matrix gives the first k of its values well. Its products
// blur each by about 10⁻⁸ of the largest, so those kept must stand far above that, and no other may be wanted.
func (p PCA) float32Suffices(values []float64, k int) bool {
	inRange := values[k-1] > max(1e-4*values[0], 1e-20) && values[0] < 1e30
	return inRange && (k == len(values) || p.Variance > 0 && p.Variance < 0.999)
}

// principal returns the eigenpairs that may be kept, of a total scatter or of its Gram form, which has the
// same values. It also returns how many of them stand above rounding.
func (p PCA) principal(ctx context.Context, total dense.Mat[float64], s spread, usual int) (e linalg.Eigen, exist int, err error) {
	most := max(1, min(s.n-1, total.Rows))
	if p.Components == 0 {
		most = min(most, usual)
	}
	e, err = largest(ctx, total, upTo(p.Components, most))
	return e, rank(e.Values, s.noise(), max(s.n, s.d)), err
}

// count returns how many directions to keep, given the values of all that exist.
func (p PCA) count(values []float64, s spread, usual int) (int, error) {
	k, err := choose(p.Components, usual, len(values))
	for i, held := 0, 0.0; p.Variance > 0 && p.Variance < 1 && i < k; i++ {
		if held += values[i]; held >= p.Variance*s.trace*(1-1e-12) {
			k = i + 1
		}
	}
	return k, err
}

// model keeps the wanted ones of the unit directions that exist.
func (p PCA) model(d directions, mean []float64, s spread, usual int) (*Linear, error) {
	k, err := p.count(d.values, s, usual)
	if err != nil {
		return nil, err
	}
	if k < d.rows.Rows {
		d.rows = d.rows.RowRange(0, k).Clone()
	}
	for i := 0; p.Whiten && i < k; i++ {
		simd.Scale(d.rows.Row(i), d.rows.Row(i), p.length(d.values[i], s))
	}
	return finishPCA(d.rows, mean, d.values[:k], s)
}

// combined builds k directions from the eigenpairs of the Gram matrix.
func combined[T simd.Float](p PCA, x *samples.Matrix, mean []float64, e linalg.Eigen, k int, s spread) (*Linear, error) {
	weights := scaledRows(e.Vectors, k, func(i int) float64 { return p.length(e.Values[i], s) / math.Sqrt(e.Values[i]) })
	basis := combine[T](weights, x, mean)
	if err := x.Err(); err != nil {
		return nil, err
	}
	return finishPCA(basis, mean, e.Values[:k], s)
}

// length is that of the direction with the given scatter.
func (p PCA) length(value float64, s spread) float64 {
	if p.Whiten {
		return 1 / math.Sqrt(value/float64(s.n-1))
	}
	return 1
}

// finishPCA turns the scatter along each direction into a variance.
func finishPCA[T simd.Float](basis dense.Mat[T], mean, values []float64, s spread) (*Linear, error) {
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

// square views a symmetric matrix from package kernels, which fills both triangles.
func square(s *mat.SymDense) dense.Mat[float64] {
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
