package kernels

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// candidate is a row that has passed the codes, with a lower bound on its distance.
type candidate struct {
	lower   float64
	segment *segment
	row     int
}

// candidateStorage holds a batch's bounds and candidates.
type candidateStorage struct {
	bounds  []Neighbor
	pending []candidate
}

var storagePool = sync.Pool{New: func() any { return new(candidateStorage) }}

// finish measures the candidates that are left, and gives back their storage.
func (b *queryBatch) finish() {
	if b.storage != nil {
		for i := range b.queries {
			b.measurePending(&b.queries[i])
		}
		storagePool.Put(b.storage)
	}
}

// addCandidate takes a row whose score is above the query's threshold. The score bounds its distance on both sides. The
// upper bounds alone shrink maxDistance, so measuring is put off until upper candidates can be dropped unread.
func (b *queryBatch) addCandidate(q *query, s *segment, row int, score, radius float32) {
	if b.keepsAll() || q.isZero || math.IsInf(q.base, 0) || s.biases[row] == unscreenedBias {
		if b.measure(q, s, row) {
			b.setThreshold(q, s)
		}
		return
	}
	// The base and the bias each allow relErr times their size for rounding, and the actual error may add as much again.
	lower := q.base - float64(score) - underflow
	upper := lower + 2*(float64(radius)*float64(s.codes.radii[row])+underflow) + 4*s.screen.RoundingBound()*(q.base-float64(s.biases[row]))
	if q.bounds.offer(Neighbor{Distance: math.Nextafter(s.distance(upper), math.Inf(1))}) {
		q.maxDistance = min(q.maxDistance, q.bounds[0].Distance)
		b.setThreshold(q, s)
	}
	if q.pending = append(q.pending, candidate{s.distance(lower), s, row}); len(q.pending) < cap(q.pending) {
		return
	}
	q.pending = slices.DeleteFunc(q.pending, func(c candidate) bool { return c.lower > q.maxDistance })
	if 4*len(q.pending) > 3*cap(q.pending) {
		b.measurePending(q)
		b.setThreshold(q, s)
	}
}

// measurePending measures a query's candidates, in order of lower bound, until that exceeds maxDistance.
func (b *queryBatch) measurePending(q *query) {
	q.pending = slices.DeleteFunc(q.pending, func(c candidate) bool { return c.lower > q.maxDistance })
	slices.SortFunc(q.pending, func(x, y candidate) int { return cmp.Compare(x.lower, y.lower) })
	for _, c := range q.pending {
		if c.lower > q.maxDistance {
			break
		}
		b.measure(q, c.segment, c.row)
	}
	clear(q.pending) // so that the pool keeps no segment alive
	q.pending = q.pending[:0]
}
