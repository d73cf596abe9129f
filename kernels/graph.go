package kernels

import (
	"iter"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
)

// Graph is a sparse, weighted, undirected graph over samples, without loops. [NewGraph] makes one from
// edges, and [ClassGraph], [SparseClassGraph] and [NeighborGraph] from the samples themselves. It never
// changes, and is safe for concurrent use.
type Graph struct {
	starts []int // of each sample's arcs; an edge is two arcs
	arcs   []arc
	heat   float64
}

type arc struct {
	to     int
	weight float64 // in a graph from samples, the squared distance until applyHeatKernel
}

const arcBytes = 16

func newGraph(n int, degree func(i int) int, remedy string) (*Graph, error) {
	g := &Graph{starts: make([]int, n+1)}
	for i := range n {
		g.starts[i+1] = g.starts[i] + degree(i)
	}
	if err := fault.CheckBytes(arcBytes*float64(g.starts[n]), "the graph", remedy); err != nil {
		return nil, err
	}
	g.arcs = make([]arc, g.starts[n])
	return g, nil
}

func (g *Graph) from(i int) []arc { return g.arcs[g.starts[i]:g.starts[i+1]] }

// Edge joins samples I and J.
type Edge struct {
	I, J   int
	Weight float64
}

// NewGraph returns the graph of n samples, numbered from 0, with the given edges. Each edge is given once,
// with its ends in either order.
//
// Errors are ErrEmpty for n < 1, ErrTooLarge, ErrNotFinite, and ErrSetting for an edge that is out of range,
// is a loop, is given twice, or has a negative weight.
func NewGraph(n int, edges []Edge) (*Graph, error) {
	if n < 1 {
		return nil, fault.New(ErrEmpty, "a graph of %d samples", n)
	} else if n > 1<<30 {
		return nil, fault.New(ErrTooLarge, "a graph of %d samples, and the limit is 2³⁰", n)
	}
	degrees, total := make([]int, n), 0.0
	for at, e := range edges {
		total += e.Weight
		switch {
		case min(e.I, e.J) < 0 || max(e.I, e.J) >= n:
			return nil, fault.New(ErrSetting, "edge %d joins %d and %d, and the samples are 0 to %d", at, e.I, e.J, n-1)
		case e.I == e.J:
			return nil, fault.New(ErrSetting, "edge %d joins sample %d to itself; leave it out", at, e.I)
		case !(math.Abs(2*total) <= math.MaxFloat64):
			return nil, fault.New(ErrNotFinite, "edge %d weighs %v, and the sum of the weights must be finite", at, e.Weight)
		case e.Weight < 0:
			return nil, fault.New(ErrSetting, "edge %d weighs %v; no weight may be negative", at, e.Weight)
		}
		degrees[e.I]++
		degrees[e.J]++
	}
	g, err := newGraph(n, func(i int) int { return degrees[i] }, "use fewer edges")
	if err != nil {
		return nil, err
	}
	next := append(degrees[:0], g.starts[:n]...)
	for _, e := range edges {
		g.arcs[next[e.I]], g.arcs[next[e.J]] = arc{e.J, e.Weight}, arc{e.I, e.Weight}
		next[e.I]++
		next[e.J]++
	}
	var failure parallel.Failure
	parallel.For(n, 1, 20*float64(len(g.arcs)), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			arcs := g.from(i)
			slices.SortFunc(arcs, func(a, b arc) int { return a.to - b.to })
			for at := 1; at < len(arcs); at++ {
				if arcs[at].to == arcs[at-1].to {
					failure.Set(i, fault.New(ErrSetting, "samples %d and %d are joined twice; give each edge once, not once in each direction", i, arcs[at].to))
					return
				}
			}
		}
	})
	if err := failure.Err(); err != nil {
		return nil, err
	}
	return g, nil
}

// Len returns the number of samples.
func (g *Graph) Len() int { return max(0, len(g.starts)-1) }

// Edges returns the number of edges.
func (g *Graph) Edges() int { return len(g.arcs) / 2 }

// Heat returns the heat that the weights were made with. It is zero for a graph from NewGraph, and if the
// default was asked for and no edge has any length.
func (g *Graph) Heat() float64 { return g.heat }

// Neighbors yields the samples joined to sample i, in rising order, with the weights of their edges.
// Like Degree, it panics if i is out of range.
func (g *Graph) Neighbors(i int) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for _, a := range g.from(i) {
			if !yield(a.to, a.weight) {
				return
			}
		}
	}
}

// Degree returns the total weight of the edges of sample i.
func (g *Graph) Degree(i int) (sum float64) {
	for _, a := range g.from(i) {
		sum += a.weight
	}
	return sum
}

// components divides a graph's samples by connected component. Edges of zero weight are ignored.
type components struct {
	order   []int // the samples, one component after another
	anchors []int // for each sample, the first of its component
}

// components runs a breadth-first search from each sample that no earlier search has reached.
func (g *Graph) components() components {
	c := components{make([]int, 0, g.Len()), slices.Repeat([]int{-1}, g.Len())}
	for first := range c.anchors {
		if c.anchors[first] >= 0 {
			continue
		}
		c.order, c.anchors[first] = append(c.order, first), first
		for at := len(c.order) - 1; at < len(c.order); at++ {
			for _, a := range g.from(c.order[at]) {
				if c.anchors[a.to] < 0 && a.weight > 0 {
					c.order, c.anchors[a.to] = append(c.order, a.to), first
				}
			}
		}
	}
	return c
}
