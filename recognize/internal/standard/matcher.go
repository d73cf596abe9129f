package standard

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/recognize/internal/archive"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

// parts are the halves of the features, with the weight of each in a score.
var parts = [2]struct {
	name   string
	weight float64
}{{"even", 1}, {"odd", 0.5}}

func part(m gallery.Rows, i int) gallery.Rows { return m.ColRange(i*half, (i+1)*half) }

// Matcher keeps each image's features as they are. Fitting is cheap enough to repeat whenever the gallery
// changes, so a newcomer is known as well as anyone, and nothing remains of someone who is removed.
type Matcher struct {
	gallery   gallery.Gallery
	whiteners [2]whitener
	centre    []float64    // of the people, whitened
	templates gallery.Rows // each person's whitened mean less the centre, at unit length
}

// Fit learns from a gallery of features.
func Fit(g gallery.Gallery) (gallery.Matcher, error) {
	m := &Matcher{gallery: g}
	means := m.means(len(g.Members))
	for i, p := range parts {
		var err error
		if m.whiteners[i], err = fitWhitener(part(g.Rows, i), part(means, i), g.Members, p.weight); err != nil {
			return nil, err
		}
	}
	m.centre = meanOfRows(means)
	centre := dense.Convert[float32](dense.Of(1, Width, m.centre))
	simd.Scale(m.centre, m.whiten(centre).Data, 1)
	m.templates, _ = m.Embed(means)
	return m, nil
}

// means returns the mean features of n people, evenly spaced through the gallery.
func (m *Matcher) means(n int) gallery.Rows {
	means := dense.New[float32](n, Width)
	parallel.For(n, 1, 0.2*float64(len(m.gallery.Owners)*Width), func(lo, hi int) {
		sum := make([]float64, Width)
		for i := lo; i < hi; i++ {
			members := m.spaced(i, n)
			clear(sum)
			for _, row := range members {
				simd.Accumulate(sum, m.gallery.Rows.Row(row), 1)
			}
			simd.Scale(means.Row(i), sum, 1/float64(len(members)))
		}
	})
	return means
}

// spaced returns the rows of the i-th of n evenly spaced people.
func (m *Matcher) spaced(i, n int) []int { return m.gallery.Members[i*len(m.gallery.Members)/n] }

func (m *Matcher) whiten(features gallery.Rows) gallery.Rows {
	z := dense.New[float32](features.Rows, Width)
	for i, w := range m.whiteners {
		w.apply(part(z, i), part(features, i))
	}
	return z
}

func (m *Matcher) centred(features gallery.Rows) gallery.Rows {
	z := m.whiten(features)
	for i := range z.Rows {
		simd.Center(z.Row(i), z.Row(i), m.centre, 1)
	}
	return z
}

// Gallery returns the features that were fitted.
func (m *Matcher) Gallery() gallery.Gallery { return m.gallery }

// Entries returns the features themselves.
func (*Matcher) Entries(features gallery.Rows) (gallery.Rows, error) { return features, nil }

// With fits afresh.
func (*Matcher) With(g gallery.Gallery) (gallery.Matcher, error) { return Fit(g) }

// Embed returns unit vectors, whose inner products are scores.
func (m *Matcher) Embed(features gallery.Rows) (gallery.Rows, error) {
	z := m.centred(features)
	for i := range z.Rows {
		// What rounding leaves of an image at the very centre has no direction worth having.
		if row := z.Row(i); simd.Dot(row, row) > 1e-6 {
			linalg.Normalize(row)
		} else {
			clear(row)
		}
	}
	return z, nil
}

// Match scores each image by its cosine to each template.
func (m *Matcher) Match(features gallery.Rows, top int) ([][]gallery.Candidate, error) {
	z, _ := m.Embed(features)
	scores, found := dense.New[float32](z.Rows, m.templates.Rows), make([][]gallery.Candidate, z.Rows)
	linalg.Gemm(scores, z, m.templates, dense.TransB)
	parallel.For(z.Rows, 1, float64(z.Rows*(scores.Cols+Width)), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			found[i] = gallery.Best(scores.Row(i), top)
			if featureless(features.Row(i)) {
				for c := range found[i] {
					found[i][c].Score = min(0, found[i][c].Score)
				}
			}
			best := &found[i][0]
			best.Score = min(1, max(best.Score, m.copyScore(features.Row(i), best.Person)))
		}
	})
	return found, nil
}

// featureless reports whether some filter finds nothing anywhere in the image, as in a blank or a plain
// gradient. A cosine would take that for a likeness to whoever has the smoothest face.
func featureless(features []float32) bool {
	// In a face, the weakest filter's root mean square is above 0.15, and in a gradient it is about 0.02.
	const faint, each = 0.06, half / channels
	for c := range filters {
		if even := features[c*each:][:each]; simd.Dot(even, even) < faint*faint*each {
			return true
		}
	}
	return false
}

// copyScore is above copyThreshold if the features are those of one of the person's own images, however it
// was saved, and is otherwise below every score. Such an image deserves its name, even where it is far
// from the person's mean or the gallery is too small to trust.
func (m *Matcher) copyScore(features []float32, person int) float64 {
	const tolerance = 5e-4 // of the squared length
	own, score := simd.Dot(features, features), math.Inf(-1)
	for _, i := range m.gallery.Members[person] {
		other := m.gallery.Rows.Row(i)
		apart := float64((own + simd.Dot(other, other) - 2*simd.Dot(features, other)) / (tolerance * own))
		if apart < 1 {
			score = max(score, 1-apart*(1-copyThreshold))
		}
	}
	return score
}

// Store adds the fitted arrays to a model file.
func (m *Matcher) Store(w *archive.Writer) {
	for i, p := range parts {
		archive.Put(w, p.name+"_scale", m.whiteners[i].scale)
		archive.Put(w, p.name+"_ridge", []float64{m.whiteners[i].ridge})
		archive.PutMatrix(w, p.name+"_basis", m.whiteners[i].basis)
	}
	archive.Put(w, "centre", m.centre)
	archive.PutMatrix(w, "templates", m.templates)
}

// Load undoes Store.
func Load(r *archive.Reader, g gallery.Gallery) (gallery.Matcher, error) {
	if g.Rows.Cols != Width {
		return nil, archive.Damaged("its gallery has %d features to an image", g.Rows.Cols)
	}
	m := &Matcher{gallery: g, templates: archive.GetMatrix[float32](r, "templates", len(g.Members), Width)}
	m.centre, _ = archive.Get[float64](r, "centre", Width)
	for i, p := range parts {
		w := &m.whiteners[i]
		w.scale, _ = archive.Get[float32](r, p.name+"_scale", half)
		if ridge, n := archive.Get[float64](r, p.name+"_ridge", 1); n == 1 && ridge[0] > 0 {
			w.ridge, w.basis = ridge[0], archive.GetMatrix[float32](r, p.name+"_basis", archive.Any, half)
		}
	}
	return m, r.Err()
}
