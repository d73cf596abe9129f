package synth

// portrait draws one person. Every trait comes from looks and every passing
// state from the canvas's sitting, which must never steer how looks is used.
type portrait struct {
	*canvas
	looks      dice
	skin, hair float64
}

func drawPortrait(c *canvas, looks dice) {
	p := portrait{canvas: c, looks: looks}
	p.skin, p.hair = p.looks.between(135, 205), p.looks.between(20, 80)
	if p.looks.chance(0.2) {
		p.hair += 110
	}
	p.drawHead()
	p.drawMarks()
	p.drawEyes()
	p.drawNose()
	p.drawMouth()
}

func (p *portrait) drawHead() {
	d := &p.looks
	width, height := d.between(0.62, 0.76), d.between(0.76, 0.86)
	length := d.between(0.55, 0.7)
	if d.chance(0.35) {
		length += 0.3
	}
	p.paint(blob{y: length - 0.95, halfWidth: width + d.between(0.06, 0.18), halfHeight: length, tone: p.hair, relief: 1})
	p.paint(blob{y: 1, halfWidth: width * 0.55, halfHeight: 0.4, tone: p.skin * 0.65, relief: 0.7})
	p.paintPair(-p.turn/2, blob{x: width, y: d.between(0, 0.12), halfWidth: 0.09, halfHeight: d.between(0.11, 0.17), tone: p.skin * 0.85, relief: 1})
	p.paint(blob{y: 0.06, halfWidth: width, halfHeight: height, taper: d.between(0, 0.25), tone: p.skin, relief: 1})
	p.paint(blob{
		x: d.within(0.15), y: d.between(-0.74, -0.6), halfWidth: width * d.between(0.6, 0.85), halfHeight: d.between(0.12, 0.2),
		bend: -0.7, slant: d.within(0.6), tone: p.hair, relief: 0.5, blur: 0.1,
	})
	if d.chance(0.2) {
		p.paint(blob{x: p.turn, y: height - 0.16, halfWidth: d.between(0.2, 0.42), halfHeight: 0.19, bend: 0.7, tone: p.hair, blur: 0.3, sheer: 0.3})
	}
}

func (p *portrait) drawMarks() {
	d := &p.looks
	for range 6 {
		size := d.between(0.07, 0.16)
		p.paint(blob{x: p.turn + d.within(0.42), y: d.between(-0.4, 0.55), halfWidth: size, halfHeight: size, tone: p.skin * d.between(0.5, 1.3), blur: 1, sheer: 0.55})
	}
	for range 2 {
		p.paint(blob{x: p.turn + d.within(0.45), y: d.between(0.1, 0.55), halfWidth: 0.022, halfHeight: 0.02, tone: p.skin * 0.3, sheer: d.between(0, 1)})
	}
}

func (p *portrait) drawEyes() {
	d := &p.looks
	x, y := d.between(0.23, 0.34), d.between(-0.16, -0.03)
	width, height := d.between(0.1, 0.15), d.between(0.04, 0.065)*p.eyeOpening
	slant := d.within(0.35)
	p.paintPair(p.turn, blob{x: x, y: y - 0.01, halfWidth: width * 1.3, halfHeight: 0.09, tone: p.skin * d.between(0.4, 0.8), blur: 0.8, sheer: 0.3})
	p.paintPair(p.turn, blob{x: x, y: y, halfWidth: width, halfHeight: height, slant: slant, tone: 220, relief: 0.6})
	p.paintPair(p.turn*1.2, blob{x: x, y: y, halfWidth: 0.055, halfHeight: height, tone: d.between(10, 70)})
	p.paintPair(p.turn, blob{
		x: x + 0.01, y: y - d.between(0.13, 0.2) - p.browLift, halfWidth: d.between(0.12, 0.19), halfHeight: d.between(0.018, 0.042),
		bend: -d.between(0.2, 1.3), slant: d.within(0.8), tone: p.hair * 0.6,
	})
}

func (p *portrait) drawNose() {
	d := &p.looks
	x, tip, width := p.turn*1.5, d.between(0.2, 0.32), d.between(0.08, 0.15)
	p.paint(blob{x: x - p.lightX*0.25, y: tip - 0.06, halfWidth: width * 1.2, halfHeight: 0.14, tone: p.skin * 0.6, blur: 0.7, sheer: 0.4})
	p.paint(blob{x: x, y: tip - 0.16, halfWidth: width * 0.6, halfHeight: 0.18, tone: p.skin * 1.12, relief: 0.5, blur: 0.6})
	p.paintPair(x, blob{x: width * 0.6, y: tip + 0.02, halfWidth: 0.04, halfHeight: 0.022, tone: p.skin * 0.3})
}

func (p *portrait) drawMouth() {
	d := &p.looks
	y, width, lips := d.between(0.48, 0.58), d.between(0.16, 0.27)*(1+0.12*p.smile), d.between(0.04, 0.07)
	if d.chance(0.15) {
		p.paint(blob{x: p.turn, y: y - 0.11, halfWidth: width * 1.1, halfHeight: 0.04, bend: -1, tone: p.hair * 0.8, blur: 0.2})
	}
	lift := 0.05*p.smile + d.within(0.015)
	outline, gap := lips+p.gape, 0.012+p.gape
	p.paint(blob{x: p.turn, y: y, halfWidth: width, halfHeight: outline, bend: lift / outline, tone: p.skin * d.between(0.5, 0.75), relief: 0.4})
	p.paint(blob{x: p.turn, y: y, halfWidth: width * 0.9, halfHeight: gap, bend: 0.8 * lift / gap, tone: 35})
}
