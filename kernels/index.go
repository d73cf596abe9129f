package kernels

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/wire"
)

// Metric is a way to measure distance.
type Metric int

const (
	// Euclidean is ‖x − y‖.
	Euclidean Metric = iota
	// Cosine is 1 − cos(x, y), from 0 to 2. A vector of zeros has no direction, and is at 1 from everything.
	Cosine
)

func (m Metric) valid() bool { return m == Euclidean || m == Cosine }

// Neighbor is a row of the gallery, by its number, and its distance from a query.
type Neighbor struct {
	Index    int
	Distance float64
}

// Index finds exact nearest neighbours in a gallery that can grow and shrink. Rows are numbered from 0 as
// they are added. A row keeps its number until it is removed, and no number is used twice.
//
// A product in 8-bit integers or in float32, with a proven error bound, rules out nearly every row. The few that
// remain are measured directly in float64, so the answer is that of a brute-force search. The index holds a copy
// of the rows: up to 5 bytes for each float32 value or 13 for each float64, and 4 to 24 more for each row.
//
// The zero value is an empty Euclidean index. All methods are safe for concurrent use: a change waits for
// the searches under way, and each search sees the gallery from before a change or from after it.
// A change that fails changes nothing.
type Index struct {
	mu         sync.RWMutex
	metric     Metric
	cols       int // zero until the first row comes
	rows, next int // the rows that are present, and the number of the next
	segments   []*segment
}

// NewIndex returns an index of the rows of gallery, which may be nil or empty.
//
// Errors are those of [Index.Add], and ErrSetting.
func NewIndex(gallery mat.Matrix, metric Metric) (*Index, error) {
	if !metric.valid() {
		return nil, fault.New(ErrSetting, "Metric is %d; it must be Euclidean or Cosine", metric)
	}
	ix := &Index{metric: metric}
	if _, err := ix.add("gallery", gallery); err != nil && !errors.Is(err, ErrEmpty) {
		return nil, err
	}
	return ix, nil
}

// Dims returns the number of rows that are present, and of columns, which is 0 until a row is added.
func (ix *Index) Dims() (rows, cols int) {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	return ix.rows, ix.cols
}

// Add includes a copy of the rows, and returns the number of the first. The rest follow it in order. The
// time depends on the rows that are added, and not on those that are there.
//
// Errors are ErrEmpty, ErrShape, ErrNotFinite and ErrTooLarge.
func (ix *Index) Add(rows mat.Matrix) (first int, err error) { return ix.add("rows", rows) }

