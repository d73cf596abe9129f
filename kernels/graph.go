package kernels

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Graph is a sparse symmetric graph over samples, without loops. The edge between x and y weighs
// exp(−‖x−y‖²/heat). A heat of zero asks for twice the mean squared distance along the edges, which
// suits data of any scale, and a heat of +Inf makes every weight 1. A Graph is safe for concurrent use.
type Graph struct {
	starts []int // of each sample's arcs; an edge is two arcs
	arcs   []arc
	heat   float64
}

type arc struct {
	to     int
	weight float64 // the squared distance, until the graph is weighed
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

// ClassGraph joins every two samples that share a label.
//
// Errors are ErrEmpty, ErrNotFinite, ErrShape, ErrTooLarge, and ErrSetting for a heat that is negative
// or so small that every weight underflows.
func ClassGraph(x mat.Matrix, labels []int, heat float64) (*Graph, error) {
	points, err := samples.View("x", x)
	if err != nil {
		return nil, err
	}
	classes, err := samples.Group(labels, points.Rows)
	if err != nil {
		return nil, err
	}
	type seat struct{ class, place int }
	seats := make([]seat, points.Rows)
	for class, members := range classes.Members {
		for place, i := range members {
			seats[i] = seat{class, place}
		}
	}
	g, err := newGraph(points.Rows, func(i int) int { return len(classes.Members[seats[i].class]) - 1 }, "use a nearest-neighbour graph")
	if err != nil {
		return nil, err
	}
	var failure parallel.Failure
	parallel.For(points.Rows, 1, points.Nanos()*(1+float64(len(g.arcs))/float64(4*points.Rows)), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		ours, theirs := scratch.Take[float64](&arena, points.Cols), scratch.Take[float64](&arena, points.Cols)
		for _, i := range classes.Order[lo:hi] {
			row, own := points.Row(ours, i), seats[i].place
			if !simd.Finite(row) {
				failure.Set(i, ErrNotFinite)
			}
			// Each sample's arcs list its classmates in order, leaving itself out.
			for place, j := range classes.Members[seats[i].class][:own] {
				square := simd.SqDist(row, points.Row(theirs, j))
				g.from(i)[place], g.from(j)[own-1] = arc{j, square}, arc{i, square}
			}
		}
	})
	if failure.Err() != nil {
		return nil, points.Blame()
	}
	return g.weighed(points, heat)
}

const fewerNeighbors = "ask for fewer neighbours"

// NeighborGraph joins two samples when either is among the k nearest to the other.
//
// Errors are those of [ClassGraph], ErrSetting for k < 1, and ErrComponents unless there are more than k samples.
func NeighborGraph(x mat.Matrix, k int, heat float64) (*Graph, error) {
	points, err := samples.View("x", x)
	if err != nil {
		return nil, err
	}
	if k < 1 {
		return nil, fault.New(ErrSetting, "%d neighbours asked for", k)
	} else if k >= points.Rows {
		return nil, fault.New(ErrComponents, "%d neighbours asked for, but only %d exist", k, points.Rows-1)
	}
	if err := fault.CheckBytes(3*arcBytes*float64(points.Rows)*float64(k), "the graph", fewerNeighbors); err != nil {
		return nil, err
	}
	index, err := newIndex(points, Euclidean, true)
	if err != nil {
		return nil, err
	}
	// A search copies its queries, so they go a share at a time.
	var found [][]Neighbor
	for lo, step := 0, max(24, points.Rows/8); lo < points.Rows; lo += step {
		share, err := index.nearest(points.RowRange(lo, min(lo+step, points.Rows)), k+1)
		if err != nil {
			return nil, err
		}
		found = append(found, share...)
	}
	arcs := make([][]arc, points.Rows)
	for i, nearest := range found {
		// Among copies of one sample, the sample itself need not come first, or at all.
		for _, n := range slices.DeleteFunc(nearest, func(n Neighbor) bool { return n.Index == i })[:k] {
			square := n.Distance * n.Distance
			arcs[i], arcs[n.Index] = append(arcs[i], arc{n.Index, square}), append(arcs[n.Index], arc{i, square})
		}
	}
	for i := range arcs {
		slices.SortFunc(arcs[i], func(a, b arc) int { return cmp.Compare(a.to, b.to) })
		arcs[i] = slices.Compact(arcs[i])
	}
	g, err := newGraph(points.Rows, func(i int) int { return len(arcs[i]) }, fewerNeighbors)
	if err != nil {
		return nil, err
	}
	for i := range arcs {
		copy(g.from(i), arcs[i])
	}
	return g.weighed(points, heat)
}

func (g *Graph) weighed(points samples.Matrix, heat float64) (*Graph, error) {
	if !(heat >= 0) {
		return nil, fault.New(ErrSetting, "Heat is %v; it must be positive, or zero for the default", heat)
	}
	mean, least := 0.0, math.Inf(1)
	for _, a := range g.arcs {
		mean, least = mean+a.weight/float64(len(g.arcs)), min(least, a.weight)
	}
	if g.heat = cmp.Or(heat, 2*mean); math.IsInf(2*mean, 0) {
		return nil, points.Blame()
	}
	// Past this, the weights' products with the data underflow, if the weights themselves do not.
	if len(g.arcs) > 0 && least > 500*g.heat {
		return nil, fault.New(fault.ErrCold, "Heat %g is so small that every weight underflows; zero would choose %.3g", heat, 2*mean)
	}
	parallel.For(len(g.arcs), 1, 6*float64(len(g.arcs)), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			g.arcs[i].weight = math.Exp(-g.arcs[i].weight / cmp.Or(g.heat, 1))
		}
	})
	return g, nil
}

// Len returns the number of samples.
func (g *Graph) Len() int { return max(0, len(g.starts)-1) }

// Edges returns the number of edges.
func (g *Graph) Edges() int { return len(g.arcs) / 2 }

// Heat returns the heat in use. It is zero only if the default was asked for and no edge has any length.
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

// anchors returns, for each sample, the first sample of its connected component.
func (g *Graph) anchors() []int {
	anchors := slices.Repeat([]int{-1}, g.Len())
	var frontier []int
	for first := range anchors {
		if anchors[first] >= 0 {
			continue
		}
		anchors[first], frontier = first, append(frontier, first)
		for len(frontier) > 0 {
			i := frontier[len(frontier)-1]
			frontier = frontier[:len(frontier)-1]
			for _, a := range g.from(i) {
				if anchors[a.to] < 0 {
					anchors[a.to], frontier = first, append(frontier, a.to)
				}
			}
		}
	}
	return anchors
}
