package kernels

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// floatRows holds a segment's screen rows: as a linalg.Packed, or as plainRows beside codes.
type floatRows interface {
	Set(i, j int, block dense.Mat[float32])
	Get(block dense.Mat[float32], i, j int)
	Row(dst []float64, i int)
	Gemm(c, a dense.Mat[float32], first int, mode dense.Mode)
	Blocking(rows int) (height, width int)
	RoundingBound() float64
}

// plainRows suits a segment with codes, which mostly reads its float32 rows one at a time.
type plainRows struct{ dense.Mat[float32] }

func (p plainRows) Set(i, j int, block dense.Mat[float32]) {
	dense.Copy(p.Slice(i, i+block.Rows, j, j+block.Cols), block)
}

func (p plainRows) Get(block dense.Mat[float32], i, j int) {
	dense.Copy(block, p.Slice(i, i+block.Rows, j, j+block.Cols))
}

func (p plainRows) Row(dst []float64, i int) { simd.Scale(dst, p.Mat.Row(i), 1) }

func (p plainRows) Gemm(c, a dense.Mat[float32], first int, mode dense.Mode) {
	linalg.Gemm(c, a, p.RowRange(first, first+c.Cols), mode|dense.TransB)
}

func (p plainRows) Blocking(rows int) (height, width int) { return rows, 256 }
func (p plainRows) RoundingBound() float64                { return linalg.RoundingBound(p.Cols) }

// scan runs the queries over rows [lo, hi) of a segment. Now and then it reports how many more rows within
// a radius it has kept, and stops unless it is told to go on.
//
// Codes cannot tell apart the rows of a tight cluster, or rows with one huge column. Where too many rows pass them,
// it screens in float32 for a while, and then tries them again.
func (b *queryBatch) scan(s *segment, lo, hi int, goOn func(kept int) bool) {
	// A block of codes stays in the second-level cache while the queries pass over it.
	_, width := s.screen.Blocking(len(b.queries))
	if s.codes != nil {
		width = min(4096, dense.RoundUp((256<<10)/len(s.center), 256))
	}
	// The codes pay while they leave under one row in so many to be measured. The float32 screen of a few queries
	// waits for memory, and so costs more for each.
	rowsPerMeasure := min(8*len(b.queries), 64)
	var byCodes, byFloats bool
	for block := 0; lo < hi; block++ {
		if block%16 == 0 || b.kept > 1<<16 {
			kept := b.kept
			if b.kept = 0; !goOn(kept) {
				return
			}
		}
		end := min(lo-lo%width+width, hi)
		allowance := (end-lo)*len(b.queries)/rowsPerMeasure + 1
		if s.codes != nil && b.overspent <= 0 {
			if !byCodes {
				b.aim(s, true)
				byCodes, byFloats = true, false
			}
			before := b.measured
			b.screenByCodes(s, lo, end)
			b.overspent = max(b.overspent+b.measured-before-allowance, -4*allowance)
		} else {
			if !byFloats {
				b.aim(s, false)
				byCodes, byFloats = false, true
			}
			b.screenByFloats(s, lo, end)
			b.overspent = max(0, b.overspent-allowance/8-1)
		}
		lo = end
	}
}

// aim sets each query's probe, or its codes, and its bar for a segment; see segment for the notation. The error
// of float32 is under slack·‖w‖‖u‖, of which the biases hold slack·‖u‖²/2 and the base slack·‖w‖²/2.
func (b *queryBatch) aim(s *segment, byCodes bool) {
	w, slack := b.row, s.screen.RoundingBound()
	if byCodes && b.coded.codes == nil {
		b.coded = newCodedQueries(b.arena, len(b.queries), s.codes.groups)
		b.blockScores = scratch.Take[float32](b.arena, b.coded.height*simd.ScreenBlock)
		k, room := b.k, 4*b.k+32 // room is several times what usually survives
		b.storage = storagePool.Get().(*candidateStorage)
		bounds, pending := slices.Grow(b.storage.bounds, k*len(b.queries)), slices.Grow(b.storage.pending, room*len(b.queries))
		*b.storage = candidateStorage{bounds, pending}
		for i := range b.queries {
			b.queries[i].bounds, b.queries[i].pending = bounds[i*k:i*k:(i+1)*k], pending[i*room:i*room:(i+1)*room]
		}
	}
	for i := range b.queries {
		q := &b.queries[i]
		simd.Center(w, q.point, s.center, s.scale)
		square := simd.Dot(w, w)
		q.base = square / 2 * (1 - slack)
		if s.double.Data == nil && !byCodes {
			// Screen rows that are not centred add scale·w·center to each score, and their part of the error.
			simd.Multiply(b.work, w, s.center)
			q.base += s.scale * (simd.Dot(w, s.center) - slack*math.Sqrt(float64(len(w))*simd.Dot(b.work, b.work)))
		}
		if !(square < farSquare && math.Abs(q.base) < farSquare) {
			q.base, square = math.Inf(-1), 0
			clear(w)
		}
		if b.setBar(q, s); byCodes {
			b.coded.set(i, w, math.Sqrt(square), b.work)
			b.coded.terms[i].Bar = q.bar
		} else {
			simd.Scale(b.probes.Row(i), w, 1)
		}
	}
}

// underflow is more than the products can lose to it, and far under the slack of a typical row.
const underflow = 1e-15

