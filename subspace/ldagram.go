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

// fitGram is LDA for fewer samples than columns. It tries float32 products where the data is float32, and
// falls back on float64.
func (l LDA) fitGram(x *samples.Matrix, classes samples.Classes) (*Linear, error) {
	if x.Single() && l.Ridge != NoRidge {
		if model, err := fitGramIn[float32](l, x, classes); model != nil || x.Err() != nil {
			return model, cmp.Or(x.Err(), err)
		}
	}
	return fitGramIn[float64](l, x, classes)
}

// standardizedGram returns the Gram matrix of the centred and standardised data, and the statistics that it used.
// It fills scales with the standardization's.
func standardizedGram[T simd.Float](x *samples.Matrix, classes samples.Classes, scales []T) (dense.Mat[float64], columnStats, standardization, error) {
	c, wideScales := newColumnStats(x), make([]float64, x.Cols)
	g := preparedGram(x, c.mean, scales, func(lo, hi int) {
		c.gather(x, classes.Members, true, lo, hi)
		c.fillScales(wideScales, lo, hi)
		simd.Scale(scales[lo:hi], wideScales[lo:hi], 1)
	})
	return g, c, newStandardization(wideScales, c.n), cmp.Or(c.checkFinite(x), c.checkVaries(), checkGram(x, g))
}

// fitGramIn makes two passes over the data in precision T: one for the Gram matrix, and one to combine the
// samples into directions. It returns nil, nil if T is float32 and that is not accurate enough.
func fitGramIn[T simd.Float](l LDA, x *samples.Matrix, classes samples.Classes) (*Linear, error) {
	var (
		gramMatrix dense.Mat[float64]
		mean       []float64
		scales     []T
		std        standardization
		s          summary
		err        error
	)
	if l.Ridge == 0 {
		var c columnStats
		scales = make([]T, x.Cols)
		gramMatrix, c, std, err = standardizedGram(x, classes, scales)
		mean, s = c.mean, c.summary(std.scales)
	} else {
		mean = make([]float64, x.Cols)
		gramMatrix, err = finiteGram[T](x, mean, nil)
		s = summaryOfGram(x, gramMatrix, mean)
	}
	if err != nil {
		return nil, err
	}
	solved, err := runCancellable(x.Context(), x.Rows, func() (gramSolution, error) { return l.solveGram(x.Context(), gramMatrix, classes, s, std) })
	if err != nil {
		return nil, err
	}
	isFloat32, wanted := simd.Size[T]() == 4, cmp.Or(l.Components, len(classes.Members)-1)
	if isFloat32 && !solved.float32Suffices(s.trace, wanted, std) {
		return nil, nil
	}
	basis := combine[T](solved.weights, x, mean)
	if err := x.Err(); err != nil {
		return nil, err
	} else if std.scales == nil {
		return finish(basis, mean, solved.values)
	}
	// The scales apply twice: here to standardise the combined samples, and then to map the directions back.
	scaleColumns(basis, scales)
	return finishStandardized(basis, scales, mean, solved.values, solved.hasWithin)
}

// float32Suffices reports whether a Gram matrix K from float32 products gives the wanted directions. Rounding
// changes K by about δ = 2⁻²⁴·tr(K) in norm at most. The solve divides that by the ridge ρ at worst, and each
// eigenvalue ρλ of the reduced problem moves by about δ. Both effects must be under 0.2%, and are mostly far smaller.
func (g gramSolution) float32Suffices(trace float64, wanted int, std standardization) bool {
	if !g.hasWithin || len(g.values) != wanted {
		return false
	}
	delta := 0x1p-24 * trace
	accurate := delta <= 2e-3*g.ridge*min(1, g.values[wanted-1])
	return accurate && !outsideFloat32Range(math.Sqrt(trace)) && !slices.ContainsFunc(std.scales, outsideFloat32Range)
}

// outsideFloat32Range reports whether a product of three factors like x ≥ 0 could overflow or underflow float32.
func outsideFloat32Range(x float64) bool {
	const limit = 1e12
	safe := x == 0 || x > 1/limit && x < limit
	return !safe
}

// gramSolution gives each direction as a combination of the centred samples.
type gramSolution struct {
	weights   dense.Mat[float64]
	values    []float64
	hasWithin bool
	ridge     float64
}

// solveGram solves LDA from the Gram matrix K = XXᵀ of the centred data X. It overwrites K.
//
// Let E be the c×N class indicator matrix with rows of unit length, and P = I − EᵀE. Then S_b = FᵀF with
// F = EX, and S_w = XᵀPX. By the Woodbury identity,
//
//	ρ(S_w + ρI)⁻¹Fᵀ = Xᵀ(Eᵀ − Z),  where Z = (PKP + ρI)⁻¹PKEᵀ.
//
// Multiplying by F gives the reduced c×c problem (EKEᵀ − EKP·Z)·v = ρλ·v. Each direction is then
// Xᵀ(Eᵀ − Z)·v/(ρ√λ), up to its sign.
func (l LDA) solveGram(ctx context.Context, gramMatrix dense.Mat[float64], classes samples.Classes, s summary, std standardization) (gramSolution, error) {
	z := splitClassMeans(gramMatrix, classes).Transposed() // KEᵀ, leaving PK in gramMatrix
	reduced := splitClassMeans(z, classes)                 // EKEᵀ, leaving PKEᵀ in z
	u := gramMatrix.Transposed()
	splitClassMeans(u, classes) // u = PKP

	roundingError := resolution(s.d) * s.trace
	hasWithin := u.Trace() > roundingError
	ridge, err := l.factorWithin(u, s, std, hasWithin)
	if err != nil {
		return gramSolution{}, err
	}
	if !hasWithin {
		z.Clear()
	}
	linalg.Trsm(u, z, dense.TransA)                      // z = U⁻ᵀPKEᵀ, where UᵀU = PKP + ρI
	linalg.Syrk(reduced, z, dense.TransA|dense.Subtract) // reduced = EKEᵀ − EKP·Z
	e, err := l.discriminants(ctx, reduced, reduced.Rows, s.noise()+roundingError/float64(s.n), s.d)
	if err != nil {
		return gramSolution{}, err
	}
	linalg.Trsm(u, z, 0)        // z = Z
	splitClassMeans(z, classes) // rounding leaves a little outside P's range, which 1/ρ would magnify

	// Form Z − Eᵀ, and multiply it by the eigenvectors.
	for class, members := range classes.Members {
		for _, i := range members {
			z.Row(i)[class] -= 1 / math.Sqrt(float64(len(members)))
		}
	}
	weights := dense.New[float64](gramMatrix.Rows, len(e.Values))
	linalg.Gemm(weights, z, e.Vectors, 0)
	for i := range e.Values {
		e.Values[i] /= ridge
	}
	weights = scaledRows(weights, len(e.Values), func(i int) float64 { return 1 / (ridge * math.Sqrt(e.Values[i])) })
	return gramSolution{weights, e.Values, hasWithin, ridge}, nil
}

// splitClassMeans returns E·m, whose rows are the class sums divided by √(class size). It overwrites m with
// P·m, which is each row less its class mean.
func splitClassMeans(m dense.Mat[float64], classes samples.Classes) dense.Mat[float64] {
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
