package simd

import "math"

// SturmShifts is how many shifts SturmCounts takes.
const SturmShifts = 32

// SturmCounts sets each count to the number of eigenvalues of a symmetric tridiagonal matrix T below that shift.
// This is the Sturm sequence count of LAPACK's dlaebz: the number of negative pivots of T − shift·I,
//
//	pivotᵢ = diagonalᵢ − shift − squaresᵢ/pivotᵢ₋₁.
//
// squaresᵢ is the square of the off-diagonal element before diagonalᵢ, and the first has no effect. All must be
// positive: a zero pivot then makes the next one infinite, and needs no special case.
func SturmCounts(counts, shifts, diagonal, squares []float64) {
	active.sturmCounts(counts[:SturmShifts], shifts[:SturmShifts], diagonal, squares[:len(diagonal)])
}

func sturmCountsGo(counts, shifts, diagonal, squares []float64) {
	var pivots [SturmShifts]float64
	var negative [SturmShifts]uint64
	for s := range pivots {
		pivots[s] = math.Inf(1)
	}
	for i, d := range diagonal {
		for s, shift := range (*[SturmShifts]float64)(shifts) {
			pivots[s] = d - shift - squares[i]/pivots[s]
			negative[s] += math.Float64bits(pivots[s]) >> 63
		}
	}
	for s, count := range negative {
		counts[s] = float64(count)
	}
}

// The Secular routines serve the divide-and-conquer eigensolver. A root λ of its secular equation is held as
// origin + offset, where the origin is the nearest pole, so that δᵢ = (poleᵢ − origin) − offset has full
// relative accuracy however close the two are.

// SecularSums returns Σ weightᵢ/δᵢ over the poles below λ and over those above it, and the derivative of
// each in λ. These are ψ, φ, ψ′ and φ′ in LAPACK's dlaed4. No δᵢ may be zero.
func SecularSums(poles, weights []float64, origin, offset float64) (below, above, belowSlope, aboveSlope float64) {
	return active.secularSums(poles, weights[:len(poles)], origin, offset)
}

func secularSumsGo(poles, weights []float64, origin, offset float64) (below, above, belowSlope, aboveSlope float64) {
	for i, pole := range poles {
		r := 1 / (pole - origin - offset)
		if term := weights[i] * r; r < 0 {
			below, belowSlope = below+term, belowSlope+term*r
		} else {
			above, aboveSlope = above+term, aboveSlope+term*r
		}
	}
	return below, above, belowSlope, aboveSlope
}

// SecularVector sets dstᵢ to zᵢ/δᵢ, which is the unnormalised eigenvector for λ.
func SecularVector(dst, poles, z []float64, origin, offset float64) {
	active.secularVector(dst[:len(poles)], poles, z[:len(poles)], origin, offset)
}

func secularVectorGo(dst, poles, z []float64, origin, offset float64) {
	for i, pole := range poles {
		dst[i] = z[i] / (pole - origin - offset)
	}
}

// SecularProduct returns Π (x − λⱼ)/(x − poleⱼ), where λⱼ = originⱼ + offsetⱼ. x must not be a pole.
// LAPACK's dlaed3 recomputes z from such products, so that the eigenvectors are orthogonal.
func SecularProduct(poles, origins, offsets []float64, x float64) float64 {
	return active.secularProduct(poles, origins[:len(poles)], offsets[:len(poles)], x)
}

func secularProductGo(poles, origins, offsets []float64, x float64) float64 {
	product := 1.0
	for j, pole := range poles {
		product *= (x - origins[j] - offsets[j]) / (x - pole)
	}
	return product
}
