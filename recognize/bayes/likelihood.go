package bayes

import "math"

// gaussian is a normal distribution over the bins of one feature.
type gaussian struct{ mean, invStdDev float64 }

const (
	minLikelihood = 1e-75
	// The whole tail beyond tailEnd standard deviations holds less than minLikelihood.
	tailEnd = 18.5
	// A bin whose z² is under this is above minLikelihood, even as the narrowest of 2³¹.
	maxSeriesZ2 = 300
	// Under this bound on h²(z² + 6), the first term that binOverDensity drops is below 10⁻¹⁶.
	seriesLimit = 0.27
)

// logLikelihood sums the logarithms of the probabilities of the bins. Each is split as factor·exp(power),
// and factors are multiplied until they near underflow, so most terms need no erfc, exp or log.
func logLikelihood(bins []float64, gaussians []gaussian) float64 {
	power, product := 0.0, 1.0
	for j, b := range gaussians[:len(bins)] {
		z, h := (bins[j]-b.mean)*b.invStdDev, b.invStdDev/2
		zz, hh := z*z, h*h
		if zz < maxSeriesZ2 && hh*(zz+6) < seriesLimit {
			power -= zz / 2
			product *= h * (math.Sqrt2 / math.SqrtPi) * binOverDensity(zz*hh, hh)
		} else {
			product *= binProbability(math.Abs(z), h)
		}
		if product < 1e-200 {
			power, product = power+math.Log(product), 1
		}
	}
	return power + math.Log(product)
}

// binOverDensity is the mean of the normal density φ over z±h, divided by φ(z), for u = z²h² and v = h².
// It is Σ He₂ₖ(z)·h²ᵏ/(2k+1)!, and the Hermite polynomials follow their recurrence.
func binOverDensity(u, v float64) float64 {
	vv := v * v
	t1 := u - v
	t2 := (u-5*v)*t1 - 2*vv
	t3 := (u-9*v)*t2 - 12*vv*t1
	t4 := (u-13*v)*t3 - 30*vv*t2
	t5 := (u-17*v)*t4 - 56*vv*t3
	t6 := (u-21*v)*t5 - 90*vv*t4
	return 1 + t1*(1.0/6) + t2*(1.0/120) + t3*(1.0/5040) + t4*(1.0/362880) + t5*(1.0/39916800) + t6*(1.0/6227020800)
}

// binProbability is the normal probability of z±h, for z ≥ 0, and at least minLikelihood.
func binProbability(z, h float64) float64 {
	if z-h > tailEnd {
		return minLikelihood
	}
	return max(minLikelihood, (math.Erfc((z-h)/math.Sqrt2)-math.Erfc((z+h)/math.Sqrt2))/2)
}
