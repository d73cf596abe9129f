package kernels

import (
	"cmp"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

const (
	queryBlock = 256 // queries that share one pass over the gallery
	fewQueries = 48  // for each thread; with fewer, the threads split the gallery
)

// search returns each query's neighbours with squared distances, at the scale of the points.
func (ix *Index) search(q *samples.Matrix, k int) [][]Neighbor {
	n, d := ix.Dims()
	panel := simd.Panel[float32]()
	threads := parallel.Parts(math.MaxInt, dense.Nanos[float32](q.Rows, n, d+4*k))
	// Few queries leave threads idle unless they share out the gallery instead.
	blocks, shares := dense.RoundUp((q.Rows+queryBlock-1)/queryBlock, threads), 1
	if q.Rows < fewQueries*threads && n >= threads*max(k+panel, 4*panel) {
		blocks, shares = (q.Rows+queryBlock-1)/queryBlock, threads
	}
	blocks = min(blocks, q.Rows)

	all := make([]Neighbor, q.Rows*shares*k)
	parallel.Each(blocks*shares, func(task int) {
		first, end := parallel.Span(q.Rows, 1, task/shares, blocks)
		lo, hi := parallel.Span(n, panel, task%shares, shares)
		seekers := make([]seeker, end-first)
		for i := range seekers {
			at := ((first+i)*shares + task%shares) * k
			seekers[i].best = all[at : at : at+k]
		}
		ix.scan(q, first, seekers, lo, hi)
	})
	found := make([][]Neighbor, q.Rows)
	parallel.For(q.Rows, 1, 30*float64(len(all)), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			nearest := all[i*shares*k:][:shares*k]
			slices.SortFunc(nearest, nearer)
			found[i] = nearest[:k:k]
		}
	})
	return found
}

func nearer(a, b Neighbor) int { return cmp.Or(cmp.Compare(a.Distance, b.Distance), a.Index-b.Index) }

// seeker is the state of one query.
type seeker struct {
	point []float64
	blank bool
	half  float64    // see Index.lower
	bar   float32    // a row whose score is no higher cannot be among the best
	best  []Neighbor // once full, a heap with the farthest first
}

// scan runs the queries from first on over rows [lo, hi) of the gallery.
func (ix *Index) scan(q *samples.Matrix, first int, seekers []seeker, lo, hi int) {
	var arena scratch.Arena
	defer arena.Release()
	d := q.Cols
	points, probes := dense.Borrow[float64](&arena, len(seekers), d), dense.Borrow[float32](&arena, len(seekers), d+1)
	for i := range seekers {
		s, probe := &seekers[i], probes.Row(i)
		s.point, s.bar = points.Row(i), float32(math.Inf(-1))
		s.blank = ix.load(s.point, q, first+i)
		// A query too far away for float32 is measured against every row.
		if s.half = ix.lower(probe, s.point); s.half > 1e30 {
			s.half = math.Inf(-1)
			clear(probe)
		}
		probe[d] = 1
	}
	strip, width := ix.screen.Blocking(len(seekers))
	scores := dense.Borrow[float32](&arena, strip, min(width, hi-lo))
	for ; lo < hi; lo += width {
		for i := 0; i < len(seekers); i += strip {
			scores := scores.Slice(0, min(strip, len(seekers)-i), 0, min(width, hi-lo))
			ix.screen.Gemm(scores, probes.RowRange(i, i+scores.Rows), lo, dense.Serial)
			for r := range scores.Rows {
				s, row := &seekers[i+r], scores.Row(r)
				for j := simd.FirstAbove(row, s.bar); j < len(row); j += 1 + simd.FirstAbove(row[j+1:], s.bar) {
					ix.measure(s, lo+j)
				}
			}
		}
	}
}

// measure offers row j to the seeker. Rows come in rising order, so a tie keeps the earlier one.
func (ix *Index) measure(s *seeker, j int) {
	// The screen sees a blank as nearer than this, so it rules none out wrongly.
	candidate := Neighbor{j, 2}
	if !s.blank && !ix.blank[j] {
		candidate.Distance = simd.SqDist(s.point, ix.points.Row(j))
	}
	switch {
	case len(s.best) < cap(s.best):
		if s.best = append(s.best, candidate); len(s.best) < cap(s.best) {
			return
		}
		for i := len(s.best) / 2; i >= 0; i-- {
			sink(s.best, i)
		}
	case candidate.Distance < s.best[0].Distance:
		s.best[0] = candidate
		sink(s.best, 0)
	default:
		return
	}
	const underflow = 1e-35
	s.bar = math.Nextafter32(float32(s.half-s.best[0].Distance/2-underflow), float32(math.Inf(-1)))
}

// sink restores the heap below position i.
func sink(heap []Neighbor, i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && nearer(heap[child], heap[child+1]) < 0 {
			child++
		}
		if nearer(heap[child], heap[i]) < 0 {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
