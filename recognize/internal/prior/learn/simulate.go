package main

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/facekern/facekern/recognize/imageset"
)

// portrait is one framing of a face. Points on the face are (u, v) in eye distances from midway between the
// eyes, with v downwards: the tip of the nose is near v = 0.6, and the mouth near 1.1.
type portrait struct {
	photograph *imageset.Image
	eyes       [2]complex128
	// eyeDistance and eyeLevel are fractions of the picture's side.
	eyeDistance, eyeLevel float64
	rng                   *rand.Rand
}

// newPortrait frames the face anywhere from the whole head to the brows and mouth alone.
func newPortrait(photograph *imageset.Image, eyes [2]complex128, rng *rand.Rand) portrait {
	p := portrait{photograph: photograph, eyes: eyes, rng: rng}
	p.eyeDistance = p.uniform(0.33, 0.58)
	p.eyeLevel = 0.46 - 0.9*(p.eyeDistance-0.36) + p.normal(0.03)
	return p
}

func (p portrait) uniform(low, high float64) float64 { return low + (high-low)*p.rng.Float64() }
func (p portrait) normal(deviation float64) float64  { return deviation * p.rng.NormFloat64() }

// pixels is the eye distance in pixels.
func (p portrait) pixels() float64 { return p.eyeDistance * side }

func (p portrait) onFace(x, y float64) (u, v float64) {
	return (x + 0.5 - side/2) / p.pixels(), (y + 0.5 - p.eyeLevel*side) / p.pixels()
}

// render shows at each point of the face what the photograph has at warp(u, v). A pixel averages four samples.
func (p portrait) render(warp func(u, v float64) complex128) picture {
	return paint(func(x, y int) (mean float64) {
		for corner := range 4 {
			at := (p.eyes[0]+p.eyes[1])/2 + (p.eyes[1]-p.eyes[0])*warp(p.onFace(float64(x)+0.7*float64(corner%2)-0.35, float64(y)+0.7*float64(corner/2)-0.35))
			mean += bilinear(p.photograph.Pix, p.photograph.Rows, p.photograph.Cols, real(at), imag(at)) / 4
		}
		return mean
	})
}

func (p portrait) plain() picture {
	return p.render(func(u, v float64) complex128 { return complex(u, v) })
}

// posed shifts the head by a fraction of the picture, and multiplies it by the similarity, which scales and tilts.
// rotation is yaw + i·pitch, simulated by parallax: the nearer parts of the head move farther.
func (p portrait) posed(shift, similarity, rotation complex128) picture {
	middle := complex(p.onFace(side/2, side/2))
	return p.render(func(u, v float64) complex128 {
		nearness := bump(u, v, 0, 0.4, 0.9, 1.4) + 0.4*bump(u, v, 0, 0.55, 0.25, 0.35)
		return middle + (complex(u, v)-middle)*similarity + shift/complex(p.eyeDistance, 0) + rotation*complex(nearness, 0)
	})
}

func (p portrait) normals(across, down float64) complex128 {
	return complex(p.normal(across), p.normal(down))
}

func (p portrait) moved() picture {
	return p.posed(p.normals(0.02, 0.02), cmplx.Exp(p.normals(0.04, 0.06)), p.normals(0.15, 0.07))
}

func (p portrait) shifted() picture { return p.posed(p.normals(0.024, 0.024), 1, 0) }
func (p portrait) yawed() picture   { return p.posed(0, 1, p.normals(0.2, 0)) }
func (p portrait) pitched() picture { return p.posed(0, 1, p.normals(0, 0.12)) }