func (ix *Index) add(name string, rows mat.Matrix) (first int, err error) {
	x, err := samples.View(name, rows)
	if err != nil {
		return 0, err
	}
	if _, sparse := x.Sparse(); sparse {
		if err := fault.CheckBytes(1.5*x.Bytes(), "a dense index of "+name, "reduce the dimension first, by a random projection"); err != nil {
			return 0, err
		}
	}
	if err := x.CheckFinite(); err != nil {
		return 0, err
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if ix.cols != 0 && x.Cols != ix.cols {
		return 0, fault.New(ErrShape, "%s has %d columns where %d are needed", name, x.Cols, ix.cols)
	}
	first = ix.next
	ix.append(x, numbering{first: first}, false)
	ix.next += x.Rows
	return first, nil
}

// append stores finite rows. With borrow set, it keeps float64 rows in place, and the index must not change.
func (ix *Index) append(x samples.Matrix, numbers numbering, borrow bool) {
	ix.cols, ix.rows = x.Cols, ix.rows+x.Rows
	if last := len(ix.segments) - 1; last >= 0 && numbers.list == nil {
		if grown, ok := ix.segments[last].extended(&x, numbers.first); ok {
			ix.segments[last] = grown
			return
		}
	}
	most := dense.EvenStep(x.Rows, max(256, segmentValues/x.Cols), 64)
	added := make([]*segment, (x.Rows+most-1)/most)
	parallel.For(len(added), 1, 4*x.Nanos(), func(i, end int) {
		for ; i < end; i++ {
			lo, hi := i*most, min((i+1)*most, x.Rows)
			added[i] = newSegment(ix.metric, x.RowRange(lo, hi), numbers.slice(lo, hi), hi-lo, borrow)
		}
	})
	ix.segments = append(ix.segments, added...)
}

// Remove takes out the rows with the given numbers, and erases their values.
//
// The error is ErrSetting, for a number that is not in the index or is given twice.
func (ix *Index) Remove(numbers ...int) error {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	type place struct{ segment, row int }
	sorted := slices.Sorted(slices.Values(numbers))
	places := make([]place, len(sorted))
	for i, number := range sorted {
		at, _ := slices.BinarySearchFunc(ix.segments, number, func(s *segment, number int) int {
			return cmp.Compare(s.numbers.at(s.rows-1), number)
		})
		row, found := 0, false
		if at < len(ix.segments) {
			row, found = ix.segments[at].find(number)
		}
		if !found {
			return fault.New(ErrSetting, "the index has no row numbered %d", number)
		} else if i > 0 && number == sorted[i-1] {
			return fault.New(ErrSetting, "row %d is given twice", number)
		}
		places[i] = place{at, row}
	}
	for _, p := range places {
		ix.segments[p.segment].remove(p.row)
	}
	ix.rows -= len(places)
	// Drop the segments that are empty, and rebuild those that have lost over a fifth of their rows.
	changed := slices.CompactFunc(places, func(a, b place) bool { return a.segment == b.segment })
	for _, p := range slices.Backward(changed) {
		if s := ix.segments[p.segment]; s.removed == s.rows {
			ix.segments = slices.Delete(ix.segments, p.segment, p.segment+1)
		} else if 5*s.removed > s.rows {
			x, numbers := s.present()
			ix.segments[p.segment] = newSegment(ix.metric, x, numbers, x.Rows, false)
		}
	}
	return nil
}

// Nearest returns the k nearest rows of the gallery for each row of queries, nearest first.
// Ties go to the lower number.
//
// Errors are ErrEmpty, also for an empty index, ErrNotFinite, ErrShape, ErrSetting for k < 1, ErrComponents
// for k beyond the gallery, and ErrTooLarge.
func (ix *Index) Nearest(queries mat.Matrix, k int) ([][]Neighbor, error) {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	q, err := ix.viewQueries(queries)
	switch {
	case err != nil:
		return nil, err
	case ix.rows == 0:
		return nil, fault.New(ErrEmpty, "the index has no rows")
	case k < 1:
		return nil, fault.New(ErrSetting, "%d neighbours asked for", k)
	case k > ix.rows:
		return nil, fault.New(ErrComponents, "%d neighbours asked for, but only %d exist", k, ix.rows)
	}
	if err := samples.CheckResult[float64](q.Rows, 2*k); err != nil {
		return nil, err
	}
	return ix.search(&q, k, math.Inf(1))
}

// Within returns, for each row of queries, every row of the gallery at a distance of radius or less, nearest
// first. Ties go to the lower number. A list may be empty.
//
// Errors are ErrEmpty, ErrNotFinite, ErrShape, ErrSetting for a radius that is negative or NaN, and
// ErrTooLarge once the lists pass 4 GiB.
func (ix *Index) Within(queries mat.Matrix, radius float64) ([][]Neighbor, error) {
	if !(radius >= 0) {
		return nil, fault.New(ErrSetting, "the radius is %v; it must be 0 or more", radius)
	}
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	q, err := ix.viewQueries(queries)
	if err != nil {
		return nil, err
	}
	return ix.search(&q, 0, radius)
}

func (ix *Index) viewQueries(queries mat.Matrix) (q samples.Matrix, err error) {
	if ix.cols == 0 {
		q, err = samples.View("queries", queries)
	} else {
		q, err = samples.ViewWidth("queries", queries, ix.cols)
	}
	if err != nil {
		return q, err
	}
	return q, q.CheckFinite()
}

const indexKind = "kernels.Index"

type storedIndex struct {
	Metric     Metric
	Cols, Next int
	Parts      []storedRows
}

type storedRows struct {
	First   int
	Numbers []int // or none, if they run on from First
	Values  wire.Array
}

// MarshalBinary returns the metric, and the rows with their numbers, in a versioned, checksummed form that
// every back end reads. It holds nothing of rows that were removed.
func (ix *Index) MarshalBinary() ([]byte, error) {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	v := storedIndex{Metric: ix.metric, Cols: ix.cols, Next: ix.next}
	for _, s := range ix.segments {
		x, numbers := s.present()
		v.Parts = append(v.Parts, storedRows{numbers.first, numbers.list, wire.ArrayOf(x)})
	}
	return wire.Marshal(indexKind, v)
}

// UnmarshalBinary replaces the index by a stored one. The error is ErrFormat.
func (ix *Index) UnmarshalBinary(data []byte) error {
	var v storedIndex
	if err := wire.Unmarshal(indexKind, data, &v); err != nil {
		return err
	}
	if !v.Metric.valid() || v.Cols < 0 || v.Next < 0 || v.Next > math.MaxInt/2 {
		return wire.Damaged(indexKind, "its settings are out of range")
	}
	loaded, last := Index{metric: v.Metric}, -1
	for _, part := range v.Parts {
		x, ok := part.Values.Matrix()
		if !ok || x.Cols != v.Cols || part.Numbers != nil && len(part.Numbers) != x.Rows {
			return wire.Damaged(indexKind, "its parts do not fit together")
		}
		numbers := numbering{part.First, part.Numbers}
		for i := range x.Rows {
			if numbers.at(i) <= last || numbers.at(i) >= v.Next {
				return wire.Damaged(indexKind, "its rows' numbers are out of order")
			}
			last = numbers.at(i)
		}
		loaded.segments = append(loaded.segments, newSegment(v.Metric, x, numbers, x.Rows, false))
		loaded.rows += x.Rows
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.metric, ix.cols, ix.rows, ix.next, ix.segments = v.Metric, v.Cols, loaded.rows, v.Next, loaded.segments
	return nil
}
