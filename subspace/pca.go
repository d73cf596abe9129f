package subspace

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/kernels"
)

// PCA is principal component analysis; on faces, Eigenfaces. The model's directions are orthonormal, and
// its values are the variances along them. N samples have at most N−1 directions.
//
// It solves the N×N Gram form or the d×d covariance form, whichever is smaller.
type PCA struct {
	// Components is how many directions to keep. By default, all that exist.
	Components int
	// Variance, in place of Components, keeps the fewest directions that hold this share of the variance.
	Variance float64
	// Whiten scales each direction so that the scores have unit variance.
	Whiten bool
}

func (p PCA) check() error {
	if !(p.Variance >= 0 && p.Variance <= 1) || p.Variance > 0 && p.Components != 0 {
		return fault.New(fault.ErrSetting, "Variance is %v; give a share from 0 to 1, and no Components beside it", p.Variance)
	}
	return checkComponents("Components", p.Components)
}

// Fit learns from the rows of x. It ignores labels.
func (p PCA) Fit(x mat.Matrix, _ []int) (*Linear, error) {
	return p.fit(x, math.MaxInt)
}

// fit keeps up to usual directions by default.
func (p PCA) fit(x mat.Matrix, usual int) (*Linear, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	data, err := trainingData(x)
	if err != nil {
		return nil, err
	}
	if wide(data) {
		return p.fitGram(&data, usual)
	}
	var scatter kernels.Scatter
	if err := scatter.Add(x, nil); err != nil {
		return nil, err
	}
	return p.fitScatter(&scatter, usual)
}

// FitScatter learns from the statistics of vectors, however they were labelled.
func (p PCA) FitScatter(s *kernels.Scatter) (*Linear, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	if err := checkScatter(s, true); err != nil {
		return nil, err
	}
	return p.fitScatter(s, math.MaxInt)
}

func (p PCA) fitScatter(s *kernels.Scatter, usual int) (*Linear, error) {
	total, mean := square(s.Total()), s.Mean()
	e, err := p.principal(total, spreadOfScatter(s, mean, func(j int) float64 { return total.At(j, j) }), usual)
	if err != nil {
		return nil, err
	}
	variances := variances(e, s.Count())
	return finish(scaledRows(e.Vectors, len(variances), func(i int) float64 { return p.length(variances[i]) }), mean, variances)
}

func (p PCA) fitGram(x *samples.Matrix, usual int) (*Linear, error) {
	mean := make([]float64, x.Cols)
	weights := func(e linalg.Eigen) (dense.Mat[float64], []float64) {
		variances := variances(e, x.Rows)
		return scaledRows(e.Vectors, len(variances), func(i int) float64 { return p.length(variances[i]) / math.Sqrt(e.Values[i]) }), variances
	}
	if x.Single() {
		// Float32 products blur each eigenvalue by about 10⁻⁸ of the largest, so they serve only where
		// all those kept stand far above that, and none of the rest is wanted.
		g := gram[float32](x, mean)
		e, err := p.principal(g, spreadOfGram(x, g, mean), usual)
		if k := len(e.Values); err == nil && e.Values[k-1] > max(1e-4*e.Values[0], 1e-20) && e.Values[0] < 1e30 &&
			(p.Components > 0 || p.Variance > 0 && p.Variance < 0.999 || k == min(usual, x.Rows-1)) {
			w, variances := weights(e)
			return finish(combine[float32](w, x, mean), mean, variances)
		}
	}
	g, err := finiteGram(x, mean)
	if err != nil {
		return nil, err
	}
	e, err := p.principal(g, spreadOfGram(x, g, mean), usual)
	if err != nil {
		return nil, err
	}
	w, variances := weights(e)
	return finish(combine[float64](w, x, mean), mean, variances)
}

// principal returns the eigenpairs to keep, of a total scatter or its Gram form, which share their values.
func (p PCA) principal(total dense.Mat[float64], s spread, usual int) (linalg.Eigen, error) {
	most := max(1, min(s.n-1, total.Rows))
	if p.Components == 0 {
		most = min(most, usual)
	}
	e, err := linalg.Syev(total, upTo(p.Components, most), linalg.Largest)
	if err != nil {
		return e, err
	}
	k, err := choose(p.Components, usual, rank(e.Values, s.noise(), max(s.n, s.d)))
	e.Values = e.Values[:k]
	for i, held := 0, 0.0; p.Variance > 0 && p.Variance < 1 && i < len(e.Values); i++ {
		if held += e.Values[i]; held >= p.Variance*s.trace*(1-1e-12) {
			e.Values = e.Values[:i+1]
		}
	}
	return e, err
}

func (p PCA) length(variance float64) float64 {
	if p.Whiten {
		return 1 / math.Sqrt(variance)
	}
	return 1
}

func variances(e linalg.Eigen, n int) []float64 {
	v := make([]float64, len(e.Values))
	for i, value := range e.Values {
		v[i] = value / float64(n-1)
	}
	return v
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
