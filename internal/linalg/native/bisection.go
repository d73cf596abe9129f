package native

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// bisectionPairs finds the len(values) largest eigenpairs of a symmetric tridiagonal matrix whose norm is near 1:
// the values by Sturm counts, as LAPACK's dstebz does, and each vector from a twisted factorisation, as dlar1v
// does. It reports false if the vectors fail its checks of orthogonality and residual, as for clustered values.
func bisectionPairs(values []float64, vectors matrix, diagonal, offDiag []float64) bool {
	var arena scratch.Arena
	defer arena.Release()
	n, k := len(diagonal), len(values)
	t := tridiagonal{diagonal, offDiag[:n-1], scratch.Take[float64](&arena, n)}
	var norm, before float64
	for i, d := range diagonal {
		var after float64
		if i < n-1 {
			after = math.Abs(offDiag[i])
		}
		// A floor under the squares keeps a zero pivot from giving 0/0.
		t.squares[i] = max(before*before, 1e-100)
		norm = max(norm, math.Abs(d)+before+after) // Gershgorin's bound
		before = after
	}
	if norm < 1e-10 {
		return false
	}
	rows := dense.Borrow[float64](&arena, k, n)
	parallel.For(k, 8, 15*float64(k*n), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		for first := lo; first < hi; first += simd.SturmShifts {
			t.multisect(values[first:min(first+simd.SturmShifts, hi)], first, norm)
		}
		work := scratch.Take[float64](&arena, 2*n)
		for j := lo; j < hi; j++ {
			t.twistedVector(rows.Row(j), values[j], work)
		}
	})
	// Two vectors overlap by about ε·norm over the gap between their values. Gram–Schmidt removes that,
	// which changes a residual by about ε·norm.
	for j := range k {
		row := rows.Row(j)
		for i := j - 1; i >= 0 && values[i]-values[j] < 0.1*norm; i-- {
			simd.Accumulate(row, rows.Row(i), -simd.Dot(row, rows.Row(i)))
		}
		length := math.Sqrt(simd.Dot(row, row))
		simd.Scale(row, row, 1/length)
		if !(length > 0.9 && t.residual(row, values[j]) <= 8*dense.Epsilon*norm) {
			return false
		}
	}
	dense.Transpose(vectors, rows)
	return true
}

type tridiagonal struct {
	diagonal, offDiag []float64
	squares           []float64 // of the off-diagonal element before each diagonal one
}

// multisect finds the eigenvalues of ranks first, first+1, …, where the largest has rank 0. It is bisection that
// cuts every value's interval at as many points in each pass as the vector lanes allow.
func (t tridiagonal) multisect(values []float64, first int, norm float64) {
	var work scratch.Arena
	defer work.Release()
	shifts, below := scratch.Zeros[float64](&work, simd.SturmShifts), scratch.Take[float64](&work, simd.SturmShifts)
	points := simd.SturmShifts / len(values)
	for j := range values {
		values[j] = -1.01 * norm // the lower end of its interval
	}
	width := 2.02 * norm
	for width > dense.Epsilon*norm/8 {
		width /= float64(points + 1)
		for j, low := range values {
			for p := range points {
				shifts[j*points+p] = low + float64(p+1)*width
			}
		}
		simd.SturmCounts(below, shifts, t.diagonal, t.squares)
		for j := range values {
			smaller, passed := float64(len(t.diagonal)-1-first-j), 0
			for _, count := range below[j*points:][:points] {
				if count <= smaller {
					passed++
				}
			}
			values[j] += float64(passed) * width
		}
	}
	for j := 1; j < len(values); j++ {
		values[j] = min(values[j], values[j-1])
	}
}

// twistedVector sets z to the unit eigenvector of a value. It factors T − λI from both ends, and starts at
// the row where the two factorisations leave the least pivot, which is where the vector is large.
func (t tridiagonal) twistedVector(z []float64, value float64, work []float64) {
	n := len(z)
	down, up := work[:n], work[n:2*n]
	nonzero := func(pivot float64) float64 {
		if math.Abs(pivot) < 1e-40 {
			return 1e-40
		}
		return pivot
	}
	top, bottom := nonzero(t.diagonal[0]-value), nonzero(t.diagonal[n-1]-value)
	down[0], up[n-1] = top, bottom
	for i, j := 1, n-2; i < n; i, j = i+1, j-1 {
		top, bottom = nonzero(t.diagonal[i]-value-t.squares[i]/top), nonzero(t.diagonal[j]-value-t.squares[j+1]/bottom)
		down[i], up[j] = top, bottom
	}
	twist, least := 0, math.Inf(1)
	for i, d := range t.diagonal {
		if pivot := math.Abs(down[i] + up[i] - (d - value)); pivot < least {
			twist, least = i, pivot
		}
	}
	z[twist] = 1
	for i, x := twist-1, 1.0; i >= 0; i-- {
		x = flushToZero(x * (-t.offDiag[i] / down[i]))
		z[i] = x
	}
	for i, x := twist+1, 1.0; i < n; i++ {
		x = flushToZero(x * (-t.offDiag[i-1] / up[i]))
		z[i] = x
	}
	simd.Scale(z, z, 1/math.Sqrt(simd.Dot(z, z)))
}

// flushToZero keeps a vector's vanishing tail clear of subnormal numbers, which are slow.
func flushToZero(x float64) float64 {
	if math.Abs(x) < 1e-100 {
		return 0
	}
	return x
}

// residual is ‖Tz − λz‖.
func (t tridiagonal) residual(z []float64, value float64) float64 {
	var sum, before float64
	for i, e := range t.offDiag {
		r := before + (t.diagonal[i]-value)*z[i] + e*z[i+1]
		sum, before = sum+r*r, e*z[i]
	}
	last := len(z) - 1
	r := before + (t.diagonal[last]-value)*z[last]
	return math.Sqrt(sum + r*r)
}
