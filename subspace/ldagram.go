package subspace

import (
	"context"
	"math"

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
	mean := make([]float64, x.Cols)
	k, err := finiteGram(x, mean, st.scales)
	if err != nil {
		return nil, err
	}
	s := c.spread(st.scales)
	if st.scales == nil {
		s = spreadOfGram(x, k, mean)
	}
	solved, err := orAbandon(x.Context(), x.Rows, func() (gramSolution, error) { return l.solveGram(x.Context(), k, classes, s, st) })
	if err != nil {
		return nil, err
	}
	basis := combine[float64](solved.weights, x, mean)
	if err := x.Err(); err != nil {
		return nil, err
	} else if st.scales != nil {
		scaleColumns(basis, st.scales)
	}
	return st.finish(basis, mean, solved.values, solved.varies)
}

// gramSolution gives each direction as a combination of the centred samples.
type gramSolution struct {
	weights dense.Mat[float64]
	values  []float64
	varies  bool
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
	return gramSolution{weights, e.Values, varies}, nil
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
