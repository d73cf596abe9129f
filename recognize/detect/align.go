package detect

import (
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/recognize/detect/internal/cascade"
	"github.com/facekern/facekern/recognize/imageset"
)

// Where Align puts the eyes, as fractions of the crop's width and of its height. Stored models depend on these. They
// were the best of five framings on Caltech's portraits, LFW and Yale, where the rest were within a few points.
const eyeDistance, eyeRow = 0.46, 0.36

// Align returns a crop of rows×cols in which the eyes are level and centred, 46% of its width apart and 36% of the way
// down. The eyes may come from any detector. Where the crop reaches past the image, it repeats the image's border.
//
// Errors are ErrSetting, and those of [imageset.Image.Validate].
func Align(image *imageset.Image, eyes Eyes, rows, cols int) (*imageset.Image, error) {
	if err := image.Validate(); err != nil {
		return nil, err
	} else if rows < 1 || cols < 1 || cols > imageset.MaxPixels/rows {
		return nil, fault.New(fault.ErrSetting, "a crop of %dx%d; it must have from 1 to %d pixels", rows, cols, imageset.MaxPixels)
	}
	pose := eyes.pose()
	if !plausible(pose, image) {
		return nil, fault.New(fault.ErrSetting, "the eyes at %v and %v are not two pixels of a face in an image of %dx%d", eyes.Left, eyes.Right, image.Rows, image.Cols)
	}
	var arena scratch.Arena
	defer arena.Release()
	crop := &imageset.Image{Rows: rows, Cols: cols, Pix: make([]float32, rows*cols)}
	// The similarity transform: pixel is one step along a row of the crop, and origin its top left, both in the image.
	pixel := pose.Axis / complex(eyeDistance*float64(cols), 0)
	origin := pose.Middle - pixel*complex(float64(cols-1)/2, eyeRow*float64(rows)-0.5)
	pyramidOf(&arena, image).Sample(dense.Of(rows, cols, crop.Pix), origin, pixel, 1i*pixel)
	return crop, nil
}

// plausible reports whether the eyes are at least a pixel apart, at most twice the sum of the image's sides, and
// centred no more than half the image outside it.
func plausible(pose cascade.Pose, image *imageset.Image) bool {
	x, y := real(pose.Middle)/float64(image.Cols), imag(pose.Middle)/float64(image.Rows)
	outside := max(math.Abs(x-0.5), math.Abs(y-0.5)) > 1
	return pose.Size() >= 1 && pose.Size() <= 2*float64(image.Rows+image.Cols) && !outside
}
