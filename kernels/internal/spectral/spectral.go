// Package spectral finds the smallest eigenpairs of a graph's Laplacian, in time and memory that are nearly
// linear in its edges.
package spectral

import (
	"context"
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/simd"
)

type matrix = dense.Mat[float64]

// Problem is L·v = λ·M·v, where L is the Laplacian of a graph and M is diagonal.
type Problem struct {
	// Weights is symmetric, with positive entries and none on the diagonal.
	Weights dense.Sparse
	// Degrees are its row sums, and Masses the diagonal of M. Both are near 1 at their largest.
	Degrees, Masses []float64
	// Component numbers each node's connected component, from 0 to Components−1.
	Component  []int
	Components int
}

// Smallest returns k pairs with vᵀMv = 1. The first span the null space: each is constant on one
// component and has the value 0.
//
// The work is on the symmetric matrix A = M^−½·L·M^−½, whose eigenvectors are √M·v.
func (p Problem) Smallest(ctx context.Context, k int) (linalg.Eigen, error) {
	n := p.Weights.Rows()
	roots, volumes := make([]float64, n), make([]float64, p.Components)
	for i, mass := range p.Masses {
		roots[i] = math.Sqrt(mass)
		volumes[p.Component[i]] += mass
	}
	e := linalg.Eigen{Values: make([]float64, k), Vectors: dense.New[float64](n, k)}
	for i, c := range p.Component {
		if c < k {
			e.Vectors.Row(i)[c] = 1 / math.Sqrt(volumes[c])
		}
	}
	wanted := k - p.Components
	if wanted <= 0 {
		return e, nil
	}

	// Vectors beyond those wanted widen the gap that the rate of convergence depends on.
	solve, block := p.iterate, dense.RoundUp(wanted+2+wanted/4, 8)
	if free := n - p.Components; free < 10*block {
		solve = p.solveDense
	}
	found, order, err := solve(ctx, scaling{roots, volumes}, wanted, block)
	if err != nil {
		return e, err
	}
	for j, value := range found.Values {
		e.Values[p.Components+j] = max(0, value)
	}
	for at, i := range order {
		simd.Scale(e.Vectors.Row(int(i))[p.Components:], found.Vectors.Row(at), 1/roots[i])
	}
	return e, nil
}

// scaling holds the root of each node's mass, and the total mass of each component.
type scaling struct{ roots, volumes []float64 }

// nullElement is node i's element of its component's unit null vector of A.
func (p Problem) nullElement(s scaling, i int) float64 {
	return s.roots[i] / math.Sqrt(s.volumes[p.Component[i]])
}

// norm bounds the eigenvalues.
func (p Problem) norm() (bound float64) {
	for i, degree := range p.Degrees {
		bound = max(bound, 2*degree/p.Masses[i])
	}
	return bound
}

// solveDense shifts the zero eigenvalues above the rest of the spectrum (Hotelling's deflation), and solves directly.
func (p Problem) solveDense(ctx context.Context, s scaling, k, _ int) (linalg.Eigen, []int32, error) {
	n, lift := p.Weights.Rows(), 2*p.norm()
	if err := fault.CheckOrder(n, "ask for fewer eigenpairs"); err != nil {
		return linalg.Eigen{}, nil, err
	}
	a, order := dense.New[float64](n, n), make([]int32, n)
	for i := range n {
		row := a.Row(i)
		for j := i; j < n; j++ {
			if p.Component[i] == p.Component[j] {
				row[j] = lift * p.nullElement(s, i) * p.nullElement(s, j)
			}
		}
		row[i], order[i] = row[i]+p.Degrees[i]/p.Masses[i], int32(i)
		columns, weights := p.Weights.Row(i)
		for at, j := range columns {
			row[j] -= weights[at] / s.roots[i] / s.roots[j]
		}
	}
	e, err := linalg.Syev(ctx, a, k, linalg.Smallest)
	return e, order, err
}

// iterate runs LOBPCG with the nodes in the order of the preconditioner's elimination, which it returns.
func (p Problem) iterate(ctx context.Context, s scaling, k, block int) (linalg.Eigen, []int32, error) {
	n, norm := p.Weights.Rows(), p.norm()
	// The shift makes the factor definite, and bounds how far it magnifies a cut through negligible weights.
	excess := make([]float64, n)
	for i, mass := range p.Masses {
		excess[i] = max(1e-12*norm*mass, math.SmallestNonzeroFloat64)
	}
	f := eliminate(p.Weights, excess)
	place := make([]int32, n)
	for at, i := range f.order {
		place[i] = int32(at)
	}

	entries := p.Weights.Entries() + n
	a := dense.Sparse{Cols: n, Starts: make([]int, 1, n+1), Columns: make([]int32, 0, entries), Values: make([]float64, 0, entries)}
	null := dense.Sparse{Cols: p.Components, Starts: make([]int, n+1), Columns: make([]int32, n), Values: make([]float64, n)}
	for at, i := range f.order {
		a.Columns, a.Values = append(a.Columns, int32(at)), append(a.Values, p.Degrees[i]/p.Masses[i])
		columns, weights := p.Weights.Row(int(i))
		for e, j := range columns {
			a.Columns, a.Values = append(a.Columns, place[j]), append(a.Values, -weights[e]/s.roots[i]/s.roots[j])
		}
		a.Starts = append(a.Starts, len(a.Values))
		null.Starts[at+1], null.Columns[at], null.Values[at] = at+1, int32(p.Component[i]), p.nullElement(s, int(i))

		columns, fractions := f.upper.Row(at)
		for e, j := range columns {
			columns[e], fractions[e] = place[j], fractions[e]*s.roots[i]/s.roots[j]
		}
		f.pivots[at] = p.Masses[i] / f.pivots[at]
	}
	lower, nullRows, along := f.upper.Transposed(), null.Transposed(), dense.New[float64](p.Components, block)
	removeNull := func(w matrix) {
		along := along.ColRange(0, w.Cols)
		dense.SparseMul(along, nullRows, w, 0)
		dense.Scale(along, along, -1)
		dense.SparseMul(w, null, along, dense.Add)
	}
	precondition := func(w matrix) {
		dense.SparseSolve(w, lower, false)
		for i, reciprocal := range f.pivots {
			for j, row := 0, w.Row(i); j < len(row); j++ {
				row[j] *= reciprocal
			}
		}
		dense.SparseSolve(w, f.upper, true)
	}
	e, err := lobpcg{a, precondition, removeNull, norm, block}.smallest(ctx, k)
	return e, f.order, err
}
