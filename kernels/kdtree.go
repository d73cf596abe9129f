package kernels

import (
	"math"
	"math/bits"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
)

// kdTree finds neighbours among points of few dimensions, where it can prune nearly all of them.
// It is balanced and implicit: node i has the children 2i and 2i+1, and each takes half of its points.
type kdTree struct {
	points  dense.Mat[float64] // in the order of the leaves
	numbers []int              // of each point's row
	nodes   []kdNode
}

type kdNode struct {
	axis         int
	below, above float64 // along the axis, the greatest of the first half and the least of the second
	lowest       int     // the least number among its points, which prunes ties at distance zero
}

// kdLeaf is the most points in a leaf. Smaller leaves prune more points, and cost more nodes to visit.
const kdLeaf = 12

// suitsKDTree is where the tree began to beat the screen, on Gaussian points.
func suitsKDTree(n, d, k int) bool {
	return d <= 8 && float64(n) >= 1.5*float64(k)*math.Pow(3, float64(d))
}

// newKDTree reorders and keeps points, whose squared distances neither overflow nor underflow.
func newKDTree(points dense.Mat[float64]) *kdTree {
	t := &kdTree{points, make([]int, points.Rows), make([]kdNode, 2<<bits.Len(uint(points.Rows/kdLeaf)))}
	for i := range t.numbers {
		t.numbers[i] = i
	}
	type span struct{ node, lo, hi int }
	for level := []span{{1, 0, points.Rows}}; len(level) > 0; {
		parallel.For(len(level), 1, 10*float64(points.Rows), func(from, to int) {
			for _, s := range level[from:to] {
				t.split(s.node, s.lo, s.hi)
			}
		})
		var next []span
		for _, s := range level {
			if middle := (s.lo + s.hi) / 2; s.hi-s.lo > kdLeaf {
				next = append(next, span{2 * s.node, s.lo, middle}, span{2*s.node + 1, middle, s.hi})
			}
		}
		level = next
	}
	return t
}

// split halves a node's points along the axis on which a few of them spread widest.
func (t *kdTree) split(node, lo, hi int) {
	n := &t.nodes[node]
	if n.lowest = slices.Min(t.numbers[lo:hi]); hi-lo <= kdLeaf {
		return
	}
	widest := -1.0
	for axis := range t.points.Cols {
		least, most := math.Inf(1), math.Inf(-1)
		for i := lo; i < hi; i += 1 + (hi-lo)/32 {
			least, most = min(least, t.points.At(i, axis)), max(most, t.points.At(i, axis))
		}
		if most-least > widest {
			n.axis, widest = axis, most-least
		}
	}
	middle := (lo + hi) / 2
	t.quickselect(middle, lo, hi-1, n.axis)
	n.below, n.above = math.Inf(-1), t.points.At(middle, n.axis)
	for i := lo; i < middle; i++ {
		n.below = max(n.below, t.points.At(i, n.axis))
	}
}

// quickselect is Hoare's selection: it leaves no greater value before place, and no lesser one after it.
func (t *kdTree) quickselect(place, first, last, axis int) {
	values, stride := t.points.Data[axis:], t.points.Stride
	for random := uint64(first + 1); first < last; {
		random = random*6364136223846793005 + 1442695040888963407
		pivot, i, j := values[(first+int(random>>33)%(last-first+1))*stride], first, last
		for i <= j {
			for values[i*stride] < pivot {
				i++
			}
			for values[j*stride] > pivot {
				j--
			}
			if i <= j {
				for c, a, b := 0, t.points.Row(i), t.points.Row(j); c < len(a); c++ {
					a[c], b[c] = b[c], a[c]
				}
				t.numbers[i], t.numbers[j] = t.numbers[j], t.numbers[i]
				i, j = i+1, j-1
			}
		}
		if j < place {
			first = i
		}
		if place < i {
			last = j
		}
	}
}

// kdQuery is one search. Its distances are squared.
type kdQuery struct {
	*kdTree
	point     []float64
	offsets   [8]float64 // along each axis, from the point to the current node's cell
	found     neighborHeap
	maxSquare float64
}

// visit searches a node whose cell is at least the squared distance bound away.
func (q *kdQuery) visit(node, lo, hi int, bound float64) {
	n := &q.nodes[node]
	// The bound is updated by differences, so the test allows for its rounding error.
	if bound*(1-1e-12) > q.maxSquare || q.maxSquare == 0 && n.lowest > q.found[0].Index {
		return
	}
	if hi-lo <= kdLeaf {
		for i := lo; i < hi; i++ {
			var square float64
			for axis, v := range q.points.Row(i)[:len(q.point)] {
				square += (v - q.point[axis]) * (v - q.point[axis])
			}
			if square <= q.maxSquare && q.found.offer(Neighbor{q.numbers[i], square}) {
				q.maxSquare = q.found[0].Distance
			}
		}
		return
	}
	middle, x, before := (lo+hi)/2, q.point[n.axis], q.offsets[n.axis]
	near, nearLo, nearHi, farLo, farHi, offset := 2*node, lo, middle, middle, hi, n.above-x
	if x-n.below > n.above-x {
		near, nearLo, nearHi, farLo, farHi, offset = 2*node+1, middle, hi, lo, middle, x-n.below
	}
	q.visit(near, nearLo, nearHi, bound)
	q.offsets[n.axis] = offset
	q.visit(near^1, farLo, farHi, bound+(offset*offset-before*before))
	q.offsets[n.axis] = before
}

// nearestToEach returns the k nearest points to each, itself included, in no order, with squared
// distances. It stops early once x's context has ended.
func (t *kdTree) nearestToEach(x *samples.Matrix, k int) []Neighbor {
	n := t.points.Rows
	all := make([]Neighbor, n*k)
	parallel.For(n, 1, 100*float64(n*k), func(lo, hi int) {
		q := kdQuery{kdTree: t}
		for i := lo; i < hi && x.Err() == nil; i++ {
			at := t.numbers[i] * k
			q.point, q.found, q.maxSquare = t.points.Row(i), all[at:at:at+k], math.Inf(1)
			q.visit(1, 0, n, 0)
		}
	})
	return all
}
