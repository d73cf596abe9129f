package kernels

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scatter"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Scatter accumulates between- and within-class scatter, batch by batch. Batches and merged shards may come
// in any order and split classes in any way; the result differs by rounding alone. It only ever
// multiplies differences from a running mean, so a large offset in the data does no harm.
//
// It holds one square matrix and one mean for each class. The zero value is ready for vectors.
// Add, Merge and UnmarshalBinary must not run concurrently with any other call, and change nothing if they fail.
type Scatter struct {
	// Side must not change after the first Add.
	Side Side

	rows, cols int
	within     dense.Mat[float64] // upper triangle
	classes    map[int]*scatter.Mean
	single     bool
	// energy is the sum of the squares of all the values. While it is finite, so is every scatter.
	energy float64
}

func (s *Scatter) form() scatter.Form {
	return scatter.Form{Side: scatter.Side(s.Side), Rows: s.rows, Cols: s.cols}
}

// Add includes the samples x with their labels. Nil labels put every sample in class 0.
// The Left and Right sides need x to be a [Stack].
//
// Errors are ErrEmpty, ErrNotFinite, ErrShape, ErrSetting and ErrTooLarge.
func (s *Scatter) Add(x mat.Matrix, labels []int) error {
	batch, f, err := s.form().View(x)
	if err != nil {
		return err
	}
	if labels == nil {
		labels = make([]int, batch.Rows)
	}
	classes, err := samples.Group(labels, batch.Rows)
	if err != nil {
		return err
	}
	sums := scatter.InShards(f, batch.Rows, batch.Rows, func(lo, hi int, mode dense.Mode) Scatter {
		return gather(&batch, f, labels, classes.Order[lo:hi], mode)
	}, (*Scatter).absorb)
	if scatter.Overflows(s.energy+sums.energy) || batch.Err() != nil {
		return batch.NonFiniteError()
	}
	s.absorb(&sums)
	return nil
}

// gather makes one pass over the given rows, which come class by class so that each mean stays in cache.
func gather(x *samples.Matrix, f scatter.Form, labels, rows []int, mode dense.Mode) Scatter {
	var arena scratch.Arena
	defer arena.Release()
	s := Scatter{Side(f.Side), f.Rows, f.Cols, f.Square(), map[int]*scatter.Mean{}, x.Single(), 0}
	sum := scatter.NewSum(&arena, f, s.within, mode, true)
	distinct := slices.CompactFunc(slices.Clone(rows), func(i, j int) bool { return labels[i] == labels[j] })
	means := dense.New[float64](len(distinct), f.Size())
	sum.AddSamples(x, rows, len(rows), func(i int) *scatter.Mean {
		c := s.classes[labels[i]]
		if c == nil {
			c = &scatter.Mean{Values: means.Row(len(s.classes))}
			s.classes[labels[i]] = c
		}
		return c
	})
	sum.Flush()
	s.computeEnergy()
	return s
}

func (s *Scatter) computeEnergy() {
	s.energy = s.within.Trace()
	for _, c := range s.classes {
		s.energy += float64(c.Count) * simd.Dot(c.Values, c.Values)
	}
}

// absorb merges other into s, and takes ownership of its memory.
func (s *Scatter) absorb(other *Scatter) {
	if s.rows == 0 {
		*s = *other
		return
	}
	var arena scratch.Arena
	defer arena.Release()
	s.single, s.energy = s.single || other.single, s.energy+other.energy
	dense.Accumulate(s.within, other.within, 1)
	sum := scatter.NewSum(&arena, s.form(), s.within, 0, true)
	var adopted []*scatter.Mean
	for _, label := range other.Labels() {
		if ours, theirs := s.classes[label], other.classes[label]; ours == nil {
			s.classes[label], adopted = theirs, append(adopted, theirs)
		} else {
			ours.Merge(sum, theirs)
		}
	}
	sum.Flush()
	// A batch's means share one allocation, which a few new classes should not keep alive.
	if 8*len(adopted) < 7*len(other.classes) {
		for _, c := range adopted {
			c.Values = slices.Clone(c.Values)
		}
	}
}

