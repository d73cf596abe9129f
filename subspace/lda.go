package subspace

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
)

// LDA is linear discriminant analysis with a ridge R. It solves S_b·a = λ(S_w + R)·a, and scales each
// direction so that aᵀ(S_w + R)a = 1. The model's values are the λ. When no class varies at all, as with
// one sample each, the directions are the principal ones of the class means, and the first has unit length.
//
// It never forms S_b, and with fewer samples than values it works on their N×N Gram matrix, in float32
// if the data is float32 and the ridge is far above that rounding.
type LDA struct {
	// Components is how many directions to keep. By default, all that exist: one fewer than the classes.
	Components int
	// Ridge sets R = Ridge·tr(S_w)/min(N−1, d)·I, which suits columns that all have one unit; see also NoRidge.
	//
	// By default R is 0.1·d/(N−1) times the diagonal of S_w + S_b/1000, where d counts the columns that vary.
	// The features then do not depend on any column's unit, and R fades as samples outnumber values.
	Ridge float64
}

// The default ridge. The constants were chosen on ORL, aligned Yale, Yale B, and scikit-learn's small sets.
const (
	defaultRidge = 0.1
	// betweenWeight gives a scale to a column that is constant within each class.
	betweenWeight = 1e-3
)

// NoRidge is the Ridge of textbook LDA: none where S_w is invertible, and otherwise the least that makes it so.
const NoRidge = -1

// minRidge is about the smallest relative ridge that rounding allows. It is near √ε.
const minRidge = 1e-8

func (l LDA) check() error {
	if l.Ridge != NoRidge && !(l.Ridge >= 0 && l.Ridge <= 1e12) {
		return fault.New(fault.ErrSetting, "Ridge is %v; it must be NoRidge or from 0 to 10¹²", l.Ridge)
	}
	return checkComponents("Components", l.Components)
}

// Fit learns from the rows of x and their labels.
func (l LDA) Fit(x mat.Matrix, labels []int) (*Linear, error) {
	return l.fit(context.Background(), x, labels)
}

func (l LDA) learn(ctx context.Context, x mat.Matrix, labels []int) (Model, error) {
	return l.fit(ctx, x, labels)
}

func (l LDA) fit(ctx context.Context, x mat.Matrix, labels []int) (*Linear, error) {
	if err := l.check(); err != nil {
		return nil, err
	}
	data, classes, err := labelledData(ctx, "LDA", x, labels)
	if err != nil {
		return nil, err
	}
	if wide(data) {
		return l.fitGram(data, classes)
	}
	var scatter kernels.Scatter
	if err := scatter.Add(data, labels); err != nil {
		return nil, err
	}
	return runCancellable(ctx, data.Cols, func() (*Linear, error) { return l.fitScatter(ctx, &scatter) })
}

// labelledData is trainingData for a method that needs at least two classes.
func labelledData(ctx context.Context, method string, x mat.Matrix, labels []int) (data *samples.Matrix, classes samples.Classes, err error) {
	if data, err = trainingData(ctx, x); err == nil {
		classes, err = samples.Group(labels, data.Rows)
	}
	if err == nil {
		err = samples.NeedTwo(method, len(classes.Labels))
	}
	return data, classes, err
}

// standardization holds the column scales under which the default ridge R becomes ρI, and that ρ.
// The zero value, used when Ridge is set, leaves the columns unscaled.
type standardization struct {
	scales []float64
	ridge  float64
}

// newStandardization adds the default ridge to the scales, for n samples.
func newStandardization(scales []float64, n int) standardization {
	varying := 0
	for _, scale := range scales {
		if scale > 0 {
			varying++
		}
	}
	return standardization{scales, defaultRidge * float64(varying) / float64(n-1)}
}

// fillScales sets the scale of each column j in [lo, hi) to 1/√(S_w + betweenWeight·S_b)ⱼⱼ, unless the column is constant.
func (c columnStats) fillScales(scales []float64, lo, hi int) {
	for j := lo; j < hi; j++ {
		// The rounding term keeps a column that varies only by rounding error from being magnified.
		if diagonal := max(0, c.total[j]-c.between[j]) + betweenWeight*c.between[j] + c.rounding(j); diagonal > 1e-307 {
			scales[j] = 1 / math.Sqrt(diagonal)
		}
	}
}

// checkVaries returns an error if every column is constant.
func (c columnStats) checkVaries() error {
	if !(floats.Sum(c.total) > minScatter) {
		return errNoDirection
	}
	return nil
}

// finishStandardized maps the rows of basis, in place, from the standardised columns back to the data's.
// scales may be nil. With no within-class scatter, it gives the first direction unit length.
func finishStandardized[T simd.Float](basis dense.Mat[T], scales []T, mean, values []float64, hasWithin bool) (*Linear, error) {
	if scales != nil {
		if scaleColumns(basis, scales); !hasWithin { // only float64 comes here
			dense.Scale(basis, basis, 1/floats.Norm(simd.As[float64](basis.Row(0)), 2))
		}
	}
	return finish(basis, mean, values)
}

