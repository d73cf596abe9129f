package detect

import (
	"math"

	"github.com/facekern/facekern/recognize/detect/internal/cascade"
)

// Point is a position in an image.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Eyes is the centres of a face's eyes. Left is the one on the image's left when the face is upright.
type Eyes struct {
	Left  Point `json:"left"`
	Right Point `json:"right"`
}

// Distance returns the distance between the eyes, in pixels.
func (e Eyes) Distance() float64 { return math.Hypot(e.Right.X-e.Left.X, e.Right.Y-e.Left.Y) }

func (e Eyes) pose() cascade.Pose {
	return cascade.PoseOf(complex(e.Left.X, e.Left.Y), complex(e.Right.X, e.Right.Y))
}

// Box is an upright square round a face, from about the brows to the chin. It may reach past the image.
type Box struct {
	Left   float64 `json:"left"`
	Top    float64 `json:"top"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// boxSide is the side of a box divided by the distance between the eyes, as in dlib's boxes.
const boxSide = 2.25

// Face is a detected face.
type Face struct {
	Box  Box  `json:"box"`
	Eyes Eyes `json:"eyes"`
	// Score is higher for a clearer face. It is at least 4, and about 19 for a typical portrait.
	Score float64 `json:"score"`
}

func faceAt(pose cascade.Pose, score float64) Face {
	left, right := pose.Eyes()
	side, centre := boxSide*pose.Size(), pose.Centre()
	return Face{
		Box{real(centre) - side/2, imag(centre) - side/2, side, side},
		Eyes{Point{real(left), imag(left)}, Point{real(right), imag(right)}}, score,
	}
}

// scaled returns the face as it lies in the same image at factor times the size.
func (f Face) scaled(factor float64) Face { return faceAt(f.Eyes.scaled(factor).pose(), f.Score) }

func (e Eyes) scaled(factor float64) Eyes {
	scale := func(p Point) Point { return Point{(p.X+0.5)*factor - 0.5, (p.Y+0.5)*factor - 0.5} }
	return Eyes{scale(e.Left), scale(e.Right)}
}

// Dominant reports whether the first of the faces, as [Find] orders them, is clearly the subject of a photograph of
// rows×cols. It is if it is a third wider than any other, or if the photograph's centre lies in its box and in no other.
func Dominant(faces []Face, rows, cols int) bool {
	if len(faces) < 2 || 3*faces[0].Box.Width >= 4*faces[1].Box.Width {
		return len(faces) > 0
	}
	for i, face := range faces {
		x, y := float64(cols)/2-face.Box.Left, float64(rows)/2-face.Box.Top
		if central := x >= 0 && x <= face.Box.Width && y >= 0 && y <= face.Box.Height; central != (i == 0) {
			return false
		}
	}
	return true
}
