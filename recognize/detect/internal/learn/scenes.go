package main

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/recognize/detect/internal/cascade"
)

const sceneSide = 144

// painter draws one scene. The stored parameters depend on the order of its random draws.
type painter struct {
	*rand.Rand
	photographs []scene
}

func (p painter) uniform(low, high float64) float64 { return low + (high-low)*p.Float64() }
func (p painter) logUniform(low, high float64) float64 {
	return math.Exp(p.uniform(math.Log(low), math.Log(high)))
}
func (p painter) chance(probability float64) bool { return p.Float64() < probability }
func (p painter) photograph() scene               { return p.photographs[p.IntN(len(p.photographs))] }

// drawScene returns an augmented photograph of a face, or a background without one.
func drawScene(random *rand.Rand, photographs []scene) (s scene) {
	p := painter{random, photographs}
	switch kind := p.Float64(); {
	case kind < 0.55:
		s = p.portrait()
	case kind < 0.8:
		s = p.rotatedBackground()
	default:
		s = p.clutter()
	}
	p.expose(s.Plane)
	return s
}

// view draws a photograph so that its first face has the given pose, perhaps mirrored, and a little stretched.
func (p painter) view(from scene, at cascade.Pose) scene {
	var arena scratch.Arena
	defer arena.Release()
	face, stretch, flip := from.faces[0], p.logUniform(0.88, 1.14), float64(1-2*p.IntN(2))
	source := func(z complex128) complex128 {
		z = (z - at.Middle) / at.Axis
		return face.Middle + face.Axis*complex(flip*real(z), stretch*imag(z))
	}
	placed := func(z complex128) complex128 {
		z = (z - face.Middle) / face.Axis
		return at.Middle + at.Axis*complex(flip*real(z), imag(z)/stretch)
	}
	s := scene{Plane: dense.New[float32](sceneSide, sceneSide)}
	cascade.NewPyramid(&arena, from.Plane).Sample(s.Plane, source(0), source(1)-source(0), source(1i)-source(0))
	for _, f := range from.faces {
		left, right := f.Eyes()
		s.faces = append(s.faces, cascade.Pose{Middle: placed(f.Middle), Axis: complex(flip, 0) * (placed(right) - placed(left))})
	}
	return s
}

// portrait is a face at some size, tilt and light: in its own surroundings, among others, or tightly cropped.
func (p painter) portrait() scene {
	tilt := p.uniform(-0.65, 0.65)
	if p.chance(0.5) {
		tilt = 0.12 * p.NormFloat64()
	}
	at := cascade.Pose{Middle: complex(p.uniform(0.4, 0.6), p.uniform(0.35, 0.5)) * sceneSide, Axis: cmplx.Rect(p.logUniform(15, 44), tilt)}
	s := p.view(p.photograph(), at)
	if p.chance(0.5) {
		p.relight(s.Plane, at)
	}
	if p.chance(0.4) {
		behind := p.clutter()
		if p.chance(0.3) { // a plain wall
			behind.Plane = p.plain()
		}
		paint(s.Plane, at, func(x, y int, z complex128, v float32) float32 {
			outside := float32(max(0, min(1, 5*(math.Sqrt(square(real(z)/1.3)+square((imag(z)-0.2)/1.9))-0.9))))
			return v + outside*(behind.At(y, x)-v)
		})
		s.faces, s.complete = s.faces[:1], true
	}
	if p.chance(0.12) {
		p.shape(s.Plane, at.Centre()+at.Axis*complex(p.uniform(-1.2, 1.2), p.uniform(-1.2, 1.2)), at.Size()*p.uniform(0.2, 0.5))
	}
	if p.chance(0.2) {
		s = p.cropped(s, at)
	}
	return s
}

// cropped cuts the scene down to a random tight box round the face.
func (p painter) cropped(s scene, at cascade.Pose) scene {
	edge := func(middle, low, high float64) int {
		return max(0, min(sceneSide, int(middle+at.Size()*p.uniform(low, high))))
	}
	left, right, top, bottom := edge(real(at.Middle), -1.5, -0.8), edge(real(at.Middle), 0.8, 1.5), edge(imag(at.Middle), -1.5, -0.45), edge(imag(at.Middle), 1.35, 2)
	s.Plane = s.Slice(top, bottom, left, right)
	for i := range s.faces {
		s.faces[i].Middle -= complex(float64(left), float64(top))
	}
	return s
}

