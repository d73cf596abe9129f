package kernels

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Scatter gathers between- and within-class scatter, batch by batch. Batches and merged shards may come
// in any order and split classes in any way; the result differs by rounding alone. It only ever
// multiplies differences from a running mean, so a large offset in the data does no harm.
//
// It holds one square matrix and one mean for each class. The zero value is ready for vectors.
// Add, Merge and UnmarshalBinary must not run beside any other call, and change nothing if they fail.
type Scatter struct {
	// Side must not change after the first Add.
	Side Side

	rows, cols int
	within     dense.Mat[float64] // upper triangle
	classes    map[int]*class
	single     bool
	// energy is the sum of the squares of all the values. While it is finite, so is every scatter.
	energy float64
}

func (s *Scatter) form() form { return form{s.Side, s.rows, s.cols} }

// Add includes the samples x with their labels. Nil labels put every sample in class 0.
// The Left and Right sides need x to be a [Stack].
//
// Errors are ErrEmpty, ErrNotFinite, ErrShape, ErrSetting and ErrTooLarge.
func (s *Scatter) Add(x mat.Matrix, labels []int) error {
	batch, f, err := s.form().view(x)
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
	parts, mode := f.shares(batch.Rows)
	shares := make([]Scatter, parts)
	parallel.Each(parts, func(part int) {
		lo, hi := parallel.Span(batch.Rows, 1, part, parts)
		shares[part] = gather(&batch, f, labels, classes.Order[lo:hi], mode)
	})
	for i := range shares[1:] {
		shares[0].absorb(&shares[1+i])
	}
	if overflows(s.energy + shares[0].energy) {
		return batch.Blame()
	}
	s.absorb(&shares[0])
	return nil
}

// gather makes one pass over the given rows, which come class by class so that each mean stays in cache.
func gather(x *samples.Matrix, f form, labels, rows []int, mode dense.Mode) Scatter {
	var arena scratch.Arena
	defer arena.Release()
	s := Scatter{f.Side, f.Rows, f.Cols, f.square(), map[int]*class{}, x.Single(), 0}
	sum := newOuterSum(&arena, f, s.within, mode, true)
	distinct := slices.CompactFunc(slices.Clone(rows), func(i, j int) bool { return labels[i] == labels[j] })
	means := dense.Uncleared[float64](len(distinct), f.size())
	for _, i := range rows {
		c := s.classes[labels[i]]
		if c == nil {
			c = &class{mean: means.Row(len(s.classes))}
			s.classes[labels[i]] = c
		}
		c.addSample(sum, x, i)
	}
	sum.flush()
	s.measure()
	return s
}

func (s *Scatter) measure() {
	s.energy = s.within.Trace()
	for _, c := range s.classes {
		s.energy += float64(c.count) * simd.Dot(c.mean, c.mean)
	}
}

// absorb merges statistics that nothing else refers to.
func (s *Scatter) absorb(other *Scatter) {
	if s.rows == 0 {
		*s = *other
		return
	}
	var arena scratch.Arena
	defer arena.Release()
	s.single, s.energy = s.single || other.single, s.energy+other.energy
	dense.Accumulate(s.within, other.within, 1)
	sum := newOuterSum(&arena, s.form(), s.within, 0, true)
	var adopted []*class
	for _, label := range other.Labels() {
		if ours, theirs := s.classes[label], other.classes[label]; ours == nil {
			s.classes[label], adopted = theirs, append(adopted, theirs)
		} else {
			ours.addClass(sum, theirs)
		}
	}
	sum.flush()
	// A batch's means share one allocation, which a few newcomers should not keep alive.
	if 8*len(adopted) < 7*len(other.classes) {
		for _, c := range adopted {
			c.mean = slices.Clone(c.mean)
		}
	}
}

// Merge includes everything that other has seen, and leaves other unchanged.
// Errors are ErrShape, and ErrNotFinite if the sums would overflow.
func (s *Scatter) Merge(other *Scatter) error {
	if other == nil || other.rows == 0 {
		return nil
	}
	if err := s.form().accepts(other.form()); err != nil {
		return err
	}
	if overflows(s.energy + other.energy) {
		return errMergeOverflows
	}
	own := *other
	own.within, own.classes = other.within.Clone(), map[int]*class{}
	for label, c := range other.classes {
		own.classes[label] = &class{c.count, slices.Clone(c.mean)}
	}
	s.absorb(&own)
	return nil
}

// Count returns the number of samples seen.
func (s *Scatter) Count() (n int) {
	for _, c := range s.classes {
		n += c.count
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
	size, labels := s.form().size(), s.Labels()
	mean := make([]float64, size)
	parallel.For(size, 512, 0.3*float64(size*len(labels)), func(lo, hi int) {
		count, offset := 0, make([]float64, hi-lo)
		for _, label := range labels {
			c := s.classes[label]
			count += c.count
			simd.Center(offset, c.mean[lo:hi], mean[lo:], 1)
			simd.Accumulate(mean[lo:], offset, float64(c.count)/float64(count))
		}
	})
	return mean
}

// BetweenFactor returns √n·(class mean − mean) for each class of n samples, flattened, one to a row in
// the order of Labels. For vectors this is the F of S_b = FᵀF, which is far smaller than S_b.
func (s *Scatter) BetweenFactor() *mat.Dense {
	factor, mean := dense.New[float64](len(s.classes), s.form().size()), s.Mean()
	for i, label := range s.Labels() {
		s.classes[label].offset(factor.Row(i), mean)
	}
	return samples.Dense(factor)
}

// Within returns S_w, the sum over samples of the square of (sample − class mean).
// Like Between and Total, it is a new matrix, and is empty before the first Add.
func (s *Scatter) Within() *mat.SymDense { return symmetric(s.within.Clone()) }

// Between returns S_b, the sum over samples of the square of (class mean − mean).
func (s *Scatter) Between() *mat.SymDense { return s.plusBetween(s.form().square()) }

// Total returns S_t = S_w + S_b, the sum over samples of the square of (sample − mean).
func (s *Scatter) Total() *mat.SymDense { return s.plusBetween(s.within.Clone()) }

func (s *Scatter) plusBetween(total dense.Mat[float64]) *mat.SymDense {
	if labels := s.Labels(); len(labels) > 1 {
		mean := s.Mean()
		parts, mode := s.form().shares(len(labels))
		totals := make([]dense.Mat[float64], parts)
		parallel.Each(parts, func(part int) {
			var arena scratch.Arena
			defer arena.Release()
			if totals[part] = total; part > 0 {
				totals[part] = s.form().square()
			}
			sum := newOuterSum(&arena, s.form(), totals[part], mode, true)
			lo, hi := parallel.Span(len(labels), 1, part, parts)
			for _, label := range labels[lo:hi] {
				term, _ := sum.next()
				s.classes[label].offset(term, mean)
			}
			sum.flush()
		})
		for _, share := range totals[1:] {
			dense.Accumulate(total, share, 1)
		}
	}
	return symmetric(total)
}
