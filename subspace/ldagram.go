package subspace

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
)

// fitGram is LDA for fewer samples than values.
func (l LDA) fitGram(x *samples.Matrix, classes samples.Classes) (*Linear, error) {
	var c columns
	var st standardization
	if l.Ridge == 0 {
		var err error
		if c, err = columnsOf(x, classes.Members, true); err != nil {
			return nil, err
		} else if st, err = l.standardize(c); err != nil {
			return nil, err
		}
	}
	if x.Single() && l.Ridge != NoRidge {
		if model, err := fitGramIn[float32](l, x, classes, c, st); model != nil || x.Err() != nil {
			return model, cmp.Or(x.Err(), err)
		}
	}
	return fitGramIn[float64](l, x, classes, c, st)
}

// fitGramIn makes its two passes over the data in precision T. In float32 it returns no model unless that suffices.
func fitGramIn[T simd.Float](l LDA, x *samples.Matrix, classes samples.Classes, c columns, st standardization) (*Linear, error) {
	var scales []T
	if st.scales != nil {
		scales = make([]T, x.Cols)
		simd.Scale(scales, st.scales, 1)
	}
	mean := make([]float64, x.Cols)
	k, err := finiteGram(x, mean, scales)
	if err != nil {
		return nil, err
	}
	s := c.spread(st.scales)
	if st.scales == nil {
		s = spreadOfGram(x, k, mean)
	}
	solved, err := orAbandon(x.Context(), x.Rows, func() (gramSolution, error) { return l.solveGram(x.Context(), k, classes, s, st) })
	if err != nil || simd.Size[T]() == 4 && !solved.float32Suffices(s.trace, cmp.Or(l.Components, len(classes.Members)-1), st) {
		return nil, err
	}
	basis := combine[T](solved.weights, x, mean)
	if err := x.Err(); err != nil {
		return nil, err
	} else if st.scales == nil {
		return finish(basis, mean, solved.values)
	}
	scaleColumns(basis, scales)
	return finishStandardized(basis, scales, mean, solved.values, solved.varies)
}

// float32Suffices reports whether a Gram matrix K from float32 products gives the wanted directions. Rounding
// changes K by about δ = 2⁻²⁴·tr(K) in norm at most. The solve divides that by the ridge ρ at worst, and each
// eigenvalue ρλ of the small problem moves by about δ. Both effects must be under 0.2%, and are mostly far smaller.
func (g gramSolution) float32Suffices(trace float64, wanted int, st standardization) bool {
	const range32 = 1e12 // products of three such factors stay within float32
	inRange := func(x float64) bool { return x == 0 || x > 1/range32 && x < range32 }
	blur := 0x1p-24 * trace
	return g.varies && len(g.values) == wanted && blur <= 2e-3*g.ridge*min(1, g.values[wanted-1]) &&
		inRange(math.Sqrt(trace)) && !slices.ContainsFunc(st.scales, func(x float64) bool { return !inRange(x) })
}

// gramSolution gives each direction as a combination of the centred samples.
type gramSolution struct {
	weights dense.Mat[float64]
	values  []float64
	varies  bool
	ridge   float64
}

// solveGram writes the centred data X as class means F = EX and deviations PX, where P = I − EᵀE. By
// Woodbury's identity, ρ(S_w + ρI)⁻¹Fᵀ = Xᵀ(Eᵀ − Z), with Z = (PKP + ρI)⁻¹PKEᵀ for the Gram matrix K.
func (l LDA) solveGram(ctx context.Context, k dense.Mat[float64], classes samples.Classes, s spread, st standardization) (gramSolution, error) {
	z := splitRows(k, classes).Transposed() // KEᵀ, and k is now PK
	small := splitRows(z, classes)          // EKEᵀ, and z is now PKEᵀ
	u := k.Transposed()
	splitRows(u, classes)

	blur := resolution(s.d) * s.trace
	varies := u.Trace() > blur
	ridge, err := l.factor(u, s, st, varies)
	if err != nil {
		return gramSolution{}, err
	}
	if !varies {
		z.Clear()
	}
	linalg.Trsm(u, z, dense.TransA)
	linalg.Syrk(small, z, dense.TransA|dense.Subtract)
	e, err := l.discriminants(ctx, small, small.Rows, s.noise()+blur/float64(s.n), s.d)
	if err != nil {
		return gramSolution{}, err
	}
	linalg.Trsm(u, z, 0)
	splitRows(z, classes) // rounding leaves a little outside P's range, which 1/ρ would magnify
	for class, members := range classes.Members {
		for _, i := range members {
			z.Row(i)[class] -= 1 / math.Sqrt(float64(len(members)))
		}
	}
	weights := dense.New[float64](k.Rows, len(e.Values))
	linalg.Gemm(weights, z, e.Vectors, 0)
	for i := range e.Values {
		e.Values[i] /= ridge
	}
	weights = scaledRows(weights, len(e.Values), func(i int) float64 { return 1 / (ridge * math.Sqrt(e.Values[i])) })
	return gramSolution{weights, e.Values, varies, ridge}, nil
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
