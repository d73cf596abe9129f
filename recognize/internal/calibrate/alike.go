package calibrate

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/match"
)

// LookAlikes returns the pairs of people who may be one person, the lower number first. It searches the nearest
// neighbours of the people in from. A pair counts if one's mean would get the other's name under the thresholds, which
// are similarities, and if chance would give so close a pair in under 1% of galleries.
func LookAlikes(ctx context.Context, m *match.Matcher, from []int, thresholds []float64) (pairs [][2]int, err error) {
	people := len(m.Points.Members)
	if people == 1 {
		return nil, nil
	}
	means := m.Points.Rows
	if m.Classifier != match.Mean {
		means = m.Points.Means().Rows
	}
	byChance := math.Inf(-1)
	if people > minPeopleToCompare {
		var lists [][]float64
		sample := gallery.EvenlySpaced(gallery.Sequence(people), maxCompared)
		for i, list := range similarities(ctx, m, gallery.OnePerPerson(gallery.Select(means, sample)), sample) {
			if i/len(sample) != i%len(sample) { // not a person against themselves
				lists = append(lists, list)
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		tail, _ := fitTail(lists)
		byChance = tail.upperQuantile(sidak(0.01, float64(people)*float64(people-1)/2))
	}
	for batch := range slices.Chunk(from, 240) {
		found, err := m.Rank(gallery.Select(means, batch), 2)
		if err != nil || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		for i, person := range batch {
			for _, other := range found[i] {
				if other.Person != person && m.Classifier.Similarity(other.Score) >= max(byChance, thresholds[other.Person]) {
					pairs = append(pairs, [2]int{min(person, other.Person), max(person, other.Person)})
				}
			}
		}
	}
	slices.SortFunc(pairs, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	return slices.Compact(pairs), nil
}
