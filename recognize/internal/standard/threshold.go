package standard

import (
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

const (
	// copyThreshold passes copies of enrolled images and nothing else.
	copyThreshold = 0.99

	// The calibration looks at so many people and images of each, however large the gallery.
	cohortSize, imagesEach = 100, 32

	// heavyTail is how much farther than a normal distribution's the tail of strangers' scores reaches.
	heavyTail = 1.38
	// mostEvidence bounds how far the scores seen may raise the threshold, so that one person enrolled
	// under two names does not silence everyone.
	mostEvidence = 1.25
	// fewPeople and fewer say too little about strangers to be trusted alone.
	fewPeople = 6
)

// Threshold treats each person in turn as a stranger to the rest. A few hundred scores cannot show where
// their rarest hundredth lies, so it extrapolates from their spread, and heeds a heavier tail if it sees one.
func (m *Matcher) Threshold(falseAccept float64) float64 {
	people, floor := len(m.gallery.Members), 0.0
	varied := !slices.ContainsFunc(m.gallery.Members, func(rows []int) bool { return len(rows) < 2 })
	switch {
	case people == 1:
		return copyThreshold
	case people == 2 && varied:
		return 0.8
	case people == 2:
		return 0.9
	case people <= fewPeople && varied:
		floor = 0.65
	case people <= fewPeople:
		floor = 0.9
	}

	// Fisher's transformation makes cosines nearly normal. A stranger gets one try at each person.
	scores, rate := m.strangerScores(), falseAccept/float64(people)
	for i, cosine := range scores {
		scores[i] = math.Atanh(max(-0.999, min(cosine, 0.999)))
	}
	spread := math.Sqrt(simd.Dot(scores, scores) / float64(len(scores)))
	expected := heavyTail * (1 + 4/float64(len(m.gallery.Owners))) * gallery.NormalTail(rate) * spread
	seen := gallery.UpperQuantile(scores, rate)
	return min(copyThreshold, max(floor, math.Tanh(max(expected, min(seen, mostEvidence*expected)))))
}

// strangerScores returns the cosines between each person's images and the other people's templates, as
// they would be had that person been left out of the fit.
func (m *Matcher) strangerScores() []float64 {
	k := min(cohortSize, len(m.gallery.Members))
	cohort, starts := m.centred(m.means(k)), []int{0}
	var rows []int
	for i := range k {
		members := m.spaced(i, k)
		for j, n := 0, min(imagesEach, len(members)); j < n; j++ {
			rows = append(rows, members[j*len(members)/n])
		}
		starts = append(starts, len(rows))
	}
	images := m.centred(gallery.Select(m.gallery.Rows, rows))
	var among, between [2]dense.Mat[float64]
	for h := range parts {
		cross := dense.New[float32](images.Rows, k)
		linalg.Gemm(cross, part(images, h), part(cohort, h), dense.TransB)
		among[h], between[h] = squares(part(cohort, h), k, 0), dense.Convert[float64](cross)
	}

	scores := make([]float64, len(rows)*(k-1))
	parallel.For(k, 1, float64(k*k*k+len(rows)*Width), func(lo, hi int) {
		for stranger := lo; stranger < hi; stranger++ {
			first, end := starts[stranger], starts[stranger+1]
			n := end - first
			// dots holds the inner products among the stranger's images and then the cohort's means.
			dots := dense.New[float64](n+k, n+k)
			for h, w := range m.whiteners {
				share := dense.New[float64](n+k, n+k)
				dense.Scale(share.Slice(0, n, 0, n), squares(part(images, h).RowRange(first, end), n, 0), 1)
				dense.Scale(share.Slice(0, n, n, n+k), between[h].RowRange(first, end), 1)
				dense.Scale(share.Slice(n, n+k, n, n+k), among[h], 1)
				share.Mirror()
				recentre(share, n, n+stranger)
				w.unlearn(share, n)
				dense.Accumulate(dots, share, 1)
			}
			out := scores[first*(k-1) : first*(k-1) : end*(k-1)]
			for i := range n {
				for j := n; j < n+k; j++ {
					if j != n+stranger {
						out = append(out, dots.At(i, j)/math.Sqrt(max(1e-20, dots.At(i, i)*dots.At(j, j))))
					}
				}
			}
		}
	})
	return scores
}

// recentre moves the origin of a matrix of inner products to the mean of the points from first on, but one.
func recentre(dots dense.Mat[float64], first, without int) {
	weights, pulls := make([]float64, dots.Rows), make([]float64, dots.Rows)
	for j := first; j < dots.Rows; j++ {
		weights[j] = 1 / float64(dots.Rows-first-1)
	}
	weights[without] = 0
	linalg.Gemv(pulls, dots, weights, dense.Serial)
	origin := simd.Dot(pulls, weights)
	for i := range dots.Rows {
		for j, row := 0, dots.Row(i); j < len(row); j++ {
			row[j] += origin - pulls[i] - pulls[j]
		}
	}
}

// unlearn changes inner products to those of a whitener that never saw the first n points, which are one
// person's images. With H their differences' inner products with every point, and HH those among
// themselves, Woodbury's identity adds Hᵀ(ridge·I − HH)⁻¹H.
func (w whitener) unlearn(dots dense.Mat[float64], n int) {
	if w.basis.Rows == 0 || n < 2 {
		return
	}
	h := lessMean(dots.RowRange(0, n).Clone())
	u := lessMean(h.ColRange(0, n).Transposed())
	dense.Scale(u, u, -1)
	u.AddDiagonal(w.ridge)
	if linalg.Potrf(u) < 0 { // only rounding can fail it
		linalg.Trsm(u, h, dense.TransA)
		linalg.Gemm(dots, h, h, dense.TransA|dense.Add|dense.Serial)
	}
}

func lessMean(m dense.Mat[float64]) dense.Mat[float64] {
	mean := meanOfRows(m)
	for i := range m.Rows {
		simd.Center(m.Row(i), m.Row(i), mean, 1)
	}
	return m
}
