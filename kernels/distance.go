package kernels

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/simd"
)

// toPoint overwrites a row with the point that distances are measured from: for Cosine, the row at unit
// length. It reports whether the metric is Cosine and the row is zero.
func (m Metric) toPoint(row []float64) (isZero bool) {
	if m == Euclidean {
		return false
	}
	if square := simd.Dot(row, row); !inSafeRange(square) {
		simd.Scale(row, row, dense.UnitScale(simd.MaxAbs(row)))
	}
	return !linalg.Normalize(row)
}

// inSafeRange reports whether a sum of squares can have lost nothing to overflow or underflow.
func inSafeRange(square float64) bool { return square > 1e-280 && square < 1e280 }

// euclidean returns ‖x − y‖, which overflows only if the answer does. work is as long as x.
func euclidean(x, y, work []float64) float64 {
	if square := simd.SqDist(x, y); inSafeRange(square) {
		return math.Sqrt(square)
	}
	simd.Center(work, x, y, 1)
	size := simd.MaxAbs(work)
	if math.IsNaN(size) {
		return math.Inf(1)
	}
	scale := dense.UnitScale(size)
	simd.Scale(work, work, scale)
	return math.Sqrt(simd.Dot(work, work)) / scale
}

// compareNeighbors orders neighbours by distance, and then by number.
func compareNeighbors(a, b Neighbor) int {
	switch {
	case a.Distance < b.Distance:
		return -1
	case a.Distance > b.Distance:
		return 1
	}
	return a.Index - b.Index
}

// neighborHeap keeps the nearest cap(h) of the candidates that it is offered. Once it is full it is a
// max-heap, with the farthest first.
type neighborHeap []Neighbor

func (h neighborHeap) full() bool { return len(h) == cap(h) }

// offer adds the candidate if it is among the nearest, and reports whether the heap is full and has changed.
func (h *neighborHeap) offer(candidate Neighbor) bool {
	switch {
	case !h.full():
		if *h = append(*h, candidate); !h.full() {
			return false
		}
		for i := len(*h) / 2; i >= 0; i-- {
			h.siftDown(i)
		}
	case compareNeighbors(candidate, (*h)[0]) < 0:
		(*h)[0] = candidate
		h.siftDown(0)
	default:
		return false
	}
	return true
}

func (h neighborHeap) siftDown(i int) {
	moving := h[i]
	for child := 2*i + 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) {
			child += farther(h[child+1], h[child])
		}
		if farther(moving, h[child]) == 1 {
			break
		}
		h[i] = h[child]
	}
	h[i] = moving
}

// farther is 1 if a comes after b, and otherwise 0. It branches only on ties, which are rare.
func farther(a, b Neighbor) (is int) {
	after := a.Distance > b.Distance
	if a.Distance == b.Distance {
		after = a.Index > b.Index
	}
	if after {
		is = 1
	}
	return is
}
