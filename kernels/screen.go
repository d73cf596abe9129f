package kernels

import (
	"math"
	"math/bits"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// floatRows holds a segment's screen rows: as a linalg.Packed, or as plainRows if it has codes.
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

// scan runs the queries over rows [lo, hi) of a segment. Every few blocks it calls proceed with the number of
// rows found within the radius since the last call, and stops if that returns false.
//
// 8-bit codes cannot tell apart the rows of a tight cluster, or rows with one huge column. Where too many rows
// pass them, scan screens some blocks in float32, and then tries the codes again.
func (b *queryBatch) scan(s *segment, lo, hi int, proceed func(kept int) bool) {
	// A block of codes stays in the second-level cache while the queries pass over it.
	_, width := s.screen.Blocking(len(b.queries))
	if s.codes != nil {
		width = min(4096, dense.RoundUp((256<<10)/len(s.center), 256))
	}
	// The codes are faster while under one row in rowsPerMeasure passes them. The float32 screen of a few queries
	// is bound by memory bandwidth, and so costs more for each query.
	rowsPerMeasure := min(8*len(b.queries), 64)
	var byCodes, byFloats bool
	for block := 0; lo < hi; block++ {
		if block%16 == 0 || b.kept > 1<<16 {
			kept := b.kept
			if b.kept = 0; !proceed(kept) {
				return
			}
		}
		end := min(lo-lo%width+width, hi)
		allowance := (end-lo)*len(b.queries)/rowsPerMeasure + 1
		if s.codes != nil && b.excessMeasured <= 0 {
			if !byCodes {
				b.prepareQueries(s, true)
				byCodes, byFloats = true, false
			}
			before := b.measured
			b.screenByCodes(s, lo, end)
			b.excessMeasured = max(b.excessMeasured+b.measured-before-allowance, -4*allowance)
		} else {
			if !byFloats {
				b.prepareQueries(s, false)
				byCodes, byFloats = false, true
			}
			b.screenByFloats(s, lo, end)
			b.excessMeasured = max(0, b.excessMeasured-allowance/8-1)
		}
		lo = end
	}
}

// prepareQueries sets each query's w, in float32 or as codes, and its threshold for a segment; see segment for
// the notation. The rounding error of float32 is under relErr·‖w‖‖u‖ ≤ relErr·(‖u‖² + ‖w‖²)/2. The rows' biases
// allow for the first term, and the query's base for the second.
func (b *queryBatch) prepareQueries(s *segment, byCodes bool) {
	w, relErr := b.row, s.screen.RoundingBound()
	if byCodes && b.coded.codes == nil {
		b.allocateForCodes(s.codes.groups)
	}
	for i := range b.queries {
		q := &b.queries[i]
		simd.Center(w, q.point, s.center, s.scale)
		square := simd.Dot(w, w)
		q.base = square / 2 * (1 - relErr)
		if s.double.Data == nil && !byCodes {
			// Screen rows that are not centred add scale·w·center to each score, and their part of the error.
			simd.Multiply(b.work, w, s.center)
			q.base += s.scale * (simd.Dot(w, s.center) - relErr*math.Sqrt(float64(len(w))*simd.Dot(b.work, b.work)))
		}
		if !(square < maxScreenedSquare && math.Abs(q.base) < maxScreenedSquare) {
			q.base, square = math.Inf(-1), 0
			clear(w)
		}
		b.setThreshold(q, s)
		if byCodes {
			b.coded.set(i, w, math.Sqrt(square), b.work)
			b.coded.terms[i].Threshold = q.threshold
		} else {
			simd.Scale(b.probes.Row(i), w, 1)
		}
	}
}

// allocateForCodes takes the memory that screening by codes needs. finish releases it.
func (b *queryBatch) allocateForCodes(groups int) {
	b.coded = newCodedQueries(b.arena, len(b.queries), groups)
	b.blockScores = scratch.Take[float32](b.arena, b.coded.height*simd.ScreenBlock)
	k, room := b.k, 4*b.k+32 // room is several times what usually survives
	b.storage = storagePool.Get().(*candidateStorage)
	bounds, pending := slices.Grow(b.storage.bounds, k*len(b.queries)), slices.Grow(b.storage.pending, room*len(b.queries))
	*b.storage = candidateStorage{bounds, pending}
	for i := range b.queries {
		b.queries[i].bounds, b.queries[i].pending = bounds[i*k:i*k:(i+1)*k], pending[i*room:i*room:(i+1)*room]
	}
}

// underflow exceeds what the products can lose to underflow, and is far below the rounding error of a typical row.
const underflow = 1e-15

// setThreshold converts the query's maxDistance to the score that a row of the segment must exceed, rounded down.
func (b *queryBatch) setThreshold(q *query, s *segment) {
	halfSquare := q.maxDistance * s.scale * q.maxDistance * s.scale / 2
	if b.metric == Cosine {
		halfSquare = q.maxDistance * s.scale * s.scale
	}
	if q.maxDistance >= 2 && b.metric == Cosine { // distances are clamped to 2, which a rounded score can exceed
		halfSquare = math.Inf(1)
	}
	q.threshold = math.Nextafter32(float32(q.base-halfSquare-underflow), float32(math.Inf(-1)))
	if q.maxDistance == 0 && !b.keepsAll() { // later rows could only tie
		q.threshold = math.MaxFloat32
	}
}

// distance converts ‖w − u‖²/2 to a distance in the metric.
func (s *segment) distance(halfSquare float64) float64 {
	if s.metric == Cosine {
		return halfSquare / s.scale / s.scale
	}
	return math.Sqrt(2*max(0, halfSquare)) / s.scale
}

// screenByFloats scores rows [lo, hi) by a float32 product, and measures those above a query's threshold.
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
					if j += simd.FirstAbove(row[j:], gains[j:], s.biases[lo+j:], q.threshold); j < len(row) && b.measure(q, s, lo+j) {
						b.setThreshold(q, s)
					}
				}
			}
		}
	}
}

// screenByCodes scores rows [lo, hi) in 8-bit integers, and passes those above a query's threshold to addCandidate.
// lo is a multiple of simd.ScreenBlock, and so is hi unless it is the segment's end.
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
					if score > q.threshold {
						b.addCandidate(q, s, row+j, score, terms[r].Radius)
					}
				}
				terms[r].Threshold = q.threshold
			}
		}
	}
}
