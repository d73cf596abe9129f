package kernels

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scatter"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Laplacian accumulates the two quadratic forms of locality preserving projections, X(L⊗I)Xᵀ and X(D⊗I)Xᵀ,
// where D holds a graph's degrees and L = D − W. It builds no Kronecker product and no N×N matrix, so
// its time is linear in the samples and the edges.
//
// Batches and shards add up to the one-pass answer as long as no edge would run between them: with the
// class graph, keep each class in one batch and give every graph the same heat.
//
// The zero value is ready for vectors. Add, Merge and UnmarshalBinary must not run concurrently with any other
// call, and change nothing if they fail.
type Laplacian struct {
	// Side must not change after the first Add.
	Side Side

	rows, cols int
	l, d       dense.Mat[float64] // upper triangles
}

func (s *Laplacian) form() scatter.Form {
	return scatter.Form{Side: scatter.Side(s.Side), Rows: s.rows, Cols: s.cols}
}

// energy bounds every element of both forms.
func (s *Laplacian) energy() float64 { return math.Abs(s.l.Trace()) + s.d.Trace() }

// Add includes the samples x, with the graph that joins them. The Left and Right sides need a [Stack].
//
// Errors are ErrEmpty, ErrNotFinite, ErrShape, ErrSetting and ErrTooLarge.
func (s *Laplacian) Add(x mat.Matrix, g *Graph) error {
	batch, f, err := s.form().View(x)
	if err != nil {
		return err
	}
	if g == nil || g.Len() != batch.Rows {
		return fault.New(ErrShape, "the graph is not one of %d samples", batch.Rows)
	}
	parts := g.components()
	sums := scatter.InShards(f, batch.Rows, batch.Rows, func(lo, hi int, mode dense.Mode) Laplacian {
		partial := Laplacian{s.Side, f.Rows, f.Cols, f.Square(), f.Square()}
		partial.gather(&batch, g, parts.order[lo:hi], parts.anchors, mode)
		return partial
	}, (*Laplacian).absorb)
	if scatter.Overflows(s.energy()+sums.energy()) || batch.Err() != nil {
		return batch.NonFiniteError()
	}
	s.absorb(&sums)
	return nil
}

// gather sums Yᵢ·(dᵢYᵢ − Σⱼ WᵢⱼYⱼ)ᵀ, where Y is X minus one sample of its connected component. That shift
// leaves the form unchanged, and keeps the subtraction from cancelling when samples are nearly equal.
// The samples come by component, so that a sample's neighbours are likely to be in cache.
func (s *Laplacian) gather(x *samples.Matrix, g *Graph, order, anchors []int, mode dense.Mode) {
	var arena scratch.Arena
	defer arena.Release()
	l, d := scatter.NewSum(&arena, s.form(), s.l, mode, false), scatter.NewSum(&arena, s.form(), s.d, mode, true)
	spare, neighbor := scratch.Take[float64](&arena, x.Cols), scratch.Take[float64](&arena, x.Cols)
	for _, i := range order {
		if x.Err() != nil {
			return
		}
		degree, anchor := g.Degree(i), x.Row(spare, anchors[i])
		weighted, _ := d.Next()
		samples.LoadRow(weighted, x, i, 0, nil, math.Sqrt(degree))
		if anchors[i] == i {
			continue
		}
		shifted, laplacian := l.Next()
		samples.LoadRow(shifted, x, i, 0, anchor, 1)
		simd.Scale(laplacian, shifted, degree)
		for j, weight := range g.Neighbors(i) {
			samples.LoadRow(neighbor, x, j, 0, anchor, 1)
			simd.Accumulate(laplacian, neighbor, -weight)
		}
	}
	l.Flush()
	d.Flush()
}

func (s *Laplacian) absorb(other *Laplacian) {
	if s.rows == 0 {
		*s = *other
		return
	}
	dense.Accumulate(s.l, other.l, 1)
	dense.Accumulate(s.d, other.d, 1)
}

// Merge includes everything that other has seen, and leaves other unchanged.
// Errors are ErrShape, and ErrNotFinite if the sums would overflow.
func (s *Laplacian) Merge(other *Laplacian) error {
	if other == nil || other.rows == 0 {
		return nil
	}
	if err := s.form().Accepts(other.form()); err != nil {
		return err
	}
	if scatter.Overflows(s.energy() + other.energy()) {
		return errMergeOverflows
	}
	s.absorb(&Laplacian{other.Side, other.rows, other.cols, other.l.Clone(), other.d.Clone()})
	return nil
}

// Forms returns X(L⊗I)Xᵀ and X(D⊗I)Xᵀ as new matrices, which are empty before the first Add.
func (s *Laplacian) Forms() (l, d *mat.SymDense) {
	return symmetric(s.l.Clone()), symmetric(s.d.Clone())
}
