// Package detect finds faces and their eyes in photographs, and aligns them.
//
//	image, err := imageset.Open("party.jpg")
//	faces, err := detect.Find(image, detect.Options{}) // largest first
//	crop, err := detect.Align(image, faces[0].Eyes, 64, 64)
//
// It finds faces that look roughly at the camera and tilt by up to 35°. It misses profiles, and faces that are much
// covered. There is nothing to download: its 274 kB of parameters are embedded. They were learned from 2,000
// photographs of Labeled Faces in the Wild (Huang, Ramesh, Berg and Learned-Miller, 2007), whose eyes were
// model-labelled by dlib. Those show mostly light-skinned men, so it may miss other people more often.
//
// Positions are in pixels, with x to the right and y down, and the centre of the top left pixel at (0, 0).
// Every function is safe for concurrent use, and works on one thread.
package detect

import (
	"bytes"
	"cmp"
	_ "embed"
	"math"
	"slices"
	"sync"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/recognize/detect/internal/cascade"
	"github.com/facekern/facekern/recognize/imageset"
)

//go:embed parameters.bin
var parameters []byte

var stages = sync.OnceValues(func() (cascade.Cascade, error) { return cascade.Read(bytes.NewReader(parameters)) })

// Options are the settings of a search. The zero value is a good choice.
type Options struct {
	// MinSize and MaxSize are rough limits on the side of a face's box, in pixels. By default MinSize is a twelfth of
	// the image's shorter side, and there is no maximum. Nothing under [SmallestFace] is searched for. The time
	// grows as the inverse square of MinSize.
	MinSize, MaxSize float64
}

// SmallestFace is about the side of the smallest box that can be found, in pixels.
const SmallestFace = 30

// minScore is the detection threshold. It was chosen on Caltech's portraits and on LFW. From 2 to 4 it changes under 1% of their results.
const minScore = 4

// Find returns the faces in an image, largest first. Errors are ErrSetting, and those of [imageset.Image.Validate].
func Find(image *imageset.Image, opts Options) ([]Face, error) {
	c, err := stages()
	if err := cmp.Or(err, opts.check(), image.Validate()); err != nil {
		return nil, err
	}
	var arena scratch.Arena
	defer arena.Release()
	minSize := max(SmallestFace, cmp.Or(opts.MinSize, float64(min(image.Rows, image.Cols))/12))
	maxSize := cmp.Or(opts.MaxSize, math.Inf(1))
	// The cascade corrects each size, so a face can come out well under the smallest that was scanned.
	const sizeTolerance = 0.8
	var faces []Face
	for _, found := range c.Faces(pyramidOf(&arena, image), minSize/boxSide, maxSize/boxSide, minScore) {
		if face := faceAt(found.Pose, found.Score); face.Box.Width >= sizeTolerance*opts.MinSize {
			faces = append(faces, face)
		}
	}
	slices.SortStableFunc(faces, func(a, b Face) int { return cmp.Compare(b.Box.Width, a.Box.Width) })
	return faces, nil
}

func (o Options) check() error {
	if !(o.MinSize >= 0 && o.MinSize <= imageset.MaxPixels && o.MaxSize >= 0) {
		return fault.New(fault.ErrSetting, "MinSize is %v and MaxSize is %v; they must be numbers of pixels, or zero", o.MinSize, o.MaxSize)
	}
	return nil
}

func pyramidOf(arena *scratch.Arena, image *imageset.Image) *cascade.Pyramid {
	return cascade.NewPyramid(arena, dense.Of(image.Rows, image.Cols, image.Pix))
}
