package subspace

import (
	"context"
	"math"
	"sort"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
)

// This file is PCA of graded data, whose columns differ in scale by 10⁴ or more, as timestamps do from
// measurements. In a single eigenproblem, the directions of the small columns are lost in the rounding error
// of the large ones. So the rank is found first, with each column scaled by its own uncertainty. That gives
// a factor R of full row rank with RᵀR = S_t, and the directions come from its SVD by deflation.

// wellResolved is the least fraction of the largest eigenvalue that is accurate to about seven digits.
const wellResolved = 1e-9

// needsGradedSolve reports whether a single eigenproblem, with these eigenvalues and this numerical rank, may
// have lost the directions of small columns. It calls measure only if the eigenvalues leave that open.
func needsGradedSolve(values []float64, available int, s summary, measure func() (columnStats, error)) (columnStats, bool, error) {
	floor := max(s.noise(), wellResolved*values[0])
	if available == len(values) && values[available-1] > floor {
		return columnStats{}, false, nil
	}
	c, err := measure()
	for j, noise := range c.noise() {
		if c.total[j] > max(noise, minScatter) && c.total[j] < 100*floor {
			return c, true, err
		}
	}
	return c, false, err
}

// uncertaintyScales returns the scales that bring each column's rounding uncertainty to 1. A column that
// varies by no more than its uncertainty gets a scale of zero.
func (c columnStats) uncertaintyScales() []float64 {
	scales := c.noise()
	for j, noise := range scales {
		if scales[j] = 0; c.total[j] > max(noise, minScatter) {
			scales[j] = 1 / math.Sqrt(c.total[j]) / math.Sqrt(max(noise/c.total[j], resolution(max(c.n, len(c.mean)))))
		}
	}
	return scales
}

// significant returns the eigenpairs with λ > 1 of a scatter or Gram matrix under uncertaintyScales.
func (c columnStats) significant(ctx context.Context, scaled dense.Mat[float64]) (linalg.Eigen, error) {
	e, err := largestEigenpairs(ctx, scaled, scaled.Rows)
	if err != nil {
		return e, err
	}
	r, err := numComponents(0, scaled.Rows, numericalRank(e.Values, 1, max(c.n, len(c.mean))))
	return linalg.Eigen{Values: e.Values[:r], Vectors: e.Vectors.ColRange(0, r)}, err
}

// gradedFromScatter returns the principal directions of a total scatter, which it overwrites.
func gradedFromScatter(ctx context.Context, total dense.Mat[float64], c columnStats) (directions, error) {
	scales := c.uncertaintyScales()
	scaleRows(total, scales)
	scaleColumns(total, scales)
	e, err := c.significant(ctx, total)
	if err != nil {
		return directions{}, err
	}
	factor := scaledRows(e.Vectors, len(e.Values), func(i int) float64 { return math.Sqrt(e.Values[i]) })
	for j, scale := range scales {
		if scale > 0 {
			scales[j] = 1 / scale
		}
	}
	scaleColumns(factor, scales)
	return deflatedSVD(ctx, factor)
}

// gradedFromSamples returns the principal directions of wide data about mean, which may be nil.
func gradedFromSamples(x *samples.Matrix, mean []float64, c columnStats) (directions, error) {
	scales := c.uncertaintyScales()
	g, err := finiteGram(x, mean, scales)
	if err != nil {
		return directions{}, err
	}
	e, err := c.significant(x.Context(), g)
	if err != nil {
		return directions{}, err
	}
	factor := combine[float64](e.Vectors.Transposed(), x, mean)
	for j, scale := range scales {
		if scale > 0 {
			scales[j] = 1
		}
	}
	scaleColumns(factor, scales)
	return deflatedSVD(x.Context(), factor)
}

// deflatedSVD returns the right singular vectors of R, whose rows are independent, and its squared singular
// values. Each stage keeps the eigenpairs of RRᵀ within a factor of 10⁵ of the largest, and deflates: it
// projects their directions out of the remaining rows.
func deflatedSVD(ctx context.Context, r dense.Mat[float64]) (directions, error) {
	return runCancellable(ctx, max(r.Rows, r.Cols/50), func() (directions, error) {
		d := directions{rows: dense.New[float64](r.Rows, r.Cols)}
		for r.Rows > 0 {
			g, done := dense.New[float64](r.Rows, r.Rows), len(d.values)
			linalg.Syrk(g, r, 0)
			e, err := linalg.Syev(ctx, g, g.Rows, linalg.Largest)
			if err != nil {
				return d, err
			}
			kept := sort.Search(g.Rows, func(i int) bool { return !(e.Values[i] > max(1e-5*e.Values[0], minScatter)) })
			if kept == 0 {
				break
			}
			linalg.Gemm(d.rows.RowRange(done, d.rows.Rows), e.Vectors, r, dense.TransA)
			for i := range kept {
				linalg.Normalize(d.rows.Row(done + i))
			}
			d.values = append(d.values, e.Values[:kept]...)
			found, overlaps := d.rows.RowRange(0, done+kept), dense.New[float64](g.Rows-kept, done+kept)
			r = d.rows.RowRange(done+kept, d.rows.Rows).Clone()
			for range 2 { // Gram–Schmidt twice: one pass leaves an error proportional to what it removed
				linalg.Gemm(overlaps, r, found, dense.TransB)
				linalg.Gemm(r, overlaps, found, dense.Subtract)
			}
		}
		d.rows = d.rows.RowRange(0, len(d.values))
		return d, nil
	})
}
