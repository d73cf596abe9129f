package infomax

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// moments are averages over the observations of y = W·x and t = tanh y. They serve both densities.
type moments struct {
	logCosh, tanh2 []float64 // E[log cosh yᵢ] and E[tᵢ²]
	cross          matrix    // E[tᵢyⱼ]
	curvature      matrix    // E[tᵢ²yⱼ²], if asked for
	covariance     matrix    // E[yᵢyⱼ]
	logDet         float64
}

// momentsFunc returns a function that computes the moments at W in one pass over the sphered signals x,
// a block of columns at a time.
func momentsFunc[T simd.Float](x dense.Mat[T]) func(w matrix, curvature bool) *moments {
	m, weight := x.Rows, 1/float64(x.Cols)
	width := min(x.Cols, max(256, min(768, (64<<10)/m/64*64))) // so that y and t stay in cache
	return func(w matrix, curvature bool) *moments {
		rounded := dense.Convert[T](w)
		partials := make([]*moments, parallel.Parts(x.Cols/64, dense.Nanos[T](m, 2*m, x.Cols)))
		parallel.Each(len(partials), func(part int) {
			var arena scratch.Arena
			defer arena.Release()
			s := &moments{logCosh: make([]float64, m), tanh2: make([]float64, m), cross: dense.New[float64](m, m)}
			if partials[part] = s; curvature {
				s.curvature = dense.New[float64](m, m)
			}
			y, t, product := dense.Borrow[T](&arena, m, width), dense.Borrow[T](&arena, m, width), dense.Borrow[T](&arena, m, m)
			work := scratch.Take[T](&arena, simd.TanhWork)
			for lo, hi := parallel.Span(x.Cols, 16, part, len(partials)); lo < hi; lo += width {
				y, t := y.ColRange(0, min(width, hi-lo)), t.ColRange(0, min(width, hi-lo))
				linalg.Gemm(y, rounded, x.ColRange(lo, lo+y.Cols), dense.Serial)
				for i := range m {
					s.logCosh[i] += weight * simd.Tanh(t.Row(i), y.Row(i), work)
					s.tanh2[i] += weight * float64(simd.Dot(t.Row(i), t.Row(i)))
				}
				linalg.Gemm(product, t, y, dense.TransB|dense.Serial)
				if dense.Accumulate(s.cross, product, weight); !curvature {
					continue
				}
				for i := range m {
					simd.Multiply(t.Row(i), t.Row(i), t.Row(i))
					simd.Multiply(y.Row(i), y.Row(i), y.Row(i))
				}
				linalg.Gemm(product, t, y, dense.TransB|dense.Serial)
				dense.Accumulate(s.curvature, product, weight)
			}
		})
		sum := partials[0]
		for _, s := range partials[1:] {
			simd.Accumulate(sum.logCosh, s.logCosh, 1)
			simd.Accumulate(sum.tanh2, s.tanh2, 1)
			dense.Accumulate(sum.cross, s.cross, 1)
			dense.Accumulate(sum.curvature, s.curvature, 1)
		}
		// The rest must describe the very W that the pass used, or the loss would carry its rounding.
		sum.setCovariance(dense.Convert[float64](rounded))
		return sum
	}
}

// setCovariance sets the covariance and log|det W|. The signals are sphered, so the covariance is WWᵀ.
func (s *moments) setCovariance(w matrix) {
	s.covariance = dense.New[float64](w.Rows, w.Rows)
	linalg.Gemm(s.covariance, w, w, dense.TransB)
	u := s.covariance.Clone()
	if linalg.Potrf(u) >= 0 {
		s.logDet = math.Inf(-1)
		return
	}
	for i := range u.Rows {
		s.logDet += math.Log(u.At(i, i))
	}
}

// loss is the negative log-likelihood, but for a constant.
func (s *moments) loss(subGaussian []bool) float64 {
	loss := -s.logDet
	for i, term := range s.logCosh {
		if subGaussian[i] {
			term = s.covariance.At(i, i)/2 - term
		}
		loss += term
	}
	return loss
}

// isSubGaussian is extended Infomax's stability test, E[1 − t²]·E[y²] < E[t·y]. The two sides are equal for a
// Gaussian of any variance.
func (s *moments) isSubGaussian(i int) bool {
	return (1-s.tanh2[i])*s.covariance.At(i, i) < s.cross.At(i, i)
}

// gradient is E[ψ(y)yᵀ] − I, where ψ is t for a super-Gaussian source and y − t for a sub-Gaussian one.
func (s *moments) gradient(subGaussian []bool) matrix {
	g := s.cross.Clone()
	for i := range g.Rows {
		if subGaussian[i] {
			simd.Center(g.Row(i), s.covariance.Row(i), s.cross.Row(i), 1)
		}
	}
	g.AddDiagonal(-1)
	return g
}

// sparseSourceVariance is the variance past which a source counts as a few spikes.
// It was chosen on the digits data set.
const sparseSourceVariance = 20

// hessian is E[ψ′(yᵢ)yⱼ²], from a recent curvature.
func (s *moments) hessian(curvature matrix, subGaussian []bool) matrix {
	h, variances := curvature.Clone(), make([]float64, curvature.Rows)
	for i := range variances {
		variances[i] = s.covariance.At(i, i)
	}
	for i := range h.Rows {
		if !subGaussian[i] {
			simd.Center(h.Row(i), variances, curvature.Row(i), 1)
		}
	}
	// A source that is a few spikes grows large. Where tanh is flat at its spikes the curvature looks small,
	// but a short step leaves that region, so the curvature is held near what independence would give.
	for j, variance := range variances {
		for i := 0; variance > sparseSourceVariance && i < h.Rows; i++ {
			if !subGaussian[i] && i != j {
				h.Row(i)[j] = max(h.At(i, j), 0.25*(1-s.tanh2[i])*variance)
			}
		}
	}
	return h
}
