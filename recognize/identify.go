package recognize

import (
	"context"
	"iter"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/recognize/imageset"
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
		if m.pipeline == nil {
			yield(Match{}, errUntrained)
			return
		}
		size := min(len(faces), m.pipeline.batchSize())
		buffer, failures := dense.New[float32](size, m.pipeline.extractor.Width()), make([]error, size)
		for first := 0; first < len(faces); first += size {
			features := buffer.RowRange(0, min(size, len(faces)-first))
			err := m.pipeline.extractEach(ctx, features, faces, first, func(row int, err error) bool {
				failures[row] = err
				return true
			})
			if err != nil {
				yield(Match{}, err)
				return
			}
			found, err := m.matcher.Match(features, 1)
			if err != nil {
				yield(Match{}, err)
				return
			}
			for row, candidates := range found {
				match := Match{Path: faces[first+row].Path}
				if best := candidates[0]; failures[row] == nil {
					if match.Nearest, match.Score = m.people[best.Person], best.Score; best.Score >= m.threshold {
						match.Name = match.Nearest
					}
				}
				if !yield(match, failures[row]) {
					return
				}
			}
		}
	}
}
