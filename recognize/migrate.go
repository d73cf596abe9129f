package recognize

// A file of version 1 keeps its fit, so that it gives the same nearest people and scores.
//
// Under the standard recipe it holds every image's features, so the next Enroll or Forget fits it as a new model.
// Under a method of the papers it holds them only as reduced. Its basis then becomes a fixed projection for good.

import (
	"cmp"
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/recognize/internal/archive"
	"github.com/facekern/facekern/recognize/internal/calibrate"
	"github.com/facekern/facekern/recognize/internal/chain"
	"github.com/facekern/facekern/recognize/internal/features"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/subspace"
)

// ErrOldBasis is a model that the first release trained with a method of the papers. Its basis depends on every
// training image, and its file lacks the features that fitting it again needs.
var ErrOldBasis = errors.New("the model's basis depends on every training image, and this older file cannot fit it again")

func (m *Model) keepsOldBasis() bool { return m.version1 && !m.pipeline.usesPrior }

// adoptOldBasis moves the stored steps into the fixed projection, and leaves nothing to learn.
func (p *pipeline) adoptOldBasis(r *archive.Reader) error {
	steps, err := p.steps.Load(r, p.width())
	p.projection, p.steps = append(p.projection, steps...), p.steps.WithoutLearning()
	if err == nil && !p.space.Classifier.Angular() {
		p.space.Unit, err = readUnit(r)
	}
	return err
}

// oldBasis returns the steps that adoptOldBasis moved.
func (p *pipeline) oldBasis() subspace.Pipeline { return p.projection[len(p.steps.Steps):] }

// inheritOldBasis completes a model that was grown from old. The people who shaped the basis stand apart more than
// strangers would, so the new calibration is used only if it is the stricter one.
func (m *Model) inheritOldBasis(old *Model) {
	m.version1 = true
	if m.calibration.Strangers != nil {
		m.calibration.Strangers = calibrate.Stricter(old.calibration.Strangers, m.calibration.Strangers, len(m.people))
	}
	m.setRate(m.falseAccept)
}

// migrate reads the fit of a version-1 file, and makes a calibration that gives its threshold.
func (m *Model) migrate(r *archive.Reader, v manifest) (err error) {
	classifier, people := m.pipeline.space.Classifier, len(m.people)
	m.calibration = calibrate.Calibration{}
	// The highest threshold passed only copies, and a rate of 1 left none.
	if v.Threshold < min(m.pipeline.copies.score, sameDistance.score) && v.FalseAccept < 1 {
		m.calibration.Strangers = calibrate.TailForThreshold(classifier.Similarity(v.Threshold), people, v.FalseAccept)
	}
	if !m.pipeline.usesPrior {
		m.matcher, err = m.readMatcher(r, true)
		return err
	}

	whitening, err := readOldWhitening(r)
	if err != nil {
		return err
	}
	if m.matcher, err = m.readMatcher(r, true); err != nil {
		return err
	}
	m.matcher.Steps = subspace.Pipeline{whitening}
	if m.calibration.Strangers != nil {
		m.calibration.Outliers, err = m.oldOutliers()
	}
	return err
}

func readOldWhitening(r *archive.Reader) (*subspace.Whitening, error) {
	scale, bases := make([]float64, features.PooledWidth), make([]mat.Matrix, 2)
	for i, half := range []string{"even", "odd"} {
		stored, _ := archive.Get[float32](r, half+"_scale", features.Half)
		simd.Scale(scale[i*features.Half:][:len(stored)], stored, 1)
		if ridge, n := archive.Get[float64](r, half+"_ridge", 1); n == 1 && ridge[0] > 0 {
			bases[i] = gallery.Dense(archive.GetMatrix[float32](r, half+"_basis", archive.Any, features.Half))
		}
	}
	whitening, err := subspace.NewWhitening(scale, bases...)
	if err != nil || r.Err() != nil || !r.Has("centre") {
		return nil, cmp.Or(r.Err(), archive.Damaged("its whitening is incomplete"))
	}
	return whitening, nil
}

// oldOutliers raises the thresholds of people from another camera, which version 1 did not.
func (m *Model) oldOutliers() (_ []calibrate.Outlier, err error) {
	ctx, prepared := context.Background(), m.gallery
	templates, err := chain.Apply(ctx, m.matcher.Steps, m.gallery.Means().Rows)
	if err == nil {
		prepared.Rows, err = m.pipeline.prepare(ctx, m.gallery.Rows)
	}
	if err != nil {
		return nil, archive.Damaged("%v", err)
	}
	for i := range templates.Rows {
		simd.Center(templates.Row(i), templates.Row(i), m.matcher.Centre, 1)
	}
	return calibrate.TemplateOutliers(ctx, prepared, templates)
}
