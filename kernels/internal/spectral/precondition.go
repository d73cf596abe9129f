package spectral

import (
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/facekern/facekern/internal/dense"
)

// factor is an approximate Cholesky factorisation of a Laplacian plus a positive diagonal, as
// (I − Uᵀ)·diag(pivots)·(I − U), with the nodes in the order of their elimination.
type factor struct {
	order  []int32 // the node that was eliminated at each step
	upper  dense.Sparse
	pivots []float64
}

// eliminate is Gaussian elimination in minimum-degree order, in which the clique that a node leaves among its
// neighbours is replaced by a random tree with the same expectation (Kyng and Sachdeva, 2016; Gao, Kyng and
// Spielman, 2023). The factor therefore has only a few entries for each edge, whatever the graph.
// excess is the added diagonal, and is overwritten. The columns of upper are numbered by node, not by elimination step.
func eliminate(weights dense.Sparse, excess []float64) factor {
	n := weights.Rows()
	g := newMultigraph(weights)
	f := factor{make([]int32, 0, n), dense.Sparse{Cols: n, Starts: make([]int, 1, n+1)}, make([]float64, 0, n)}
	random := rand.New(rand.NewPCG(1, 1))
	var star []halfEdge
	var suffixSums []float64
	for range n {
		node := g.popMinDegree()
		star = g.detach(node, star[:0])
		slices.SortFunc(star, func(a, b halfEdge) int {
			if a.weight < b.weight {
				return -1
			}
			return 1
		})
		// suffixSums[i] is the weight of the edges from the i-th on.
		suffixSums = slices.Grow(suffixSums[:0], len(star)+1)[:len(star)+1]
		suffixSums[len(star)] = 0
		for i, e := range slices.Backward(star) {
			suffixSums[i] = suffixSums[i+1] + e.weight
		}
		pivot := suffixSums[0] + excess[node]
		for i, e := range star {
			fraction := e.weight / pivot
			f.upper.Columns, f.upper.Values = append(f.upper.Columns, e.to), append(f.upper.Values, fraction)
			excess[e.to] += fraction * excess[node]
			if i+1 < len(star) {
				draw := random.Float64() * suffixSums[i+1]
				j := i + 1 + sort.Search(len(star)-i-2, func(j int) bool { return suffixSums[i+j+2] <= draw })
				g.join(e.to, star[j].to, fraction*suffixSums[i+1])
			}
		}
		for _, e := range star {
			g.enqueue(e.to)
		}
		f.order, f.pivots, f.upper.Starts = append(f.order, node), append(f.pivots, pivot), append(f.upper.Starts, len(f.upper.Values))
	}
	return f
}

// multigraph is the graph that remains during elimination.
type multigraph struct {
	lists   [][]halfEdge // may hold parallel edges, and edges to nodes that are gone
	degrees []int32      // −1 once eliminated
	seen    []int32      // one more than a node's place in the star being gathered, or zero
	// queue holds nodes by the degree that they had when they were put there.
	queue [][]int32
	least int
}

type halfEdge struct {
	to     int32
	weight float64
}

const queuedDegrees = 256 // greater degrees count as equal

func newMultigraph(weights dense.Sparse) *multigraph {
	n := weights.Rows()
	g := &multigraph{lists: make([][]halfEdge, n), degrees: make([]int32, n), seen: make([]int32, n), queue: make([][]int32, queuedDegrees+1)}
	room := make([]halfEdge, 2*weights.Entries())
	for i := range n {
		columns, values := weights.Row(i)
		g.lists[i], room = room[:0:2*len(columns)], room[2*len(columns):]
		for at, j := range columns {
			g.lists[i] = append(g.lists[i], halfEdge{j, values[at]})
		}
		g.degrees[i] = int32(len(columns))
		g.enqueue(int32(i))
	}
	return g
}

func (g *multigraph) enqueue(node int32) {
	degree := min(int(g.degrees[node]), queuedDegrees)
	g.queue[degree], g.least = append(g.queue[degree], node), min(g.least, degree)
}

// popMinDegree returns a node of least degree. It skips queue entries whose degree is out of date.
func (g *multigraph) popMinDegree() int32 {
	for {
		bucket := g.queue[g.least]
		if len(bucket) == 0 {
			g.least++
			continue
		}
		node := bucket[len(bucket)-1]
		if g.queue[g.least] = bucket[:len(bucket)-1]; min(int(g.degrees[node]), queuedDegrees) == g.least {
			return node
		}
	}
}

// detach removes a node, and appends its edges to star, with parallel ones merged.
func (g *multigraph) detach(node int32, star []halfEdge) []halfEdge {
	for _, e := range g.lists[node] {
		if g.degrees[e.to] < 0 {
			continue
		}
		if g.degrees[e.to]--; g.seen[e.to] == 0 {
			star = append(star, e)
			g.seen[e.to] = int32(len(star))
		} else {
			star[g.seen[e.to]-1].weight += e.weight
		}
	}
	for _, e := range star {
		g.seen[e.to] = 0
	}
	g.lists[node], g.degrees[node] = nil, -1
	return star
}

// join adds an edge. Before a list would grow, it drops its edges to eliminated nodes, if over a quarter are such.
func (g *multigraph) join(a, b int32, weight float64) {
	for _, ends := range [2][2]int32{{a, b}, {b, a}} {
		list := g.lists[ends[0]]
		if len(list) == cap(list) && 4*int(g.degrees[ends[0]]) < 3*len(list) {
			list = slices.DeleteFunc(list, func(e halfEdge) bool { return g.degrees[e.to] < 0 })
		}
		g.lists[ends[0]] = append(list, halfEdge{ends[1], weight})
		g.degrees[ends[0]]++
	}
}
