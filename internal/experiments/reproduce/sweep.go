package reproduce

import (
	"errors"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/experiments/pairing"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

// sweepDimensions measures the accuracy of the features AᵀXB at every size d×r up to limit×limit.
// A is fitted once. B depends on d, so it is fitted once for each d, and its first r columns serve each r.
func sweepDimensions(method pairing.Method, images *kernels.Stack, s split, limit int) (outcomes sweep, err error) {
	trained := len(s.train.images)
	images = images.Select(slices.Concat(s.train.images, s.test.images))
	fitAtMost := func(images *kernels.Stack, keeping func(k int) subspace.TwoSided) (*subspace.Bilinear, error) {
		for k := limit; ; k-- {
			model, err := keeping(k).Fit(images.Slice(0, trained), s.train.labels)
			if k == 1 || !errors.Is(err, kernels.ErrComponents) {
				return model, err
			}
		}
	}
	left, err := fitAtMost(images, func(k int) subspace.TwoSided { return subspace.TwoSided{Left: method.Left.Keeping(k)} })
	if err != nil {
		return nil, err
	}
	for d, _ := left.Shape(); d > 0; d-- {
		if left, err = left.Truncate(d, 0); err != nil {
			return nil, err
		}
		leftProjected, err := left.Project(images)
		if err != nil {
			return nil, err
		}
		right, err := fitAtMost(leftProjected, func(k int) subspace.TwoSided { return subspace.TwoSided{Right: method.Right.Keeping(k)} })
		if err != nil {
			return nil, err
		}
		features, err := right.Project(leftProjected)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, sweepColumns(features, s)...)
	}
	return outcomes, nil
}

// sweepColumns scores the first r columns of the features, for every r. Training images come first.
//
// The nearest g to x maximises x·g − ‖g‖²/2, which is a sum over the columns of the features. Column r
// adds [xᵣ, 1]·[gᵣ, −‖gᵣ‖²/2] to it, so one matrix product of depth d+1 updates the score of every pair.
func sweepColumns(features *kernels.Stack, s split) (outcomes sweep) {
	n, d, columns := features.Shape()
	trained, labels := len(s.train.images), s.train.labels
	if s.heldOutPeople {
		labels = slices.Concat(labels, s.test.labels)
	}
	scores := dense.New[float64](n-trained, len(labels))
	augmented := dense.New[float64](n, d+1)         // a row [xᵣ, 1] for each image
	gallery := dense.New[float64](d+1, len(labels)) // a column [gᵣ, −‖gᵣ‖²/2] for each gallery image
	for i := trained; i < len(labels); i++ {
		scores.Row(i - trained)[i] = math.Inf(-1) // an image is not its own neighbour
	}
	nearest := make([]int, n-trained)
	for r := range columns {
		origin := features.Row(0) // measuring from one of the images keeps the products small
		for i := range n {
			image, row := features.Row(i), augmented.Row(i)
			for k := range d {
				row[k] = image[k*columns+r] - origin[k*columns+r]
			}
			row[d] = 1
		}
		dense.Transpose(gallery, augmented.RowRange(0, len(labels)))
		for i := range labels {
			column := augmented.Row(i)[:d]
			gallery.Row(d)[i] = -simd.Dot(column, column) / 2
		}
		linalg.Gemm(scores, augmented.RowRange(trained, n), gallery, dense.Add|dense.Serial)
		for i := range nearest {
			nearest[i] = argmax(scores.Row(i), nearest[i])
		}
		outcomes = append(outcomes, outcome{d: d, r: r + 1, test: s.test.accuracy(each(nearest, func(i int) int { return labels[i] }))})
	}
	return outcomes
}

// argmax returns the index of a largest value. Starting from a likely index saves mispredicted branches.
func argmax(values []float64, likely int) int {
	top := values[likely]
	for i, value := range values {
		if value > top {
			likely, top = i, value
		}
	}
	return likely
}
