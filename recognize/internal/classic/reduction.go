package classic

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize/internal/archive"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/subspace"
)

// Reduction is the fitted steps that follow the extractor.
type Reduction struct {
	features *Features
	models   subspace.Pipeline
}

// Reduce fits the steps, and returns what they make of the features. labels may be nil.
func Reduce(f *Features, features gallery.Rows, labels []int) (Reduction, gallery.Rows, error) {
	r := Reduction{features: f}
	for i := f.firstStep(); i < len(f.settings.Steps); i++ {
		model, err := r.fitStep(i, features, labels)
		if err == nil {
			features, err = apply(model, features)
		}
		if err != nil {
			return r, features, err
		}
		r.models = append(r.models, model)
	}
	return r, features, nil
}

func (r Reduction) fitStep(i int, features gallery.Rows, labels []int) (subspace.Model, error) {
	s := r.features.settings
	if s.Steps[i].random != nil {
		return s.projection(i, features.Cols)
	}
	var x mat.Matrix = gallery.Dense(features)
	if s.Steps[i].OnImages() {
		x = kernels.NewStack(features.Rows, r.features.rows, r.features.cols, dense.Convert[float64](features).Data)
	}
	fitted, err := subspace.Chain{s.Steps[i].learner(s)}.Fit(x, labels)
	if err != nil {
		return nil, err
	}
	// A model file holds the basis in float32, and the model must answer alike before and after saving.
	if linear, ok := fitted[0].(*subspace.Linear); ok {
		return subspace.NewLinear(gallery.Dense(narrow(linear.Basis())), linear.Mean())
	}
	return fitted[0], nil
}

func narrow(m *mat.Dense) gallery.Rows {
	return dense.Convert[float32](dense.Mat[float64](m.RawMatrix()))
}

func apply(model subspace.Model, features gallery.Rows) (gallery.Rows, error) {
	y, err := model.Transform(gallery.Dense(features))
	if err != nil {
		return gallery.Rows{}, err
	}
	return narrow(y), nil
}

// Embed runs features through the steps.
func (r Reduction) Embed(features gallery.Rows) (_ gallery.Rows, err error) {
	for _, model := range r.models {
		if features, err = apply(model, features); err != nil {
			break
		}
	}
	return features, err
}

func arrayName(step int, what string) string { return fmt.Sprintf("step%d_%s", step+1, what) }

func (r Reduction) store(w *archive.Writer) {
	for i, model := range r.models {
		i += r.features.firstStep()
		switch model := model.(type) {
		case *subspace.Linear:
			archive.Put(w, arrayName(i, "mean"), model.Mean())
			archive.PutMatrix(w, arrayName(i, "basis"), narrow(model.Basis()))
		case *subspace.Bilinear:
			for s, side := range []*kernels.Eigen{model.Left(), model.Right()} {
				if side != nil {
					archive.PutMatrix(w, arrayName(i, sides[s]), dense.Mat[float64](side.Vectors.RawMatrix()))
				}
			}
		}
	}
}

var sides = [2]string{"left", "right"}

// loadReduction also returns the width of the result.
func loadReduction(file *archive.Reader, f *Features) (r Reduction, width int, err error) {
	r, width = Reduction{features: f}, f.Width()
	for i := f.firstStep(); i < len(f.settings.Steps); i++ {
		var model interface {
			subspace.Model
			Dims() (in, out int)
		}
		switch step := f.settings.Steps[i]; {
		case step.random != nil:
			model, err = f.settings.projection(i, width)
		case step.OnImages():
			var found [2]*kernels.Eigen
			for s, side := range []criterion{step.left, step.right} {
				if side != nil {
					found[s] = &kernels.Eigen{Vectors: samples.Dense(archive.GetMatrix[float64](file, arrayName(i, sides[s]), archive.Any, archive.Any))}
				}
			}
			model, err = subspace.NewBilinear(f.rows, f.cols, found[0], found[1])
		default:
			mean, _ := archive.Get[float64](file, arrayName(i, "mean"), width)
			model, err = subspace.NewLinear(gallery.Dense(archive.GetMatrix[float32](file, arrayName(i, "basis"), archive.Any, width)), mean)
		}
		if file.Err() != nil {
			return r, 0, file.Err()
		} else if err != nil {
			return r, 0, archive.Damaged("step %d: %v", i+1, err)
		}
		r.models = append(r.models, model)
		_, width = model.Dims()
	}
	return r, width, nil
}
