package calibrate

import (
	"context"
	"slices"

	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/match"
)

const (
	// A fit on fewer people gives strangers higher scores. So more folds are better, where fits cost little.
	fewFolds, manyFolds, cheapImages = 4, 8, 400
	// These bound the cost in a large gallery: the strangers, the images of each, and the people they are compared with.
	maxStrangers, maxImages, maxCompared = 48, 8, 48
)

// sample is the similarities of strangers' images, in a list for each pair of a stranger and an enrolled person.
type sample struct {
	pairs          [][2]int
	similarities   [][]float64
	people, images int // of the strangers
}

// crossValidate fits again without each fold of the given people in turn, and compares their images with the rest
// of those people.
func (p Problem) crossValidate(ctx context.Context, people []int) (s sample, err error) {
	g, folds := p.Gallery, fewFolds
	if p.Standard && g.Rows.Rows <= cheapImages {
		folds = manyFolds
	}
	for fold := 0; fold < min(folds, len(people)) && s.people < maxStrangers; fold++ {
		leftOut := make([]bool, len(g.Members))
		var strangers, enrolled, rows []int
		for i, person := range people {
			leftOut[person] = i%folds == fold
			if leftOut[person] {
				strangers = append(strangers, person)
			} else {
				enrolled = append(enrolled, person)
			}
		}
		strangers, enrolled = gallery.EvenlySpaced(strangers, maxStrangers), gallery.EvenlySpaced(enrolled, maxCompared)
		known, numbers := g.Subset(g.Where(func(_, person int) bool { return !leftOut[person] }))
		m, err := p.Fit(ctx, known)
		if err != nil {
			return s, err
		}
		for _, stranger := range strangers {
			rows = append(rows, gallery.EvenlySpaced(g.Members[stranger], maxImages)...)
			for _, person := range enrolled {
				s.pairs = append(s.pairs, [2]int{stranger, person})
			}
		}
		probes, _ := g.Subset(rows)
		if probes.Rows, err = m.Embed(ctx, probes.Rows); err != nil {
			return s, err
		}
		for i, person := range enrolled {
			enrolled[i], _ = slices.BinarySearch(numbers, person)
		}
		s.similarities = append(s.similarities, similarities(ctx, m, probes, enrolled)...)
		s.people, s.images = s.people+len(strangers), s.images+len(rows)
	}
	return s, ctx.Err()
}

// similarities returns a list for each pair of a person of probes and one of the matcher's people.
func similarities(ctx context.Context, m *match.Matcher, probes gallery.Gallery, people []int) [][]float64 {
	pairs := make([][]float64, len(probes.Members)*len(people))
	nanos := float64(probes.Rows.Rows*len(people)) * (50 + 0.3*float64(len(m.Points.Members[0])*probes.Rows.Cols))
	parallel.For(len(pairs), 1, nanos, func(lo, hi int) {
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			for _, row := range probes.Members[i/len(people)] {
				pairs[i] = append(pairs[i], m.Classifier.Similarity(m.Score(probes.Rows.Row(row), people[i%len(people)])))
			}
		}
	})
	return pairs
}
