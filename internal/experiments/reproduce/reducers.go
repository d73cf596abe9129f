package reproduce

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/randproj"
	"github.com/facekern/facekern/recognize/bayes"
	"github.com/facekern/facekern/subspace"
)

// icaTolerance stops ICA once its gradient is within the sampling error, 1/√observations. Further
// steps change no accuracy beyond its spread, and let rounding choose among equally good solutions.
// The floor keeps ICA on Gabor features from taking most of the run.
func icaTolerance(observations int) float64 { return max(0.01, 1/math.Sqrt(float64(observations))) }

// reducer is one of the dimensionality reductions that paper 2 compares.
type reducer struct {
	name string
	fit  func(x mat.Matrix, labels []int, seed uint64) (subspace.Model, error)
}

var reducers = []reducer{
	{"PCA", func(x mat.Matrix, _ []int, _ uint64) (subspace.Model, error) { return subspace.PCA{}.Fit(x, nil) }},
	{"LDA", func(x mat.Matrix, labels []int, _ uint64) (subspace.Model, error) {
		return subspace.LDA{Ridge: 0.1}.Fit(x, labels)
	}},
	{"ICA", func(x mat.Matrix, _ []int, seed uint64) (subspace.Model, error) {
		n, d := x.Dims()
		return subspace.ICA{Architecture: subspace.ArchitectureI, Components: n - 1, Tolerance: icaTolerance(d), Seed: seed}.Fit(x, nil)
	}},
	projection(1000), projection(700), projection(500), projection(260),
}

func projection(k int) reducer {
	return reducer{fmt.Sprint("RP ", k), func(x mat.Matrix, _ []int, seed uint64) (subspace.Model, error) {
		_, d := x.Dims()
		return randproj.New(randproj.Signs, d, k, seed)
	}}
}

// reducerResult is the accuracies and times of one reducer on one split.
type reducerResult struct {
	dimension                   int
	bayes, nearest              float64
	reduceSeconds, bayesSeconds float64
}

// evaluate fits the reducer, and classifies the test images by naive Bayes and by the nearest neighbour.
func (c reducer) evaluate(train, test mat.Matrix, s split, seed uint64) (model subspace.Model, result reducerResult, err error) {
	lap := stopwatch()
	if model, err = c.fit(train, s.train.labels, seed); err != nil {
		return nil, result, err
	}
	gallery, err := model.Transform(train)
	if err != nil {
		return nil, result, err
	}
	probes, err := model.Transform(test)
	if err != nil {
		return nil, result, err
	}
	result.dimension, result.reduceSeconds = gallery.RawMatrix().Cols, lap()

	classifier, err := bayes.Fit(gallery, s.train.labels)
	if err != nil {
		return nil, result, err
	}
	predicted, err := classifier.Predict(probes)
	if err != nil {
		return nil, result, err
	}
	result.bayes, result.bayesSeconds = s.test.accuracy(predicted), lap()

	predicted, err = nearestLabels(gallery, s.train.labels, probes)
	result.nearest = s.test.accuracy(predicted)
	return model, result, err
}
