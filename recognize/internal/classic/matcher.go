package classic

import (
	"cmp"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize/bayes"
	"github.com/facekern/facekern/recognize/internal/archive"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

// Matcher keeps each image's reduced features. The reduction stays as it was first fitted.
type Matcher struct {
	Reduction
	// unit is the typical distance between two training images. It makes scores comparable between fits.
	unit      float64
	strangers strangers

	gallery gallery.Gallery
	index   *kernels.Index
	bayes   *bayes.Model
}

// Fit learns from a gallery of features. Without Calibrate, its threshold passes only copies.
func Fit(f *Features, g gallery.Gallery) (*Matcher, error) {
	reduction, reduced, err := Reduce(f, g.Rows, g.Owners)
	if err != nil {
		return nil, err
	}
	m, points := Matcher{Reduction: reduction}, samples.Of("", reduced)
	mean, spare := points.Mean(), make([]float64, reduced.Cols)
	for i := range reduced.Rows {
		m.unit += 2 * simd.SqDist(points.Row(spare, i), mean) / float64(reduced.Rows)
	}
	m.unit, g.Rows = cmp.Or(math.Sqrt(m.unit), 1), reduced
	return m.with(g)
}

func (m Matcher) with(g gallery.Gallery) (_ *Matcher, err error) {
	m.gallery, m.index, m.bayes = g, nil, nil
	switch classifier := m.features.settings.Classifier; {
	case classifier == Bayes && len(g.Members) > 1:
		m.bayes, err = bayes.Fit(gallery.Dense(g.Rows), g.Owners)
	case classifier == Cosine:
		m.index, err = kernels.NewIndex(gallery.Dense(g.Rows), kernels.Cosine)
	default:
		m.index, err = kernels.NewIndex(gallery.Dense(g.Rows), kernels.Euclidean)
	}
	return &m, err
}

// Gallery returns the reduced features of the enrolled images.
func (m *Matcher) Gallery() gallery.Gallery { return m.gallery }

// Entries returns the reduced features.
func (m *Matcher) Entries(features gallery.Rows) (gallery.Rows, error) { return m.Embed(features) }

// With keeps the reduction and its calibration.
func (m *Matcher) With(g gallery.Gallery) (gallery.Matcher, error) { return m.with(g) }

// Match scores each person by their nearest image. Naive Bayes orders the people its own way, but its
// probabilities say nothing about strangers, so its scores are those of the nearest neighbour too.
func (m *Matcher) Match(features gallery.Rows, top int) ([][]gallery.Candidate, error) {
	queries, err := m.Embed(features)
	if err != nil {
		return nil, err
	}
	if m.bayes != nil {
		return m.matchByBayes(queries, top)
	}
	most := len(slices.MaxFunc(m.gallery.Members, func(a, b []int) int { return len(a) - len(b) }))
	neighbors, err := m.index.Nearest(gallery.Dense(queries), min(len(m.gallery.Owners), 1+(top-1)*most))
	found := make([][]gallery.Candidate, len(neighbors))
	for i, nearest := range neighbors {
		for _, n := range nearest {
			person := m.gallery.Owners[n.Index]
			if len(found[i]) < top && !slices.ContainsFunc(found[i], func(c gallery.Candidate) bool { return c.Person == person }) {
				found[i] = append(found[i], gallery.Candidate{Person: person, Score: m.score(n.Distance)})
			}
		}
	}
	return found, err
}

func (m *Matcher) score(distance float64) float64 {
	if m.features.settings.Classifier == Cosine {
		return 1 - distance
	}
	return 1 - distance/m.unit
}

func (m *Matcher) matchByBayes(queries gallery.Rows, top int) ([][]gallery.Candidate, error) {
	posteriors, err := m.bayes.LogPosteriors(gallery.Dense(queries))
	if err != nil {
		return nil, err
	}
	found, query, image := make([][]gallery.Candidate, queries.Rows), make([]float64, queries.Cols), make([]float64, queries.Cols)
	for i := range found {
		found[i] = gallery.Best(posteriors.RawRowView(i), top)
		simd.Scale(query, queries.Row(i), 1)
		for c, candidate := range found[i] {
			least := math.Inf(1)
			for _, row := range m.gallery.Members[candidate.Person] {
				simd.Scale(image, m.gallery.Rows.Row(row), 1)
				least = min(least, simd.SqDist(query, image))
			}
			found[i][c].Score = m.score(math.Sqrt(least))
		}
	}
	return found, nil
}

// Store adds the fitted arrays to a model file.
func (m *Matcher) Store(w *archive.Writer) {
	m.store(w)
	archive.Put(w, "unit", []float64{m.unit})
	archive.Put(w, "stranger_scores", m.strangers.scores)
	archive.Put(w, "stranger_gallery", []int32{int32(m.strangers.people)})
}

// Load undoes Store.
func Load(r *archive.Reader, f *Features, g gallery.Gallery) (gallery.Matcher, error) {
	reduction, width, err := loadReduction(r, f)
	if err != nil {
		return nil, err
	}
	unit, _ := archive.Get[float64](r, "unit", 1)
	people, _ := archive.Get[int32](r, "stranger_gallery", 1)
	var scores []float64
	if r.Has("stranger_scores") {
		scores, _ = archive.Get[float64](r, "stranger_scores", archive.Any)
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	if width != g.Rows.Cols || unit[0] <= 0 || scores != nil && people[0] < 1 {
		return nil, archive.Damaged("its arrays do not fit together")
	}
	return Matcher{Reduction: reduction, unit: unit[0], strangers: strangers{scores, int(people[0])}}.with(g)
}
