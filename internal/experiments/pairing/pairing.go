// Package pairing lists the six two-sided methods of the (2D)²LDALPP paper.
package pairing

import (
	"strings"

	"github.com/facekern/facekern/subspace"
)

// Heat is the paper's t in the LPP weights exp(−‖Xᵢ−Xⱼ‖²/t), for images of about 56×48 with values
// from 0 to 255.
const Heat = 8e6

// Criterion names the method that finds the directions for one side of the images.
type Criterion string

// The three criteria.
const (
	PCA Criterion = "PCA"
	LDA Criterion = "LDA"
	LPP Criterion = "LPP"
)

// Keeping returns the criterion that keeps k directions.
func (c Criterion) Keeping(k int) subspace.Criterion {
	switch c {
	case PCA:
		return subspace.PCA2D{Components: k}
	case LDA:
		return subspace.LDA2D{Components: k}
	}
	return subspace.LPP2D{Components: k, Heat: Heat}
}

// Method is a pair of criteria.
type Method struct{ Left, Right Criterion }

// LDALPP is the method that the paper proposes.
var LDALPP = Method{LDA, LPP}

// All has the five methods of the paper's tables, in their order, and then the one that it only describes.
var All = []Method{{PCA, PCA}, {LDA, LDA}, {LPP, LPP}, {PCA, LDA}, LDALPP, {LPP, LDA}}

// Name is short and in lower case, as in "lda" and "ldalpp".
func (m Method) Name() string {
	if m.Left == m.Right {
		return strings.ToLower(string(m.Left))
	}
	return strings.ToLower(string(m.Left + m.Right))
}

// String is the paper's name for the method.
func (m Method) String() string { return "(2D)²" + strings.ToUpper(m.Name()) }

// Keeping returns the method with features of d×r.
func (m Method) Keeping(d, r int) subspace.TwoSided {
	return subspace.TwoSided{Left: m.Left.Keeping(d), Right: m.Right.Keeping(r)}
}
