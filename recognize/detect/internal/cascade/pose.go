package cascade

import "math/cmplx"

// Pose places a face by its eyes. Points are x + iy, so that a complex product rotates and scales.
type Pose struct {
	// Middle is the point between the eyes, and Axis goes from the one on the image's left to the other.
	Middle, Axis complex128
}

// PoseOf returns the pose of the given eyes.
func PoseOf(left, right complex128) Pose { return Pose{(left + right) / 2, right - left} }

// Eyes undoes PoseOf.
func (p Pose) Eyes() (left, right complex128) { return p.Middle - p.Axis/2, p.Middle + p.Axis/2 }

// Size is the distance between the eyes.
func (p Pose) Size() float64 { return cmplx.Abs(p.Axis) }

// Centre is about where the nose is.
func (p Pose) Centre() complex128 { return p.Middle + 0.45i*p.Axis }

// Correction takes one pose to another, in the first one's frame: a shift along and across its axis, the logarithm of a
// change of size, and an angle.
type Correction [4]float32

// To returns the correction that gives the other pose.
func (p Pose) To(other Pose) Correction {
	shift, logRatio := (other.Middle-p.Middle)/p.Axis, cmplx.Log(other.Axis/p.Axis)
	return Correction{float32(real(shift)), float32(imag(shift)), float32(real(logRatio)), float32(imag(logRatio))}
}

// Corrected undoes To.
func (p Pose) Corrected(c Correction) Pose {
	return Pose{p.Middle + p.Axis*complex128(complex(c[0], c[1])), p.Axis * cmplx.Exp(complex128(complex(c[2], c[3])))}
}
