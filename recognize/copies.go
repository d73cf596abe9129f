package recognize

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/facekern/facekern/recognize/internal/gallery"
)

// copyRule says when features are those of an enrolled image. Such an image deserves its name, even where it is
// far from the person's mean or the gallery is too small to trust.
type copyRule struct {
	// tolerance is the greatest squared distance between copies, as a fraction of their squared length.
	tolerance float64
	// score is the lowest score of a copy. Thresholds are capped at it, so that a copy always passes.
	score float64
}

var (
	// samePicture holds for the standard recipe's features, however the picture was saved.
	samePicture = copyRule{5e-4, 0.99}
	// These allow for rounding alone.
	sameDistance  = copyRule{1e-10, 1 - 1e-4}
	sameDirection = copyRule{1e-10, 1 - 1e-9}
)

// scoreAgainst is from r.score to 1 if x is a copy of one of the given rows, and otherwise −Inf.
func (r copyRule) scoreAgainst(x []float32, all gallery.Rows, rows []int) float64 {
	score, limit := math.Inf(-1), r.tolerance*gallery.SquaredLength(x)
	for _, row := range rows {
		// Nearly every image differs enough in its first values alone.
		if first := len(x) / 16; gallery.SquaredDistance(x[:first], all.Row(row)[:first]) >= limit {
			continue
		}
		if distance := gallery.SquaredDistance(x, all.Row(row)); distance < limit {
			score = max(score, 1-distance/limit*(1-r.score))
		}
	}
	return score
}

// originals returns, for each image, the first with the very same features. That finds copies whatever
// their names and lossless formats.
func originals(features gallery.Rows) []int {
	const sampled = 256
	first, byHash := make([]int, features.Rows), map[uint64][]int{}
	var hash maphash.Hash
	for i := range first {
		row := features.Row(i)
		hash.Reset()
		for j := 0; j < len(row); j += 1 + len(row)/sampled {
			maphash.WriteComparable(&hash, row[j])
		}
		earlier := byHash[hash.Sum64()]
		if at := slices.IndexFunc(earlier, func(j int) bool { return slices.Equal(row, features.Row(j)) }); at >= 0 {
			first[i] = earlier[at]
		} else {
			first[i], byHash[hash.Sum64()] = i, append(earlier, i)
		}
	}
	return first
}
