package recognize

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/recognize/internal/archive"
	"github.com/facekern/facekern/recognize/internal/calibrate"
	"github.com/facekern/facekern/recognize/internal/chain"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/match"
	"github.com/facekern/facekern/recognize/internal/prior"
)

// The format is described in docs/model-file.md.
const (
	formatName = "facekern model"
	// Only a model of photographs is written as version 3, which an older release must refuse.
	formatVersion, cropsVersion = 3, 2
)

// header is the part of the manifest that every version keeps.
type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type manifest struct {
	header
	Recipe      Recipe   `json:"recipe"`
	FalseAccept float64  `json:"false_accept"`
	Threshold   float64  `json:"threshold"`
	People      []string `json:"people"`

	// Length is that of external features.
	Length int `json:"length,omitempty"`
	// Prior names the fixed transform before the steps.
	Prior string `json:"prior,omitempty"`
	// Unreduced says that the recipe's steps found no direction, so that none is stored.
	Unreduced bool `json:"unreduced,omitempty"`
	// TightCrops says that the training images were seen to be crops.
	TightCrops bool `json:"tight_crops,omitempty"`
	// FitVersion is 1 if the steps were fitted by the first release.
	FitVersion  int                   `json:"fit_version,omitempty"`
	Calibration calibrate.Calibration `json:"calibration"`
}

func (m *Model) write(file io.Writer) error {
	if m == nil || m.pipeline == nil {
		return errUntrained
	}
	p, space := m.pipeline, m.matcher.Space
	v := manifest{
		header: header{formatName, cropsVersion}, Recipe: p.recipe, TightCrops: p.tightCrops, FalseAccept: m.falseAccept, Threshold: m.Threshold(),
		People: m.people, Unreduced: p.steps.Learns() && len(space.Steps) == 0, Calibration: m.calibration,
	}
	if p.recipe.Images == Photographs {
		v.Version = formatVersion
	}
	if p.extractor == nil {
		v.Length = p.rawWidth()
	}
	if m.version1 {
		v.FitVersion = 1
	} else if p.usesPrior {
		v.Prior = prior.Name
	}
	owners := make([]int32, len(m.gallery.Owners))
	for i, person := range m.gallery.Owners {
		owners[i] = int32(person)
	}
	w := archive.NewWriter(file, v)
	archive.PutMatrix(w, "gallery", m.gallery.Rows)
	archive.Put(w, "owners", owners)
	p.steps.Store(w, space.Steps)
	if m.keepsOldBasis() {
		p.steps.Store(w, p.oldBasis())
	}
	if space.Classifier == match.Mean {
		archive.PutMatrix(w, "templates", m.matcher.Points.Rows)
	} else if len(space.Steps) > 0 {
		archive.PutMatrix(w, "reduced", m.matcher.Points.Rows)
	}
	archive.Put(w, "centre", space.Centre)
	archive.Put(w, "common", space.Common)
	if !space.Classifier.Angular() {
		archive.Put(w, "unit", []float64{space.Unit})
	}
	return w.Close()
}

func read(file *io.SectionReader) (*Model, error) {
	r, v, err := readManifest(file)
	if err != nil {
		return nil, err
	}
	m := &Model{people: v.People, calibration: v.Calibration}
	if m.gallery, err = readGallery(r, v.People); err != nil {
		return nil, err
	}
	if m.pipeline, err = newPipeline(v.Recipe, v.Length); err != nil {
		return nil, archive.Damaged("%v", err)
	}
	p := m.pipeline
	p.tightCrops = v.TightCrops && p.recipe.Images == Crops
	m.version1 = (v.Version == 1 || v.FitVersion == 1) && p.steps.Learns()
	if m.keepsOldBasis() {
		if err := p.adoptOldBasis(r); err != nil {
			return nil, err
		}
	}
	switch {
	case m.gallery.Rows.Cols != p.width():
		return nil, archive.Damaged("its gallery has the shape %d×%d, for %d features", m.gallery.Rows.Rows, m.gallery.Rows.Cols, p.width())
	case p.usesPrior && !m.version1 && v.Prior != prior.Name:
		return nil, fault.New(fault.ErrFormat, "the model uses the prior %q, which this release lacks; upgrade facekern", v.Prior)
	case v.Version == 1:
		err = m.migrate(r, v)
	default:
		m.matcher, err = m.readMatcher(r, v.Unreduced)
	}
	if err != nil {
		return nil, err
	}
	m.setRate(v.FalseAccept)
	return m, nil
}

