package subspace

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scatter"
	"github.com/facekern/facekern/kernels"
)

// Criterion finds the directions for one side of the images: it is a [PCA2D], an [LDA2D], an [LPP2D],
// or a [CriterionFunc] of your own. In the first three, Components is how many directions to keep,
// by default up to 7, and all have unit length.
//
// The Solve method of each finds its directions from statistics that were gathered elsewhere, for
// instance on shards. It returns them one to a column, as [NewBilinear] takes them.
type Criterion interface {
	fit(images source, side kernels.Side) (*kernels.Eigen, error)
}

// CriterionFunc is a criterion of your own. It returns directions for the given side of the images, one to a
// column, with their values or none. When the left side has been fitted, the images are the matrices AᵀX.
//
// It must range over the batches at least once, and may do so again. A batch is valid until the next.
// [TwoSided.Fit] gives just one.
type CriterionFunc func(ctx context.Context, batches iter.Seq2[Batch, error], side kernels.Side) (*kernels.Eigen, error)

var errStopped = errors.New("the criterion stopped ranging")

func (f CriterionFunc) fit(images source, side kernels.Side) (*kernels.Eigen, error) {
	if f == nil {
		return nil, fault.New(fault.ErrSetting, "the CriterionFunc is nil")
	}
	var failed error // ends the fit, even if the criterion ignores it
	e, err := f(images.ctx, func(yield func(Batch, error) bool) {
		err := images.each(func(b Batch, _ *samples.Matrix) error {
			if !yield(b, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			failed = err
			yield(Batch{}, err)
		}
	}, side)
	if err = cmp.Or(failed, err); err == nil && (e == nil || images.size.rows == 0) {
		err = fault.New(fault.ErrEmpty, "the CriterionFunc must range over the batches, and return directions or an error")
	}
	return e, err
}

// defaultComponents2D is the default number of directions on each side.
const defaultComponents2D = 7

// PCA2D keeps the directions of largest total scatter: the largest λ in S_t·a = λ·a.
// On the left side, S_t = Σ(Xᵢ − X̄)(Xᵢ − X̄)ᵀ. The right side uses the transposed images.
type PCA2D struct{ Components int }

// LDA2D keeps the directions with the largest ratio of between-class to within-class scatter: the largest λ in
// S_b·a = λ·S_w·a. By default it leaves out those with no between-class scatter.
type LDA2D struct{ Components int }

// LPP2D keeps the directions along which joined images stay closest: the smallest λ in
// X(L⊗I)Xᵀ·a = λ·X(D⊗I)Xᵀ·a, for the graph's Laplacian L and degrees D. The other settings are as in [LPP].
// A Graph or Neighbors needs all the images at once, so not [TwoSided.FitBatches].
type LPP2D struct {
	Components, Neighbors int
	Heat                  float64
	Graph                 *kernels.Graph
}

func (c PCA2D) fit(images source, side kernels.Side) (*kernels.Eigen, error) {
	s := &kernels.Scatter{Side: side}
	if err := images.each(func(_ Batch, x *samples.Matrix) error { return s.Add(x, nil) }); err != nil {
		return nil, err
	}
	return c.solve(images.ctx, s)
}

// Solve finds the directions from the scatter of one side.
func (c PCA2D) Solve(s *kernels.Scatter) (*kernels.Eigen, error) {
	return c.solve(context.Background(), s)
}

func (c PCA2D) solve(ctx context.Context, s *kernels.Scatter) (*kernels.Eigen, error) {
	if err := cmp.Or(checkComponents("Components", c.Components), checkScatter(s, false)); err != nil {
		return nil, err
	}
	total := fullMatrix(s.Total())
	e, err := largestEigenpairs(ctx, total, min(cmp.Or(c.Components, defaultComponents2D), total.Rows))
	if err != nil {
		return nil, err
	}
	k, err := numComponents(c.Components, defaultComponents2D, numericalRank(e.Values, summaryOfSide(s, total).noise(), s.Count()*total.Rows))
	return asEigen(directions{e.Vectors.ColRange(0, k).Transposed(), e.Values[:k]}, err)
}

func (c LDA2D) fit(images source, side kernels.Side) (*kernels.Eigen, error) {
	// Where classes may span batches, the scatter must keep a mean for each class.
	split, whole := &kernels.Scatter{Side: side}, &scatter.Whole{Side: scatter.Side(side)}
	err := images.each(func(b Batch, x *samples.Matrix) error {
		if b.Labels == nil {
			return fault.New(fault.ErrShape, "LDA2D needs a label for each image")
		} else if images.classesUnsplit {
			return whole.Add(x, b.Labels)
		}
		return split.Add(x, b.Labels)
	})
	if err != nil {
		return nil, err
	} else if !images.classesUnsplit {
		return c.Solve(split)
	}
	whole.Between.Mirror()
	whole.Within.Mirror()
	return c.solve(images.ctx, samples.Symmetric(whole.Between), samples.Symmetric(whole.Within), whole.Classes)
}

// Solve finds the directions from the scatter of one side.
func (c LDA2D) Solve(s *kernels.Scatter) (*kernels.Eigen, error) {
	if err := checkScatter(s, false); err != nil {
		return nil, err
	}
	return c.solve(context.Background(), s.Between(), s.Within(), len(s.Labels()))
}

func (c LDA2D) solve(ctx context.Context, between, within *mat.SymDense, classes int) (*kernels.Eigen, error) {
	if err := cmp.Or(checkComponents("Components", c.Components), samples.NeedTwo("LDA2D", classes)); err != nil {
		return nil, err
	}
	return asEigen(solveGeneralized(ctx, fullMatrix(between), fullMatrix(within), c.Components, defaultComponents2D, linalg.Largest))
}

func (c LPP2D) fit(images source, side kernels.Side) (*kernels.Eigen, error) {
	if !images.singleBatch {
		heat, err := c.commonHeat(images)
		if err != nil {
			return nil, err
		}
		c.Heat = heat
	}
	forms, edges, seen := &kernels.Laplacian{Side: side}, 0, map[int]bool{}
	noEdges := LPP{Graph: c.Graph}.errNoEdges()
	err := images.each(func(b Batch, x *samples.Matrix) error {
		for _, label := range b.Labels {
			if seen[label] {
				return fault.New(fault.ErrClasses, "LPP2D needs each class within one batch, and class %d is in two", label)
			}
		}
		for _, label := range b.Labels {
			seen[label] = true
		}
		graph, err := c.graph(x, b.Labels, images.singleBatch)
		if errors.Is(err, fault.ErrWeightUnderflow) { // weights that underflow add nothing, but other batches may
			noEdges = err
			return nil
		} else if err != nil {
			return err
		}
		edges += graph.Edges()
		return forms.Add(x, graph)
	})
	if err == nil && edges == 0 {
		err = noEdges
	}
	if err != nil {
		return nil, err
	}
	return c.solve(images.ctx, forms)
}

func (c LPP2D) graph(x *samples.Matrix, labels []int, singleBatch bool) (*kernels.Graph, error) {
	if !singleBatch && (c.Neighbors != 0 || c.Graph != nil || labels == nil) {
		return nil, fault.New(fault.ErrSetting, "a Graph, or one of Neighbors, spans batches; use labels and the class graph")
	}
	return LPP{Neighbors: c.Neighbors, Heat: c.Heat, Graph: c.Graph}.buildGraph(x, labels)
}

// commonHeat returns the heat that one graph over all the batches would have. The default needs a pass over them.
func (c LPP2D) commonHeat(images source) (float64, error) {
	if c.Heat != 0 {
		return c.Heat, nil
	}
	var sum, edges float64
	err := images.each(func(b Batch, x *samples.Matrix) error {
		graph, err := c.graph(x, b.Labels, false)
		if err != nil {
			return err
		}
		classes, err := samples.Group(b.Labels, x.Rows)
		for _, members := range classes.Members { // the heat is a mean over the complete classes' edges
			pairs := float64(len(members)) * float64(len(members)-1)
			sum, edges = sum+graph.Heat()*pairs, edges+pairs
		}
		return err
	})
	return sum / max(1, edges), err
}

// Solve finds the directions from the Laplacian forms of one side. The graph's settings play no part.
func (c LPP2D) Solve(forms *kernels.Laplacian) (*kernels.Eigen, error) {
	return c.solve(context.Background(), forms)
}

func (c LPP2D) solve(ctx context.Context, forms *kernels.Laplacian) (*kernels.Eigen, error) {
	if err := checkComponents("Components", c.Components); err != nil {
		return nil, err
	}
	if forms != nil && forms.Side == kernels.Vector {
		return nil, fault.New(fault.ErrShape, "LPP2D needs the Laplacian forms of one side of images")
	}
	return asEigen(solveLaplacian(ctx, forms, c.Components, defaultComponents2D))
}

// asEigen fixes the signs of the directions and returns them one to a column. It passes err through.
func asEigen(d directions, err error) (*kernels.Eigen, error) {
	if err != nil {
		return nil, err
	}
	if !linalg.Orient(d.rows) {
		return nil, errOverflow
	}
	return &kernels.Eigen{Values: d.values, Vectors: samples.Dense(d.rows.Transposed())}, nil
}
