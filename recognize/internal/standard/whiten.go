package standard

import (
	"context"
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

const (
	// shrink keeps a feature that seems steady within people from being weighted too much.
	shrink     = 0.1
	ridgeShare = 0.001
	// mostDirections is how many directions of variation cost as much, one by one, as a square matrix.
	mostDirections = 600
)

// whitener shrinks the directions in which one person's images differ. With R holding those differences,
// it takes x·scale to a z whose inner products are under (I + RᵀR/ridge)⁻¹. This is LDA's metric, without
// the projection onto the class means that would hide how a stranger differs from them all.
type whitener struct {
	scale []float32
	ridge float64
	// basis is B of z = x − BᵀBx, or, if it is square, W of z = Wx. It is empty if no one varies.
	basis dense.Mat[float32]
}

// fitWhitener learns from one half of the features, given each person's mean of them.
func fitWhitener(x, means dense.Mat[float32], members [][]int, weight float64) (whitener, error) {
	r := differences(x, members)
	w := whitener{scale: make([]float32, half)}
	within, all := make([]float32, half), make([]float64, half)
	for i := range r.Rows {
		simd.MultiplyAdd(within, r.Row(i), r.Row(i))
	}
	var mean float64
	for _, v := range within {
		mean += float64(v) / half
	}
	varies := mean > 1e-10*float64(x.Rows)
	for j, v := range within {
		if w.scale[j] = float32(math.Sqrt(weight)); varies {
			w.scale[j] /= float32(math.Sqrt(float64(v)/mean + shrink + 4/float64(r.Rows)))
		}
	}
	if !varies {
		return w, nil
	}

	// The ridge follows the images' mean squared distance from the centre of the people.
	centre, offset := meanOfRows(means), make([]float64, half)
	for person, rows := range members {
		simd.Center(offset, means.Row(person), centre, math.Sqrt(float64(len(rows))))
		simd.MultiplyAdd(all, offset, offset)
	}
	for j, s := range w.scale {
		w.ridge += (all[j] + float64(within[j])) * float64(s*s)
	}
	w.ridge *= ridgeShare / math.Sqrt(float64(x.Rows))
	w.weigh(r, r)
	var err error
	if r.Rows <= mostDirections {
		w.basis, err = thinBasis(r, w.ridge)
	} else {
		w.basis, err = squareBasis(r, w.ridge)
	}
	return w, err
}

// differences returns a row for each image but a person's first: its distance from the mean of those
// before it, scaled so that RᵀR is the within-class scatter.
func differences(x dense.Mat[float32], members [][]int) dense.Mat[float32] {
	starts := make([]int, len(members)+1)
	for person, rows := range members {
		starts[person+1] = starts[person] + len(rows) - 1
	}
	r := dense.New[float32](starts[len(members)], x.Cols)
	parallel.For(len(members), 1, 0.5*float64(x.Rows*x.Cols), func(lo, hi int) {
		mean := make([]float64, x.Cols)
		for person := lo; person < hi; person++ {
			simd.Scale(mean, x.Row(members[person][0]), 1)
			for seen, i := range members[person][1:] {
				row, n := r.Row(starts[person]+seen), float64(seen+1)
				simd.Center(row, x.Row(i), mean, math.Sqrt(n/(n+1)))
				simd.Accumulate(mean, row, 1/math.Sqrt(n*(n+1)))
			}
		}
	})
	return r
}

func meanOfRows[T simd.Float](m dense.Mat[T]) []float64 { return samples.Of("", m).Mean() }

// squares returns AAᵀ, or AᵀA under TransA.
func squares(a dense.Mat[float32], order int, mode dense.Mode) dense.Mat[float64] {
	single := dense.New[float32](order, order)
	linalg.Syrk(single, a, mode)
	single.Mirror()
	return dense.Convert[float64](single)
}

func thinBasis(r gallery.Rows, ridge float64) (dense.Mat[float32], error) {
	e, err := linalg.Syev(context.Background(), squares(r, r.Rows, 0), r.Rows, linalg.Largest)
	if err != nil {
		return gallery.Rows{}, err
	}
	mix, basis := dense.Convert[float32](e.Vectors).Transposed(), dense.New[float32](r.Rows, r.Cols)
	for i, v := range e.Values {
		v = max(v, 0) + ridge
		simd.Scale(mix.Row(i), mix.Row(i), 1/math.Sqrt(v+math.Sqrt(ridge*v)))
	}
	linalg.Gemm(basis, mix, r, 0)
	return basis, nil
}

func squareBasis(r gallery.Rows, ridge float64) (dense.Mat[float32], error) {
	u, inverse := squares(r, r.Cols, dense.TransA), dense.New[float64](r.Cols, r.Cols)
	u.AddDiagonal(ridge)
	if linalg.Potrf(u) >= 0 {
		return gallery.Rows{}, fault.New(fault.ErrNotPositiveDefinite, "the scatter within people")
	}
	inverse.AddDiagonal(math.Sqrt(ridge))
	linalg.Trsm(u, inverse, dense.TransA)
	return dense.Convert[float32](inverse), nil
}

func (w whitener) weigh(dst, x dense.Mat[float32]) {
	for i := range x.Rows {
		simd.Multiply(dst.Row(i), x.Row(i), w.scale)
	}
}

func (w whitener) apply(z, x dense.Mat[float32]) {
	var arena scratch.Arena
	defer arena.Release()
	if w.basis.Rows == half {
		weighted := dense.Borrow[float32](&arena, x.Rows, half)
		w.weigh(weighted, x)
		linalg.Gemm(z, weighted, w.basis, dense.TransB)
		return
	}
	w.weigh(z, x)
	shares := dense.Borrow[float32](&arena, x.Rows, w.basis.Rows)
	linalg.Gemm(shares, z, w.basis, dense.TransB)
	linalg.Gemm(z, shares, w.basis, dense.Subtract)
}