func (b *queryBatch) setBar(q *query, s *segment) {
	halfSquare := q.reach * s.scale * q.reach * s.scale / 2
	if b.metric == Cosine {
		halfSquare = q.reach * s.scale * s.scale
	}
	if q.reach >= 2 && b.metric == Cosine { // distances are cut at 2, and rounding can pass that
		halfSquare = math.Inf(1)
	}
	q.bar = math.Nextafter32(float32(q.base-halfSquare-underflow), float32(math.Inf(-1)))
	if q.reach == 0 && !b.keepsAll() { // later rows could only tie
		q.bar = math.MaxFloat32
	}
}

// distance undoes the first step of setBar.
func (s *segment) distance(halfSquare float64) float64 {
	if s.metric == Cosine {
		return halfSquare / s.scale / s.scale
	}
	return math.Sqrt(2*max(0, halfSquare)) / s.scale
}

func (b *queryBatch) screenByFloats(s *segment, lo, hi int) {
	var arena scratch.Arena
	defer arena.Release()
	height, width := s.screen.Blocking(len(b.queries))
	scores := dense.Borrow[float32](&arena, height, width)
	if s.gains == nil && (len(b.evenGains) < width || b.evenGains[0] != s.evenGain) {
		b.evenGains = scratch.Take[float32](b.arena, width)
		for j := range b.evenGains {
			b.evenGains[j] = s.evenGain
		}
	}
	for ; lo < hi; lo += width {
		gains := b.evenGains
		if s.gains != nil {
			gains = s.gains[lo:]
		}
		for i := 0; i < len(b.queries); i += height {
			scores := scores.Slice(0, min(height, len(b.queries)-i), 0, min(width, hi-lo))
			s.screen.Gemm(scores, b.probes.RowRange(i, i+scores.Rows), lo, dense.Serial)
			for r := range scores.Rows {
				q, row := &b.queries[i+r], scores.Row(r)
				for j := 0; j < len(row); j++ {
					if j += simd.FirstAbove(row[j:], gains[j:], s.biases[lo+j:], q.bar); j < len(row) && b.measure(q, s, lo+j) {
						b.setBar(q, s)
					}
				}
			}
		}
	}
}

// screenByCodes takes rows from a multiple of simd.ScreenBlock to another, or to the segment's end.
func (b *queryBatch) screenByCodes(s *segment, lo, hi int) {
	c := s.codes
	_, width, _ := simd.ScreenShape()
	hi = dense.RoundUp(hi, width)
	for i := 0; i < len(b.queries); i += b.coded.height {
		queries, terms := b.coded.strip(i)
		for row := lo; row < hi; row += width {
			skipped, hits := simd.Screen(b.blockScores, c.bytes[row*c.groups*simd.CodeGroup:], c.groups, c.steps[row:], c.radii[row:], s.biases[row:hi], queries, terms)
			for row += skipped; hits != 0; hits &= hits - 1 {
				r := bits.TrailingZeros(uint(hits))
				q := &b.queries[i+r]
				for j, score := range b.blockScores[r*width:][:width] {
					if score > q.bar {
						b.consider(q, s, row+j, score, terms[r].Radius)
					}
				}
				terms[r].Bar = q.bar
			}
		}
	}
}

// candidate is a row that has passed the codes, with a lower bound on its distance.
type candidate struct {
	least   float64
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
			b.settle(&b.queries[i])
		}
		storagePool.Put(b.storage)
	}
}

// consider takes a row whose score is above the query's bar. The score bounds its distance on both sides. The
// upper bounds alone narrow the reach, so that few rows are still worth reading by the time they are measured.
func (b *queryBatch) consider(q *query, s *segment, row int, score, radius float32) {
	if b.keepsAll() || q.blank || math.IsInf(q.base, 0) || s.biases[row] == unscreenedBias {
		if b.measure(q, s, row) {
			b.setBar(q, s)
		}
		return
	}
	// The base and the bias are each short by slack times their size, and rounding may have taken as much again.
	least := q.base - float64(score) - underflow
	most := least + 2*(float64(radius)*float64(s.codes.radii[row])+underflow) + 4*s.screen.RoundingBound()*(q.base-float64(s.biases[row]))
	if q.bounds.offer(Neighbor{Distance: math.Nextafter(s.distance(most), math.Inf(1))}) {
		q.reach = min(q.reach, q.bounds[0].Distance)
		b.setBar(q, s)
	}
	if q.pending = append(q.pending, candidate{s.distance(least), s, row}); len(q.pending) < cap(q.pending) {
		return
	}
	q.pending = slices.DeleteFunc(q.pending, func(c candidate) bool { return c.least > q.reach })
	if 4*len(q.pending) > 3*cap(q.pending) {
		b.settle(q)
		b.setBar(q, s)
	}
}

// settle measures a query's candidates, from the most promising until the rest are out of reach.
func (b *queryBatch) settle(q *query) {
	q.pending = slices.DeleteFunc(q.pending, func(c candidate) bool { return c.least > q.reach })
	slices.SortFunc(q.pending, func(x, y candidate) int { return cmp.Compare(x.least, y.least) })
	for _, c := range q.pending {
		if c.least > q.reach {
			break
		}
		b.measure(q, c.segment, c.row)
	}
	clear(q.pending) // so that the pool keeps no segment alive
	q.pending = q.pending[:0]
}
