package subspace

import (
	"cmp"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scatter"
	"github.com/facekern/facekern/kernels"
)

// Criterion finds the directions for one side of the images: it is a [PCA2D], an [LDA2D] or an [LPP2D].
// In each, Components is how many directions to keep, by default up to 7, and all have unit length.
//
// Each criterion's Solve method finds its directions from statistics that were gathered elsewhere, for
// instance on shards. It returns them one to a column, as [NewBilinear] takes them.
type Criterion interface {
	fit(images source, side kernels.Side) (*kernels.Eigen, error)
}

const usualComponents = 7

// PCA2D keeps the directions of largest total scatter.
type PCA2D struct{ Components int }

// LDA2D keeps the directions of largest between-class scatter for their within-class scatter. By default it
// leaves out those with none.
type LDA2D struct{ Components int }

// LPP2D keeps the directions along which joined images stay closest. Neighbors and Heat are as in [LPP].
type LPP2D struct {
	Components, Neighbors int
	Heat                  float64
}

func (c PCA2D) fit(images source, side kernels.Side) (*kernels.Eigen, error) {
	s := &kernels.Scatter{Side: side}
	if err := images.each(func(b Batch) error { return s.Add(b.Images, nil) }); err != nil {
		return nil, err
	}
	return c.Solve(s)
}

// Solve finds the directions from the scatter of one side.
func (c PCA2D) Solve(s *kernels.Scatter) (*kernels.Eigen, error) {
	if err := cmp.Or(checkComponents("Components", c.Components), checkScatter(s, false)); err != nil {
		return nil, err
	}
	total := square(s.Total())
	e, err := linalg.Syev(total, min(cmp.Or(c.Components, usualComponents), total.Rows), linalg.Largest)
	if err != nil {
		return nil, err
	}
	k, err := choose(c.Components, usualComponents, rank(e.Values, spreadOfSide(s, total).noise(), s.Count()*total.Rows))
	return asEigen(directions{e.Vectors.ColRange(0, k).Transposed(), e.Values[:k]}, err)
}

func (c LDA2D) fit(images source, side kernels.Side) (*kernels.Eigen, error) {
	split, whole := &kernels.Scatter{Side: side}, &scatter.Whole{Form: scatter.Form{Side: scatter.Side(side)}}
	err := images.each(func(b Batch) error {
		if b.Labels == nil {
			return fault.New(fault.ErrShape, "LDA2D needs a label for each image")
		} else if images.wholeClasses {
			return whole.Add(b.Images, b.Labels)
		}
		return split.Add(b.Images, b.Labels)
	})
	if err != nil {
		return nil, err
	} else if !images.wholeClasses {
		return c.Solve(split)
	}
	whole.Between.Mirror()
	whole.Within.Mirror()
	return c.solve(samples.Symmetric(whole.Between), samples.Symmetric(whole.Within), whole.Classes)
}

// Solve finds the directions from the scatter of one side.
func (c LDA2D) Solve(s *kernels.Scatter) (*kernels.Eigen, error) {
	if err := checkScatter(s, false); err != nil {
		return nil, err
	}
	return c.solve(s.Between(), s.Within(), len(s.Labels()))
}

func (c LDA2D) solve(between, within *mat.SymDense, classes int) (*kernels.Eigen, error) {
	if err := cmp.Or(checkComponents("Components", c.Components), samples.NeedTwo("LDA2D", classes)); err != nil {
		return nil, err
	}
	return asEigen(solvePencil(square(between), square(within), c.Components, usualComponents, linalg.Largest))
}

func (c LPP2D) fit(images source, side kernels.Side) (*kernels.Eigen, error) {
	if !images.whole {
		heat, err := c.commonHeat(images)
		if err != nil {
			return nil, err
		}
		c.Heat = heat
	}
	forms, edges, seen := &kernels.Laplacian{Side: side}, 0, map[int]bool{}
	noEdges := errNoEdges
	err := images.each(func(b Batch) error {
		for _, label := range b.Labels {
			if seen[label] {
				return fault.New(fault.ErrClasses, "LPP2D needs each class within one batch, and class %d is in two", label)
			}
		}
		for _, label := range b.Labels {
			seen[label] = true
		}
		graph, err := c.graph(b, images.whole)
		if errors.Is(err, fault.ErrWeightUnderflow) { // weights that underflow add nothing, but other batches may
			noEdges = err
			return nil
		} else if err != nil {
			return err
		}
		edges += graph.Edges()
		return forms.Add(b.Images, graph)
	})
	if err == nil && edges == 0 {
		err = noEdges
	}
	if err != nil {
		return nil, err
	}
	return c.Solve(forms)
}

func (c LPP2D) graph(b Batch, whole bool) (*kernels.Graph, error) {
	if !whole && (c.Neighbors != 0 || b.Labels == nil) {
		return nil, fault.New(fault.ErrSetting, "a graph of Neighbors spans batches; use labels and the class graph")
	}
	return join(b.Images, b.Labels, c.Neighbors, c.Heat)
}

// commonHeat returns the heat that one graph over all the batches would have. The default takes a pass.
func (c LPP2D) commonHeat(images source) (float64, error) {
	if c.Heat != 0 {
		return c.Heat, nil
	}
	var sum, edges float64
	err := images.each(func(b Batch) error {
		graph, err := c.graph(b, false)
		if err == nil {
			sum, edges = sum+graph.Heat()*float64(graph.Edges()), edges+float64(graph.Edges())
		}
		return err
	})
	return sum / max(1, edges), err
}

// Solve finds the directions from the Laplacian forms of one side. Neighbors and Heat play no part.
func (c LPP2D) Solve(forms *kernels.Laplacian) (*kernels.Eigen, error) {
	if err := checkComponents("Components", c.Components); err != nil {
		return nil, err
	}
	if forms != nil && forms.Side == kernels.Vector {
		return nil, fault.New(fault.ErrShape, "LPP2D needs the Laplacian forms of one side of images")
	}
	return asEigen(smoothest(forms, c.Components, usualComponents))
}

func asEigen(d directions, err error) (*kernels.Eigen, error) {
	if err != nil {
		return nil, err
	}
	if !linalg.Orient(d.rows) {
		return nil, errOverflow
	}
	return &kernels.Eigen{Values: d.values, Vectors: samples.Dense(d.rows.Transposed())}, nil
}
