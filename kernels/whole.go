package kernels

import (
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// WholeScatter is a [Scatter] for batches that each hold whole classes. It lets go of a class's mean as
// soon as the class is done, so its memory does not grow with their number. A label that comes again in
// a later batch is a new class.
//
// The zero value is ready for vectors. Add must not run beside any other call, and changes nothing if it fails.
type WholeScatter struct {
	// Side must not change after the first Add.
	Side Side

	rows, cols      int
	between, within dense.Mat[float64] // upper triangles
	all             class
	classes         int
}

func (s *WholeScatter) form() form { return form{s.Side, s.rows, s.cols} }

// Add includes the samples x with their labels. Errors are those of [Scatter.Add].
func (s *WholeScatter) Add(x mat.Matrix, labels []int) error {
	batch, f, err := s.form().view(x)
	if err != nil {
		return err
	}
	classes, err := samples.Group(labels, batch.Rows)
	if err != nil {
		return err
	}
	parts, mode := f.shares(batch.Rows)
	if len(classes.Members) < 4*parts { // too few to share out evenly
		parts, mode = 1, 0
	}
	shares := make([]WholeScatter, parts)
	parallel.Each(parts, func(part int) {
		lo, hi := parallel.Span(len(classes.Members), 1, part, parts)
		shares[part] = gatherWhole(&batch, f, classes.Members[lo:hi], mode)
	})
	for i := range shares[1:] {
		shares[0].absorb(&shares[1+i])
	}
	if overflows(s.energy() + shares[0].energy()) {
		return batch.Blame()
	}
	s.absorb(&shares[0])
	return nil
}

// gatherWhole joins samples into a class and classes into the whole by the same update.
func gatherWhole(x *samples.Matrix, f form, classes [][]int, mode dense.Mode) WholeScatter {
	var arena scratch.Arena
	defer arena.Release()
	s := WholeScatter{f.Side, f.Rows, f.Cols, f.square(), f.square(), class{}, len(classes)}
	between, within := newOuterSum(&arena, f, s.between, mode, true), newOuterSum(&arena, f, s.within, mode, true)
	mean := scratch.Take[float64](&arena, f.size())
	for _, members := range classes {
		c := class{mean: mean}
		for _, i := range members {
			c.addSample(within, x, i)
		}
		s.all.addClass(between, &c)
	}
	between.flush()
	within.flush()
	return s
}

func (s *WholeScatter) energy() float64 {
	return s.between.Trace() + s.within.Trace() + float64(s.all.count)*simd.Dot(s.all.mean, s.all.mean)
}

func (s *WholeScatter) absorb(other *WholeScatter) {
	if s.rows == 0 {
		*s = *other
		return
	}
	var arena scratch.Arena
	defer arena.Release()
	dense.Accumulate(s.between, other.between, 1)
	dense.Accumulate(s.within, other.within, 1)
	between := newOuterSum(&arena, s.form(), s.between, 0, true)
	s.all.addClass(between, &other.all)
	between.flush()
	s.classes += other.classes
}

// Classes returns the number of classes seen.
func (s *WholeScatter) Classes() int { return s.classes }

// Sums returns S_b and S_w as new matrices, which are empty before the first Add.
func (s *WholeScatter) Sums() (between, within *mat.SymDense) {
	return symmetric(s.between.Clone()), symmetric(s.within.Clone())
}
