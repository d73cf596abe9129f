package subspace

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
)

// LDA is linear discriminant analysis with a ridge. It solves S_b·a = λ(S_w + ρI)·a, and scales each
// direction so that aᵀ(S_w + ρI)a = 1. The model's values are the λ. When no class varies at all, as
// with one sample each, the directions are the principal ones of the class means, at unit length.
//
// It never forms S_b, and with fewer samples than values it works on their N×N Gram matrix.
type LDA struct {
	// Components is how many directions to keep. By default, all that exist: one fewer than the classes.
	Components int
	// Ridge sets ρ = Ridge·tr(S_w)/min(N−1, d). The default is 0.1; see also NoRidge.
	Ridge float64
}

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
	if err := l.check(); err != nil {
		return nil, err
	}
	data, classes, err := labelled("LDA", x, labels)
	if err != nil {
		return nil, err
	}
	if wide(data) {
		return l.fitGram(&data, classes)
	}
	var scatter kernels.Scatter
	if err := scatter.Add(x, labels); err != nil {
		return nil, err
	}
	return l.FitScatter(&scatter)
}

func labelled(method string, x mat.Matrix, labels []int) (data samples.Matrix, classes samples.Classes, err error) {
	if data, err = trainingData(x); err == nil {
		classes, err = samples.Group(labels, data.Rows)
	}
	if err == nil {
		err = samples.NeedTwo(method, len(classes.Labels))
	}
	return data, classes, err
}

// factor replaces within by the Cholesky factor of within + ρI, and returns ρ.
func (l LDA) factor(within dense.Mat[float64], s spread, varies bool) (ridge float64, err error) {
	if !(s.trace > faintest) {
		return 0, errNoDirection
	}
	if !varies {
		within.Clear()
		within.AddDiagonal(1)
		return 1, nil
	}
	unit := within.Trace() / float64(min(s.n-1, s.d))
	if l.Ridge != NoRidge {
		ridge = cmp.Or(l.Ridge, 0.1) * unit
	}
	if s.n < s.d { // the Gram form divides by ρ
		ridge = max(ridge, leastRidge*unit)
	}
	return factorWithRidge(within, ridge, leastRidge*unit)
}

// FitScatter learns from the statistics of labelled vectors.
//
// With S_b = FᵀF and S_w + ρI = UᵀU, the directions are U⁻¹ times the left singular vectors of G = U⁻ᵀFᵀ.
func (l LDA) FitScatter(scatter *kernels.Scatter) (*Linear, error) {
	if err := cmp.Or(l.check(), checkScatter(scatter, true)); err != nil {
		return nil, err
	}
	if err := samples.NeedTwo("LDA", len(scatter.Labels())); err != nil {
		return nil, err
	}
	u, mean := square(scatter.Within()), scatter.Mean()
	g := dense.Mat[float64](scatter.BetweenFactor().RawMatrix()).Transposed()
	s := spreadOfScatter(scatter, mean, func(j int) float64 { return u.At(j, j) + simd.Dot(g.Row(j), g.Row(j)) })
	typical := u.Trace() / float64(s.d)
	ridge, err := l.factor(u, s, typical > 0)
	if err != nil {
		return nil, err
	}
	linalg.Trsm(u, g, dense.TransA)

	order, mode := g.Cols, dense.TransA
	if g.Rows < g.Cols {
		order, mode = g.Rows, 0
	}
	small := dense.New[float64](order, order)
	linalg.Syrk(small, g, mode)
	e, err := l.discriminants(small, g.Cols, (s.noise()+dense.Epsilon*dense.Epsilon*s.trace*float64(s.n))/(typical+ridge), s)
	if err != nil {
		return nil, err
	}
	directions, scale := e.Vectors, func(int) float64 { return 1 }
	if mode == dense.TransA {
		directions, scale = dense.New[float64](g.Rows, len(e.Values)), func(i int) float64 { return 1 / math.Sqrt(e.Values[i]) }
		linalg.Gemm(directions, g, e.Vectors, 0)
	}
	linalg.Trsm(u, directions, 0)
	return finish(scaledRows(directions, len(e.Values), scale), mean, e.Values)
}

func (l LDA) discriminants(m dense.Mat[float64], classes int, noise float64, s spread) (linalg.Eigen, error) {
	e, err := linalg.Syev(m, upTo(l.Components, min(m.Rows, classes-1)), linalg.Largest)
	if err != nil {
		return e, err
	}
	k, err := choose(l.Components, classes, rank(e.Values, noise, max(s.n, s.d)))
	return linalg.Eigen{Values: e.Values[:k], Vectors: e.Vectors.ColRange(0, k)}, err
}

// fitGram writes the centred data X as class means F = EX and deviations PX, where P = I − EᵀE. By
// Woodbury's identity, ρ(S_w + ρI)⁻¹Fᵀ = Xᵀ(Eᵀ − Z), with Z = (PKP + ρI)⁻¹PKEᵀ for the Gram matrix K.
func (l LDA) fitGram(x *samples.Matrix, classes samples.Classes) (*Linear, error) {
	mean, c := make([]float64, x.Cols), len(classes.Members)
	k, err := finiteGram(x, mean)
	if err != nil {
		return nil, err
	}
	s := spreadOfGram(x, k, mean)
	z := splitRows(k, classes).Transposed() // KEᵀ, and k is now PK
	small := splitRows(z, classes)          // EKEᵀ, and z is now PKEᵀ
	u := k.Transposed()
	splitRows(u, classes)

	blur := resolution(s.d) * s.trace
	varies := u.Trace() > blur
	ridge, err := l.factor(u, s, varies)
	if err != nil {
		return nil, err
	}
	if !varies {
		z.Clear()
	}
	linalg.Trsm(u, z, dense.TransA)
	linalg.Syrk(small, z, dense.TransA|dense.Subtract)
	e, err := l.discriminants(small, c, s.noise()+blur/float64(s.n), s)
	if err != nil {
		return nil, err
	}
	linalg.Trsm(u, z, 0)
	splitRows(z, classes) // rounding leaves a little outside P's range, which 1/ρ would magnify
	for class, members := range classes.Members {
		for _, i := range members {
			z.Row(i)[class] -= 1 / math.Sqrt(float64(len(members)))
		}
	}
	weights := dense.New[float64](x.Rows, len(e.Values))
	linalg.Gemm(weights, z, e.Vectors, 0)
	for i := range e.Values {
		e.Values[i] /= ridge
	}
	weights = scaledRows(weights, len(e.Values), func(i int) float64 { return 1 / (ridge * math.Sqrt(e.Values[i])) })
	return finish(combine[float64](weights, x, mean), mean, e.Values)
}

// splitRows returns E·m, each class's sum of rows over the root of their number, and replaces m by P·m.
func splitRows(m dense.Mat[float64], classes samples.Classes) dense.Mat[float64] {
	sums := dense.New[float64](len(classes.Members), m.Cols)
	for class, members := range classes.Members {
		weight := 1 / math.Sqrt(float64(len(members)))
		for _, i := range members {
			simd.Accumulate(sums.Row(class), m.Row(i), weight)
		}
		for _, i := range members {
			simd.Accumulate(m.Row(i), sums.Row(class), -weight)
		}
	}
	return sums
}
