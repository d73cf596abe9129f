package detect_test

import (
	"cmp"
	"maps"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/scratch"
	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/detect"
	"github.com/facekern/facekern/recognize/detect/internal/cascade"
	"github.com/facekern/facekern/recognize/imageset"
	"github.com/facekern/facekern/recognize/internal/labelled"
)

// These tests log the figures of docs/photographs.md.

func dataSet(t *testing.T, name string) string {
	if kit.Long(t); os.Getenv("FACEKERN_DATA") == "" {
		t.Skip("needs FACEKERN_DATA")
	}
	return filepath.Join(os.Getenv("FACEKERN_DATA"), name)
}

// portrait is a photograph, and the model-labelled pose of its largest face.
type portrait struct {
	person string
	image  *imageset.Image
	pose   cascade.Pose
}

func caltech(t *testing.T) (all []portrait) {
	folder := dataSet(t, "caltech")
	eyes := kit.Must(labelled.Eyes(folder))
	for _, file := range slices.Sorted(maps.Keys(eyes)) {
		largest := slices.MaxFunc(eyes[file], func(a, b [2]complex128) int { return cmp.Compare(cmplx.Abs(a[0]-a[1]), cmplx.Abs(b[0]-b[1])) })
		all = append(all, portrait{filepath.Dir(file), kit.Must(imageset.Open(filepath.Join(folder, file))), cascade.PoseOf(largest[0], largest[1])})
	}
	return all
}

// turned rotates the i-th photograph about its centre, by 15° to 30° either way.
func (p portrait) turned(i int) portrait {
	rotation := cmplx.Rect(1, float64((15+i*7%16)*(1-2*(i%2)))*math.Pi/180)
	rows, cols := p.image.Rows, p.image.Cols
	centre, pixels := complex(float64(cols)/2, float64(rows)/2), dense.New[float32](rows, cols)
	cascade.NewPyramid(new(scratch.Arena), dense.Of(rows, cols, p.image.Pix)).Sample(pixels, centre-centre*rotation, rotation, 1i*rotation)
	return portrait{p.person, &imageset.Image{Rows: rows, Cols: cols, Pix: pixels.Data}, cascade.Pose{Middle: centre + (p.pose.Middle-centre)/rotation, Axis: p.pose.Axis / rotation}}
}

// blanked covers the head with grey.
func (p portrait) blanked(int) portrait {
	p.image = &imageset.Image{Rows: p.image.Rows, Cols: p.image.Cols, Pix: slices.Clone(p.image.Pix)}
	for i := range p.image.Pix {
		if z := (complex(float64(i%p.image.Cols), float64(i/p.image.Cols)) - p.pose.Middle) / p.pose.Axis; math.Abs(real(z)) < 1.5 && math.Abs(imag(z)-0.1) < 1.9 {
			p.image.Pix[i] = 128
		}
	}
	return p
}

func (p portrait) unchanged(int) portrait { return p }

func TestCaltechsFacesAndEyesAreFound(t *testing.T) {
	all := caltech(t)
	for name, change := range map[string]func(portrait, int) portrait{"upright": portrait.unchanged, "turned": portrait.turned} {
		var errors []float64
		for i, p := range all {
			p = change(p, i)
			left, right := p.pose.Eyes()
			if faces := find(p.image); len(faces) > 0 {
				if e := worseEye(faces[0].Eyes, detect.Eyes{Left: point(left), Right: point(right)}); e < 0.25 {
					errors = append(errors, e)
				}
			}
		}
		slices.Sort(errors)
		t.Logf("%s: %d of %d found; the worse eye's median error is %.1f%%", name, len(errors), len(all), 100*errors[len(errors)/2])
		assert.GreaterOrEqual(t, 100*len(errors), 99*len(all), name)
		assert.Less(t, errors[len(errors)/2], 0.03, name)
	}
	withFace := 0
	for i, p := range all {
		withFace += min(1, len(find(p.blanked(i).image)))
	}
	t.Logf("blanked: %d of %d have a face", withFace, len(all))
	assert.Less(t, 100*withFace, 2*len(all))
}

func TestTheSubjectIsFoundInOtherSets(t *testing.T) {
	for _, set := range []string{"lfw", "yale"} {
		files, found := kit.Must(recognize.Folder(dataSet(t, set))), 0
		for _, file := range files {
			image := kit.Must(imageset.Open(file.Path))
			central := func(f detect.Face) bool {
				return math.Abs(f.Box.Left+f.Box.Width/2-float64(image.Cols)/2) < 0.6*f.Box.Width
			}
			if slices.ContainsFunc(find(image), central) {
				found++
			}
		}
		t.Logf("%s: %d of %d found", set, found, len(files))
		assert.GreaterOrEqual(t, 100*found, 99*len(files), set)
	}
}

// Each third of the people is left out in turn, as strangers. The rest give four upright photographs each.
func TestPitfallTheFaceIsRecognisedAndNotTheRoom(t *testing.T) {
	all := caltech(t)
	changes := map[string]func(portrait, int) portrait{"upright": portrait.unchanged, "turned": portrait.turned, "blanked": portrait.blanked}
	tallies := map[string]*struct{ enrolled, nearest, named, strangers, falselyNamed float64 }{"upright": {}, "turned": {}, "blanked": {}}
	for fold := range 3 {
		var known []recognize.Face
		var probes []portrait
		seen, isStranger := map[string]int{}, map[string]bool{}
		for _, p := range all {
			if seen[p.person]++; seen[p.person] == 1 {
				isStranger[p.person] = len(seen)%3 == fold
			}
			if n := seen[p.person]; !isStranger[p.person] && n%4 == fold && n <= 16 {
				known = append(known, recognize.InMemory(p.person, p.image))
			} else {
				probes = append(probes, p)
			}
		}
		model := kit.Must(recognize.Train(t.Context(), known, recognize.Options{}))
		for name, change := range changes {
			for i, p := range probes {
				match, tally := kit.Must(model.Identify(change(p, i).image)), tallies[name]
				count := func(counter *float64, yes bool) {
					if yes {
						*counter++
					}
				}
				count(&tally.strangers, isStranger[p.person])
				count(&tally.falselyNamed, isStranger[p.person] && match.Name != "")
				count(&tally.enrolled, !isStranger[p.person])
				count(&tally.nearest, match.Nearest == p.person)
				count(&tally.named, match.Name == p.person)
			}
		}
	}
	for name, n := range tallies {
		t.Logf("%s: nearest %.1f%%, named %.1f%%, strangers named %.1f%%", name, 100*n.nearest/n.enrolled, 100*n.named/n.enrolled, 100*n.falselyNamed/n.strangers)
		if assert.LessOrEqual(t, n.falselyNamed/n.strangers, 0.02, name); name == "blanked" {
			assert.Zero(t, n.named+n.falselyNamed)
		} else {
			assert.GreaterOrEqual(t, n.nearest/n.enrolled, 0.98, name)
			assert.GreaterOrEqual(t, n.named/n.enrolled, 0.9, name)
		}
	}
}
