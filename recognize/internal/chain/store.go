package chain

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
	"github.com/facekern/facekern/recognize/internal/archive"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/subspace"
)

func arrayName(step int, what string) string { return fmt.Sprintf("step%d_%s", step+1, what) }

func blockName(step, block int) string { return arrayName(step, fmt.Sprint("basis", block+1)) }

var sides = [2]string{"left", "right"}

// Store adds what Fit returned to a model file. A random projection needs only the recipe's seed.
func (s Settings) Store(w *archive.Writer, fitted subspace.Pipeline) {
	for i, model := range fitted {
		i += s.first()
		switch model := model.(type) {
		case *subspace.Linear:
			archive.Put(w, arrayName(i, "mean"), model.Mean())
			archive.PutMatrix(w, arrayName(i, "basis"), gallery.ToFloat32(model.Basis()))
		case *subspace.Bilinear:
			for s, side := range []*kernels.Eigen{model.Left(), model.Right()} {
				if side != nil {
					archive.PutMatrix(w, arrayName(i, sides[s]), dense.Mat[float64](side.Vectors.RawMatrix()))
				}
			}
		case *subspace.Whitening:
			archive.Put(w, arrayName(i, "scale"), model.Scale())
			for block, basis := range model.Bases() {
				if basis != nil {
					archive.PutMatrix(w, blockName(i, block), gallery.ToFloat32(basis))
				}
			}
		case *randproj.Projection: // drawn again from the seed
		default:
			panic(fmt.Sprintf("chain: Store has no case for a %T", model))
		}
	}
}

// Load undoes Store, for features of the given width.
func (s Settings) Load(r *archive.Reader, width int) (fitted subspace.Pipeline, err error) {
	for i := s.first(); i < len(s.Steps); i++ {
		model, err := s.loadStep(r, i, Width(fitted, width))
		if r.Err() != nil {
			return nil, r.Err()
		} else if err != nil {
			return nil, archive.Damaged("step %d: %v", i+1, err)
		}
		fitted = append(fitted, model)
	}
	return fitted, nil
}

func (s Settings) loadStep(r *archive.Reader, i, width int) (subspace.Model, error) {
	step := s.Steps[i]
	if step.random != nil {
		return s.projection(i, width)
	}
	switch method := step.learner(s).(type) {
	case subspace.TwoSided:
		var found [2]*kernels.Eigen
		for s, side := range []subspace.Criterion{method.Left, method.Right} {
			if side != nil {
				found[s] = &kernels.Eigen{Vectors: samples.Dense(archive.GetMatrix[float64](r, arrayName(i, sides[s]), archive.Any, archive.Any))}
			}
		}
		return subspace.NewBilinear(s.Rows, s.Cols, found[0], found[1])
	case subspace.WCCN:
		scale, _ := archive.Get[float64](r, arrayName(i, "scale"), width)
		bases := make([]mat.Matrix, max(1, method.Blocks))
		for block := range bases {
			if name := blockName(i, block); r.Has(name) {
				bases[block] = gallery.Dense(archive.GetMatrix[float32](r, name, archive.Any, width/len(bases)))
			}
		}
		return subspace.NewWhitening(scale, bases...)
	}
	mean, _ := archive.Get[float64](r, arrayName(i, "mean"), width)
	return subspace.NewLinear(gallery.Dense(archive.GetMatrix[float32](r, arrayName(i, "basis"), archive.Any, width)), mean)
}
