package kernels

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
)

// NeighborGraph joins two samples when either is among the k nearest to the other. The weights are as in
// [ClassGraph].
//
// Errors are those of ClassGraph, ErrSetting for k < 1, and ErrComponents unless there are more than k samples.
func NeighborGraph(x mat.Matrix, k int, heat float64) (*Graph, error) {
	const remedy = "ask for fewer neighbours"
	points, err := samples.View("x", x)
	if err != nil {
		return nil, err
	}
	if k < 1 {
		return nil, fault.New(ErrSetting, "%d neighbours asked for", k)
	} else if k >= points.Rows {
		return nil, fault.New(ErrComponents, "%d neighbours asked for, but only %d exist", k, points.Rows-1)
	}
	if err := fault.CheckBytes(3*arcBytes*float64(points.Rows)*float64(k), "the graph", remedy); err != nil {
		return nil, err
	}
	lists, err := nearestToEach(points, k+1)
	if err != nil {
		return nil, err
	}
	// Among copies of one sample, the sample itself need not be in its list. The farthest is then dropped instead.
	others := func(i int) []Neighbor { return lists[i*(k+1):][:k] }
	parallel.For(points.Rows, 1, 4*float64(len(lists)), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			list := lists[i*(k+1):][:k+1]
			drop := slices.IndexFunc(list, func(n Neighbor) bool { return n.Index == i })
			if drop < 0 {
				drop = slices.Index(list, slices.MaxFunc(list, compareNeighbors))
			}
			list[drop] = list[k]
			slices.SortFunc(others(i), func(a, b Neighbor) int { return a.Index - b.Index })
		}
	})
	g, err := union(points.Rows, others, remedy)
	if err != nil {
		return nil, err
	}
	return g.applyHeatKernel(&points, heat, func(int) float64 { return 1 })
}

// union joins each sample to those in its list, which is in order of number, and to those that list it.
func union(n int, list func(i int) []Neighbor, remedy string) (*Graph, error) {
	counts := make([]int, n)
	for i := range n {
		for _, other := range list(i) {
			counts[other.Index]++
		}
	}
	incoming, err := newGraph(n, func(i int) int { return counts[i] }, remedy)
	if err != nil {
		return nil, err
	}
	next := append(counts[:0], incoming.starts[:n]...)
	for i := range n {
		for _, other := range list(i) {
			incoming.arcs[next[other.Index]] = arc{i, other.Distance}
			next[other.Index]++
		}
	}
	merge := func(dst []arc, i int) []arc {
		in := incoming.from(i)
		for _, out := range list(i) {
			for ; len(in) > 0 && in[0].to <= out.Index; in = in[1:] {
				if in[0].to < out.Index {
					dst = append(dst, in[0])
				}
			}
			dst = append(dst, arc{out.Index, out.Distance})
		}
		return append(dst, in...)
	}
	nanos := 10 * float64(len(incoming.arcs))
	parallel.For(n, 1, nanos, func(lo, hi int) {
		var merged []arc
		for i := lo; i < hi; i++ {
			merged = merge(merged[:0], i)
			counts[i] = len(merged)
		}
	})
	g, err := newGraph(n, func(i int) int { return counts[i] }, remedy)
	if err != nil {
		return nil, err
	}
	parallel.For(n, 1, nanos, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			merge(g.from(i)[:0], i)
		}
	})
	return g, nil
}

// nearestToEach returns the k nearest samples to each sample in turn, in no order, with squared distances.
func nearestToEach(points samples.Matrix, k int) ([]Neighbor, error) {
	size, err := points.MaxAbs()
	if err != nil {
		return nil, err
	}
	if suitsKDTree(points.Rows, points.Cols, k) && size > 1e-50 && size < 1e50 {
		return newKDTree(points.Float64()).nearestToEach(&points, k), points.Err()
	}
	index, lists := &Index{}, make([]Neighbor, 0, points.Rows*k)
	index.append(points, numbering{}, true)
	// A search copies its queries, so they go a part at a time.
	for lo, step := 0, max(24, points.Rows/8); lo < points.Rows; lo += step {
		part := points.RowRange(lo, min(lo+step, points.Rows))
		found, err := index.search(&part, k, math.Inf(1))
		if err != nil {
			return nil, err
		}
		for _, list := range found {
			for _, n := range list {
				lists = append(lists, Neighbor{n.Index, n.Distance * n.Distance})
			}
		}
	}
	return lists, nil
}
