package subspace_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/samples"
	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
	"github.com/facekern/facekern/subspace"
)

type method interface {
	Fit(x mat.Matrix, labels []int) (*subspace.Linear, error)
}

func onVectors(name string, m method, compares bool, rounding float64) kit.Subject {
	fit := func(x mat.Matrix, labels []int, _ kit.Shape) (any, error) { return m.Fit(x, labels) }
	return kit.Subject{Name: name, Fit: fit, Learns: true, Compares: compares, Rounding: rounding}
}

var vectorMethods = []kit.Subject{
	onVectors("PCA", subspace.PCA{}, false, 0),
	onVectors("whitened PCA", subspace.PCA{Components: 3, Whiten: true}, false, 0),
	onVectors("LDA", subspace.LDA{}, true, 0),
	onVectors("textbook LDA", subspace.LDA{Ridge: subspace.NoRidge}, true, 1e-5),
	onVectors("Fisherfaces", subspace.Fisherfaces{}, true, 0),
	onVectors("LPP", subspace.LPP{}, false, 0),
	onVectors("LPP of neighbours", subspace.LPP{Components: 2, Neighbors: 4}, false, 0),
	onVectors("Laplacianfaces", subspace.Laplacianfaces{}, false, 0),
	onVectors("ICA I", subspace.ICA{Components: 3, Tolerance: 1e-6, Architecture: subspace.ArchitectureI}, false, 1e-4),
	onVectors("ICA II", subspace.ICA{Components: 3, Tolerance: 1e-6, Architecture: subspace.ArchitectureII}, false, 1e-4),
}

var criteria = map[string]subspace.Criterion{"none": nil, "PCA": subspace.PCA2D{3}, "LDA": subspace.LDA2D{3}, "LPP": subspace.LPP2D{Components: 3}}

// stack converts x to a Stack. A nil or empty x stays invalid, so that the checks reach Fit.
func stack(x mat.Matrix, rows int) *kernels.Stack {
	if samples.CheckPresent("x", x) != nil {
		images, _ := x.(*kernels.Stack)
		return images
	}
	return kit.Images(x, rows)
}

func imageMethods() (subjects []kit.Subject) {
	for left, a := range criteria {
		for right, b := range criteria {
			subjects = append(subjects, kit.Subject{
				Name: left + "-" + right, Learns: true, Compares: left == "LDA" || right == "LDA" || a == nil && b == nil,
				Fit: func(x mat.Matrix, labels []int, shape kit.Shape) (any, error) {
					return subspace.TwoSided{Left: a, Right: b}.Fit(stack(x, shape.Rows), labels)
				},
			})
		}
	}
	return subjects
}

var chains = []kit.Subject{
	{Name: "projection then LDA", Learns: true, Compares: true, Fit: func(x mat.Matrix, labels []int, shape kit.Shape) (any, error) {
		projection := kit.Must(randproj.New(randproj.Signs, shape.Rows*shape.Cols, 9, 1))
		return subspace.Chain{subspace.Fixed{Model: projection}, subspace.LDA{}}.Fit(x, labels)
	}},
	{Name: "2DPCA then LDA", Learns: true, Compares: true, Fit: func(x mat.Matrix, labels []int, shape kit.Shape) (any, error) {
		return subspace.Chain{subspace.TwoSided{Right: subspace.PCA2D{2}}, subspace.LDA{}}.Fit(stack(x, shape.Rows), labels)
	}},
}

var (
	gramShape       = kit.Shape{N: 17, Rows: 5, Cols: 7}
	covarianceShape = kit.Shape{N: 41, Rows: 3, Cols: 4}
)

func TestChecks(t *testing.T) {
	for _, s := range vectorMethods {
		t.Run("Gram", func(t *testing.T) { kit.Check(t, s, gramShape, kit.Shape{N: 37, Rows: 41, Cols: 53}) })
		t.Run("covariance", func(t *testing.T) { kit.Check(t, s, covarianceShape, kit.Shape{N: 301, Rows: 7, Cols: 9}) })
	}
	for _, s := range append(imageMethods(), chains...) {
		kit.Check(t, s, gramShape, kit.Shape{N: 61, Rows: 23, Cols: 19})
	}
}
