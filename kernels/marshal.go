package kernels

import (
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scatter"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/internal/wire"
)

const (
	scatterKind   = "kernels.Scatter"
	laplacianKind = "kernels.Laplacian"
)

type storedScatter struct {
	Form           scatter.Form
	Single         bool
	Within         []float64
	Labels, Counts []int
	Means          [][]float64
}

type storedLaplacian struct {
	Form scatter.Form
	L, D []float64
}

// validTotal reports whether data is a finite total of this form, or is empty for a form without samples.
func validTotal(f scatter.Form, data []float64) bool {
	if f.Rows == 0 && f.Cols == 0 {
		return f.Check() == nil && len(data) == 0
	}
	return f.Check() == nil && min(f.Rows, f.Cols) > 0 && (f.Side != scatter.Vector || f.Rows == 1) &&
		wire.Fills(len(data), f.Order(), f.Order()) && simd.Finite(data)
}

// MarshalBinary returns the statistics in a versioned, checksummed form that every back end reads.
func (s *Scatter) MarshalBinary() ([]byte, error) {
	v := storedScatter{Form: s.form(), Single: s.single, Within: stored(s.within), Labels: s.Labels()}
	for _, label := range v.Labels {
		v.Counts, v.Means = append(v.Counts, s.classes[label].Count), append(v.Means, s.classes[label].Values)
	}
	return wire.Marshal(scatterKind, v)
}

// UnmarshalBinary replaces the statistics by stored ones. The error is ErrFormat.
func (s *Scatter) UnmarshalBinary(data []byte) error {
	var v storedScatter
	if err := wire.Unmarshal(scatterKind, data, &v); err != nil {
		return err
	}
	f, n := v.Form, len(v.Labels)
	badMean := func(mean []float64) bool { return !wire.Fills(len(mean), f.Rows, f.Cols) || !simd.Finite(mean) }
	if !validTotal(f, v.Within) || len(v.Counts) != n || len(v.Means) != n || (n == 0) != (f.Rows == 0) ||
		slices.ContainsFunc(v.Means, badMean) {
		return wire.Damaged(scatterKind, "its parts do not fit together")
	}
	loaded := Scatter{Side(f.Side), f.Rows, f.Cols, dense.Of(f.Order(), f.Order(), v.Within), map[int]*scatter.Mean{}, v.Single, 0}
	for i, label := range v.Labels {
		if v.Counts[i] < 1 || v.Counts[i] > math.MaxInt/n || loaded.classes[label] != nil {
			return wire.Damaged(scatterKind, "a class is empty, too large or repeated")
		}
		loaded.classes[label] = &scatter.Mean{Count: v.Counts[i], Values: v.Means[i]}
	}
	loaded.computeEnergy()
	if scatter.Overflows(loaded.energy) || loaded.within.Trace() < 0 {
		return wire.Damaged(scatterKind, "its sums of squares are out of range")
	}
	*s = loaded
	return nil
}

// MarshalBinary returns the statistics in a versioned, checksummed form that every back end reads.
func (s *Laplacian) MarshalBinary() ([]byte, error) {
	return wire.Marshal(laplacianKind, storedLaplacian{s.form(), stored(s.l), stored(s.d)})
}

// UnmarshalBinary replaces the statistics by stored ones. The error is ErrFormat.
func (s *Laplacian) UnmarshalBinary(data []byte) error {
	var v storedLaplacian
	if err := wire.Unmarshal(laplacianKind, data, &v); err != nil {
		return err
	}
	f, n := v.Form, v.Form.Order()
	if !validTotal(f, v.L) || !validTotal(f, v.D) {
		return wire.Damaged(laplacianKind, "its parts do not fit together")
	}
	*s = Laplacian{Side(f.Side), f.Rows, f.Cols, dense.Of(n, n, v.L), dense.Of(n, n, v.D)}
	return nil
}
