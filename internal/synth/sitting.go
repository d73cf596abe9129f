package synth

import "math"

// sitting is everything that changes between two shots of one person.
type sitting struct {
	shiftX, shiftY, scale float64
	sin, cos              float64 // of the tilt
	turn                  float64 // how far the features slide across the head
	smile, gape           float64
	eyeOpening, browLift  float64
	lightX, lightY        float64
	exposure, backdrop    float64
	noise                 dice
}

func newSitting(person, shot int) sitting {
	d := newDice(person, uint64(shot)<<1|1)
	s := sitting{
		shiftX: d.within(0.03), shiftY: d.within(0.025), scale: d.between(0.98, 1.02),
		turn:  d.within(0.03),
		smile: d.between(-0.3, 1), gape: max(0, d.between(-0.04, 0.04)),
		eyeOpening: d.between(0.7, 1.15), browLift: d.within(0.02),
		lightX: d.within(0.18), lightY: d.between(-0.12, 0.02),
		exposure: d.between(0.94, 1.06), backdrop: d.between(94, 106),
	}
	s.sin, s.cos = math.Sincos(d.within(0.06))
	s.noise = d
	return s
}
