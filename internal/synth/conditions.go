package synth

import "math"

// conditions are everything that changes between two shots of one person.
type conditions struct {
	shiftX, shiftY, scale float64
	sin, cos              float64 // of the roll angle
	yaw                   float64 // how far the features slide across the head
	smile, mouthOpening   float64
	eyeOpening, browLift  float64
	lightX, lightY        float64
	exposure, background  float64
	noise                 stream
}

func newConditions(person, shot int) conditions {
	rng := newStream(person, uint64(shot)<<1|1)
	s := conditions{
		shiftX: rng.jitter(0.03), shiftY: rng.jitter(0.025), scale: rng.uniform(0.98, 1.02),
		yaw:   rng.jitter(0.03),
		smile: rng.uniform(-0.3, 1), mouthOpening: max(0, rng.uniform(-0.04, 0.04)),
		eyeOpening: rng.uniform(0.7, 1.15), browLift: rng.jitter(0.02),
		lightX: rng.jitter(0.18), lightY: rng.uniform(-0.12, 0.02),
		exposure: rng.uniform(0.94, 1.06), background: rng.uniform(94, 106),
	}
	s.sin, s.cos = math.Sincos(rng.jitter(0.06))
	s.noise = rng
	return s
}
