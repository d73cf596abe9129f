package subspace

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Whitening is the linear map from d values to d that [WCCN] fits. It is safe for concurrent use.
//
// It multiplies each value by its scale, and cuts the result into equal blocks. A block z with a square basis
// B becomes Bz. With a basis of fewer rows it becomes z − BᵀBz, and with none it stays.
type Whitening struct {
	scale []float64
	bases []samples.Matrix // one for each block, with no rows where the block has none
}

// NewWhitening returns the model with copies of the d scales and of a basis, or nil, for each block.
// Errors are ErrEmpty, ErrShape and ErrNotFinite.
func NewWhitening(scale []float64, bases ...mat.Matrix) (*Whitening, error) {
	switch {
	case len(scale) == 0 || len(bases) == 0:
		return nil, fault.New(fault.ErrEmpty, "there are %d scales and %d blocks", len(scale), len(bases))
	case len(scale)%len(bases) != 0:
		return nil, fault.New(fault.ErrShape, "%d values do not make %d equal blocks", len(scale), len(bases))
	case !simd.Finite(scale):
		return nil, samples.Of("scale", dense.Of(1, len(scale), scale)).NonFiniteError()
	}
	m, width := &Whitening{scale: slices.Clone(scale)}, len(scale)/len(bases)
	for i, basis := range bases {
		b := samples.Of("basis", dense.Mat[float32]{Cols: width})
		if basis != nil {
			given, err := samples.ViewWidth(fmt.Sprint("basis ", i), basis, width)
			if err == nil {
				err = given.CheckFinite()
			}
			if err != nil {
				return nil, err
			} else if given.Rows > width {
				return nil, fault.New(fault.ErrShape, "basis %d has %d rows, for a block of %d values", i, given.Rows, width)
			}
			b = given.Flat().Clone()
		}
		m.bases = append(m.bases, b)
	}
	return m, nil
}

// Dims returns d twice.
func (m *Whitening) Dims() (in, out int) { return len(m.scale), len(m.scale) }

// Scale returns a copy of what each value is first multiplied by.
func (m *Whitening) Scale() []float64 { return slices.Clone(m.scale) }

// Bases returns a copy of each block's basis, which is nil where no class varied.
func (m *Whitening) Bases() []*mat.Dense {
	bases := make([]*mat.Dense, len(m.bases))
	for i, b := range m.bases {
		if b.Rows > 0 {
			bases[i] = samples.Dense(b.Float64())
		}
	}
	return bases
}

// Transform maps each row of the n×d matrix x, and returns n×d.
//
// Errors are ErrEmpty, ErrShape, ErrNotFinite and ErrTooLarge.
func (m *Whitening) Transform(x mat.Matrix) (*mat.Dense, error) {
	return samples.Fresh(m.TransformTo, x)
}

// TransformTo is Transform into dst, which is n×d or empty. After an error, its contents are arbitrary.
func (m *Whitening) TransformTo(dst *mat.Dense, x mat.Matrix) error {
	if m == nil || m.scale == nil {
		return errUnfitted
	}
	in, err := samples.ViewWidth("x", x, len(m.scale))
	if err != nil {
		return err
	}
	out, err := samples.Output(dst, in, len(m.scale))
	if err != nil {
		return err
	}
	for i, basis := range m.bases {
		lo, hi := i*basis.Cols, (i+1)*basis.Cols
		if single, ok := samples.Raw[float32](basis); ok && in.Single() {
			whiten(out.ColRange(lo, hi), &in, lo, m.scale[lo:hi], single)
		} else if double, ok := samples.Raw[float64](basis); ok {
			whiten(out.ColRange(lo, hi), &in, lo, m.scale[lo:hi], double)
		} else { // float64 input keeps its precision through a float32 basis
			whiten(out.ColRange(lo, hi), &in, lo, m.scale[lo:hi], dense.Convert[float64](single))
		}
	}
	if in.Err() != nil || !samples.Finite(out) {
		return in.NonFiniteError()
	}
	return nil
}

// whiten fills out from the columns of x that start at first, a batch of rows at a time.
func whiten[T simd.Float](out dense.Mat[float64], x *samples.Matrix, first int, scale []float64, basis dense.Mat[T]) {
	const batch = 480
	var arena scratch.Arena
	defer arena.Release()
	rows := min(batch, x.Rows)
	scaled, products := dense.Borrow[T](&arena, rows, out.Cols), dense.Borrow[T](&arena, rows, basis.Rows)
	gains := scratch.Take[T](&arena, out.Cols)
	simd.Scale(gains, scale, 1)
	for lo := 0; lo < x.Rows && x.Err() == nil; lo += batch {
		n := min(batch, x.Rows-lo)
		z := scaled.RowRange(0, n)
		for i := range n {
			samples.LoadRow(z.Row(i), x, lo+i, first, nil, 1)
			simd.Multiply(z.Row(i), z.Row(i), gains)
		}
		if basis.Rows > 0 {
			bz := products.RowRange(0, n)
			if linalg.Gemm(bz, z, basis, dense.TransB); basis.Rows == basis.Cols {
				z = bz
			} else {
				linalg.Gemm(z, bz, basis, dense.Subtract)
			}
		}
		dense.Scale(out.RowRange(lo, lo+n), z, 1)
	}
}
