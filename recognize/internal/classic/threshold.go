package classic

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

const (
	folds = 4
	// leastPeople is the fewest whose scores say enough about strangers.
	leastPeople = 6
	// copyThreshold passes copies of enrolled images and nothing else.
	copyThreshold = 1 - 1e-4
	// heavyTail is how much farther than a normal distribution's the tail of strangers' scores reaches.
	heavyTail = 1.3
)

// strangers is the best score of each training image in a fit that left its person out.
type strangers struct {
	scores []float64
	people int // in the gallery that was calibrated
}

// Calibrate fits again without each fourth of the people in turn, and scores their images. g is the
// gallery that Fit was given. Where it is too small for that, the threshold stays as it is.
func (m *Matcher) Calibrate(ctx context.Context, g gallery.Gallery) error {
	if len(g.Members) < leastPeople {
		return nil
	}
	var scores []float64
	for fold := range folds {
		if err := ctx.Err(); err != nil {
			return err
		}
		known, _ := g.Subset(g.Where(func(_, person int) bool { return person%folds != fold }))
		trial, err := FitFewer(m.features, known)
		if errors.Is(err, fault.ErrComponents) || errors.Is(err, fault.ErrClasses) {
			return nil
		} else if err != nil {
			return err
		}
		found, err := trial.Match(gallery.Select(g.Rows, g.Where(func(_, person int) bool { return person%folds == fold })), 1)
		if err != nil {
			return err
		}
		for _, candidates := range found {
			scores = append(scores, candidates[0].Score)
		}
	}
	m.strangers = strangers{scores, len(g.Members)}
	return nil
}

// FitFewer is Fit for a gallery with some people left out. Fewer people may have fewer directions than
// the recipe asks for, and then each method keeps its default.
func FitFewer(f *Features, g gallery.Gallery) (*Matcher, error) {
	m, err := Fit(f, g)
	if errors.Is(err, fault.ErrComponents) {
		return Fit(f.withUsualDims(), g)
	}
	return m, err
}

func (f Features) withUsualDims() *Features {
	f.settings.Steps = slices.Clone(f.settings.Steps)
	for i, step := range f.settings.Steps {
		if step.random == nil {
			f.settings.Steps[i] = Step{method: step.method}
		}
	}
	return &f
}

// Threshold extrapolates from the spread of the strangers' scores, and heeds a heavier tail if it sees one.
// A stranger gets one try at each person, so the rate is tightened as the gallery outgrows its calibration.
func (m *Matcher) Threshold(falseAccept float64) float64 {
	s := m.strangers
	if len(s.scores) < 2 {
		return copyThreshold
	}
	rate := falseAccept * (folds - 1) / folds * min(1, float64(s.people)/float64(len(m.gallery.Members)))
	// Distances crowd against zero, where their logarithms do not.
	closeness := make([]float64, len(s.scores))
	for i, score := range s.scores {
		closeness[i] = -math.Log(1 - min(score, copyThreshold))
	}
	mean, spread := stat.MeanStdDev(closeness, nil)
	expected := mean + heavyTail*(1+4/float64(s.people)+10/float64(len(s.scores)))*gallery.NormalTail(rate)*spread
	return min(copyThreshold, 1-math.Exp(-max(expected, gallery.UpperQuantile(closeness, rate))))
}
