package recognize

import (
	"context"
	"errors"
	"iter"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/recognize/detect"
	"github.com/facekern/facekern/recognize/imageset"
	"github.com/facekern/facekern/recognize/internal/features"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/match"
)

// Match is the answer for one image.
type Match struct {
	// Path is that of the face, if it had one.
	Path string
	// Name is the person, or empty for a stranger.
	Name string
	// Nearest is the closest person, stranger or not.
	Nearest string
	// Score is higher when closer: 1 for an enrolled image itself, and about 0 for an unrelated face.
	Score float64
	// Face is the one that was found in a photograph, and otherwise nil. Of several, it is the largest. A model
	// of crops sets it too for a wide photograph, whose face it may then frame unlike its own, and so fail to name.
	Face *detect.Face
	// NoFace says that a photograph has none. Name and Nearest are then empty.
	NoFace bool
}

// Candidate is a person and an image's score against them.
type Candidate struct {
	Name  string  `json:"name"`
	Score float64 `json:"score"`
}

// Ranking is a match and the closest people, closest first.
type Ranking struct {
	Match
	Candidates []Candidate
}

// Verdict says whether an image shows the person that it is claimed to.
type Verdict struct {
	// Path is that of the face, if it had one.
	Path  string
	Match bool
	// Score is against the claimed person, on the scale of [Match.Score].
	Score float64
	// Face and NoFace are as in [Match]. A photograph with no face is never a match.
	Face   *detect.Face
	NoFace bool
}

// Identify says whom an image shows.
func (m *Model) Identify(image *imageset.Image) (match Match, err error) {
	for match, err = range m.IdentifyAll(context.Background(), []Face{InMemory("", image)}) {
	}
	return match, err
}

// IdentifyAll yields the answer for each face in turn. An image that cannot be read yields its Path and
// an error, and the rest go on. Any other error, such as the context's, ends the sequence.
func (m *Model) IdentifyAll(ctx context.Context, faces []Face) iter.Seq2[Match, error] {
	return func(yield func(Match, error) bool) {
		m.Rank(ctx, faces, 1)(func(r Ranking, err error) bool { return yield(r.Match, err) })
	}
}

// Rank is [Model.IdentifyAll] with the top closest people for each face, or everyone if there are fewer.
func (m *Model) Rank(ctx context.Context, faces []Face, top int) iter.Seq2[Ranking, error] {
	return func(yield func(Ranking, error) bool) {
		if err := checkTop(top); err != nil {
			yield(Ranking{}, err)
			return
		}
		for b, err := range m.probes(ctx, faces) {
			var found [][]match.Candidate
			if err == nil {
				found, err = m.matcher.Rank(b.points, top)
			}
			if err != nil {
				yield(Ranking{}, err)
				return
			}
			for i, candidates := range found {
				r := Ranking{Path: faces[b.first+i].Path, Face: b.locations[i].face, NoFace: b.noFace[i]}
				if b.failures[i] == nil && !r.NoFace {
					m.decide(&r, b, i, candidates)
				}
				if !yield(r, b.failures[i]) {
					return
				}
			}
		}
	}
}

func checkTop(top int) error {
	if top < 1 {
		return fault.New(fault.ErrSetting, "top is %d; it must be 1 or more", top)
	}
	return nil
}

// decide fills in the ranking of the batch's i-th face, and names it if the best score reaches that person's threshold.
func (m *Model) decide(r *Ranking, b probes, i int, found []match.Candidate) {
	for rank, c := range found {
		score := b.capScore(i, c.Score)
		if rank == 0 {
			score = m.raiseIfCopy(b, i, c.Person, score)
		}
		r.Candidates = append(r.Candidates, Candidate{m.people[c.Person], score})
	}
	r.Nearest, r.Score = r.Candidates[0].Name, r.Candidates[0].Score
	if m.passes(b, i, r.Score, m.toIdentify[found[0].Person]) {
		r.Name = r.Nearest
	}
}

// Verify says whether an image shows the named person. An impostor is accepted at the model's false-accept rate.
// Only one person is tried, so a lower score passes than in [Model.Identify].
//
// The error for an unknown name is ErrNotEnrolled.
func (m *Model) Verify(name string, image *imageset.Image) (verdict Verdict, err error) {
	for verdict, err = range m.VerifyAll(context.Background(), name, []Face{InMemory("", image)}) {
	}
	return verdict, err
}

// VerifyAll yields the verdict on each face in turn, with errors as in [Model.IdentifyAll].
func (m *Model) VerifyAll(ctx context.Context, name string, faces []Face) iter.Seq2[Verdict, error] {
	return func(yield func(Verdict, error) bool) {
		person, err := m.person(name)
		if err != nil {
			yield(Verdict{}, err)
			return
		}
		for b, err := range m.probes(ctx, faces) {
			if err != nil {
				yield(Verdict{}, err)
				return
			}
			for i, failure := range b.failures {
				v := Verdict{Path: faces[b.first+i].Path, Face: b.locations[i].face, NoFace: b.noFace[i]}
				if failure == nil && !v.NoFace {
					v.Score = m.raiseIfCopy(b, i, person, b.capScore(i, m.matcher.Score(b.points.Row(i), person)))
					v.Match = m.passes(b, i, v.Score, m.toVerify[person])
				}
				if !yield(v, failure) {
					return
				}
			}
		}
	}
}

// probes is a batch of faces and their points in the model's space.
type probes struct {
	batch
	points gallery.Rows
	// featureless marks the images that are blank, or have no structure in some direction.
	featureless []bool
	// noFace marks the photographs in which no face was found, which is a result and not an error.
	noFace []bool
}

func (m *Model) probes(ctx context.Context, faces []Face) iter.Seq2[probes, error] {
	return func(yield func(probes, error) bool) {
		if m.pipeline == nil {
			yield(probes{}, errUntrained)
			return
		}
		for b, err := range m.pipeline.read(ctx, faces, func() {}) {
			p := probes{batch: b}
			if err == nil {
				p.points, err = m.embed(ctx, b.rows)
			}
			for i, blank := range b.blank {
				p.featureless = append(p.featureless, blank || m.pipeline.usesPrior && features.Featureless(b.rows.Row(i)))
				p.noFace = append(p.noFace, errors.Is(b.failures[i], ErrNoFace))
				if p.noFace[i] {
					b.failures[i] = nil
				}
			}
			if !yield(p, err) || err != nil {
				return
			}
		}
	}
}

func (m *Model) embed(ctx context.Context, rows gallery.Rows) (_ gallery.Rows, err error) {
	if !m.version1 {
		if rows, err = m.pipeline.prepare(ctx, rows); err != nil {
			return rows, err
		}
	}
	return m.matcher.Embed(ctx, rows)
}

// capScore limits the score of a featureless image to 0, so that it resembles no one.
func (p probes) capScore(i int, score float64) float64 {
	if p.featureless[i] {
		return min(0, score)
	}
	return score
}

// raiseIfCopy raises the score of a copy of one of the person's images; see copyRule.
func (m *Model) raiseIfCopy(p probes, i, person int, score float64) float64 {
	if p.blank[i] || m.matcher.Classifier != match.Mean { // the others compare with each image anyway
		return score
	}
	return max(score, m.pipeline.copies.scoreAgainst(p.rows.Row(i), m.gallery.Rows, m.gallery.Members[person]))
}

// passes reports whether a score is accepted. That of a blank image is only at a false-accept rate of 1.
func (m *Model) passes(p probes, i int, score, threshold float64) bool {
	return score >= threshold && (!p.blank[i] || m.falseAccept == 1)
}
