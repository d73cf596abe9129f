// Package infomax unmixes signals by maximising the Infomax likelihood. It follows Picard (Ablin, Cardoso
// and Gramfort, 2018): L-BFGS on the relative gradient, preconditioned by the Hessian's 2×2 blocks.
//
// A super-Gaussian (heavy-tailed) source has the density 1/cosh y, and a sub-Gaussian one exp(−y²/2)·cosh y.
// Each source's density is chosen during the search (Lee, Girolami and Sejnowski's extended Infomax).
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
	unmixing := dense.New[float64](m, m)
	linalg.Gemm(unmixing, w, sphering, 0)
	return unmixing, nil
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

// randomRotation returns a random orthogonal matrix to start from. Symmetric data has a saddle at the identity.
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
	// momentsAt starts in float32, and moves to float64 once the line search fails in float32.
	momentsAt func(w matrix, curvature bool) *moments
	inFloat64 bool

	w             matrix
	current       *moments
	subGaussian   []bool // each source's density
	switches      []int  // how often each source's density has changed
	gradient      matrix
	lastCurvature matrix
	history       history
}

func newSearch(signals, w matrix) *search {
	m := w.Rows
	s := &search{signals: signals, w: w, subGaussian: make([]bool, m), switches: make([]int, m)}
	// With few observations for each source, the likelihood has many local maxima, and the search magnifies
	// a difference a million times or more. Float32's rounding would then choose among them.
	if s.inFloat64 = signals.Cols < 8*m; s.inFloat64 {
		s.momentsAt = momentsFunc(signals)
	} else {
		s.momentsAt = momentsFunc(dense.Convert[float32](signals))
	}
	s.current = s.momentsAt(w, true)
	return s
}

const (
	// maxSwitches stops a nearly Gaussian source from alternating between the densities for ever.
	maxSwitches = 6
	// After the first steps, the curvature changes slowly enough for several to share one measurement.
	firstSteps, curvatureInterval = 16, 4
)

// run iterates until no entry of the relative gradient exceeds the tolerance, and returns W.
func (s *search) run(ctx context.Context, settings Settings) (matrix, error) {
	for step := 0; ; step++ {
		if err := ctx.Err(); err != nil {
			return matrix{}, err
		}
		if changed := s.chooseDensities(); changed || s.gradient.Data == nil {
			s.history, s.gradient = nil, s.current.gradient(s.subGaussian)
		}
		size := simd.MaxAbs(s.gradient.Data)
		if size <= settings.Tolerance {
			return s.w, nil
		}
		if step == settings.MaxIterations || !s.advance(step < firstSteps || step%curvatureInterval == 0) {
			return matrix{}, fault.New(fault.ErrNoConvergence, "ICA's gradient is %.2g after %d steps, above the Tolerance of %.2g", size, step, settings.Tolerance)
		}
	}
}

// chooseDensities gives each source the density under which it is a stable point, and reports any change.
func (s *search) chooseDensities() (changed bool) {
	for i, subGaussian := range s.subGaussian {
		if s.current.isSubGaussian(i) != subGaussian && s.switches[i] < maxSwitches {
			s.subGaussian[i], changed = !subGaussian, true
			s.switches[i]++
		}
	}
	return changed
}

// advance takes one L-BFGS step, and reports whether it found one. If the line search fails, it retries without
// the history, and then in float64. curvature says whether to measure the curvature at the new point.
func (s *search) advance(curvature bool) bool {
	for {
		if s.current.curvature.Data != nil {
			s.lastCurvature = s.current.curvature
		}
		// Far from the optimum the loss is not convex, and the curvature deserves less trust.
		minEigenvalue := max(0.1, min(0.5, 3*simd.MaxAbs(s.gradient.Data)))
		direction := s.history.direction(s.gradient, func(g matrix) { precondition(g, s.current.hessian(s.lastCurvature, s.subGaussian), minEigenvalue) })
		switch {
		case s.lineSearch(direction, curvature):
			return true
		case s.history != nil:
			s.history = nil
		case !s.inFloat64:
			s.momentsAt, s.inFloat64 = momentsFunc(s.signals), true
			s.current = s.momentsAt(s.w, true)
			s.gradient = s.current.gradient(s.subGaussian)
		default:
			return false
		}
	}
}

// lineSearch backtracks: it moves to (I + α·direction)·W for the first of α = 1, ½, ¼… that lowers the loss,
// and reports whether one did. It overwrites direction with the step.
func (s *search) lineSearch(direction matrix, curvature bool) bool {
	m, loss := s.w.Rows, s.current.loss(s.subGaussian)
	// A long step would leave the region where the curvature holds.
	dense.Scale(direction, direction, 1/max(1, simd.MaxAbs(direction.Data)))
	for range 12 {
		w := s.w.Clone()
		linalg.Gemm(w, direction, s.w, dense.Add)
		if trial := s.momentsAt(w, curvature); trial.loss(s.subGaussian) < loss {
			gradient, change := trial.gradient(s.subGaussian), dense.New[float64](m, m)
			simd.Center(change.Data, gradient.Data, s.gradient.Data, 1)
			s.history.add(direction.Data, change.Data)
			s.w, s.current, s.gradient = w, trial, gradient
			return true
		}
		dense.Scale(direction, direction, 0.5)
	}
	return false
}

// precondition overwrites g with H⁻¹g, for the block-diagonal Hessian with blocks [hᵢⱼ 1; 1 hⱼᵢ] and hᵢᵢ + 1.
// Each 2×2 block is first shifted so that its eigenvalues are at least minEigenvalue.
func precondition(g, h matrix, minEigenvalue float64) {
	for i := range g.Rows {
		g.Row(i)[i] /= max(h.At(i, i), 0) + 1
		for j := range i {
			a, b := h.At(i, j), h.At(j, i)
			shift := max(0, minEigenvalue-(a+b-math.Sqrt((a-b)*(a-b)+4))/2)
			a, b = a+shift, b+shift
			x, y, inverse := g.At(i, j), g.At(j, i), 1/(a*b-1)
			g.Row(i)[j], g.Row(j)[i] = (b*x-y)*inverse, (a*y-x)*inverse
		}
	}
}
