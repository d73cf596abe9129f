// Package randproj reduces dimension by a random matrix: y = R·x/√k, for x of d values and R of k×d.
// By the Johnson–Lindenstrauss lemma, distances are preserved, with high probability, to within a factor that
// depends only on k and the number of points. [MinDimension] chooses k, [New] draws R, and
// [Projection.Transform] applies it.
//
// The discrete kinds are stored packed, and never as a whole dense matrix. They are applied by table
// lookups and additions, or by OpenBLAS on one expanded block at a time.
// The same kind, sizes and seed give the same matrix on every back end, processor and release.
//
// Errors and conventions are those of package [github.com/facekern/facekern/kernels].
package randproj

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
)

// Kind is the distribution of the entries of R. Each has mean 0 and variance 1.
type Kind int

const (
	// Signs is ±1 with equal probability, in about a bit for each entry.
	Signs Kind = iota
	// Ternary is Achlioptas's √3·{+1, 0, −1} with probabilities ⅙, ⅔, ⅙, in under two bits for each entry.
	Ternary
	// VerySparse is Li's √s·{+1, 0, −1}, with one entry in s = √d not zero. It is the fastest, but needs
	// data whose energy is spread over many values.
	VerySparse
	// Gaussian is N(0, 1), rounded to float32.
	Gaussian
)

// String returns "signs", "ternary", "very-sparse" or "gaussian".
func (k Kind) String() string {
	if k < Signs || k > Gaussian {
		return fmt.Sprintf("Kind(%d)", int(k))
	}
	return [...]string{"signs", "ternary", "very-sparse", "gaussian"}[k]
}

// Projection is one random matrix. It is safe for concurrent use.
type Projection struct {
	spec    spec
	entries entries
}

var errUninitialized = fault.New(fault.ErrEmpty, "the projection was not made by New")

// spec is all that defines a projection, and all that is stored of it.
type spec struct {
	Kind    Kind
	In, Out int
	Seed    uint64
}

// entries is R/√k in some storage.
type entries interface {
	apply(dst dense.Mat[float64], x *samples.Matrix)
	applySparse(dst dense.Mat[float64], x dense.Sparse)
	// expand writes the matrix to dst, which is k×d and zero on entry.
	expand(dst dense.Mat[float64])
}

// nonzeroMagnitude returns √(s/k), the magnitude of the non-zero entries of R/√k when their density is 1/s.
func nonzeroMagnitude(s float64, k int) float64 { return math.Sqrt(s / float64(k)) }

// maxOut keeps an output's index within the packed forms.
const maxOut = 1 << 22

// New draws the projection from d values to k. Errors are ErrSetting and ErrTooLarge.
func New(kind Kind, d, k int, seed uint64) (*Projection, error) {
	if kind < Signs || kind > Gaussian {
		return nil, fault.New(fault.ErrSetting, "the kind is %v", kind)
	}
	if d < 1 || k < 1 || k > maxOut {
		return nil, fault.New(fault.ErrSetting, "a projection from %d values to %d; both must be positive, and the second at most %d", d, k, maxOut)
	}
	entryBytes := [...]float64{Signs: 4.0 / 30, Ternary: 4.0 / 18, VerySparse: 4/math.Sqrt(float64(d)) + 1e-3, Gaussian: 4}[kind]
	if err := fault.CheckBytes(entryBytes*float64(d)*float64(k+64), "the projection", "choose a sparser kind or fewer outputs"); err != nil {
		return nil, err
	}
	p := &Projection{spec: spec{kind, d, k, seed}}
	switch kind {
	case Gaussian:
		p.entries = drawGaussian(p.spec)
	case VerySparse:
		p.entries = drawVerySparse(p.spec)
	default:
		p.entries = drawCoded(p.spec)
	}
	return p, nil
}

// MinDimension returns the Johnson–Lindenstrauss bound ⌈(4+2β)·ln n/(ε²/2 − ε³/3)⌉: with that many
// outputs, every squared distance among n points stays within 1±ε, except with probability n^−β.
// The error is ErrSetting, unless n ≥ 2, 0 < ε < 1 and β ≥ 0.
func MinDimension(n int, epsilon, beta float64) (int, error) {
	k := math.Ceil((4 + 2*beta) * math.Log(float64(n)) / (epsilon * epsilon * (0.5 - epsilon/3)))
	if usable := n >= 2 && epsilon > 0 && epsilon < 1 && beta >= 0 && k < math.MaxInt; !usable {
		return 0, fault.New(fault.ErrSetting, "no usable bound for n = %d, ε = %v, β = %v", n, epsilon, beta)
	}
	return int(k), nil
}

// Kind returns the distribution of the entries.
func (p *Projection) Kind() Kind { return p.spec.Kind }

// Seed returns the seed that the entries were drawn from.
func (p *Projection) Seed() uint64 { return p.spec.Seed }

// Dims returns d and k.
func (p *Projection) Dims() (in, out int) { return p.spec.In, p.spec.Out }

// Matrix returns R/√k as a new k×d matrix, for inspection. It takes 8·k·d bytes.
func (p *Projection) Matrix() *mat.Dense {
	r := dense.New[float64](p.spec.Out, p.spec.In)
	if p.entries != nil {
		p.entries.expand(r)
	}
	return samples.Dense(r)
}

// Transform projects each row of the n×d matrix x, and returns n×k. It computes in the precision of x,
// so float32 data is about twice as fast. A sparse x, such as a kernels.CSR, costs only its non-zeros.
//
// Errors are ErrEmpty, ErrShape, ErrNotFinite and ErrTooLarge.
func (p *Projection) Transform(x mat.Matrix) (*mat.Dense, error) {
	return samples.Fresh(p.TransformTo, x)
}

// TransformTo is Transform into dst, which is n×k or empty. After an error, its contents are arbitrary.
func (p *Projection) TransformTo(dst *mat.Dense, x mat.Matrix) error {
	if p == nil || p.entries == nil {
		return errUninitialized
	}
	in, err := samples.ViewWidth("x", x, p.spec.In)
	if err != nil {
		return err
	}
	out, err := samples.Output(dst, in, p.spec.Out)
	if err != nil {
		return err
	}
	// If the context can be cancelled, check it after about every 10¹⁰ multiply-adds.
	step := in.Rows
	if in.Context().Done() != nil {
		step = dense.RoundUp(1+int(1e10/simd.Slowdown()/float64(in.Cols)/float64(out.Cols)), 32)
	}
	for lo := 0; lo < in.Rows && in.Err() == nil; lo += step {
		x := in.RowRange(lo, min(lo+step, in.Rows))
		if s, ok := x.Sparse(); ok {
			p.entries.applySparse(out.RowRange(lo, lo+x.Rows), s)
		} else {
			p.entries.apply(out.RowRange(lo, lo+x.Rows), &x)
		}
	}
	if in.Err() != nil || !samples.Finite(out) {
		return in.NonFiniteError()
	}
	return nil
}
