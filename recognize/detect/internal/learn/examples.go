package main

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/recognize/detect/internal/cascade"
)

// example is a window and the outputs that are wanted for it.
type example struct {
	features []float32
	// label is 1 for a face, −1 for none, and 0 for a face so badly placed that either score will do.
	label int
	// correction is wanted if the window is near a face.
	near       bool
	correction cascade.Correction
}

// tolerances has a row for each stage, in eye distances. A pose whose error is under face is a positive example, and
// one whose error is none or more is a negative. spread is the standard deviation of the poses drawn round each face.
var tolerances = []struct{ face, none, spread float64 }{{0.33, 0.65, 0.1}, {0.4, 0.75, 0.13}, {0.25, 0.55, 0.07}, {0.16, 0.4, 0.04}}

// poseError returns how far a pose is from a face. For the first stage, which is always upright, the tilt does not count.
func poseError(c cascade.Correction, stage int) float64 {
	return math.Hypot(math.Hypot(float64(c[0]), float64(c[1])), math.Hypot(1.2*float64(c[2]), float64(min(1, stage))*0.6*float64(c[3])))
}

// collect returns examples for the last of the stages: what those before it pass, and poses drawn round the face.
// The first stage gets random windows until it is trained, and then what it passes itself (hard negative mining).
func collect(s scene, stages cascade.Cascade, trained bool, random *rand.Rand) (examples []example) {
	var arena scratch.Arena
	defer arena.Release()
	number, pyramid := len(stages)-1, cascade.NewPyramid(&arena, s.Plane)
	stage, tolerance := stages[number], tolerances[number]
	add := func(at cascade.Pose) {
		e, minError, overlaps := example{}, math.Inf(1), false
		for _, face := range s.faces {
			if off := poseError(at.To(face), number); off < minError {
				minError, e.correction = off, at.To(face)
			}
			overlaps = overlaps || cmplx.Abs(at.Centre()-face.Centre()) < 1.2*face.Size()
		}
		e.near = minError < tolerance.none
		switch {
		case minError < tolerance.face:
			e.label = 1
		case e.near: // the label stays 0
		case s.complete || overlaps || number == 0:
			e.label = -1
		default: // it may be a face that has no label
			return
		}
		e.features = make([]float32, stage.First.Rows)
		stage.Describe(e.features, pyramid, at, false)
		examples = append(examples, e)
	}

	for i := 0; i < 3 && s.faces != nil; i++ {
		normal := func() float32 { return float32(tolerance.spread * random.NormFloat64()) }
		at := s.faces[0].Corrected(cascade.Correction{normal(), normal(), normal(), 1.4 * normal()})
		if number == 0 {
			at.Axis = complex(at.Size(), 0)
		}
		add(at)
	}
	const minEyeDistance = 13
	var found []cascade.Candidate
	switch {
	case number > 0:
		found = lenient(stages[:number]).Candidates(pyramid, minEyeDistance, sceneSide)
	case trained:
		found = stage.Scan(pyramid, minEyeDistance, sceneSide, false)
		random.Shuffle(len(found), func(i, j int) { found[i], found[j] = found[j], found[i] })
	default:
		for range 8 {
			middle := complex(random.Float64()*float64(s.Cols), random.Float64()*float64(s.Rows))
			add(cascade.Pose{Middle: middle, Axis: complex(minEyeDistance*math.Exp(1.3*random.Float64()), 0)})
		}
	}
	const maxPerScene = 14
	for _, c := range found[:min(len(found), maxPerScene)] {
		add(c.Pose)
	}
	return examples
}

// lenient lowers the later stages' thresholds, since they would pass too few mistakes to learn from.
func lenient(stages cascade.Cascade) cascade.Cascade {
	stages = append(cascade.Cascade(nil), stages...)
	for i := range stages[1:] {
		stages[1+i].Threshold -= 7
	}
	return stages
}
