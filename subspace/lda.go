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

// leastRidge is about as small as rounding allows.
const leastRidge = 1e-8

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
	data, classes, err := labelled(ctx, "LDA", x, labels)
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
	return orAbandon(ctx, data.Cols, func() (*Linear, error) { return l.fitScatter(ctx, &scatter) })
}

func labelled(ctx context.Context, method string, x mat.Matrix, labels []int) (data *samples.Matrix, classes samples.Classes, err error) {
	if data, err = trainingData(ctx, x); err == nil {
		classes, err = samples.Group(labels, data.Rows)
	}
	if err == nil {
		err = samples.NeedTwo(method, len(classes.Labels))
	}
	return data, classes, err
}

// standardization is the scales of the columns under which the default ridge is a multiple of I.
// Its zero value, for a Ridge that was given, leaves them alone.
type standardization struct {
	scales []float64
	ridge  float64
}

func (l LDA) standardize(c columns) (st standardization, err error) {
	if !(floats.Sum(c.total) > faintest) {
		return st, errNoDirection
	} else if l.Ridge != 0 {
		return st, nil
	}
	st.scales = make([]float64, len(c.total))
	for j, total := range c.total {
		// The rounding keeps a column that is constant but for it from being magnified.
		if unit := max(0, total-c.between[j]) + betweenWeight*c.between[j] + c.rounding(j); unit > 1e-307 {
			st.scales[j] = 1 / math.Sqrt(unit)
			st.ridge += defaultRidge / float64(c.n-1)
		}
	}
	return st, nil
}

// finishStandardized takes directions, one to a row, from the standardised columns back to the data's. scales may be nil.
func finishStandardized[T simd.Float](basis dense.Mat[T], scales []T, mean, values []float64, varies bool) (*Linear, error) {
	if scales != nil {
		if scaleColumns(basis, scales); !varies { // only float64 comes here
			dense.Scale(basis, basis, 1/floats.Norm(simd.As[float64](basis.Row(0)), 2))
		}
	}
	return finish(basis, mean, values)
}

// factor overwrites within with the Cholesky factor of within + ρI, and returns ρ.
func (l LDA) factor(within dense.Mat[float64], s spread, st standardization, varies bool) (ridge float64, err error) {
	if !(s.trace > faintest) {
		return 0, errNoDirection
	}
	if !varies {
		within.Clear()
		within.AddDiagonal(1)
		return 1, nil
	}
	unit := within.Trace() / float64(min(s.n-1, s.d))
	if ridge = st.ridge; l.Ridge > 0 {
		ridge = l.Ridge * unit
	}
	if s.n < s.d { // the Gram form divides by ρ
		ridge = max(ridge, leastRidge*unit)
	}
	return factorWithRidge(within, ridge, leastRidge*unit)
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

// With S_b = FᵀF and S_w + ρI = UᵀU, the directions are U⁻¹ times the left singular vectors of G = U⁻ᵀFᵀ.
func (l LDA) fitScatter(ctx context.Context, scatter *kernels.Scatter) (*Linear, error) {
	u, g := square(scatter.Within()), dense.Mat[float64](scatter.BetweenFactor().RawMatrix()).Transposed()
	c := columnsOfScatter(scatter, u)
	for j := range c.total {
		c.between[j] = simd.Dot(g.Row(j), g.Row(j))
		c.total[j] += c.between[j]
	}
	st, err := l.standardize(c)
	if err != nil {
		return nil, err
	} else if st.scales != nil {
		scaleRows(g, st.scales)
		scaleRows(u, st.scales)
		scaleColumns(u, st.scales)
	}
	varies := u.Trace() > 0
	if _, err := l.factor(u, c.spread(st.scales), st, varies); err != nil {
		return nil, err
	}
	linalg.Trsm(u, g, dense.TransA)

	order, mode := g.Cols, dense.TransA
	if g.Rows < g.Cols {
		order, mode = g.Rows, 0
	}
	small := dense.New[float64](order, order)
	linalg.Syrk(small, g, mode)
	e, err := l.discriminants(ctx, small, g.Cols, 0, max(c.n, g.Rows))
	if err != nil {
		return nil, err
	}
	directions, scale := e.Vectors, func(int) float64 { return 1 }
	if mode == dense.TransA {
		directions, scale = dense.New[float64](g.Rows, len(e.Values)), func(i int) float64 { return 1 / math.Sqrt(e.Values[i]) }
		linalg.Gemm(directions, g, e.Vectors, 0)
	}
	linalg.Trsm(u, directions, 0)
	basis := scaledRows(directions, len(e.Values), scale)
	k, err := choose(l.Components, g.Cols, aboveRounding(basis, e.Values, c, st.scales))
	if err != nil {
		return nil, err
	}
	return finishStandardized(basis.RowRange(0, k), st.scales, c.mean, e.Values[:k], varies)
}

// aboveRounding counts the leading directions along which the class means differ by more than the rounding
// of the columns that they use. The directions are for columns times the scales, unless those are nil.
func aboveRounding(basis dense.Mat[float64], values []float64, c columns, scales []float64) int {
	errors, weighted := c.noise(), make([]float64, basis.Cols)
	for j, noise := range errors {
		// No more can be rounding than the column has between its classes. The second term is the rounding of the sums.
		noise = min(noise, float64(basis.Cols)*c.between[j])
		errors[j] = math.Hypot(math.Sqrt(noise), dense.Epsilon*math.Sqrt(c.total[j])*math.Sqrt(float64(c.n)*float64(basis.Cols)))
	}
	if scales != nil {
		simd.Multiply(errors, errors, scales)
	}
	for i, value := range values {
		if simd.Multiply(weighted, basis.Row(i), errors); !(value > simd.Dot(weighted, weighted)) {
			return i
		}
	}
	return len(values)
}

// discriminants returns the wanted pairs of the small problem, less those under the noise.
func (l LDA) discriminants(ctx context.Context, m dense.Mat[float64], classes int, noise float64, terms int) (linalg.Eigen, error) {
	e, err := linalg.Syev(ctx, m, upTo(l.Components, min(m.Rows, classes-1)), linalg.Largest)
	if err != nil {
		return e, err
	}
	k, err := choose(l.Components, classes, rank(e.Values, noise, terms))
	return linalg.Eigen{Values: e.Values[:k], Vectors: e.Vectors.ColRange(0, k)}, err
}
