package scatter

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Whole gathers between- and within-class scatter from batches that each hold whole classes. It discards
// a class's mean as soon as the class is done, so its memory does not grow with their number. A label that
// comes again in a later batch is a new class.
type Whole struct {
	Form                               // the caller sets Side
	Between, Within dense.Mat[float64] // upper triangles
	Classes         int
	all             Mean
}

// Add includes the samples x with their labels, and changes nothing if it fails.
func (s *Whole) Add(x mat.Matrix, labels []int) error {
	batch, f, err := s.View(x)
	if err != nil {
		return err
	}
	classes, err := samples.Group(labels, batch.Rows)
	if err != nil {
		return err
	}
	sums := InShards(f, batch.Rows, len(classes.Members), func(lo, hi int, mode dense.Mode) Whole {
		return gatherWhole(&batch, f, classes.Members[lo:hi], mode)
	}, (*Whole).absorb)
	if Overflows(s.energy()+sums.energy()) || batch.Err() != nil {
		return batch.NonFiniteError()
	}
	s.absorb(&sums)
	return nil
}

// gatherWhole merges samples into their class's mean, which gives the within-class scatter, and those means
// into the overall mean, which gives the between-class scatter.
func gatherWhole(x *samples.Matrix, f Form, classes [][]int, mode dense.Mode) Whole {
	var arena scratch.Arena
	defer arena.Release()
	s := Whole{Form: f, Between: f.Square(), Within: f.Square(), Classes: len(classes)}
	between, within := NewSum(&arena, f, s.Between, mode, true), NewSum(&arena, f, s.Within, mode, true)
	values := scratch.Take[float64](&arena, f.Size())
	rows := slices.Concat(classes...)
	for _, members := range classes {
		class := Mean{Values: values}
		if within.AddSamples(x, rows, len(members), func(int) *Mean { return &class }); x.Err() != nil {
			return s
		}
		s.all.Merge(between, &class)
		rows = rows[len(members):]
	}
	between.Flush()
	within.Flush()
	return s
}

// energy is the sum of the squares of all the values. While it is finite, so are both scatters.
func (s *Whole) energy() float64 {
	return s.Between.Trace() + s.Within.Trace() + float64(s.all.Count)*simd.Dot(s.all.Values, s.all.Values)
}

func (s *Whole) absorb(other *Whole) {
	if s.all.Count == 0 {
		*s = *other
	} else if other.all.Count > 0 {
		var arena scratch.Arena
		defer arena.Release()
		dense.Accumulate(s.Between, other.Between, 1)
		dense.Accumulate(s.Within, other.Within, 1)
		between := NewSum(&arena, s.Form, s.Between, 0, true)
		s.all.Merge(between, &other.all)
		between.Flush()
		s.Classes += other.Classes
	}
}