// factorWithin overwrites within with the Cholesky factor U of S_w + ρI, and returns ρ. hasWithin says whether
// any class varies; if none does, U is the identity.
func (l LDA) factorWithin(within dense.Mat[float64], s summary, std standardization, hasWithin bool) (ridge float64, err error) {
	if !(s.trace > minScatter) {
		return 0, errNoDirection
	}
	if !hasWithin {
		within.Clear()
		within.AddDiagonal(1)
		return 1, nil
	}
	meanEigenvalue := within.Trace() / float64(min(s.n-1, s.d))
	if ridge = std.ridge; l.Ridge > 0 {
		ridge = l.Ridge * meanEigenvalue
	}
	if s.n < s.d { // the Gram form divides by ρ
		ridge = max(ridge, minRidge*meanEigenvalue)
	}
	return factorWithRidge(within, ridge, minRidge*meanEigenvalue)
}

// FitScatter learns from the statistics of labelled vectors.
func (l LDA) FitScatter(scatter *kernels.Scatter) (*Linear, error) {
	if err := cmp.Or(l.check(), checkScatter(scatter, true)); err != nil {
		return nil, err
	}
	if err := samples.NeedTwo("LDA", len(scatter.Labels())); err != nil {
		return nil, err
	}
	return l.fitScatter(context.Background(), scatter)
}

// fitScatter solves the d×d form. With S_b = FᵀF and S_w + ρI = UᵀU, the directions are U⁻¹ times the left
// singular vectors of G = U⁻ᵀFᵀ, and the λ are its squared singular values.
func (l LDA) fitScatter(ctx context.Context, scatter *kernels.Scatter) (*Linear, error) {
	u, g := fullMatrix(scatter.Within()), dense.Mat[float64](scatter.BetweenFactor().RawMatrix()).Transposed()
	c := statsOfScatter(scatter, u)
	for j := range c.total {
		c.between[j] = simd.Dot(g.Row(j), g.Row(j))
		c.total[j] += c.between[j]
	}
	if err := c.checkVaries(); err != nil {
		return nil, err
	}
	var std standardization
	if l.Ridge == 0 {
		scales := make([]float64, len(c.total))
		c.fillScales(scales, 0, len(scales))
		std = newStandardization(scales, c.n)
		scaleRows(g, std.scales)
		scaleRows(u, std.scales)
		scaleColumns(u, std.scales)
	}
	hasWithin := u.Trace() > 0
	if _, err := l.factorWithin(u, c.summary(std.scales), std, hasWithin); err != nil {
		return nil, err
	}
	linalg.Trsm(u, g, dense.TransA)

	// Solve the smaller of GᵀG and GGᵀ. An eigenvector v of GᵀG gives the left singular vector Gv/√λ.
	order, mode := g.Cols, dense.TransA
	if g.Rows < g.Cols {
		order, mode = g.Rows, 0
	}
	reduced := dense.New[float64](order, order)
	linalg.Syrk(reduced, g, mode)
	e, err := l.discriminants(ctx, reduced, g.Cols, 0, max(c.n, g.Rows))
	if err != nil {
		return nil, err
	}
	vectors, scale := e.Vectors, func(int) float64 { return 1 }
	if mode == dense.TransA {
		vectors, scale = dense.New[float64](g.Rows, len(e.Values)), func(i int) float64 { return 1 / math.Sqrt(e.Values[i]) }
		linalg.Gemm(vectors, g, e.Vectors, 0)
	}
	linalg.Trsm(u, vectors, 0)
	basis := scaledRows(vectors, len(e.Values), scale)
	k, err := numComponents(l.Components, g.Cols, countAboveRounding(basis, e.Values, c, std.scales))
	if err != nil {
		return nil, err
	}
	return finishStandardized(basis.RowRange(0, k), std.scales, c.mean, e.Values[:k], hasWithin)
}

// countAboveRounding counts the leading directions along which the class means differ by more than the rounding
// of the columns that they use. The directions are for columns times the scales, unless those are nil.
func countAboveRounding(basis dense.Mat[float64], values []float64, c columnStats, scales []float64) int {
	bounds, weighted := c.noise(), make([]float64, basis.Cols)
	for j, noise := range bounds {
		// The column's between-class scatter caps its noise. The second term is the rounding error of the sums.
		noise = min(noise, float64(basis.Cols)*c.between[j])
		bounds[j] = math.Hypot(math.Sqrt(noise), dense.Epsilon*math.Sqrt(c.total[j])*math.Sqrt(float64(c.n)*float64(basis.Cols)))
	}
	if scales != nil {
		simd.Multiply(bounds, bounds, scales)
	}
	for i, value := range values {
		if simd.Multiply(weighted, basis.Row(i), bounds); !(value > simd.Dot(weighted, weighted)) {
			return i
		}
	}
	return len(values)
}

// discriminants returns the requested leading eigenpairs of the reduced problem m, up to its numerical rank.
func (l LDA) discriminants(ctx context.Context, m dense.Mat[float64], classes int, noise float64, terms int) (linalg.Eigen, error) {
	e, err := linalg.Syev(ctx, m, pairsToSolve(l.Components, min(m.Rows, classes-1)), linalg.Largest)
	if err != nil {
		return e, err
	}
	k, err := numComponents(l.Components, classes, numericalRank(e.Values, noise, terms))
	return linalg.Eigen{Values: e.Values[:k], Vectors: e.Vectors.ColRange(0, k)}, err
}
