package gallery

import (
	"math"
	"slices"
)

// NormalTail returns the point that a standard normal variable passes with the given probability.
func NormalTail(probability float64) float64 {
	return math.Sqrt2 * math.Erfcinv(2*max(probability, 1e-15))
}

// UpperQuantile returns the least of the scores that no more than the given share of them exceed.
func UpperQuantile(scores []float64, share float64) float64 {
	sorted := slices.Sorted(slices.Values(scores))
	return sorted[max(0, len(sorted)-1-int(share*float64(len(sorted))))]
}
