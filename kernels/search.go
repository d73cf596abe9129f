package kernels

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

const (
	queryBlock = 256 // queries in one pass over the gallery
	fewQueries = 48  // for each thread; with fewer, the threads split the gallery

	// maxWithin bounds the neighbours that one call of Within returns.
	maxWithin = 1 << 28
)

// search returns the k nearest rows for each query or, if k is zero, all those within the radius.
func (ix *Index) search(x *samples.Matrix, k int, radius float64) ([][]Neighbor, error) {
	threads := parallel.Parts(math.MaxInt, dense.Nanos[float32](x.Rows, ix.rows, ix.cols+4*k))
	blocks, shards := dense.RoundUp((x.Rows+queryBlock-1)/queryBlock, threads), 1
	if x.Rows < fewQueries*threads && ix.rows >= threads*max(2*k, 256) {
		blocks, shards = (x.Rows+queryBlock-1)/queryBlock, threads
	}
	blocks = min(blocks, x.Rows)

	// A query's lists from all the shards lie side by side.
	lists, heaps := make([][]Neighbor, x.Rows*shards), make([]Neighbor, x.Rows*shards*k)
	var total atomic.Int64
	parallel.Each(blocks*shards, func(task int) {
		var arena scratch.Arena
		defer arena.Release()
		first, end := parallel.Span(x.Rows, 1, task/shards, blocks)
		b := newQueryBatch(&arena, ix.metric, x, first, end)
		for i := range b.queries {
			at := ((first+i)*shards + task%shards) * k
			b.queries[i].found, b.queries[i].maxDistance = heaps[at:at:at+k], radius
		}
		b.k = k
		ix.eachPiece(task%shards, shards, func(s *segment, lo, hi int) {
			b.scan(s, lo, hi, func(found int) bool { return total.Add(int64(found)) <= maxWithin && x.Err() == nil })
		})
		b.finish()
		for i := range b.queries {
			lists[(first+i)*shards+task%shards] = b.queries[i].found
		}
	})
	if total.Load() > maxWithin {
		return nil, fault.New(ErrTooLarge, "over %d neighbours lie within %g of the queries; search in batches, or with a smaller radius", maxWithin, radius)
	}
	results, finite := mergeShards(lists, shards, k, len(heaps)+int(total.Load()))
	if !finite || x.Err() != nil {
		return nil, x.NonFiniteError()
	}
	return results, nil
}

// mergeShards joins and sorts each query's lists, which hold total neighbours in all, and keeps the k nearest
// unless k is zero. It reports whether every distance that it kept is finite.
func mergeShards(lists [][]Neighbor, shards, k, total int) (_ [][]Neighbor, finite bool) {
	var overflows atomic.Bool
	results := make([][]Neighbor, len(lists)/shards)
	parallel.For(len(results), 1, 30*float64(total), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			found := lists[i*shards]
			if shards > 1 {
				found = slices.Concat(lists[i*shards : (i+1)*shards]...)
			}
			slices.SortFunc(found, compareNeighbors)
			if k > 0 {
				found = found[:min(k, len(found))]
			}
			results[i] = slices.Clip(found)
			if len(found) > 0 && math.IsInf(found[len(found)-1].Distance, 0) {
				overflows.Store(true)
			}
		}
	})
	return results, !overflows.Load()
}

// eachPiece visits the rows of one shard of the gallery, in rising order of number.
func (ix *Index) eachPiece(shard, shards int, visit func(s *segment, lo, hi int)) {
	panel, total := simd.ScreenBlock, 0 // a multiple of every panel
	for _, s := range ix.segments {
		total += dense.RoundUp(s.rows, panel)
	}
	lo, hi := parallel.Span(total, panel, shard, shards)
	for _, s := range ix.segments {
		if max(lo, 0) < min(hi, s.rows) {
			visit(s, max(lo, 0), min(hi, s.rows))
		}
		lo, hi = lo-dense.RoundUp(s.rows, panel), hi-dense.RoundUp(s.rows, panel)
	}
}

// queryBatch is the queries that one thread runs over a shard.
type queryBatch struct {
	metric    Metric
	queries   []query
	probes    dense.Mat[float32] // each query's w, for the current segment
	row, work []float64
	kept      int // rows found within the radius since scan last reported
	k         int

	arena                  *scratch.Arena
	evenGains, blockScores []float32
	coded                  codedQueries
	storage                *candidateStorage
	// measured counts the exact distances computed, and excessMeasured those beyond the number at which
	// the codes stop being faster than float32.
	measured, excessMeasured int
}

// keepsAll reports whether every row within the radius is kept, and not only the nearest.
func (b *queryBatch) keepsAll() bool { return b.k == 0 }

type query struct {
	point  []float64
	isZero bool // under Cosine, the query has no direction
	found  neighborHeap
	// bounds has the least upper bounds on the distances of rows that passed the codes, and pending those rows.
	bounds      neighborHeap
	pending     []candidate
	maxDistance float64 // no row farther than this can be kept
	// For the current segment, a row at distance zero scores at least base,
	// and one within maxDistance scores above threshold.
	base      float64
	threshold float32
}

func newQueryBatch(arena *scratch.Arena, metric Metric, x *samples.Matrix, first, end int) *queryBatch {
	n := end - first
	points := dense.Borrow[float64](arena, n+2, x.Cols)
	b := &queryBatch{
		arena: arena, metric: metric, queries: make([]query, n), probes: dense.Borrow[float32](arena, n, x.Cols), row: points.Row(n), work: points.Row(n + 1),
	}
	for i := range b.queries {
		q := &b.queries[i]
		q.point = points.Row(i)
		samples.LoadRow(q.point, x, first+i, 0, nil, 1)
		q.isZero = metric.toPoint(q.point)
	}
	return b
}

// measure computes the exact distance to a row that has passed a screen, and reports whether
// the query's maxDistance may have shrunk.
func (b *queryBatch) measure(q *query, s *segment, row int) (narrowed bool) {
	if s.biases[row] == removedBias {
		return false
	}
	b.measured++
	point := b.row
	switch {
	case s.double.Data == nil:
		s.screen.Row(point, row)
	case b.metric == Euclidean:
		point = s.double.Row(row)
	default:
		copy(point, s.double.Row(row))
	}
	// Under Cosine a zero vector is at distance 1. The screen underestimates that, so it never wrongly rejects one.
	candidate := Neighbor{s.numbers.at(row), 1}
	if b.metric == Euclidean {
		candidate.Distance = euclidean(q.point, point, b.work)
	} else if !q.isZero && !b.metric.toPoint(point) {
		candidate.Distance = min(2, simd.SqDist(q.point, point)/2)
	}
	switch {
	case !b.keepsAll():
		if narrowed = q.found.offer(candidate); narrowed {
			q.maxDistance = min(q.maxDistance, q.found[0].Distance)
		}
	case candidate.Distance <= q.maxDistance:
		q.found = append(q.found, candidate)
		b.kept++
	}
	return narrowed
}
