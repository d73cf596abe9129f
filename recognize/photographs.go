package recognize

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/recognize/detect"
	"github.com/facekern/facekern/recognize/imageset"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

// These are the values of Recipe.Images.
const (
	// Crops are used as they are.
	Crops = "crops"
	// Photographs are searched for a face, which is aligned by its eyes.
	Photographs = "photographs"
)

// These are the errors for a photograph that cannot be used where exactly one face is needed.
var (
	ErrNoFace       = errors.New("no face was found")
	ErrSeveralFaces = errors.New("it shows several faces, and none is clearly the subject")
)

const (
	// A photograph is wide if its largest face box is at most maxFaceFraction of √(rows·cols). Caltech's and Yale's
	// portraits and LFW have 0.3 to 0.55, and the usual sets of crops over 0.7.
	maxFaceFraction = 0.58
	// An image with √(rows·cols) under minPhotographSide is a crop.
	minPhotographSide = 110
)

// isWide reports whether the photograph's largest face takes up little of it. It looks for faces of minSize pixels or more.
func isWide(photo detect.Photograph, minSize float64) (bool, error) {
	rows, cols := photo.Size()
	side := math.Sqrt(float64(rows) * float64(cols))
	if side < minPhotographSide {
		return false, nil
	}
	minSize = max(minSize, float64(min(rows, cols))/12)
	maxSize := maxFaceFraction * side
	// Most crops end here, after a search of only the small sizes.
	faces, err := photo.Find(detect.Options{MinSize: minSize, MaxSize: maxSize})
	if len(faces) == 0 || faces[0].Box.Width > maxSize {
		return false, err
	}
	faces, err = photo.Find(detect.Options{MinSize: minSize})
	return len(faces) > 0 && faces[0].Box.Width <= maxSize, err
}

// decideImages returns Photographs or Crops, by a majority vote of a sample of the faces. It also returns a copy of the
// faces in which the sampled ones cache the result of Open. Read errors are left for the full pass to report.
func decideImages(ctx context.Context, faces []Face) (string, []Face, error) {
	const sampled = 15
	faces = slices.Clone(faces)
	sample := gallery.EvenlySpaced(gallery.Sequence(len(faces)), sampled)
	wide, votes := make([]bool, len(sample)), 0
	err := runWorkers(ctx, len(sample), func(i int) error {
		face := &faces[sample[i]]
		if face.Eyes != nil || face.Vector != nil {
			wide[i] = face.Eyes != nil
			return nil
		}
		if face.Open != nil {
			image, err := face.Open()
			face.Open = func() (*imageset.Image, error) { return image, err }
		}
		photo, err := face.photograph(ctx, sample[i])
		if err == nil {
			wide[i], err = isWide(photo, detect.SmallestFace)
		}
		return err
	}, func(i int, err error) {
		if wide[i] {
			votes++
		} else if err == nil {
			votes--
		}
	})
	if votes > 0 {
		return Photographs, faces, err
	}
	return Crops, faces, err
}

func (f Face) photograph(ctx context.Context, i int) (detect.Photograph, error) {
	if f.Open == nil {
		return detect.Open(ctx, f.Path)
	}
	image, err := f.image(i)
	return detect.Photograph{Image: image}, err
}

// location is where a photograph's face was found.
type location struct {
	face *detect.Face // nil if the caller gave the eyes
	// crowded says that the face is the largest of several, and not clearly the subject.
	crowded bool
}

// crop returns the image that the recipe is to see: the aligned face of a photograph, or else the image itself.
func (p *pipeline) crop(photo detect.Photograph, eyes *detect.Eyes) (_ *imageset.Image, at location, err error) {
	if p.tightCrops {
		// Smaller faces can hardly be recognised, and looking for them would take longer than the rest of the work.
		const minCheckedFace = 56
		if wide, err := isWide(photo, minCheckedFace); !wide {
			return photo.Image, at, err
		}
	}
	if eyes == nil {
		faces, err := photo.Find(detect.Options{})
		if len(faces) == 0 {
			return nil, at, cmp.Or(err, ErrNoFace)
		}
		rows, cols := photo.Size()
		at = location{face: &faces[0], crowded: !detect.Dominant(faces, rows, cols)}
		eyes = &faces[0].Eyes
	}
	image, err := photo.Align(*eyes, p.frame.Rows, p.frame.Cols)
	return image, at, err
}

// RankEach is [Model.Rank] for every face in each photograph, largest first. A photograph with none yields one ranking,
// with NoFace set, and one with Eyes yields only that face. The error for a model of crops is ErrSetting.
func (m *Model) RankEach(ctx context.Context, photographs []Face, top int) iter.Seq2[Ranking, error] {
	return func(yield func(Ranking, error) bool) {
		err := checkTop(top)
		if m.Recipe().Images != Photographs {
			err = fault.New(fault.ErrSetting, "the model was not trained on photographs, so it does not look for faces")
		}
		if err != nil {
			yield(Ranking{}, err)
			return
		}
		for i, photograph := range photographs {
			for r, err := range m.rankFacesIn(ctx, photograph, i, top) {
				if ctx.Err() != nil {
					yield(Ranking{}, ctx.Err())
					return
				}
				if !yield(r, err) {
					return
				}
			}
		}
	}
}

// rankFacesIn is RankEach for the i-th photograph alone.
func (m *Model) rankFacesIn(ctx context.Context, photograph Face, i, top int) iter.Seq2[Ranking, error] {
	if photograph.Eyes != nil || photograph.Vector != nil { // there is nothing to search for
		return m.Rank(ctx, []Face{photograph}, top)
	}
	return func(yield func(Ranking, error) bool) {
		found, crops, err := m.pipeline.cropEach(ctx, photograph, i)
		if len(found) == 0 {
			yield(Ranking{Path: photograph.Path, NoFace: err == nil}, err)
			return
		}
		for r, err := range m.ofCrops().Rank(ctx, crops, top) {
			if len(found) > 0 {
				r.Face, found = &found[0], found[1:]
			}
			if !yield(r, err) {
				return
			}
		}
	}
}

// cropEach returns the faces in the i-th photograph, and for each a Face that opens as its aligned crop.
func (p *pipeline) cropEach(ctx context.Context, photograph Face, i int) (found []detect.Face, crops []Face, err error) {
	photo, err := photograph.photograph(ctx, i)
	if err != nil {
		return nil, nil, err
	}
	found, err = photo.Find(detect.Options{})
	for _, face := range found {
		align := func() (*imageset.Image, error) { return photo.Align(face.Eyes, p.frame.Rows, p.frame.Cols) }
		crops = append(crops, Face{Path: photograph.Path, Open: align})
	}
	return found, crops, photograph.wrapError(i, err)
}

// ofCrops returns a shallow copy of a model of photographs that takes faces which are already aligned.
func (m *Model) ofCrops() *Model {
	changed, p := *m, *m.pipeline
	p.recipe.Images, changed.pipeline = Crops, &p
	return &changed
}
