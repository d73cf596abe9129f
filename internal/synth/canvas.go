package synth

import "math"

// canvas paints in face coordinates, which run from about −1 to 1 across and
// down the picture whatever its size.
type canvas struct {
	pix        []float64
	rows, cols int
	conditions
}

// blob is a warped ellipse, the one shape that faces are made of.
type blob struct {
	x, y, halfWidth, halfHeight float64
	taper                       float64 // narrows the lower end
	bend                        float64 // lifts both ends, in half-heights
	slant                       float64 // lifts the right end, in half-heights
	tone                        float64
	relief                      float64 // 0 is flat, 1 is shaded like a ball
	feather                     float64 // width of the edge, as a fraction of the radius
	transparency                float64 // 0 is opaque, 1 invisible
}

func (c *canvas) clear() {
	for i := range c.pix {
		c.pix[i] = c.background
	}
}

// paint blends b over the canvas. In the loop, (u, v) is the pixel in the blob's own frame, where the
// unwarped ellipse is the unit circle.
func (c *canvas) paint(b blob) {
	// Pixels per face unit, and the blob's centre in pixels.
	unitX, unitY := c.scale*float64(c.cols)/2, c.scale*float64(c.rows)/2
	centreX := float64(c.cols-1)/2 + unitX*(c.cos*b.x-c.sin*b.y+c.shiftX)
	centreY := float64(c.rows-1)/2 + unitY*(c.sin*b.x+c.cos*b.y+c.shiftY)

	// An edge at least a pixel wide keeps small pictures free of aliasing.
	edge := min(1, b.feather+1/min(b.halfWidth*unitX, b.halfHeight*unitY))
	outer, steepness := 1+edge, 0.5/edge
	radius := math.Sqrt(outer)
	width := radius * b.halfWidth * (1 + b.taper/3)
	height := radius * b.halfHeight * (1 + math.Abs(b.bend) + math.Abs(b.slant))
	left, right := span(centreX, unitX*(width+math.Abs(c.sin)*height), c.cols)
	top, bottom := span(centreY, unitY*(height+math.Abs(c.sin)*width), c.rows)

	// (u, v) is the position inside the blob, whose rim is the unit circle.
	uPerCol, uPerRow := c.cos/(unitX*b.halfWidth), c.sin/(unitY*b.halfWidth)
	vPerCol, vPerRow := -c.sin/(unitX*b.halfHeight), c.cos/(unitY*b.halfHeight)
	tone := b.tone * c.exposure * (1 + c.lightX*b.x + c.lightY*b.y)
	toneU, toneV, toneRim := tone*b.relief*c.lightX, tone*b.relief*c.lightY, tone*b.relief*0.3
	opacity := 1 - b.transparency

	for y := top; y < bottom; y++ {
		dx, dy := float64(left)-centreX, float64(y)-centreY
		u, v := dx*uPerCol+dy*uPerRow, dx*vPerCol+dy*vPerRow
		row := c.pix[y*c.cols+left : y*c.cols+right]
		for x, under := range row {
			across, down := u*(1+b.taper*v), v+u*(b.slant+b.bend*u)
			if r2 := across*across + down*down; r2 < outer {
				cover := (outer - r2) * steepness
				if cover > 1 {
					cover = 1
				}
				row[x] = under + cover*opacity*(tone+toneU*u+toneV*v-toneRim*r2-under)
			}
			u, v = u+uPerCol, v+vPerCol
		}
	}
}

// paintPair paints b and its mirror image about the vertical line at axis.
func (c *canvas) paintPair(axis float64, b blob) {
	offset := b.x
	b.x = axis + offset
	c.paint(b)
	b.x, b.slant = axis-offset, -b.slant
	c.paint(b)
}

// span returns the pixels of [0, n) that lie within reach of centre.
func span(centre, reach float64, n int) (first, end int) {
	first = min(max(int(math.Ceil(centre-reach)), 0), n)
	return first, min(max(int(centre+reach+1), first), n)
}

// addNoise adds uniform noise, one random byte to a pixel, and clamps to 0–255.
func (c *canvas) addNoise() {
	const amplitude = 7
	var bits uint64
	for i, v := range c.pix {
		if i%8 == 0 {
			bits = c.noise.Uint64()
		}
		v += float64(int8(bits)) * (amplitude / 128.0)
		bits >>= 8
		if v < 0 {
			v = 0
		} else if v > 255 {
			v = 255
		}
		c.pix[i] = v
	}
}
