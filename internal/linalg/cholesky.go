package linalg

import (
	"fmt"
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
)

// Potrf overwrites the upper triangle of A with its Cholesky factor U, where A = UᵀU, and leaves the
// lower triangle arbitrary. It returns −1, or the first pivot that is not positive. That suits a matrix
// that is definite by construction; a singular one can pass by rounding, and needs Cholesky.
func Potrf(a dense.Mat[float64]) (failed int) { return potrf(a, stepPotrf) }

func potrf(a dense.Mat[float64], s step) (failed int) {
	if a.Rows == 0 {
		return -1
	}
	return lapackFor(s, a.Rows).Potrf(a)
}

// NotDefiniteError says why Cholesky refused a matrix. Its text completes a sentence that names the matrix.
type NotDefiniteError struct {
	Order int
	// Pivot is the pivot that failed, from 0, or −1 if the condition estimate refused the matrix.
	Pivot int
	// Condition is then that estimate: ‖H⁻¹‖₂, where H is the matrix scaled to a unit diagonal.
	Condition float64
}

func (e *NotDefiniteError) Error() string {
	if e.Pivot >= 0 {
		return fmt.Sprintf("fails at pivot %d of %d", e.Pivot+1, e.Order)
	}
	return fmt.Sprintf("is singular to working precision, with a condition number of at least %.0e", e.Condition)
}

// Rank is the number of leading rows that were independent, or else one less than the order.
func (e *NotDefiniteError) Rank() int {
	if e.Pivot >= 0 {
		return e.Pivot
	}
	return e.Order - 1
}

// Cholesky is Potrf with a condition estimate. It refuses a matrix that rounding could have made
// definite, and one with a pivot that is at most tolerance times its original diagonal element.
// Neither test depends on how the rows and columns are scaled. It returns nil on success.
func Cholesky(a dense.Mat[float64], tolerance float64) *NotDefiniteError {
	return cholesky(a, tolerance, stepPotrf)
}

func cholesky(a dense.Mat[float64], tolerance float64, s step) *NotDefiniteError {
	var arena scratch.Arena
	defer arena.Release()
	n := a.Rows
	roots := scratch.Take[float64](&arena, n)
	for i := range roots {
		roots[i] = math.Sqrt(a.At(i, i))
	}
	failed, least := potrf(a, s), max(tolerance, singularBelow(n))
	for i, root := range roots {
		if kept := a.At(i, i) / root; i == failed || !(kept*kept > least) {
			return &NotDefiniteError{Order: n, Pivot: i}
		}
	}
	if condition := inverseNorm(a, roots, scratch.Take[float64](&arena, n)); !(condition*singularBelow(n) < 1) {
		return &NotDefiniteError{Order: n, Pivot: -1, Condition: condition}
	}
	return nil
}

// singularBelow bounds the least eigenvalue that rounding gives to a singular matrix of unit diagonal.
// Each element of UᵀU is off by about √n·ε at most. The pivots alone cannot reveal such a matrix: the last
// pivot is about λ/vₙ² for this eigenpair (λ, v), and vₙ can be arbitrarily small.
func singularBelow(n int) float64 { return 8 * math.Sqrt(float64(n)) * dense.Epsilon }

// inverseNorm estimates ‖H⁻¹‖₂ from below, where H = D⁻¹UᵀUD⁻¹ and D holds the roots of the diagonal of
// UᵀU. It takes three triangular solves of inverse iteration, which is ample for an eigenvalue that only
// rounding keeps from zero. LAPACK's dpocon takes ten solves or more, and depends on D. x is work space.
func inverseNorm(u dense.Mat[float64], roots, x []float64) float64 {
	// The start must not be orthogonal to a null vector of small whole numbers, as a regular pattern can be.
	for i, state := 0, uint64(1); i < len(x); i++ {
		state = state*6364136223846793005 + 1442695040888963407
		x[i] = float64(int64(state)) * 0x1p-63 * roots[i]
	}
	column := dense.Of(len(x), 1, x)
	Trsm(u, column, dense.TransA)
	Trsm(u, column, 0)
	simd.Multiply(x, x, roots)
	Normalize(x)
	simd.Multiply(x, x, roots)
	Trsm(u, column, dense.TransA)
	return simd.Dot(x, x)
}

// Potrs overwrites B with (UᵀU)⁻¹B.
func Potrs(u, b dense.Mat[float64]) {
	Trsm(u, b, dense.TransA)
	Trsm(u, b, 0)
}
