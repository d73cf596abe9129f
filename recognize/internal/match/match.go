// Package match scores images against the people of a gallery. A score is 1 for an enrolled image itself, and
// about 0 for an unrelated face.
package match

import (
	"context"
	"math"
	"slices"

	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize/bayes"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

// Matcher is a gallery in a fitted space. It never changes.
type Matcher struct {
	Space
	// Points has a row for each image, or under Mean for each person.
	Points gallery.Gallery

	index *kernels.Index
	bayes *bayes.Model
}

// Fit places a gallery of features in a space whose Classifier and Steps are set, and completes the space. It
// sets the Unit unless there is one, and under Mean the Common direction if that is asked for.
func Fit(ctx context.Context, s Space, g gallery.Gallery, removeCommon bool) (_ *Matcher, err error) {
	if s.Classifier == Mean { // the steps are affine, so they keep means
		g = g.Means()
	}
	if g.Rows, err = s.Embed(ctx, g.Rows); err != nil {
		return nil, err
	}
	if s.Classifier == Mean && removeCommon {
		s.Common = commonDirection(g.Rows)
		s.normalize(g.Rows)
	} else if !s.Classifier.Angular() && s.Unit == 0 {
		s.Unit = typicalDistance(g.Rows)
	}
	return New(s, g)
}

// New returns the matcher for points that are already in the space.
func New(s Space, points gallery.Gallery) (m *Matcher, err error) {
	m = &Matcher{Space: s, Points: points}
	switch rows := gallery.Dense(points.Rows); {
	case s.Classifier == Bayes && len(points.Members) > 1:
		m.bayes, err = bayes.Fit(rows, points.Owners)
	case s.Classifier.Angular():
		m.index, err = kernels.NewIndex(rows, kernels.Cosine)
	default:
		m.index, err = kernels.NewIndex(rows, kernels.Euclidean)
	}
	return m, err
}

// Score returns the score of a point against one person.
func (m *Matcher) Score(point []float32, person int) float64 {
	best := math.Inf(-1)
	for _, row := range m.Points.Members[person] {
		best = max(best, m.Between(point, m.Points.Rows.Row(row)))
	}
	return best
}

// Candidate is a person and an image's score against them.
type Candidate struct {
	Person int
	Score  float64
}

// Rank returns the closest people to each point, closest first: top of them, or all if there are fewer. Ties go to
// the one enrolled first.
func (m *Matcher) Rank(points gallery.Rows, top int) ([][]Candidate, error) {
	if top = min(top, len(m.Points.Members)); m.bayes != nil {
		return m.rankByBayes(points, top)
	}
	maxImages := len(slices.MaxFunc(m.Points.Members, func(a, b []int) int { return len(a) - len(b) }))
	// This many nearest images must include top distinct people.
	neighbors, err := m.index.Nearest(gallery.Dense(points), min(len(m.Points.Owners), 1+(top-1)*maxImages))
	found, listed := make([][]Candidate, len(neighbors)), map[int]bool{}
	for i, nearest := range neighbors {
		clear(listed)
		for _, n := range nearest {
			if person := m.Points.Owners[n.Index]; len(found[i]) < top && !listed[person] {
				if !m.Classifier.Angular() {
					n.Distance /= m.Unit
				}
				found[i], listed[person] = append(found[i], Candidate{person, 1 - n.Distance}), true
			}
		}
	}
	return found, err
}

func (m *Matcher) rankByBayes(points gallery.Rows, top int) ([][]Candidate, error) {
	posteriors, err := m.bayes.LogPosteriors(gallery.Dense(points))
	if err != nil {
		return nil, err
	}
	found := make([][]Candidate, points.Rows)
	for i := range found {
		logs := posteriors.RawRowView(i)
		for range top {
			person := slices.Index(logs, slices.Max(logs))
			found[i], logs[person] = append(found[i], Candidate{person, m.Score(points.Row(i), person)}), math.Inf(-1)
		}
	}
	return found, nil
}
