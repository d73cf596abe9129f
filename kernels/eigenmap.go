package kernels

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels/internal/spectral"
)

// LaplacianEigen returns the k smallest eigenpairs of a graph's Laplacian L = D − W, smallest first, with
// orthonormal vectors. Each connected component gives one pair first: a value of 0, and a vector that is
// constant on that component and zero elsewhere.
//
// It builds no dense matrix unless k is over about a twelfth of the samples. The method is LOBPCG,
// preconditioned by a randomised Cholesky factor. Each residual is at most 10⁻⁸ times the k-th eigenvalue, or
// 10⁻¹³ times an upper bound on the largest.
//
// Errors are ErrEmpty, ErrSetting, ErrComponents, ErrTooLarge, ErrNoConvergence and that of the context.
func LaplacianEigen(ctx context.Context, g *Graph, k int) (*Eigen, error) {
	return laplacianEigen(ctx, g, k, false)
}

// Eigenmap returns the k smallest eigenpairs of L·v = λ·D·v, with vᵀDv = 1. After the constant vectors, their
// rows are the coordinates of Belkin and Niyogi's Laplacian eigenmap, which scikit-learn calls a spectral
// embedding. A sample without edges counts as having a degree of 1. The rest is as in [LaplacianEigen].
func Eigenmap(ctx context.Context, g *Graph, k int) (*Eigen, error) {
	return laplacianEigen(ctx, g, k, true)
}

func laplacianEigen(ctx context.Context, g *Graph, k int, normalized bool) (*Eigen, error) {
	if g == nil || g.Len() == 0 {
		return nil, fault.New(ErrEmpty, "the graph has no samples")
	}
	n := g.Len()
	if _, err := Smallest(k).resolve(n); err != nil {
		return nil, err
	}
	if err := fault.CheckBytes(8*10*float64(n)*float64(k+8), "the work space", "ask for fewer eigenpairs"); err != nil {
		return nil, err
	}
	p := spectral.Problem{
		Weights: dense.Sparse{Cols: n, Starts: make([]int, 1, n+1), Columns: make([]int32, 0, len(g.arcs)), Values: make([]float64, 0, len(g.arcs))},
		Degrees: make([]float64, n), Masses: slices.Repeat([]float64{1}, n), Component: g.components().anchors,
	}
	for i := range n {
		p.Degrees[i] = g.Degree(i)
	}
	scale := dense.UnitScale(slices.Max(p.Degrees))
	simd.Scale(p.Degrees, p.Degrees, scale)
	for i, anchor := range p.Component {
		// Replace each anchor by its component's number. An anchor comes before the rest of its component.
		if anchor == i {
			p.Component[i] = p.Components
			p.Components++
		} else {
			p.Component[i] = p.Component[anchor]
		}
		for _, a := range g.from(i) {
			if a.weight > 0 {
				p.Weights.Columns, p.Weights.Values = append(p.Weights.Columns, int32(a.to)), append(p.Weights.Values, a.weight*scale)
			}
		}
		p.Weights.Starts = append(p.Weights.Starts, len(p.Weights.Values))
		if normalized {
			p.Masses[i] = cmp.Or(p.Degrees[i], scale)
		}
	}
	e, err := p.Smallest(ctx, k)
	if err != nil {
		return nil, err
	}
	if normalized {
		dense.Scale(e.Vectors, e.Vectors, math.Sqrt(scale))
	} else {
		simd.Scale(e.Values, e.Values, 1/scale)
	}
	return exportEigen(e)
}