// rotatedBackground has natural shapes and textures but no upright face: a photograph on its side or upside down.
func (p painter) rotatedBackground() scene {
	at := cascade.Pose{Axis: cmplx.Rect(p.logUniform(14, 70), math.Pi*p.uniform(0.5, 1.5))}
	if p.chance(0.6) { // most things stand square to the frame
		at.Axis = complex(at.Size(), 0) * [...]complex128{1i, -1, -1, -1i}[p.IntN(4)]
	}
	at.Middle = complex(sceneSide/2+1.2*at.Size()*p.uniform(-1, 1), sceneSide/2+1.2*at.Size()*p.uniform(-1, 1))
	return scene{Plane: p.view(p.photograph(), at).Plane, complete: true}
}

func (p painter) plain() cascade.Plane {
	plane, level := dense.New[float32](sceneSide, sceneSide), float32(p.uniform(0, 255))
	for i := range plane.Data {
		plane.Data[i] = level
	}
	return plane
}

// clutter is the dead-leaves model of natural images (Lee, Mumford and Huang, 2001): overlapping shapes of all sizes.
func (p painter) clutter() scene {
	s, least := p.rotatedBackground(), p.logUniform(1.2, 6)
	for range int(p.uniform(0.1, 1) * 2500 / least / least) {
		p.shape(s.Plane, complex(p.Float64(), p.Float64())*sceneSide, least/math.Sqrt(p.uniform(0.004, 1)))
	}
	return s
}

// shape draws a shaded ellipse or rectangle of about the given radius, with smooth edges.
func (p painter) shape(on cascade.Plane, centre complex128, radius float64) {
	round, long, rotation := p.chance(0.6), p.logUniform(1, 2.5), complex(1, 0)
	if p.chance(0.5) {
		rotation = cmplx.Rect(1, p.uniform(0, math.Pi))
	} else if p.chance(0.5) {
		rotation = 1i
	}
	level, slope, reach := p.uniform(0, 255), p.uniform(-40, 40), 1.2*radius*long+1
	for y := max(0, int(imag(centre)-reach)); y < min(on.Rows, int(imag(centre)+reach)+1); y++ {
		for x, row := max(0, int(real(centre)-reach)), on.Row(y); x < min(on.Cols, int(real(centre)+reach)+1); x++ {
			z := (complex(float64(x), float64(y)) - centre) * rotation
			u, v := real(z)/long/radius, imag(z)*long/radius
			if math.Abs(v) > 2 {
				continue
			}
			distance := max(math.Abs(u), math.Abs(v))
			if round {
				distance = math.Sqrt(u*u + v*v)
			}
			if cover := (1-distance)*radius/long + 0.5; cover > 0 {
				row[x] += float32(min(1, cover)) * (float32(level+slope*v) - row[x])
			}
		}
	}
}

// relight darkens one side of a face, by a slope and by the edge of a shadow near the nose.
func (p painter) relight(plane cascade.Plane, at cascade.Pose) {
	slope, depth := complex(0.3*p.NormFloat64(), 0.2*p.NormFloat64()), p.uniform(0, 0.85)
	edge, softness := p.uniform(-0.35, 0.35), float64(1-2*p.IntN(2))*p.logUniform(0.06, 0.5)
	paint(plane, at, func(_, _ int, z complex128, v float32) float32 {
		t := (real(z) - edge) / softness
		return v * float32(max(0.15, min(2, 1+real(z*slope)))*(1-depth*(0.5+0.5*t/math.Sqrt(1+t*t))))
	})
}

// expose changes the gamma and the brightness, adds a sensor's noise, and clips.
func (p painter) expose(plane cascade.Plane) {
	gamma, gain, noise := p.logUniform(0.6, 1.7), p.logUniform(0.7, 1.6), float32(p.logUniform(0.3, 5))
	if p.chance(0.2) {
		gain, noise = p.logUniform(0.1, 0.7), noise/3
	}
	var curve [1024]float32
	for i := range curve {
		curve[i] = float32(255 * gain * math.Pow(float64(i)/510, gamma))
	}
	for y := range plane.Rows {
		for x, row := 0, plane.Row(y); x < len(row); x++ {
			row[x] = max(0, min(255, curve[max(0, min(len(curve)-1, int(2*row[x])))]+noise*3.5*(p.Float32()-0.5)))
		}
	}
}

// paint overwrites each pixel v with value(x, y, z, v), where z is its position in the frame of the pose.
func paint(plane cascade.Plane, at cascade.Pose, value func(x, y int, z complex128, v float32) float32) {
	inverse := 1 / at.Axis
	for y := range plane.Rows {
		for x, row := 0, plane.Row(y); x < len(row); x++ {
			row[x] = value(x, y, (complex(float64(x), float64(y))-at.Middle)*inverse, row[x])
		}
	}
}

func square(x float64) float64 { return x * x }