func readManifest(file *io.SectionReader) (r *archive.Reader, v manifest, err error) {
	r, text, err := archive.NewReader(file)
	if err != nil {
		return nil, v, err
	}
	// A newer format may use another checksum, so the version is checked first.
	if err := json.Unmarshal(text, &v.header); err != nil || v.Format != formatName || v.Version < 1 {
		return nil, v, fault.New(fault.ErrFormat, "this is not a facekern model")
	}
	if v.Version > formatVersion {
		return nil, v, fault.New(fault.ErrFormat, "the model has format version %d, newer than this release's %d; upgrade facekern", v.Version, formatVersion)
	}
	if err := r.Verify(); err != nil {
		return nil, v, err
	}
	if err := json.Unmarshal(text, &v); err != nil {
		return nil, v, archive.Damaged("%v", err)
	}
	if checkRate(v.FalseAccept) != nil || !v.Calibration.Valid(len(v.People)) || v.Recipe.Features == External && v.Length < 1 {
		return nil, v, archive.Damaged("its false-accept rate, its calibration or its length is out of range")
	}
	return r, v, nil
}

func (m *Model) readMatcher(r *archive.Reader, unreduced bool) (_ *match.Matcher, err error) {
	p, space, points := m.pipeline, m.pipeline.space, m.gallery
	if !unreduced {
		if space.Steps, err = p.steps.Load(r, p.width()); err != nil {
			return nil, err
		}
	}
	width := chain.Width(space.Steps, p.width())
	if space.Classifier == match.Mean {
		points = gallery.OnePerPerson(archive.GetMatrix[float32](r, "templates", len(m.people), width))
	} else if len(space.Steps) > 0 {
		points.Rows = archive.GetMatrix[float32](r, "reduced", len(points.Owners), width)
	}
	if r.Has("centre") {
		space.Centre, _ = archive.Get[float64](r, "centre", width)
	}
	if r.Has("common") {
		space.Common, _ = archive.Get[float32](r, "common", width)
	}
	if !space.Classifier.Angular() {
		space.Unit, err = readUnit(r)
	}
	if err := cmp.Or(r.Err(), err); err != nil {
		return nil, err
	}
	matcher, err := match.New(space, points)
	if err != nil {
		return nil, archive.Damaged("%v", err)
	}
	return matcher, nil
}

func readUnit(r *archive.Reader) (float64, error) {
	unit, _ := archive.Get[float64](r, "unit", 1)
	if r.Err() != nil || unit[0] <= 0 {
		return 0, cmp.Or(r.Err(), archive.Damaged("its unit is not positive"))
	}
	return unit[0], nil
}

func readGallery(r *archive.Reader, people []string) (gallery.Gallery, error) {
	rows := archive.GetMatrix[float32](r, "gallery", archive.Any, archive.Any)
	stored, _ := archive.Get[int32](r, "owners", rows.Rows)
	if r.Err() != nil {
		return gallery.Gallery{}, r.Err()
	}
	owners := make([]int, len(stored))
	for i, person := range stored {
		owners[i] = int(person)
	}
	g, numbers := gallery.New(rows, owners)
	distinct := slices.Compact(slices.Sorted(slices.Values(people)))
	if len(numbers) != len(people) || len(distinct) != len(people) || distinct[0] == "" || !slices.Equal(g.Owners, owners) {
		return g, archive.Damaged("its images and its people do not match")
	}
	return g, nil
}
