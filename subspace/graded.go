package subspace

import (
	"context"
	"math"
	"sort"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
)

// When columns differ in scale by 10⁴ or more, as timestamps do beside measurements, the directions of the
// small ones lie below the rounding of the large ones in any one eigenproblem. This file finds them all. It
// settles the rank with every column scaled by its own uncertainty, and then takes the directions in
// stages, each on what the stages before have left.

// wellResolved is the least fraction of the largest eigenvalue that is accurate to about seven digits.
const wellResolved = 1e-9

// hidesColumns reports whether one eigenproblem may have lost directions that belong to small columns,
// given its values and how many of them were to exist. measure is called only if that depends on the columns.
func hidesColumns(values []float64, exist int, s spread, measure func() (columns, error)) (columns, bool, error) {
	floor := max(s.noise(), wellResolved*values[0])
	if exist == len(values) && values[exist-1] > floor {
		return columns{}, false, nil
	}
	c, err := measure()
	for j, noise := range c.noise() {
		if c.total[j] > max(noise, faintest) && c.total[j] < 100*floor {
			return c, true, err
		}
	}
	return c, false, err
}

// uncertaintyScales brings each column's uncertainty to 1, and leaves out those that vary by no more.
func (c columns) uncertaintyScales() []float64 {
	scales := c.noise()
	for j, noise := range scales {
		if scales[j] = 0; c.total[j] > max(noise, faintest) {
			scales[j] = 1 / math.Sqrt(c.total[j]) / math.Sqrt(max(noise/c.total[j], resolution(max(c.n, len(c.mean)))))
		}
	}
	return scales
}

// significant returns the eigenpairs that stand above the uncertainty, of a matrix that has been so scaled.
func (c columns) significant(ctx context.Context, scaled dense.Mat[float64]) (linalg.Eigen, error) {
	e, err := largest(ctx, scaled, scaled.Rows)
	if err != nil {
		return e, err
	}
	r, err := choose(0, scaled.Rows, rank(e.Values, 1, max(c.n, len(c.mean))))
	return linalg.Eigen{Values: e.Values[:r], Vectors: e.Vectors.ColRange(0, r)}, err
}

// gradedFromScatter returns the principal directions of a total scatter, which it overwrites.
func gradedFromScatter(ctx context.Context, total dense.Mat[float64], c columns) (directions, error) {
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
	return inStages(ctx, factor)
}

// gradedFromSamples returns the principal directions of wide data about mean, which may be nil.
func gradedFromSamples(x *samples.Matrix, mean []float64, c columns) (directions, error) {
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
	return inStages(x.Context(), factor)
}

// inStages returns the right singular vectors of R, whose rows are independent, and its squared singular
// values. Each stage keeps the pairs that R·Rᵀ resolves well, and projects their directions out of the rest.
func inStages(ctx context.Context, r dense.Mat[float64]) (directions, error) {
	return orAbandon(ctx, max(r.Rows, r.Cols/50), func() (directions, error) {
		d := directions{rows: dense.New[float64](r.Rows, r.Cols)}
		for r.Rows > 0 {
			g, done := dense.New[float64](r.Rows, r.Rows), len(d.values)
			linalg.Syrk(g, r, 0)
			e, err := linalg.Syev(ctx, g, g.Rows, linalg.Largest)
			if err != nil {
				return d, err
			}
			kept := sort.Search(g.Rows, func(i int) bool { return !(e.Values[i] > max(1e-5*e.Values[0], faintest)) })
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
			for range 2 { // once leaves rounding of the size of what was taken out
				linalg.Gemm(overlaps, r, found, dense.TransB)
				linalg.Gemm(r, overlaps, found, dense.Subtract)
			}
		}
		d.rows = d.rows.RowRange(0, len(d.values))
		return d, nil
	})
}
