package kernels

import (
	"cmp"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

const (
	// segmentValues bounds a segment, and so the time that it takes to rebuild one after removals.
	segmentValues = 4 << 20
	// growingValues bounds the last segment while it grows by rebuilding.
	growingValues = 1 << 18
)

// numbering gives the rising numbers of some rows: those in the list, or else those from first on.
type numbering struct {
	first int
	list  []int
}

func (n numbering) at(row int) int {
	if n.list == nil {
		return n.first + row
	}
	return n.list[row]
}

func (n numbering) slice(lo, hi int) numbering {
	if n.list == nil {
		return numbering{first: n.first + lo}
	}
	return numbering{list: n.list[lo:hi:hi]}
}

// segment is a run of an index's rows, with the data to screen them. A screen is a cheap score, in float32 or in
// 8-bit codes, that rejects the rows that cannot be near a query. Those that pass are measured exactly.
//
// A row's point p is the row itself, at unit length for Cosine. With u = scale·(p − center), and w the same
// for a query, the squared distance between the points is (‖w‖² − 2w·u + ‖u‖²)/scale². A row's score is
//
//	gain·(w·screen row) + bias,
//
// which bounds w·u − ‖u‖²/2 from above, up to a term that depends only on the query.
//
// A float64 row is kept in double, and its screen row is u. A float32 row is its own screen row, so that it
// is stored once, and its gain makes it scale·p.
type segment struct {
	metric        Metric
	rows, removed int // rows counts those that were removed too
	numbers       numbering
	double        dense.Mat[float64]
	screen        floatRows
	codes         *codes // nil unless suitsCodes
	capacity      int
	center        []float64
	scale         float64
	gains, biases []float32 // gains is nil where all are evenGain
	evenGain      float32
}

// Biases that are not finite mark a row that never passes the screen, and one that always does.
var removedBias, unscreenedBias = float32(math.Inf(-1)), float32(math.Inf(1))

// newSegment has room for capacity rows. With borrow set, it keeps float64 rows in place.
func newSegment(metric Metric, x samples.Matrix, numbers numbering, capacity int, borrow bool) *segment {
	s := &segment{metric: metric, capacity: capacity, evenGain: 1}
	padded := capacity
	if suitsCodes(capacity, x.Cols) {
		padded = dense.RoundUp(capacity, simd.ScreenBlock)
		s.screen, s.codes = plainRows{dense.New[float32](capacity, x.Cols)}, newCodes(padded, x.Cols)
	} else {
		s.screen = linalg.NewPacked(capacity, x.Cols)
	}
	s.biases = slices.Repeat([]float32{removedBias}, padded)
	s.numbers = numbering{numbers.first, slices.Clone(numbers.list)}
	size := s.chooseCenterAndScale(&x)
	// Products with float32 rows of an extreme size would overflow or underflow, and so would a huge gain.
	raw, inPlace := samples.Raw[float64](x)
	switch borrow = borrow && inPlace; {
	case borrow:
		s.double = raw
	case !x.Single() || size > 1e15 || size < 1e-15 && size > 0:
		s.double = dense.New[float64](capacity, x.Cols)
	case metric == Cosine:
		s.scale, s.gains = min(s.scale, 0x1p30), make([]float32, capacity)
	default:
		s.scale = min(s.scale, 0x1p70, 0x1p60*dense.UnitScale(simd.MaxAbs(s.center)))
		s.evenGain = float32(s.scale)
	}
	s.store(&x, !borrow)
	return s
}

// chooseCenterAndScale sets the centre and the scale from a few evenly spaced rows, by medians, so that
// outliers change neither. It returns the size of a typical row's largest value.
func (s *segment) chooseCenterAndScale(x *samples.Matrix) (size float64) {
	var arena scratch.Arena
	defer arena.Release()
	n := min(x.Rows, 15)
	points, work := dense.Borrow[float64](&arena, n, x.Cols), scratch.Take[float64](&arena, x.Cols)
	var distances, sorted [15]float64
	median := func(of func(i int) float64) float64 {
		for i := range n {
			distances[i] = of(i)
		}
		sorted = distances
		slices.Sort(sorted[:n])
		return sorted[n/2]
	}
	size = median(func(i int) float64 {
		samples.LoadRow(points.Row(i), x, i*x.Rows/n, 0, nil, 1)
		s.metric.toPoint(points.Row(i))
		return x.RowMaxAbs(i * x.Rows / n)
	})
	spreadAbout := func(pivot int) float64 {
		return median(func(i int) float64 { return euclidean(points.Row(i), points.Row(pivot), work) })
	}
	pivot := slices.MinFunc([]int{0, n / 2, n - 1}, func(a, b int) int { return cmp.Compare(spreadAbout(a), spreadAbout(b)) })
	spread, near := min(spreadAbout(pivot), math.MaxFloat64/2), 0.0
	s.center = make([]float64, x.Cols)
	for i, distance := range distances[:n] {
		if distance <= 2*spread {
			near++
			simd.Center(work, points.Row(i), s.center, 1/near)
			simd.Accumulate(s.center, work, 1)
		}
	}
	s.scale = dense.UnitScale(cmp.Or(spread, simd.MaxAbs(s.center)))
	return size
}

// store appends the rows, for which there is room. It copies float64 rows if asked to.
func (s *segment) store(x *samples.Matrix, copyRows bool) {
	const height = 16 // a cache line of the screen
	first, relErr := s.rows, s.screen.RoundingBound()
	s.rows += x.Rows
	parallel.For(x.Rows, height, 4*x.Nanos(), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		block, u := dense.Borrow[float32](&arena, min(height, hi-lo), x.Cols), scratch.Take[float64](&arena, x.Cols)
		work := scratch.Take[float64](&arena, x.Cols)
		for i := lo; i < hi; i++ {
			row, screened := first+i, block.Row((i-lo)%height)
			samples.LoadRow(u, x, i, 0, nil, 1)
			inRange := true
			if s.double.Data == nil {
				simd.Scale(screened, u, 1)
				square := simd.Dot(u, u)
				inRange = square < 1e36 && (square > 1e-30 || s.gains == nil)
				if s.gains != nil && inRange {
					s.gains[row] = float32(s.scale / math.Sqrt(square))
				}
			} else if copyRows {
				copy(s.double.Row(row), u)
			}
			if isZero := s.metric.toPoint(u); isZero && s.codes != nil { // its distance is not that of its point
				inRange = false
			}
			simd.Center(u, u, s.center, s.scale)
			if s.double.Data != nil {
				simd.Scale(screened, u, 1)
			}
			s.biases[row] = unscreenedBias
			if inRange {
				if square := simd.Dot(u, u); square < maxScreenedSquare {
					s.biases[row] = float32(-square / 2 * (1 - relErr))
					if s.codes != nil {
						s.codes.set(row, u, work)
					}
				}
			}
			if filled := (i-lo)%height + 1; filled == height || i == hi-1 {
				s.screen.Set(row+1-filled, 0, block.RowRange(0, filled))
			}
		}
	})
}

