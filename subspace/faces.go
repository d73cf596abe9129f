package subspace

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/kernels"
)

// Fisherfaces is PCA followed by LDA with no ridge, as one model. [LDA] with its ridge is usually better.
// Where PCA drops directions, it drops those of least variance, so the columns should have one unit.
type Fisherfaces struct {
	// Components is how many directions to keep. By default, all that exist.
	Components int
	// Principal is how many principal directions LDA sees. For N samples of c classes, the default is 3c/2,
	// kept between a third and a half of N−c. The textbook's N−c leaves S_w nearly singular, and fails on real faces.
	Principal int
}

// Fit learns from the rows of x and their labels.
func (f Fisherfaces) Fit(x mat.Matrix, labels []int) (*Linear, error) {
	return f.fit(context.Background(), x, labels)
}

func (f Fisherfaces) learn(ctx context.Context, x mat.Matrix, labels []int) (Model, error) {
	return f.fit(ctx, x, labels)
}

func (f Fisherfaces) fit(ctx context.Context, x mat.Matrix, labels []int) (*Linear, error) {
	data, classes, err := labelledData(ctx, "Fisherfaces", x, labels)
	if err != nil {
		return nil, err
	}
	defaultK := max(f.Components, defaultPrincipal(data.Rows, len(classes.Labels)))
	return afterPCA(data, labels, f.Principal, defaultK, LDA{f.Components, NoRidge}.fit)
}

// Laplacianfaces is PCA followed by [LPP], as one model.
type Laplacianfaces struct {
	// Components, Neighbors and Heat are as in LPP, whose graph is built on the principal scores.
	Components, Neighbors int
	Heat                  float64
	// Principal is as in [Fisherfaces]. Without labels, the default is N/3.
	Principal int
	// Graph is as in LPP.
	Graph *kernels.Graph
}

// Fit learns from the rows of x. Labels may be nil.
func (l Laplacianfaces) Fit(x mat.Matrix, labels []int) (*Linear, error) {
	return l.fit(context.Background(), x, labels)
}

func (l Laplacianfaces) learn(ctx context.Context, x mat.Matrix, labels []int) (Model, error) {
	return l.fit(ctx, x, labels)
}

func (l Laplacianfaces) fit(ctx context.Context, x mat.Matrix, labels []int) (*Linear, error) {
	data, err := trainingData(ctx, x)
	if err != nil {
		return nil, err
	}
	var classes samples.Classes
	if labels != nil {
		if classes, err = samples.Group(labels, data.Rows); err != nil {
			return nil, err
		}
	}
	defaultK := max(l.Components, defaultPrincipal(data.Rows, len(classes.Labels)))
	return afterPCA(data, labels, l.Principal, defaultK, LPP{l.Components, l.Neighbors, l.Heat, l.Graph}.fit)
}

// defaultPrincipal is the default of [Fisherfaces.Principal]. It stays well below N−c, the rank of S_w, where
// the data allows.
func defaultPrincipal(n, classes int) int {
	free := n - classes
	return max(free/3, min(3*classes/2, cmp.Or(free/2, classes)), 2)
}

// afterPCA fits a second method to the principal scores, and folds the two into one model.
func afterPCA(x *samples.Matrix, labels []int, principal, defaultK int, fit func(context.Context, mat.Matrix, []int) (*Linear, error)) (*Linear, error) {
	first, scores, err := principalScores(x, "Principal", principal, defaultK)
	if err != nil {
		return nil, err
	}
	second, err := fit(x.Context(), scores, labels)
	if err != nil {
		return nil, err
	}
	// The scores have a mean of zero, so the second model's mean drops out.
	return first.compose(x.Context(), second.basis.Float64(), second.values)
}

// principalScores runs PCA for another method, and returns the model and the scores of x. setting names the
// field that requested came from, for error messages.
func principalScores(x *samples.Matrix, setting string, requested, defaultK int) (*Linear, *mat.Dense, error) {
	if err := checkComponents(setting, requested); err != nil {
		return nil, nil, err
	}
	model, err := PCA{Components: requested}.fit(x.Context(), x, defaultK)
	if err != nil {
		return nil, nil, err
	}
	scores, err := model.Transform(x)
	return model, scores, err
}
