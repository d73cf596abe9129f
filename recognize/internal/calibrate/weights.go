package calibrate

import (
	"math"
	"slices"

	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

// leastToCompare is the fewest people among whom an outlier shows. With fewer, each is treated as one.
const leastToCompare = 4

// outlierWeights returns, for each person, how sure it is that their images are unlike the others', from 0 to 1.
// The limits lie between what ORL, Yale, Yale B, Caltech, LFW and generated faces give within a set and across two.
func outlierWeights(g gallery.Gallery, standard bool) []float64 {
	weights := slices.Repeat([]float64{1}, len(g.Members))
	if len(weights) < leastToCompare {
		return weights
	}
	means := g.Means().Rows
	angles, apart := fromTheOthers(means)
	angleScores := robustScores(angles, 0.07)
	if !standard { // a dim camera brings faces closer together, and a contrasty one takes them apart
		inverses := make([]float64, len(apart))
		for person, length := range apart {
			inverses[person] = 1 / max(length, 1e-100)
		}
		long, short := robustScores(apart, 0.14), robustScores(inverses, 0.14)
		for person := range weights {
			weights[person] = ramp(max(angleScores[person], long[person], short[person]), 3, 4)
		}
		return weights
	}

	// Standard features are offsets from the mean face, so what a camera adds shows as a cosine among its people.
	const leastCosine, usualVariance = 0.2, 55
	usualCosine := max(math.Cos(median(angles)), leastCosine)
	for person, noise := range noiseOfMeans(g, means, usualVariance) {
		own := math.Sqrt(max(0, apart[person]*apart[person]-noise)) - 2/float64(len(g.Members[person])) // few images tell it roughly
		weights[person] = max(ramp(math.Cos(angles[person])/usualCosine, 0.4, 0.22), ramp(own, 9.7, 10.2), ramp(angleScores[person], 4, 5))
	}
	return weights
}

// ramp is 0 up to where x reaches from, and rises linearly to 1 at to.
func ramp(x, from, to float64) float64 { return max(0, min(1, (x-from)/(to-from))) }

// fromTheOthers returns the angle between each row and the mean direction of the other rows, and the length of the
// row's part that is orthogonal to that direction.
func fromTheOthers(rows gallery.Rows) (angles, apart []float64) {
	total, own, others := make([]float64, rows.Cols), make([]float64, rows.Cols), make([]float64, rows.Cols)
	direction := func(i int) []float64 {
		simd.Scale(own, rows.Row(i), 1)
		linalg.Normalize(own)
		return own
	}
	for i := range rows.Rows {
		simd.Accumulate(total, direction(i), 1)
	}
	for i := range rows.Rows {
		simd.Center(others, total, direction(i), 1)
		linalg.Normalize(others)
		angle := math.Acos(max(-1, min(1, simd.Dot(own, others))))
		angles, apart = append(angles, angle), append(apart, math.Sin(angle)*math.Sqrt(gallery.SquaredLength(rows.Row(i))))
	}
	return angles, apart
}

// noiseOfMeans returns what the variation among each person's n images adds to the squared length of their mean:
// their variance over n. A person with one image gets the median variance of the others, or else the given one.
func noiseOfMeans(g gallery.Gallery, means gallery.Rows, usual float64) []float64 {
	noise := make([]float64, len(g.Members))
	var variances []float64
	for person, rows := range g.Members {
		if n := float64(len(rows)); n > 1 {
			sample := gallery.Spaced(rows, mostImages)
			for _, row := range sample {
				noise[person] += gallery.SquaredDistance(g.Rows.Row(row), means.Row(person)) / float64(len(sample)) / (n - 1)
			}
			variances = append(variances, n*noise[person])
		}
	}
	if variances != nil {
		usual = median(variances)
	}
	for person, rows := range g.Members {
		if len(rows) == 1 {
			noise[person] = usual
		}
	}
	return noise
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// robustScores returns (x − median)/σ. σ comes from the median absolute deviation, and in a small sample
// mostly from the fraction of the median that it is expected to be.
func robustScores(values []float64, expectedFraction float64) []float64 {
	const madToSigma, expectedWeight = 1.4826, 8
	middle, n, scores := median(values), float64(len(values)), make([]float64, len(values))
	for i, v := range values {
		scores[i] = math.Abs(v - middle)
	}
	seen, expected := madToSigma*median(scores), expectedFraction*middle
	sigma := max(1e-30, math.Sqrt((n*seen*seen+expectedWeight*expected*expected)/(n+expectedWeight)))
	for i, v := range values {
		scores[i] = (v - middle) / sigma
	}
	return scores
}
