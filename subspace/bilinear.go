package subspace

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
)

// Bilinear is the map Y = AᵀXB from m×n images to d×r features. It is safe for concurrent use.
type Bilinear struct {
	rows, cols  int
	left, right factor
}

// factor is A or B, a direction to a column. The zero value is the identity.
type factor struct {
	vectors dense.Mat[float64]
	values  []float64
}

func (f factor) eigen() *kernels.Eigen {
	if f.vectors.Data == nil {
		return nil
	}
	return &kernels.Eigen{Values: slices.Clone(f.values), Vectors: samples.Dense(f.vectors.Clone())}
}

// NewBilinear returns the model for images of rows×cols with copies of the given sides: A in
// left.Vectors, rows×d, and B in right.Vectors, cols×r. One side may be nil, and so may the Values.
//
// Errors are ErrEmpty, ErrShape, ErrNotFinite and ErrTooLarge.
func NewBilinear(rows, cols int, left, right *kernels.Eigen) (*Bilinear, error) {
	if rows < 1 || cols < 1 || left == nil && right == nil {
		return nil, fault.New(fault.ErrEmpty, "a model needs an image size and at least one side")
	}
	if err := fault.CheckBytes(8*float64(rows)*float64(cols), "one image", "shrink the images"); err != nil {
		return nil, err
	}
	a, err := newFactor("left", left, rows)
	if err != nil {
		return nil, err
	}
	b, err := newFactor("right", right, cols)
	if err != nil {
		return nil, err
	}
	return &Bilinear{rows, cols, a, b}, nil
}

// newFactor checks and copies e, whose vectors must have the given length. A nil e gives the identity.
func newFactor(name string, e *kernels.Eigen, length int) (factor, error) {
	if e == nil {
		return factor{}, nil
	}
	v, err := samples.View(name, e.Vectors)
	if err != nil {
		return factor{}, err
	}
	if v.Rows != length || e.Values != nil && len(e.Values) != v.Cols {
		return factor{}, fault.New(fault.ErrShape, "%s is %d×%d with %d values, for a side of %d", name, v.Rows, v.Cols, len(e.Values), length)
	}
	if !simd.Finite(e.Values) {
		return factor{}, samples.Of(name+".Values", dense.Of(1, v.Cols, e.Values)).NonFiniteError()
	}
	_, err = v.MaxAbs()
	return factor{v.Float64(), slices.Clone(e.Values)}, err
}

// Left returns a copy of A, m×d, with its eigenvalues, or nil if the model leaves that side alone.
func (m *Bilinear) Left() *kernels.Eigen { return m.left.eigen() }

// Right returns a copy of B, n×r, with its eigenvalues, or nil if the model leaves that side alone.
func (m *Bilinear) Right() *kernels.Eigen { return m.right.eigen() }

// Shape returns d and r, the size of an image's features.
func (m *Bilinear) Shape() (rows, cols int) {
	return cmp.Or(m.left.vectors.Cols, m.rows), cmp.Or(m.right.vectors.Cols, m.cols)
}

// Dims returns m·n and d·r.
func (m *Bilinear) Dims() (in, out int) {
	rows, cols := m.Shape()
	return m.rows * m.cols, rows * cols
}

// Truncate returns the model of the first d and r directions, which shares this one's storage. Zero keeps
// a side whole. B is not fitted again for the smaller A. The error is ErrComponents.
func (m *Bilinear) Truncate(d, r int) (*Bilinear, error) {
	truncated := *m
	for f, k := range map[*factor]int{&truncated.left: d, &truncated.right: r} {
		if k < 0 || k > f.vectors.Cols {
			return nil, fault.New(fault.ErrComponents, "%d×%d asked for, but only %d×%d exist", d, r, m.left.vectors.Cols, m.right.vectors.Cols)
		} else if k > 0 {
			*f = factor{f.vectors.ColRange(0, k), f.values[:min(k, len(f.values))]}
		}
	}
	return &truncated, nil
}

// Project returns the features as d×r images. images is a [kernels.Stack], or any matrix with one
// flattened image in each row.
//
// Errors are ErrEmpty, ErrShape, ErrNotFinite and ErrTooLarge.
func (m *Bilinear) Project(images mat.Matrix) (*kernels.Stack, error) {
	y, err := m.Transform(images)
	if err != nil {
		return nil, err
	}
	rows, cols := m.Shape()
	return kernels.NewStack(y.RawMatrix().Rows, rows, cols, y.RawMatrix().Data), nil
}

// Transform is Project with each image's features flattened into one row of d·r.
func (m *Bilinear) Transform(images mat.Matrix) (*mat.Dense, error) {
	return samples.Fresh(m.TransformTo, images)
}

// TransformTo is Transform into dst, which has the right shape or is empty. After an error, its
// contents are arbitrary.
func (m *Bilinear) TransformTo(dst *mat.Dense, images mat.Matrix) error {
	if m == nil || m.rows == 0 {
		return errUnfitted
	}
	x, err := samples.ViewImages(images, m.rows, m.cols)
	if err != nil {
		return err
	}
	d, r := m.Shape()
	out, err := samples.Output(dst, x, d*r)
	if err != nil {
		return err
	}
	var failure parallel.Failure
	parallel.For(x.Rows, 1, x.Nanos()+float64(x.Rows)*dense.Nanos[float64](d, m.cols, m.rows), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		buffer, atx := scratch.Take[float64](&arena, x.Cols), dense.Borrow[float64](&arena, d, m.cols)
		for i := lo; i < hi && x.Err() == nil; i++ {
			// Checking the image also reads it in order, which memory serves much faster than a tile's strides.
			image := x.Row(buffer, i)
			finite := simd.Finite(image)
			m.apply(dense.Of(d, r, out.Row(i)), dense.Of(m.rows, m.cols, image), atx, x.Ahead(i+1, 0, 1, x.Cols))
			if !finite || !simd.Finite(out.Row(i)) {
				failure.Set(i, fault.ErrNotFinite)
			}
		}
	})
	if failure.Err() != nil || x.Err() != nil {
		return x.NonFiniteError()
	}
	return nil
}

// apply sets y = AᵀXB, with atx as work space for AᵀX, and prefetches next.
func (m *Bilinear) apply(y, x, atx dense.Mat[float64], next simd.Ahead) {
	a, b := m.left.vectors, m.right.vectors
	switch {
	case a.Data == nil:
		linalg.GemmAhead(y, x, b, dense.Serial, next)
	case b.Data == nil:
		linalg.GemmAhead(y, a, x, dense.TransA|dense.Serial, next)
	default:
		linalg.GemmAhead(atx, a, x, dense.TransA|dense.Serial, next)
		linalg.Gemm(y, atx, b, dense.Serial)
	}
}