// Merge includes everything that other has seen, and leaves other unchanged.
// Errors are ErrShape, and ErrNotFinite if the sums would overflow.
func (s *Scatter) Merge(other *Scatter) error {
	if other == nil || other.rows == 0 {
		return nil
	}
	if err := s.form().Accepts(other.form()); err != nil {
		return err
	}
	if scatter.Overflows(s.energy + other.energy) {
		return errMergeOverflows
	}
	own := *other
	own.within, own.classes = other.within.Clone(), map[int]*scatter.Mean{}
	for label, c := range other.classes {
		own.classes[label] = &scatter.Mean{Count: c.Count, Values: slices.Clone(c.Values)}
	}
	s.absorb(&own)
	return nil
}

// Count returns the number of samples seen.
func (s *Scatter) Count() (n int) {
	for _, c := range s.classes {
		n += c.Count
	}
	return n
}

// Labels returns the distinct labels seen, in rising order.
func (s *Scatter) Labels() []int { return slices.Sorted(maps.Keys(s.classes)) }

// Precision returns the relative rounding error of the samples as they were stored: that of float32 if
// any batch was a Dense32. Variation below it is not to be trusted.
func (s *Scatter) Precision() float64 { return samples.Precision(s.single) }

// Mean returns the mean of all samples, flattened.
func (s *Scatter) Mean() []float64 {
	size, labels := s.form().Size(), s.Labels()
	mean := make([]float64, size)
	parallel.For(size, 512, 0.3*float64(size*len(labels)), func(lo, hi int) {
		count, offset := 0, make([]float64, hi-lo)
		for _, label := range labels {
			c := s.classes[label]
			count += c.Count
			simd.Center(offset, c.Values[lo:hi], mean[lo:], 1)
			simd.Accumulate(mean[lo:], offset, float64(c.Count)/float64(count))
		}
	})
	return mean
}

// BetweenFactor returns √n·(class mean − mean) for each class of n samples, flattened, one to a row in
// the order of Labels. For vectors this is the F of S_b = FᵀF, which is far smaller than S_b.
func (s *Scatter) BetweenFactor() *mat.Dense {
	factor, mean := dense.New[float64](len(s.classes), s.form().Size()), s.Mean()
	for i, label := range s.Labels() {
		s.classes[label].Offset(factor.Row(i), mean)
	}
	return samples.Dense(factor)
}

// Within returns S_w, the sum over samples of the square of (sample − class mean).
// Like Between and Total, it is a new matrix, and is empty before the first Add.
func (s *Scatter) Within() *mat.SymDense { return symmetric(s.within.Clone()) }

// Between returns S_b, the sum over samples of the square of (class mean − mean).
func (s *Scatter) Between() *mat.SymDense { return s.plusBetween(s.form().Square()) }

// Total returns S_t = S_w + S_b, the sum over samples of the square of (sample − mean).
func (s *Scatter) Total() *mat.SymDense { return s.plusBetween(s.within.Clone()) }

func (s *Scatter) plusBetween(total dense.Mat[float64]) *mat.SymDense {
	labels, f := s.Labels(), s.form()
	if len(labels) < 2 {
		return symmetric(total)
	}
	mean := s.Mean()
	return symmetric(scatter.InShards(f, len(labels), len(labels), func(lo, hi int, mode dense.Mode) dense.Mat[float64] {
		var arena scratch.Arena
		defer arena.Release()
		partial := total
		if lo > 0 {
			partial = f.Square()
		}
		sum := scatter.NewSum(&arena, f, partial, mode, true)
		for _, label := range labels[lo:hi] {
			term, _ := sum.Next()
			s.classes[label].Offset(term, mean)
		}
		sum.Flush()
		return partial
	}, func(into, from *dense.Mat[float64]) { dense.Accumulate(*into, *from, 1) }))
}
