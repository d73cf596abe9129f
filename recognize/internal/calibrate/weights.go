package calibrate

import (
	"math"
	"slices"

	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

// minPeopleToCompare is the fewest people among whom an outlier can be detected. With fewer, each is treated as one.
const minPeopleToCompare = 4

// outlierWeights returns, for each person, the confidence that their images are unlike the others', from 0 to 1.
// The limits lie between what ORL, Yale, Yale B, Caltech, LFW and generated faces give within a set and across two.
func outlierWeights(g gallery.Gallery, standard bool) []float64 {
	weights := slices.Repeat([]float64{1}, len(g.Members))
	if len(weights) < minPeopleToCompare {
		return weights
	}
	means := g.Means().Rows
	angles, residuals := offsetsFromOthers(means)
	angleScores := robustZScores(angles, 0.07)
	if !standard { // a dim camera brings faces closer together, and a contrasty one spreads them apart
		inverses := make([]float64, len(residuals))
		for person, length := range residuals {
			inverses[person] = 1 / max(length, 1e-100)
		}
		long, short := robustZScores(residuals, 0.14), robustZScores(inverses, 0.14)
		for person := range weights {
			weights[person] = ramp(max(angleScores[person], long[person], short[person]), 3, 4)
		}
		return weights
	}

	// Standard features are offsets from the mean face, so what a camera adds shows as a cosine among its people.
	const minCosine, usualVariance = 0.2, 55
	usualCosine := max(math.Cos(median(angles)), minCosine)
	for person, noise := range noiseOfMeans(g, means, usualVariance) {
		// The last term is a margin for the error of a mean of few images.
		own := math.Sqrt(max(0, residuals[person]*residuals[person]-noise)) - 2/float64(len(g.Members[person]))
		lowCosine := ramp(math.Cos(angles[person])/usualCosine, 0.4, 0.22)
		longResidual := ramp(own, 9.7, 10.2)
		wideAngle := ramp(angleScores[person], 4, 5)
		weights[person] = max(lowCosine, longResidual, wideAngle)
	}
	return weights
}

// ramp is linear in x, from 0 at x = from to 1 at x = to, and clamped to [0, 1]. from may exceed to.
func ramp(x, from, to float64) float64 { return max(0, min(1, (x-from)/(to-from))) }

// offsetsFromOthers returns the angle between each row and the mean direction of the other rows, and the length of the
// row's part that is orthogonal to that direction.
func offsetsFromOthers(rows gallery.Rows) (angles, residuals []float64) {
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
		angles, residuals = append(angles, angle), append(residuals, math.Sin(angle)*math.Sqrt(gallery.SquaredLength(rows.Row(i))))
	}
	return angles, residuals
}

// noiseOfMeans returns what the variation among each person's n images adds to the squared length of their mean:
// their variance over n. A person with one image gets the median variance of the others, or else the given one.
func noiseOfMeans(g gallery.Gallery, means gallery.Rows, usual float64) []float64 {
	noise := make([]float64, len(g.Members))
	var variances []float64
	for person, rows := range g.Members {
		if n := float64(len(rows)); n > 1 {
			sample := gallery.EvenlySpaced(rows, maxImages)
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

// median averages the two middle values of an even sample, which stat.Quantile does not.
func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// robustZScores returns (x − median)/σ. σ comes from the median absolute deviation, shrunk towards
// expectedFraction·median with the weight of eight values.
func robustZScores(values []float64, expectedFraction float64) []float64 {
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
