// Package infomax unmixes signals by maximising the Infomax likelihood. It follows Picard (Ablin, Cardoso
// and Gramfort, 2018): L-BFGS on the relative gradient, preconditioned by the Hessian's 2×2 blocks.
//
// A source with heavy tails has the density 1/cosh y, and one with light tails exp(−y²/2)·cosh y.
// Which is which is decided on the way (Lee, Girolami and Sejnowski's extended Infomax).
package infomax

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/simd"
)

type matrix = dense.Mat[float64]

// Settings says where to start and when to stop.
type Settings struct {
	Tolerance     float64
	MaxIterations int
	Seed          uint64
}

// Unmix returns the W that makes the rows of W·(signals less their means) independent, each of unit
// variance. It overwrites signals.
func Unmix(ctx context.Context, signals matrix, s Settings) (matrix, error) {
	m := signals.Rows
	sphering, err := sphere(signals)
	if err != nil {
		return matrix{}, err
	}
	start, err := randomRotation(m, s.Seed)
	if err != nil {
		return matrix{}, err
	}
	w, err := newSearch(signals, start).run(ctx, s)
	if err != nil {
		return matrix{}, err
	}
	for i := range m {
		linalg.Normalize(w.Row(i))
	}
	whole := dense.New[float64](m, m)
	linalg.Gemm(whole, w, sphering, 0)
	return whole, nil
}

// sphere centres the rows of x and makes their covariance the identity. It returns the matrix that does so.
func sphere(x matrix) (matrix, error) {
	m := x.Rows
	for i := range m {
		floats.AddConst(-floats.Sum(x.Row(i))/float64(x.Cols), x.Row(i))
	}
	u, sphering := dense.New[float64](m, m), dense.New[float64](m, m)
	linalg.Syrk(u, x, 0)
	dense.Scale(u, u, 1/float64(x.Cols))
	if err := linalg.Cholesky(u, 1e-10); err != nil {
		return matrix{}, fault.New(fault.ErrComponents, "%d asked for, but only %d are left once each signal is centred", m, err.Rank())
	}
	sphering.AddDiagonal(1)
	linalg.Trsm(u, sphering, dense.TransA)
	linalg.Trsm(u, x, dense.TransA)
	return sphering, nil
}

// randomRotation avoids the saddle that symmetric data puts at the identity.
func randomRotation(m int, seed uint64) (matrix, error) {
	rng, a := rand.New(rand.NewPCG(seed, 0)), dense.New[float64](m, m)
	for i := range a.Data {
		a.Data[i] = rng.Float64() - 0.5
	}
	e, err := linalg.Syev(context.Background(), a, m, linalg.Largest)
	if err != nil {
		return matrix{}, err
	}
	rows := e.Vectors.Transposed()
	linalg.Orient(rows)
	return rows, nil
}

// search is the state of the minimisation.
type search struct {
	signals matrix
	// measure starts in float32, and moves to float64 once that cannot see any further descent.
	measure func(w matrix, curvature bool) *moments
	precise bool

	w        matrix
	at       *moments
	light    []bool // which sources are taken to have light tails
	changes  []int
	gradient matrix
	blocks   matrix
	history  history
}

func newSearch(signals, w matrix) *search {
	m := w.Rows
	s := &search{signals: signals, w: w, light: make([]bool, m), changes: make([]int, m)}
	// With few observations for each source, the likelihood has many local maxima, and the search magnifies
	// a difference a million times or more. Float32's rounding would then choose among them.
	if s.precise = signals.Cols < 8*m; s.precise {
		s.measure = measurer(signals)
	} else {
		s.measure = measurer(dense.Convert[float32](signals))
	}
	s.at = s.measure(w, true)
	return s
}

const (
	// maxChanges ends the dithering of a source that is as good as Gaussian.
	maxChanges = 6
	// After the first steps, the curvature changes slowly enough for several to share one measurement.
	firstSteps, refresh = 16, 4
)

func (s *search) run(ctx context.Context, settings Settings) (matrix, error) {
	for step := 0; ; step++ {
		if err := ctx.Err(); err != nil {
			return matrix{}, err
		}
		if changed := s.classify(); changed || s.gradient.Data == nil {
			s.history, s.gradient = nil, s.at.gradient(s.light)
		}
		size := simd.MaxAbs(s.gradient.Data)
		if size <= settings.Tolerance {
			return s.w, nil
		}
		if step == settings.MaxIterations || !s.advance(step < firstSteps || step%refresh == 0) {
			return matrix{}, fault.New(fault.ErrNoConvergence, "ICA's gradient is %.2g after %d steps, above the Tolerance of %.2g", size, step, settings.Tolerance)
		}
	}
}

// classify gives each source the density under which it is a stable point, and reports any change.
func (s *search) classify() (changed bool) {
	for i, light := range s.light {
		if s.at.lightTailed(i) != light && s.changes[i] < maxChanges {
			s.light[i], changed = !light, true
			s.changes[i]++
		}
	}
	return changed
}

// advance takes one step, and reports whether any could be found.
func (s *search) advance(curvature bool) bool {
	for {
		if s.at.curvature.Data != nil {
			s.blocks = s.at.curvature
		}
		// Far from the optimum the loss is not convex, and the curvature deserves less trust.
		least := max(0.1, min(0.5, 3*simd.MaxAbs(s.gradient.Data)))
		direction := s.history.direction(s.gradient, func(g matrix) { precondition(g, s.at.hessian(s.blocks, s.light), least) })
		switch {
		case s.follow(direction, curvature):
			return true
		case s.history != nil:
			s.history = nil
		case !s.precise:
			s.measure, s.precise = measurer(s.signals), true
			s.at = s.measure(s.w, true)
			s.gradient = s.at.gradient(s.light)
		default:
			return false
		}
	}
}

// follow moves to (I + α·direction)·W for the first of α = 1, ½, ¼… that lowers the loss.
func (s *search) follow(direction matrix, curvature bool) bool {
	m, loss := s.w.Rows, s.at.loss(s.light)
	// A long step would leave the region where the curvature holds.
	dense.Scale(direction, direction, 1/max(1, simd.MaxAbs(direction.Data)))
	for range 12 {
		w := s.w.Clone()
		linalg.Gemm(w, direction, s.w, dense.Add)
		if at := s.measure(w, curvature); at.loss(s.light) < loss {
			gradient, change := at.gradient(s.light), dense.New[float64](m, m)
			simd.Center(change.Data, gradient.Data, s.gradient.Data, 1)
			s.history.remember(direction.Data, change.Data)
			s.w, s.at, s.gradient = w, at, gradient
			return true
		}
		dense.Scale(direction, direction, 0.5)
	}
	return false
}

// precondition divides g by the Hessian, whose only blocks are [hᵢⱼ 1; 1 hⱼᵢ] and hᵢᵢ + 1. Each block is
// first shifted until its eigenvalues reach least.
func precondition(g, h matrix, least float64) {
	for i := range g.Rows {
		g.Row(i)[i] /= max(h.At(i, i), 0) + 1
		for j := range i {
			a, b := h.At(i, j), h.At(j, i)
			shift := max(0, least-(a+b-math.Sqrt((a-b)*(a-b)+4))/2)
			a, b = a+shift, b+shift
			x, y, inverse := g.At(i, j), g.At(j, i), 1/(a*b-1)
			g.Row(i)[j], g.Row(j)[i] = (b*x-y)*inverse, (a*y-x)*inverse
		}
	}
}
