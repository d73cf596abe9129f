// Package cascade is the face detector itself, which package detect wraps and the program in learn trains.
//
// Each stage looks at a square of gradient histograms placed by a pose, and gives a score and a better pose. The first
// is small enough to try upright at every position and size. The later ones see only what the stage before passed, in
// the pose that it found, so each has an easier task (cascaded regression; Dollár, Welinder and Perona, 2010).
package cascade

import (
	"cmp"
	"io"
	"math/cmplx"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
)

// Stage is one network, and the window that it looks at.
type Stage struct {
	*Network
	// Cells is the window's side. In its pixels, the eyes are EyeDistance apart and EyeRow from the top.
	Cells               int
	EyeDistance, EyeRow float64
	// Least is the score that passes.
	Least float64
}

// Cascade is the stages in order.
type Cascade []Stage

// New returns the stages, with networks of zeros.
func New() Cascade {
	stage := func(cells, hidden int, eyeDistance, eyeRow, least float64) Stage {
		return Stage{NewNetwork(cells*cells*directions, hidden), cells, eyeDistance, eyeRow, least}
	}
	return Cascade{stage(8, 16, 12, 11, -1), stage(10, 96, 14, 14.5, -2.5), stage(10, 112, 17, 13, -2.5), stage(10, 112, 20, 11, -2.5)}
}

// Read returns the stages with the networks that were written one after another.
func Read(r io.Reader) (c Cascade, err error) {
	c = New()
	for _, s := range c {
		err = cmp.Or(err, s.Read(r))
	}
	return c, err
}

// Candidate is a possible face.
type Candidate struct {
	Pose
	Score float64
}

// eyes is the point between the eyes, in the pixels of a window with its margin.
func (s Stage) eyes() complex128 {
	return complex(float64(pixelsFor(s.Cells)-1)/2, margin+s.EyeRow-0.5)
}

// Describe fills features with the window at a pose, or with its mirror image.
func (s Stage) Describe(features []float32, p *Pyramid, at Pose, mirrored bool) {
	var arena scratch.Arena
	defer arena.Release()
	across := at.Axis / complex(s.EyeDistance, 0)
	down, window := 1i*across, dense.Borrow[float32](&arena, pixelsFor(s.Cells), pixelsFor(s.Cells))
	if mirrored {
		across = -across
	}
	p.Sample(window, at.Middle-complex(real(s.eyes()), 0)*across-complex(imag(s.eyes()), 0)*down, across, down)
	describe(dense.Of(s.Cells, s.Cells*directions, features), window)
}

// judge returns the stage's score for a pose, and the pose that it would correct it to.
func (s Stage) judge(p *Pyramid, at Pose, mirrored bool) Candidate {
	var arena scratch.Arena
	defer arena.Release()
	features, hidden := scratch.Take[float32](&arena, s.First.Rows), dense.Borrow[float32](&arena, 1, s.First.Cols)
	s.Describe(features, p, at, mirrored)
	s.addProducts(hidden, features, 0, 0, len(features), false)
	score, c := s.outputs(hidden.Row(0))
	if mirrored {
		c[0], c[3] = -c[0], -c[3]
	}
	return Candidate{at.Corrected(c), score}
}

// Candidates runs the stages, for faces whose eyes are from least to most apart. It returns the best first.
func (c Cascade) Candidates(p *Pyramid, least, most float64) []Candidate {
	found := distinct(c[0].Scan(p, least, most, true), 0.35)
	for _, s := range c[1:] {
		for i := range found {
			found[i] = s.judge(p, found[i].Pose, false)
		}
		found = distinct(slices.DeleteFunc(found, func(c Candidate) bool { return !(c.Score >= s.Least) }), 0.15)
	}
	return found
}

// Faces gives each candidate the mean opinion of the last two stages on it and on its mirror image, and keeps the best
// of those that overlap.
func (c Cascade) Faces(p *Pyramid, least, most, leastScore float64) []Candidate {
	found := c.Candidates(p, least, most)
	for i, face := range found {
		found[i].Score = 0
		for _, s := range c[len(c)-2:] {
			a, b := s.judge(p, face.Pose, false), s.judge(p, face.Pose, true)
			found[i] = Candidate{Pose{(a.Middle + b.Middle) / 2, (a.Axis + b.Axis) / 2}, found[i].Score + (a.Score+b.Score)/4}
		}
	}
	found = slices.DeleteFunc(found, func(c Candidate) bool { return !(c.Score >= leastScore) })
	return suppress(found, func(a, b Pose) bool { return cmplx.Abs(a.Centre()-b.Centre()) < 1.1*max(a.Size(), b.Size()) })
}

// distinct drops each candidate that has both eyes within a fraction of the eye distance of a better one's.
func distinct(found []Candidate, fraction float64) []Candidate {
	square := func(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
	return suppress(found, func(a, b Pose) bool {
		shift, turn := a.Middle-b.Middle, (a.Axis-b.Axis)/2
		return max(square(shift+turn), square(shift-turn)) < fraction*fraction*square(a.Axis)
	})
}

// mostCandidates bounds the time that a pattern of face-like marks can take. A crowd needs a few for each face.
const mostCandidates = 4000

// suppress is greedy non-maximum suppression.
func suppress(found []Candidate, same func(better, worse Pose) bool) []Candidate {
	slices.SortStableFunc(found, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })
	kept := found[:0]
	for _, c := range found {
		if len(kept) < mostCandidates && !slices.ContainsFunc(kept, func(k Candidate) bool { return same(k.Pose, c.Pose) }) {
			kept = append(kept, c)
		}
	}
	return kept
}
