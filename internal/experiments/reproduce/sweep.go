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

// sweepDimensions tries every d and r up to limit. A is fitted once. B depends on d, so it is fitted once
// for each, and serves every r.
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
		halfway, err := left.Project(images)
		if err != nil {
			return nil, err
		}
		right, err := fitAtMost(halfway, func(k int) subspace.TwoSided { return subspace.TwoSided{Right: method.Right.Keeping(k)} })
		if err != nil {
			return nil, err
		}
		features, err := right.Project(halfway)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, sweepColumns(features, s)...)
	}
	return outcomes, nil
}

// sweepColumns scores the first r columns of the features, for every r. Training images come first.
//
// The nearest g to x has the greatest x·g − ‖g‖²/2, so one thin product adds a column to every comparison.
func sweepColumns(features *kernels.Stack, s split) (outcomes sweep) {
	n, d, columns := features.Shape()
	trained, labels := len(s.train.images), s.train.labels
	if s.strangers {
		labels = slices.Concat(labels, s.test.labels)
	}
	closeness, slabs, gallery := dense.New[float64](n-trained, len(labels)), dense.New[float64](n, d+1), dense.New[float64](d+1, len(labels))
	for i := trained; i < len(labels); i++ {
		closeness.Row(i - trained)[i] = math.Inf(-1) // an image may not find itself
	}
	nearest := make([]int, n-trained)
	for r := range columns {
		origin := features.Row(0) // measuring from one of the images keeps the products small
		for i := range n {
			image, slab := features.Row(i), slabs.Row(i)
			for k := range d {
				slab[k] = image[k*columns+r] - origin[k*columns+r]
			}
			slab[d] = 1
		}
		dense.Transpose(gallery, slabs.RowRange(0, len(labels)))
		for i := range labels {
			column := slabs.Row(i)[:d]
			gallery.Row(d)[i] = -simd.Dot(column, column) / 2
		}
		linalg.Gemm(closeness, slabs.RowRange(trained, n), gallery, dense.Add|dense.Serial)
		for i := range nearest {
			nearest[i] = greatest(closeness.Row(i), nearest[i])
		}
		outcomes = append(outcomes, outcome{d: d, r: r + 1, test: s.test.accuracy(each(nearest, func(i int) int { return labels[i] }))})
	}
	return outcomes
}

// greatest returns the index of a greatest value. Starting from a likely one saves mispredicted branches.
func greatest(values []float64, likely int) int {
	top := values[likely]
	for i, value := range values {
		if value > top {
			likely, top = i, value
		}
	}
	return likely
}
