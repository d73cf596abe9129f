// Package cascade is the face detector itself, which package detect wraps and the program in learn trains.
//
// Each stage reads a square window of HOG features placed by a pose, and gives a score and a corrected pose. The first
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
	// Cells is the side of the window, in HOG cells. In the window's pixels, the eyes are EyeDistance apart and
	// EyeRow from the top.
	Cells               int
	EyeDistance, EyeRow float64
	// Threshold is the lowest score that passes the stage.
	Threshold float64
}

// Cascade is the stages in order.
type Cascade []Stage

// New returns the stages, with networks of zeros. The stored parameters were trained for these windows.
func New() Cascade {
	network := func(cells, hidden int) *Network { return NewNetwork(cells*cells*directions, hidden) }
	return Cascade{
		{Network: network(8, 16), Cells: 8, EyeDistance: 12, EyeRow: 11, Threshold: -1},
		{Network: network(10, 96), Cells: 10, EyeDistance: 14, EyeRow: 14.5, Threshold: -2.5},
		{Network: network(10, 112), Cells: 10, EyeDistance: 17, EyeRow: 13, Threshold: -2.5},
		{Network: network(10, 112), Cells: 10, EyeDistance: 20, EyeRow: 11, Threshold: -2.5},
	}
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

// eyeMidpoint is the point between the eyes, in the pixels of a window with its margin.
func (s Stage) eyeMidpoint() complex128 {
	return complex(float64(pixelsFor(s.Cells)-1)/2, margin+s.EyeRow-0.5)
}

// Describe overwrites features with the HOG features of the window at a pose, or of its mirror image.
func (s Stage) Describe(features []float32, p *Pyramid, at Pose, mirrored bool) {
	var arena scratch.Arena
	defer arena.Release()
	across := at.Axis / complex(s.EyeDistance, 0)
	down, window := 1i*across, dense.Borrow[float32](&arena, pixelsFor(s.Cells), pixelsFor(s.Cells))
	if mirrored {
		across = -across
	}
	p.Sample(window, at.Middle-complex(real(s.eyeMidpoint()), 0)*across-complex(imag(s.eyeMidpoint()), 0)*down, across, down)
	describe(dense.Of(s.Cells, s.Cells*directions, features), window)
}

// evaluate returns the stage's score for a pose, and the pose that it would correct it to.
func (s Stage) evaluate(p *Pyramid, at Pose, mirrored bool) Candidate {
	var arena scratch.Arena
	defer arena.Release()
	features, hidden := scratch.Take[float32](&arena, s.First.Rows), dense.Borrow[float32](&arena, 1, s.First.Cols)
	s.Describe(features, p, at, mirrored)
	s.addProducts(hidden, features, 0, 0, len(features), false)
	score, c := s.outputs(hidden.Row(0))
	if mirrored { // the shift along the axis and the angle change sign
		c[0], c[3] = -c[0], -c[3]
	}
	return Candidate{at.Corrected(c), score}
}

// These are the radii of non-maximum suppression, in eye distances. A larger one leaves fewer candidates to evaluate,
// and is more likely to drop the best pose of a face, or a neighbouring face.
const (
	scanRadius  = 0.35 // between eyes, after the first stage
	stageRadius = 0.15 // between eyes, after each later stage
	faceRadius  = 1.1  // between the centres of the final faces
)

// Candidates runs the stages, for faces whose eyes are minDistance to maxDistance pixels apart. It returns the best first.
func (c Cascade) Candidates(p *Pyramid, minDistance, maxDistance float64) []Candidate {
	found := dropDuplicates(c[0].Scan(p, minDistance, maxDistance, true), scanRadius)
	for _, s := range c[1:] {
		for i := range found {
			found[i] = s.evaluate(p, found[i].Pose, false)
		}
		found = dropDuplicates(dropBelow(found, s.Threshold), stageRadius)
	}
	return found
}

// Faces refines the candidates, and keeps the best of those that overlap. A face's score is the mean of four: those of
// the last two stages, on the window and on its mirror image. Its pose is the mean of the last stage's two.
func (c Cascade) Faces(p *Pyramid, minDistance, maxDistance, minScore float64) []Candidate {
	found := c.Candidates(p, minDistance, maxDistance)
	for i, face := range found {
		var refined Candidate
		for _, s := range c[len(c)-2:] {
			a, b := s.evaluate(p, face.Pose, false), s.evaluate(p, face.Pose, true)
			refined.Pose = Pose{(a.Middle + b.Middle) / 2, (a.Axis + b.Axis) / 2}
			refined.Score += (a.Score + b.Score) / 4
		}
		found[i] = refined
	}
	return suppress(dropBelow(found, minScore), func(a, b Pose) bool {
		return cmplx.Abs(a.Centre()-b.Centre()) < faceRadius*max(a.Size(), b.Size())
	})
}

// dropBelow deletes, in place, the candidates whose score is under the threshold or NaN.
func dropBelow(found []Candidate, threshold float64) []Candidate {
	return slices.DeleteFunc(found, func(c Candidate) bool { return !(c.Score >= threshold) })
}

// dropDuplicates drops each candidate that has both eyes within a fraction of the eye distance of a better one's.
func dropDuplicates(found []Candidate, fraction float64) []Candidate {
	square := func(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
	return suppress(found, func(a, b Pose) bool {
		shift, halfAxis := a.Middle-b.Middle, (a.Axis-b.Axis)/2
		return max(square(shift+halfAxis), square(shift-halfAxis)) < fraction*fraction*square(a.Axis)
	})
}

// maxCandidates bounds the time that a pattern of face-like marks can take. A crowd needs a few for each face.
const maxCandidates = 4000

// suppress is greedy non-maximum suppression. It overwrites found.
func suppress(found []Candidate, same func(better, worse Pose) bool) []Candidate {
	slices.SortStableFunc(found, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })
	kept := found[:0]
	for _, c := range found {
		if len(kept) < maxCandidates && !slices.ContainsFunc(kept, func(k Candidate) bool { return same(k.Pose, c.Pose) }) {
			kept = append(kept, c)
		}
	}
	return kept
}
