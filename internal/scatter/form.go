// Package scatter accumulates sums of outer products, for the scatter matrices and Laplacian forms of package kernels.
package scatter

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/samples"
)

// Side has the values of kernels.Side.
type Side int

// The sides.
const (
	Vector Side = iota
	Left
	Right
)

// Form is the shape of the samples that a statistic has seen, and the side that it takes them from.
// A form without rows has seen nothing yet.
type Form struct {
	Side       Side
	Rows, Cols int
}

// Order is the order of the statistic's square matrices.
func (f Form) Order() int {
	if f.Side == Left {
		return f.Rows
	}
	return f.Cols
}

// Size is the number of values in a sample.
func (f Form) Size() int { return f.Rows * f.Cols }

// Square returns an Order×Order matrix of zeros.
func (f Form) Square() dense.Mat[float64] { return dense.New[float64](f.Order(), f.Order()) }

// Check refuses an unknown side, and an order past the limit.
func (f Form) Check() error {
	if f.Side < Vector || f.Side > Right {
		return fault.New(fault.ErrSetting, "Side is %d", f.Side)
	}
	return fault.CheckOrder(f.Order(), "reduce the dimension first, by pooling or a random projection")
}

// View reads a batch that is to join a statistic of this form, and returns the form that it has.
func (f Form) View(m mat.Matrix) (samples.Matrix, Form, error) {
	x, err := samples.View("x", m)
	if err != nil {
		return x, Form{}, err
	}
	if f.Side == Vector {
		x = x.Flat()
	} else if !x.Stacked {
		return x, Form{}, fault.New(fault.ErrShape, "the left and right sides need a Stack of images, not a %T", m)
	}
	own := Form{f.Side, x.ImageRows, x.ImageCols}
	return x, own, cmp.Or(own.Check(), f.Accepts(own))
}

// Accepts refuses to mix statistics of different things.
func (f Form) Accepts(other Form) error {
	if f.Side != other.Side {
		return fault.New(fault.ErrShape, "the statistics are of different sides")
	}
	if f.Rows != 0 && f != other {
		return fault.New(fault.ErrShape, "samples of %d×%d follow samples of %d×%d", other.Rows, other.Cols, f.Rows, f.Cols)
	}
	return nil
}

// Overflows reports whether a sum of squares is infinite or NaN.
func Overflows(energy float64) bool { return !(energy <= math.MaxFloat64) }

// InShards makes a pass over n samples, which are grouped into items that cannot be split. Each thread
// gathers a range of the items into sums of its own, which are then merged. Where those sums would
// outweigh the data, there is one shard, and its products are threaded instead.
func InShards[S any](f Form, n, items int, gather func(lo, hi int, mode dense.Mode) S, merge func(into, from *S)) S {
	order := f.Order()
	parts := parallel.Parts(n, dense.Nanos[float64](order, order, n*f.Size()/order))
	sumsOutweighData := 2*parts*order*order > n*f.Size()+1<<16
	tooFewItems := items < min(n, 4*parts)
	if parts == 1 || sumsOutweighData || tooFewItems {
		return gather(0, items, 0)
	}
	shards := make([]S, parts)
	parallel.Each(parts, func(part int) {
		lo, hi := parallel.Span(items, 1, part, parts)
		shards[part] = gather(lo, hi, dense.Serial)
	})
	for step := 1; step < parts; step *= 2 { // a tree reduction, so that the merging is parallel too
		parallel.Each((parts+step-1)/(2*step), func(pair int) { merge(&shards[2*pair*step], &shards[(2*pair+1)*step]) })
	}
	return shards[0]
}
