package kernels

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// This file builds graphs from samples. The edge between x and y weighs exp(−‖x−y‖²/heat).

// ClassGraph joins every two samples that share a label, so its time and memory grow as the square of a
// class's size. The edge between x and y weighs exp(−‖x−y‖²/heat). A heat of zero asks for twice the mean
// squared distance along the edges, which suits data of any scale, and a heat of +Inf makes every weight 1.
//
// Errors are ErrEmpty, ErrNotFinite, ErrShape, ErrTooLarge, and ErrSetting for a heat that is negative
// or so small that every weight underflows.
func ClassGraph(x mat.Matrix, labels []int, heat float64) (*Graph, error) {
	return classGraph(x, labels, heat, math.MaxInt)
}

const (
	// largestCompleteClass keeps the classes of the usual face sets exact.
	largestCompleteClass = 128
	// groupSize gives the forms a sixth of the error that the choice of samples has given them already.
	groupSize = 32
)

// SparseClassGraph is [ClassGraph] in time and memory that are linear in the samples. It is the same graph
// for classes of up to 128. A larger class is dealt at random into groups of about 32, whose members are
// joined, with weights raised so that the Laplacian forms are an unbiased estimate of ClassGraph's.
// The groups depend on the samples' values, and not on their order.
func SparseClassGraph(x mat.Matrix, labels []int, heat float64) (*Graph, error) {
	return classGraph(x, labels, heat, largestCompleteClass)
}

// clique is samples that are all joined. Each of its edges stands for gain edges of the complete class.
type clique struct {
	members []int // rising
	gain    float64
}

func classGraph(x mat.Matrix, labels []int, heat float64, largestComplete int) (*Graph, error) {
	points, err := samples.View("x", x)
	if err != nil {
		return nil, err
	}
	classes, err := samples.Group(labels, points.Rows)
	if err != nil {
		return nil, err
	}
	type seat struct {
		*clique
		place int
	}
	seats := make([]seat, points.Rows)
	parallel.For(len(classes.Members), 1, 50*float64(points.Rows), func(lo, hi int) {
		for _, members := range classes.Members[lo:hi] {
			cliques := []clique{{members, 1}}
			if len(members) > largestComplete {
				cliques = deal(&points, members)
			}
			for c := range cliques {
				for place, i := range cliques[c].members {
					seats[i] = seat{&cliques[c], place}
				}
			}
		}
	})
	g, err := newGraph(points.Rows, func(i int) int { return len(seats[i].members) - 1 }, "use SparseClassGraph")
	if err != nil {
		return nil, err
	}
	var failed atomic.Bool
	parallel.For(points.Rows, 1, points.Nanos()+float64(len(g.arcs))*(3+points.Nanos()/float64(4*points.Rows)), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		ours, theirs := scratch.Take[float64](&arena, points.Cols), scratch.Take[float64](&arena, points.Cols)
		for _, i := range classes.Order[lo:hi] {
			row, own := points.Row(ours, i), seats[i].place
			if !simd.Finite(row) || points.Err() != nil {
				failed.Store(true)
				return
			}
			// Each sample's arcs list the rest of its clique in order.
			for place, j := range seats[i].members[:own] {
				square := simd.SqDist(row, points.Row(theirs, j))
				g.from(i)[place], g.from(j)[own-1] = arc{j, square}, arc{i, square}
			}
		}
	})
	if failed.Load() {
		return nil, points.NonFiniteError()
	}
	return g.weigh(&points, heat, func(i int) float64 { return seats[i].gain })
}

// deal reorders a class into groups. Sorting along a random direction first takes away the callers' order,
// and is not disturbed by rounding as a hash would be.
func deal(x *samples.Matrix, members []int) []clique {
	random := rand.New(rand.NewPCG(1, 1))
	direction, spare := make([]float64, x.Cols), make([]float64, x.Cols)
	for j := range direction {
		direction[j] = random.Float64() - 0.5
	}
	keyed := make([]Neighbor, len(members))
	for at, i := range members {
		keyed[at] = Neighbor{i, simd.Dot(x.Row(spare, i), direction)}
	}
	slices.SortFunc(keyed, nearer)
	for at, from := range random.Perm(len(members)) {
		members[at] = keyed[from].Index
	}
	cliques := make([]clique, (len(members)+groupSize-1)/groupSize)
	for c := range cliques {
		lo, hi := parallel.Span(len(members), 1, c, len(cliques))
		slices.Sort(members[lo:hi])
		cliques[c] = clique{members[lo:hi], float64(len(members)-1) / float64(hi-lo-1)}
	}
	return cliques
}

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
	// Among copies of one sample, the sample itself need not be in its list. The farthest then gives way.
	others := func(i int) []Neighbor { return lists[i*(k+1):][:k] }
	parallel.For(points.Rows, 1, 4*float64(len(lists)), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			list := lists[i*(k+1):][:k+1]
			spare := slices.IndexFunc(list, func(n Neighbor) bool { return n.Index == i })
			if spare < 0 {
				spare = slices.Index(list, slices.MaxFunc(list, nearer))
			}
			list[spare] = list[k]
			slices.SortFunc(others(i), func(a, b Neighbor) int { return a.Index - b.Index })
		}
	})
	g, err := union(points.Rows, others, remedy)
	if err != nil {
		return nil, err
	}
	return g.weigh(&points, heat, func(int) float64 { return 1 })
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

// weigh turns the squared distances on the arcs into weights, those from sample i times gain(i).
func (g *Graph) weigh(points *samples.Matrix, heat float64, gain func(i int) float64) (*Graph, error) {
	if !(heat >= 0) {
		return nil, fault.New(ErrSetting, "Heat is %v; it must be positive, or zero for the default", heat)
	}
	var total, mean float64
	for i := range g.Len() {
		total += gain(i) * float64(len(g.from(i)))
	}
	least := math.Inf(1)
	for i := range g.Len() {
		fraction := gain(i) / total
		for _, a := range g.from(i) {
			if mean += a.weight * fraction; a.weight < least {
				least = a.weight
			}
		}
	}
	if g.heat = cmp.Or(heat, 2*mean); math.IsInf(2*mean, 0) {
		return nil, points.NonFiniteError()
	}
	// Past this, the weights' products with the data underflow, if the weights themselves do not.
	if len(g.arcs) > 0 && least > 500*g.heat {
		return nil, fault.New(fault.ErrWeightUnderflow, "Heat %g is so small that every weight underflows; zero would choose %.3g", heat, 2*mean)
	}
	parallel.For(g.Len(), 1, 6*float64(len(g.arcs)), func(lo, hi int) {
		for i := lo; i < hi && points.Err() == nil; i++ {
			for at, arcs, gain := 0, g.from(i), gain(i); at < len(arcs); at++ {
				arcs[at].weight = gain * math.Exp(-arcs[at].weight/cmp.Or(g.heat, 1))
			}
		}
	})
	if err := points.Err(); err != nil {
		return nil, err
	}
	return g, nil
}
