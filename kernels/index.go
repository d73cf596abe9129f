package kernels

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Metric is a way to measure distance.
type Metric int

const (
	// Euclidean is ‖x − y‖.
	Euclidean Metric = iota
	// Cosine is 1 − cos(x, y), from 0 to 2. A vector of zeros has no direction, and is at 1 from everything.
	Cosine
)

// Neighbor is a row of the gallery and its distance from a query.
type Neighbor struct {
	Index    int
	Distance float64
}

// Index finds exact nearest neighbours in a gallery. It is safe for concurrent use.
//
// A float32 product with a proven error bound rules out nearly every row, and the few that remain are
// measured directly in float64, so the answer is that of the plain double loop. Differences under
// 10⁻¹⁵⁰ of the gallery's largest value count as none.
type Index struct {
	metric Metric
	// points is the gallery at unit length for Cosine, and otherwise scaled exactly to near 1, so that
	// squares neither overflow nor underflow.
	points dense.Mat[float64]
	scale  float64
	blank  []bool // rows of zeros, for Cosine

	// A row of screen is a point less the mean, then −½ its squared length, less the slack.
	screen linalg.Packed
	mean   []float64
	slack  float64
}

// NewIndex indexes a copy of the rows of gallery, in 12 bytes for each value.
//
// Errors are ErrEmpty, ErrNotFinite and ErrSetting.
func NewIndex(gallery mat.Matrix, metric Metric) (*Index, error) {
	if metric != Euclidean && metric != Cosine {
		return nil, fault.New(ErrSetting, "Metric is %d", metric)
	}
	x, err := samples.View("gallery", gallery)
	if err != nil {
		return nil, err
	}
	return newIndex(x, metric, false)
}

// newIndex reads a gallery of moderate scale in place if borrow is set, which suits only Euclidean.
func newIndex(x samples.Matrix, metric Metric, borrow bool) (*Index, error) {
	size, err := x.MaxAbs()
	if err != nil {
		return nil, err
	}
	n, d := x.Rows, x.Cols
	ix := &Index{
		metric: metric, scale: dense.UnitScale(max(size, math.SmallestNonzeroFloat64)), blank: make([]bool, n),
		screen: linalg.NewPacked(n, d+1),
	}
	ix.slack = ix.screen.RoundingBound()
	if raw, ok := samples.Raw[float64](x); ok && borrow && size > 0x1p-20 && size < 0x1p20 {
		ix.points, ix.scale = raw, 1
	} else {
		ix.points = dense.New[float64](n, d)
		parallel.For(n, 1, 2*x.Nanos(), func(lo, hi int) {
			for i := lo; i < hi; i++ {
				ix.blank[i] = ix.load(ix.points.Row(i), &x, i)
			}
		})
	}
	ix.mean = samples.Of("", ix.points).Mean()
	panel := simd.Panel[float32]()
	height := min(panel, 16) // a cache line of the screen
	parallel.For(n, panel, 2*x.Nanos(), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		rows := dense.Borrow[float32](&arena, height, d+1)
		for ; lo < hi; lo += height {
			rows := rows.RowRange(0, min(height, hi-lo))
			for r := range rows.Rows {
				rows.Row(r)[d] = float32(-ix.lower(rows.Row(r), ix.points.Row(lo+r)))
			}
			ix.screen.Set(lo, 0, rows)
		}
	})
	return ix, nil
}

// load brings row i to the scale of the points, and reports whether it lacks a direction that is needed.
func (ix *Index) load(dst []float64, x *samples.Matrix, i int) (blank bool) {
	if ix.metric == Euclidean {
		samples.LoadRow(dst, x, i, 0, nil, ix.scale)
		return false
	}
	samples.LoadRow(dst, x, i, 0, nil, dense.UnitScale(x.RowMaxAbs(i)))
	return !linalg.Normalize(dst)
}

// lower writes a point's float32 form, and returns half its squared length less its share of the error bound.
func (ix *Index) lower(dst []float32, point []float64) float64 {
	simd.Center(dst, point, ix.mean, 1)
	return simd.SqDist(point, ix.mean) / 2 * (1 - ix.slack)
}

// Dims returns the numbers of rows and columns of the gallery.
func (ix *Index) Dims() (rows, cols int) { return ix.points.Rows, ix.points.Cols }

// Nearest returns the k nearest rows of the gallery for each row of queries, nearest first.
// Ties go to the lower index.
//
// Errors are ErrEmpty, ErrNotFinite, ErrShape, ErrSetting for k < 1, ErrComponents for k beyond the
// gallery, and ErrTooLarge.
func (ix *Index) Nearest(queries mat.Matrix, k int) ([][]Neighbor, error) {
	n, d := ix.Dims()
	if n == 0 {
		return nil, fault.New(ErrEmpty, "the index was not made by NewIndex")
	}
	q, err := samples.ViewWidth("queries", queries, d)
	switch {
	case err != nil:
		return nil, err
	case k < 1:
		return nil, fault.New(ErrSetting, "%d neighbours asked for", k)
	case k > n:
		return nil, fault.New(ErrComponents, "%d neighbours asked for, but only %d exist", k, n)
	}
	if err := samples.CheckResult[float64](q.Rows, 2*k); err != nil {
		return nil, err
	}
	if _, err := q.MaxAbs(); err != nil {
		return nil, err
	}
	return ix.nearest(q, k)
}

func (ix *Index) nearest(q samples.Matrix, k int) ([][]Neighbor, error) {
	found := ix.search(&q, k)
	for row, nearest := range found {
		for i := range nearest {
			distance := &nearest[i].Distance
			switch {
			case ix.metric == Cosine:
				*distance = min(2, *distance/2)
			case math.IsInf(*distance, 0): // beside this query, the whole gallery rounds to zero
				*distance = floats.Norm(q.Row(make([]float64, q.Cols), row), 2)
			default:
				*distance = math.Sqrt(*distance) / ix.scale
			}
			if math.IsInf(*distance, 0) {
				return nil, q.Blame()
			}
		}
	}
	return found, nil
}