// maxScreenedSquare is the ‖u‖² or ‖w‖² beyond which float32 could overflow, so that the screen is not used.
const maxScreenedSquare = 1e30

// extended returns a segment with x after the rows of s, unless that would cost too much. It is s itself
// while there is room. Otherwise it is rebuilt a quarter larger, which also centres it afresh.
func (s *segment) extended(x *samples.Matrix, first int) (_ *segment, ok bool) {
	single := s.double.Data == nil && x.Single()
	hasRoom := s.rows+x.Rows <= s.capacity
	keepsPrecision := single || s.double.Data != nil
	canNumber := s.numbers.list != nil || s.numbers.at(s.rows) == first
	if hasRoom && keepsPrecision && canNumber {
		for i := 0; s.numbers.list != nil && i < x.Rows; i++ {
			s.numbers.list = append(s.numbers.list, first+i)
		}
		s.store(x, true)
		return s, true
	}
	n := s.rows - s.removed + x.Rows
	if n > max(64, growingValues/x.Cols) {
		return nil, false
	}
	old, numbers := s.present()
	list := make([]int, n)
	for i := range list {
		if list[i] = first + i - old.Rows; i < old.Rows {
			list[i] = numbers.at(i)
		}
	}
	both := joined[float64]
	if single {
		both = joined[float32]
	}
	return newSegment(s.metric, both(&old, x), compactNumbering(list), n+n/4, false), true
}

func joined[T simd.Float](top, bottom *samples.Matrix) samples.Matrix {
	m := dense.New[T](top.Rows+bottom.Rows, top.Cols)
	samples.Load(m.RowRange(0, top.Rows), top, 0, 0, nil)
	samples.Load(m.RowRange(top.Rows, m.Rows), bottom, 0, 0, nil)
	return samples.Of("", m)
}

func compactNumbering(list []int) numbering {
	if list[len(list)-1]-list[0] == len(list)-1 {
		return numbering{first: list[0]}
	}
	return numbering{list: list}
}

// present returns a copy of the rows that have not been removed, and their numbers.
func (s *segment) present() (samples.Matrix, numbering) {
	if s.double.Data != nil {
		return withoutRemoved(s, s.double.RowRange(0, s.rows).Clone())
	}
	single := dense.New[float32](s.rows, len(s.center))
	s.screen.Get(single, 0, 0)
	return withoutRemoved(s, single)
}

func withoutRemoved[T simd.Float](s *segment, m dense.Mat[T]) (samples.Matrix, numbering) {
	list := make([]int, 0, s.rows-s.removed)
	for row, bias := range s.biases[:s.rows] {
		if bias != removedBias {
			copy(m.Row(len(list)), m.Row(row))
			list = append(list, s.numbers.at(row))
		}
	}
	return samples.Of("", m.RowRange(0, len(list))), compactNumbering(list)
}

// find returns the row with the given number, which must not exceed the last row's.
func (s *segment) find(number int) (row int, found bool) {
	if row, found = number-s.numbers.first, number >= s.numbers.first; s.numbers.list != nil {
		row, found = slices.BinarySearch(s.numbers.list, number)
	}
	return row, found && s.biases[row] != removedBias
}

// remove erases every copy of a row, and marks it so that it passes no screen.
func (s *segment) remove(row int) {
	s.screen.Set(row, 0, dense.New[float32](1, len(s.center)))
	if s.codes != nil {
		s.codes.set(row, make([]float64, len(s.center)), make([]float64, len(s.center)))
	}
	if s.double.Data != nil {
		clear(s.double.Row(row))
	}
	s.biases[row] = removedBias
	s.removed++
}
