package synth

// portrait draws one person. Everything that identifies them is drawn from traits. The shot's conditions
// must never change the order or number of those draws, or the person would differ between shots.
type portrait struct {
	*canvas
	traits     stream
	skin, hair float64
}

func drawPortrait(c *canvas, traits stream) {
	p := portrait{canvas: c, traits: traits}
	p.skin, p.hair = p.traits.uniform(135, 205), p.traits.uniform(20, 80)
	if p.traits.chance(0.2) {
		p.hair += 110
	}
	p.drawHead()
	p.drawMarks()
	p.drawEyes()
	p.drawNose()
	p.drawMouth()
}

func (p *portrait) drawHead() {
	rng := &p.traits
	width, height := rng.uniform(0.62, 0.76), rng.uniform(0.76, 0.86)
	length := rng.uniform(0.55, 0.7)
	if rng.chance(0.35) {
		length += 0.3
	}
	p.paint(blob{y: length - 0.95, halfWidth: width + rng.uniform(0.06, 0.18), halfHeight: length, tone: p.hair, relief: 1})
	p.paint(blob{y: 1, halfWidth: width * 0.55, halfHeight: 0.4, tone: p.skin * 0.65, relief: 0.7})
	p.paintPair(-p.yaw/2, blob{x: width, y: rng.uniform(0, 0.12), halfWidth: 0.09, halfHeight: rng.uniform(0.11, 0.17), tone: p.skin * 0.85, relief: 1})
	p.paint(blob{y: 0.06, halfWidth: width, halfHeight: height, taper: rng.uniform(0, 0.25), tone: p.skin, relief: 1})
	p.paint(blob{
		x: rng.jitter(0.15), y: rng.uniform(-0.74, -0.6), halfWidth: width * rng.uniform(0.6, 0.85), halfHeight: rng.uniform(0.12, 0.2),
		bend: -0.7, slant: rng.jitter(0.6), tone: p.hair, relief: 0.5, feather: 0.1,
	})
	if rng.chance(0.2) {
		p.paint(blob{x: p.yaw, y: height - 0.16, halfWidth: rng.uniform(0.2, 0.42), halfHeight: 0.19, bend: 0.7, tone: p.hair, feather: 0.3, transparency: 0.3})
	}
}

func (p *portrait) drawMarks() {
	rng := &p.traits
	for range 6 {
		size := rng.uniform(0.07, 0.16)
		p.paint(blob{x: p.yaw + rng.jitter(0.42), y: rng.uniform(-0.4, 0.55), halfWidth: size, halfHeight: size, tone: p.skin * rng.uniform(0.5, 1.3), feather: 1, transparency: 0.55})
	}
	for range 2 {
		p.paint(blob{x: p.yaw + rng.jitter(0.45), y: rng.uniform(0.1, 0.55), halfWidth: 0.022, halfHeight: 0.02, tone: p.skin * 0.3, transparency: rng.uniform(0, 1)})
	}
}

func (p *portrait) drawEyes() {
	rng := &p.traits
	x, y := rng.uniform(0.23, 0.34), rng.uniform(-0.16, -0.03)
	width, height := rng.uniform(0.1, 0.15), rng.uniform(0.04, 0.065)*p.eyeOpening
	slant := rng.jitter(0.35)
	p.paintPair(p.yaw, blob{x: x, y: y - 0.01, halfWidth: width * 1.3, halfHeight: 0.09, tone: p.skin * rng.uniform(0.4, 0.8), feather: 0.8, transparency: 0.3})
	p.paintPair(p.yaw, blob{x: x, y: y, halfWidth: width, halfHeight: height, slant: slant, tone: 220, relief: 0.6})
	p.paintPair(p.yaw*1.2, blob{x: x, y: y, halfWidth: 0.055, halfHeight: height, tone: rng.uniform(10, 70)})
	p.paintPair(p.yaw, blob{
		x: x + 0.01, y: y - rng.uniform(0.13, 0.2) - p.browLift, halfWidth: rng.uniform(0.12, 0.19), halfHeight: rng.uniform(0.018, 0.042),
		bend: -rng.uniform(0.2, 1.3), slant: rng.jitter(0.8), tone: p.hair * 0.6,
	})
}

func (p *portrait) drawNose() {
	rng := &p.traits
	x, tip, width := p.yaw*1.5, rng.uniform(0.2, 0.32), rng.uniform(0.08, 0.15)
	p.paint(blob{x: x - p.lightX*0.25, y: tip - 0.06, halfWidth: width * 1.2, halfHeight: 0.14, tone: p.skin * 0.6, feather: 0.7, transparency: 0.4})
	p.paint(blob{x: x, y: tip - 0.16, halfWidth: width * 0.6, halfHeight: 0.18, tone: p.skin * 1.12, relief: 0.5, feather: 0.6})
	p.paintPair(x, blob{x: width * 0.6, y: tip + 0.02, halfWidth: 0.04, halfHeight: 0.022, tone: p.skin * 0.3})
}

func (p *portrait) drawMouth() {
	rng := &p.traits
	y, width, lips := rng.uniform(0.48, 0.58), rng.uniform(0.16, 0.27)*(1+0.12*p.smile), rng.uniform(0.04, 0.07)
	if rng.chance(0.15) {
		p.paint(blob{x: p.yaw, y: y - 0.11, halfWidth: width * 1.1, halfHeight: 0.04, bend: -1, tone: p.hair * 0.8, feather: 0.2})
	}
	lift := 0.05*p.smile + rng.jitter(0.015)
	outline, gap := lips+p.mouthOpening, 0.012+p.mouthOpening
	p.paint(blob{x: p.yaw, y: y, halfWidth: width, halfHeight: outline, bend: lift / outline, tone: p.skin * rng.uniform(0.5, 0.75), relief: 0.4})
	p.paint(blob{x: p.yaw, y: y, halfWidth: width * 0.9, halfHeight: gap, bend: 0.8 * lift / gap, tone: 35})
}
