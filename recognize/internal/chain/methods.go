// Package chain turns the method of a recipe, such as "rp+lda", into a chain of package subspace, and keeps the
// fitted steps in a model file.
package chain

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/randproj"
	"github.com/facekern/facekern/subspace"
)

// Step is one reduction, with how much to keep. Zeros ask for the method's defaults.
type Step struct {
	method
	first, second int     // directions; second is the right side's
	fraction      float64 // of the variance
}

// method is one of three things: a way to learn from vectors, a pair of criteria, or a random projection.
type method struct {
	onVectors     func(Step, Settings) subspace.Method
	left, right   criterion
	random        *randproj.Kind
	takesFraction bool
	keepsAll      bool
}

type criterion func(components int, s Settings) subspace.Criterion

func pca2D(k int, _ Settings) subspace.Criterion { return subspace.PCA2D{Components: k} }
func lda2D(k int, _ Settings) subspace.Criterion { return subspace.LDA2D{Components: k} }
func lpp2D(k int, s Settings) subspace.Criterion {
	return subspace.LPP2D{Components: k, Neighbors: s.Neighbors, Heat: s.Heat}
}

func pca(whiten bool) method {
	return method{takesFraction: true, onVectors: func(t Step, _ Settings) subspace.Method {
		return subspace.PCA{Components: t.first, Variance: t.fraction, Whiten: whiten}
	}}
}

func ica(a subspace.Architecture) method {
	return method{onVectors: func(t Step, s Settings) subspace.Method {
		return subspace.ICA{Components: t.first, Architecture: a, Seed: s.Seed}
	}}
}

// paperRidge suits pixels and Gabor magnitudes, whose columns have one unit.
const paperRidge = 0.1

// Mirrored is the standard recipe's one step. Its features have an even and an odd half, which are uncorrelated
// for a face that is symmetric, and all have one unit.
var Mirrored = Step{method: wccn(subspace.WCCN{Ridge: 0.03, Blocks: 2})}

func wccn(w subspace.WCCN) method {
	return method{keepsAll: true, onVectors: func(Step, Settings) subspace.Method { return w }}
}

var methods = map[string]method{
	"wccn": wccn(subspace.WCCN{}),
	"pca":  pca(false), "eigenfaces": pca(false), "pca-whitened": pca(true),
	"ica": ica(subspace.ArchitectureI), "ica2": ica(subspace.ArchitectureII),
	"lda": {onVectors: func(t Step, s Settings) subspace.Method {
		return subspace.LDA{Components: t.first, Ridge: cmp.Or(s.Ridge, paperRidge)}
	}},
	"fisherfaces": {onVectors: func(t Step, _ Settings) subspace.Method {
		return subspace.Fisherfaces{Components: t.first}
	}},
	"lpp": {onVectors: func(t Step, s Settings) subspace.Method {
		return subspace.LPP{Components: t.first, Neighbors: s.Neighbors, Heat: s.Heat}
	}},
	"laplacianfaces": {onVectors: func(t Step, s Settings) subspace.Method {
		return subspace.Laplacianfaces{Components: t.first, Neighbors: s.Neighbors, Heat: s.Heat}
	}},

	"rp": {random: new(randproj.Signs)}, "rp-ternary": {random: new(randproj.Ternary)},
	"rp-very-sparse": {random: new(randproj.VerySparse)}, "rp-gaussian": {random: new(randproj.Gaussian)},

	"2dpca": {right: pca2D}, "alt-2dpca": {left: pca2D},
	"2dlda": {right: lda2D}, "alt-2dlda": {left: lda2D},
	"2dlpp": {left: lpp2D}, "alt-2dlpp": {right: lpp2D},

	"2d2-pca": {left: pca2D, right: pca2D}, "2d2-pcalda": {left: pca2D, right: lda2D},
	"2d2-lda": {left: lda2D, right: lda2D}, "2d2-ldalpp": {left: lda2D, right: lpp2D},
	"2d2-lpp": {left: lpp2D, right: lpp2D}, "2d2-lpplda": {left: lpp2D, right: lda2D},
}

// None is the method that reduces nothing.
const None = "none"

// Methods returns the names of the methods, in order.
func Methods() []string { return append(slices.Sorted(maps.Keys(methods)), None) }

// OnImages reports whether the step needs its input as images, which only the first step has.
func (m method) OnImages() bool { return m.left != nil || m.right != nil }

// maxSteps is far more than any useful chain has.
const maxSteps = 16

// ParseSteps reads a chain such as "rp+lda", and its dimensions such as "1000+39".
func ParseSteps(chain, dims string) ([]Step, error) {
	split := func(s string) []string { return strings.Split(strings.ReplaceAll(s, ",", "+"), "+") }
	names, sizes := split(chain), split(dims)
	if chain == None {
		names = nil
	}
	if len(names) > maxSteps || dims != "" && len(sizes) > len(names) {
		return nil, fault.New(fault.ErrSetting, "dims %q does not go with method %q", dims, chain)
	}
	steps := make([]Step, len(names))
	for i, name := range names {
		m, ok := methods[name]
		if !ok {
			return nil, fault.New(fault.ErrSetting, "no method is called %q; there are %s", name, strings.Join(Methods(), ", "))
		}
		if i > 0 && m.OnImages() {
			return nil, fault.New(fault.ErrSetting, "%s works on images, so it can only come first", name)
		}
		if steps[i].method = m; i < len(sizes) && sizes[i] != "" && !steps[i].parseSize(sizes[i]) {
			return nil, fault.New(fault.ErrSetting, "dims %q does not suit %s; give a count such as 39, 7x7 for a two-sided method, or 95%% for PCA", sizes[i], name)
		}
	}
	return steps, nil
}

func (t *Step) parseSize(text string) bool {
	if t.keepsAll {
		return false
	} else if percent, ok := strings.CutSuffix(text, "%"); ok {
		value, err := strconv.ParseFloat(percent, 64)
		t.fraction = value / 100
		return err == nil && t.takesFraction && t.fraction > 0 && t.fraction <= 1
	}
	first, second, pair := strings.Cut(text, "x")
	if !pair {
		second = first
	}
	var err1, err2 error
	t.first, err1 = strconv.Atoi(first)
	t.second, err2 = strconv.Atoi(second)
	return cmp.Or(err1, err2) == nil && t.first > 0 && t.second > 0 && (!pair || t.left != nil && t.right != nil)
}
