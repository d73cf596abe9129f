package kernels

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
)

// Side says how a sample enters a scatter matrix or a Laplacian form.
type Side int

const (
	// Vector takes each sample as one vector x of d values, and sums xxᵀ, which is d×d.
	Vector Side = iota
	// Left takes the m×n images X of a Stack and sums XXᵀ, which is m×m. It leads to features AᵀX.
	Left
	// Right takes the m×n images X of a Stack and sums XᵀX, which is n×n. It leads to features XB.
	Right
)

// form is the shape of the samples that a statistic has seen, and the side that it takes them from.
type form struct {
	Side       Side
	Rows, Cols int
}

func (f form) order() int {
	if f.Side == Left {
		return f.Rows
	}
	return f.Cols
}

func (f form) size() int { return f.Rows * f.Cols }

func (f form) square() dense.Mat[float64] { return dense.New[float64](f.order(), f.order()) }

func (f form) check() error {
	if f.Side < Vector || f.Side > Right {
		return fault.New(ErrSetting, "Side is %d", f.Side)
	}
	return fault.CheckOrder(f.order(), "reduce the dimension first, by pooling or a random projection")
}

// view reads a batch that is to join a statistic of this form, and returns the form that it has.
func (f form) view(m mat.Matrix) (samples.Matrix, form, error) {
	x, err := samples.View("x", m)
	if err != nil {
		return x, form{}, err
	}
	if _, ok := m.(*Stack); f.Side == Vector {
		x = x.Flat()
	} else if !ok {
		return x, form{}, fault.New(ErrShape, "the left and right sides need a Stack of images, not a %T", m)
	}
	own := form{f.Side, x.ImageRows, x.ImageCols}
	return x, own, cmp.Or(own.check(), f.accepts(own))
}

// accepts refuses to mix statistics of different things. A form without rows has seen nothing yet.
func (f form) accepts(other form) error {
	if f.Side != other.Side {
		return fault.New(ErrShape, "the statistics are of different sides")
	}
	if f.Rows != 0 && f != other {
		return fault.New(ErrShape, "samples of %d×%d follow samples of %d×%d", other.Rows, other.Cols, f.Rows, f.Cols)
	}
	return nil
}

// overflows also holds for NaN.
func overflows(energy float64) bool { return !(energy <= math.MaxFloat64) }

var errMergeOverflows = fault.New(ErrNotFinite, "the merged sums overflow; scale the data down")

// shares returns into how many parts to split a pass over n samples, each with sums of its own, and the
// mode of their products. Where those sums would outweigh the data, the products are threaded instead.
func (f form) shares(n int) (parts int, mode dense.Mode) {
	parts = parallel.Parts(n, dense.Nanos[float64](f.order(), f.order(), n*f.size()/f.order()))
	if parts == 1 || 2*parts*f.order()*f.order() > n*f.size()+1<<16 {
		return 1, 0
	}
	return parts, dense.Serial
}

// outerSum adds products of samples to the upper triangle of a total, several at a time where one
// alone would make a thin product.
type outerSum struct {
	form
	total   dense.Mat[float64]
	mode    dense.Mode
	a, b    dense.Mat[float64] // samples one under another; b is a itself in a sum of squares
	squares bool
	rows    int // in use
}

func newOuterSum(arena *scratch.Arena, f form, total dense.Mat[float64], mode dense.Mode, squares bool) *outerSum {
	rows := f.Rows
	if f.Side != Left {
		rows = dense.RoundUp(256, f.Rows)
	}
	s := &outerSum{form: f, total: total, squares: squares, mode: mode | dense.Add | dense.Upper}
	s.a = dense.Of(rows, f.Cols, scratch.Take[float64](arena, rows*f.Cols))
	if s.b = s.a; !squares {
		s.b.Data = scratch.Take[float64](arena, rows*f.Cols)
	}
	return s
}

// next returns the two factors of the next term, for the caller to fill.
func (s *outerSum) next() (a, b []float64) {
	if s.rows == s.a.Rows {
		s.flush()
	}
	at := s.rows * s.Cols
	s.rows += s.Rows
	return s.a.Data[at:][:s.size()], s.b.Data[at:][:s.size()]
}

func (s *outerSum) flush() {
	if s.rows == 0 {
		return
	}
	mode := s.mode | dense.TransA
	if s.Side == Left {
		mode = s.mode | dense.TransB
	}
	if a := s.a.RowRange(0, s.rows); s.squares {
		linalg.Syrk(s.total, a, mode)
	} else {
		linalg.Gemm(s.total, a, s.b.RowRange(0, s.rows), mode)
	}
	s.rows = 0
}

// symmetric publishes a total that nothing else refers to.
func symmetric(total dense.Mat[float64]) *mat.SymDense {
	if total.Rows == 0 {
		return &mat.SymDense{}
	}
	total.Mirror()
	return samples.Symmetric(total)
}

// stored returns the elements of a total, without the arbitrary ones below the diagonal.
func stored(total dense.Mat[float64]) []float64 {
	return symmetric(total.Clone()).RawSymmetric().Data
}