// heightMap is the height of a generic head, in pixels: an ellipsoid with a nose, eye sockets and lips.
func (p portrait) heightMap() picture {
	depth := p.uniform(0.7, 1.2) * p.pixels()
	return paint(func(x, y int) float64 {
		u, v := p.onFace(float64(x), float64(y))
		noseLength := 0.48
		if v > 0.62 {
			noseLength = 0.13
		}
		head := 1.1 * math.Sqrt(max(0.02, 1-square(u/1.25)-square((v-0.3)/1.9)))
		return depth * (head + 0.33*bump(u, v, 0, 0.62, 0.2, noseLength) - 0.13*bump(math.Abs(u), v, 0.48, 0, 0.3, 0.2) + 0.06*bump(u, v, 0, 1.08, 0.4, 0.14))
	})
}

// relit shades the height map by Lambert's law under one distant lamp, with cast shadows and some ambient light.
func (p portrait) relit() picture {
	plain, height := p.plain(), p.heightMap()
	azimuth, elevation := p.uniform(-1.7, 1.7), p.uniform(-0.6, 0.9)
	lampX, lampY, lampZ := math.Sin(azimuth)*math.Cos(elevation), -math.Sin(elevation), math.Cos(azimuth)*math.Cos(elevation)
	aside, ambient, exposure := math.Hypot(lampX, lampY)+1e-6, math.Exp(p.uniform(math.Log(0.02), math.Log(0.5))), p.uniform(0.7, 1.4)
	return paint(func(column, row int) float64 {
		x, y := float64(column), float64(row)
		slopeX, slopeY := (height.at(x+1, y)-height.at(x-1, y))/2, (height.at(x, y+1)-height.at(x, y-1))/2
		direct := max(0, (lampZ-slopeX*lampX-slopeY*lampY)/math.Sqrt(1+slopeX*slopeX+slopeY*slopeY))
		var blocked float64 // how far the head rises above the ray to the lamp
		for _, step := range []float64{2, 4, 7, 11, 16} {
			blocked = max(blocked, height.at(x+step*lampX/aside, y+step*lampY/aside)-height.at(x, y)-step*lampZ/aside)
		}
		direct *= max(0, 1-25*blocked/p.pixels())
		return plain.at(x, y)*exposure*(direct+ambient)/(1+ambient) + p.normal(0.4)
	})
}

// otherCamera changes the gamma, the exposure, the focus and the noise.
func (p portrait) otherCamera() picture {
	gamma, gain, noise := math.Exp(p.normal(0.3)), math.Exp(p.normal(0.35)-0.15), p.uniform(0, 3)
	shot := p.plain().blurred(p.uniform(0.1, 1.1))
	for i, v := range shot {
		shot[i] = gain*255*math.Pow(v/255, gamma) + p.normal(noise)
	}
	return shot
}

// otherExpression drops the jaw, spreads the lips, moves the brows and half closes the eyes.
func (p portrait) otherExpression() picture {
	jaw, smile, brows := math.Abs(p.normal(0.16)), p.normal(0.18), p.normal(0.07)
	shot := p.render(func(u, v float64) complex128 {
		belowLips := 1 / (1 + math.Exp(-(v-1.08)/0.04))
		down := -jaw*belowLips*bump(u, v, 0, 1.5, 0.7, 0.6) + 0.6*smile*bump(math.Abs(u), v, 0.45, 1.05, 0.3, 0.3) + brows*bump(math.Abs(u), v, 0.5, -0.3, 0.4, 0.2)
		return complex(u-1.5*smile*u*bump(u, v, 0, 1.05, 0.7, 0.35), v+down)
	})
	skin, leftLid, rightLid := shot.blurred(0.2*p.pixels()), p.rng.Float64(), p.rng.Float64()
	return paint(func(x, y int) float64 {
		u, v := p.onFace(float64(x), float64(y))
		mouth := min(0.8, 4*jaw) * bump(u, v, 0, 1.08+jaw/2, 0.3, 0.02+jaw/2)
		lid := leftLid*bump(u, v, -0.5, 0, 0.25, 0.12) + rightLid*bump(u, v, 0.5, 0, 0.25, 0.12)
		return (1-mouth)*(1-lid)*shot[y*side+x] + 1.1*lid*skin[y*side+x]
	})
}
