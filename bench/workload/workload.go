// Package workload builds the kernels' benchmark cases from their names, at any size, on generated data.
// A name is a kind and its sizes, such as "gabor/400x32x32" or "signs/400x40960-1000".
package workload

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/gabor"
	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
	"github.com/facekern/facekern/subspace"
)

// Headline lists the cases that the performance page reports.
var Headline = []string{
	"gabor/1x32x32", "gabor/400x32x32", "gabor/40x112x92",
	"signs/1x40960-1000", "signs/400x40960-1000", "signs/400x1024-260",
	"ternary/400x40960-1000", "very-sparse/400x40960-1000", "gaussian/400x40960-260",
	"eigen/1024", "pencil/49-7", "pencil/1024-39",
	"pca/200x40960-199", "pca/4000x1024-100", "lda/200x40960", "lda/4000x1024",
	"ldalpp/240x56x48-7", "ldalpp/4000x112x92-10",
	"nearest/1x100000x49", "nearest/1000x100000x49",
}

// Odd lists cases at sizes that suit no block, lane or transform.
var Odd = []string{
	"gabor/7x31x37", "gabor/1x243x320", "gabor/7x101x67",
	"signs/7x10007-333", "signs/1x997-101", "signs/1001x2999-501",
	"ternary/203x20011-701", "very-sparse/7x10007-333", "gaussian/7x10007-333", "gaussian/333x9001-131",
	"pencil/25-3", "pencil/169-13", "pencil/841-101",
	"pca/131x21160-57", "pca/1511x529-51", "lda/131x21160", "lda/1511x529",
	"ldalpp/70x23x19-5", "ldalpp/1010x67x53-9",
	"nearest/7x30011x37", "nearest/301x5003x203", "nearest/1x997x13",
}

// Workload is one case, ready to time.
type Workload struct {
	// Inputs holds what a rival needs to do the same work. Images come ten to a person.
	Inputs map[string]mat.Matrix
	Run    func() error
}

var kinds = map[string]struct {
	sizes string
	build func(sizes []int) (Workload, error)
}{
	"gabor":       {"IMAGESxROWSxCOLS", filtering},
	"signs":       {"SAMPLESxVALUES-OUTPUTS", projection(randproj.Signs)},
	"ternary":     {"SAMPLESxVALUES-OUTPUTS", projection(randproj.Ternary)},
	"very-sparse": {"SAMPLESxVALUES-OUTPUTS", projection(randproj.VerySparse)},
	"gaussian":    {"SAMPLESxVALUES-OUTPUTS", projection(randproj.Gaussian)},
	"eigen":       {"ORDER", eigen},
	"noise":       {"ORDER-PAIRS", noise},
	"pencil":      {"ORDER-PAIRS", pencil},
	"scatter":     {"SAMPLESxVALUES", scatter},
	"laplacian":   {"SAMPLESxVALUES", laplacian},
	"pca":         {"SAMPLESxVALUES-COMPONENTS", pca},
	"lda":         {"SAMPLESxVALUES", lda},
	"ldalpp":      {"IMAGESxROWSxCOLS-COMPONENTS", ldalpp},
	"nearest":     {"QUERIESxGALLERYxVALUES", nearest},
}

// New builds the case with the given name.
func New(name string) (Workload, error) {
	split := func(s string) []string {
		return strings.FieldsFunc(s, func(r rune) bool { return r == 'x' || r == '-' })
	}
	prefix, rest, _ := strings.Cut(name, "/")
	kind, ok := kinds[prefix]
	if !ok {
		return Workload{}, fmt.Errorf("no workload is called %q", prefix)
	}
	var sizes []int
	for _, field := range split(rest) {
		if n, err := strconv.Atoi(field); err == nil && n > 0 {
			sizes = append(sizes, n)
		}
	}
	if len(sizes) != len(split(kind.sizes)) {
		return Workload{}, fmt.Errorf("%q is not of the form %s/%s", name, prefix, kind.sizes)
	}
	return kind.build(sizes)
}

// Faces returns n generated faces, ten to a person, and their labels.
func Faces(n, rows, cols int) (*kernels.Stack, []int) {
	pixels, labels := synth.Faces((n+9)/10, 10, rows, cols)
	return kernels.NewStack(n, rows, cols, pixels[:n*rows*cols]), labels[:n]
}

// Features returns n samples of d values: Gabor magnitudes in float32 if d is 40 times a square, and
// otherwise the pixels of the squarest image of that size.
func Features(n, d int) (mat.Matrix, []int, error) {
	if side := int(math.Sqrt(float64(d / 40))); d == 40*side*side {
		images, labels := Faces(n, side, side)
		bank, err := gabor.NewBank(side, side, gabor.Params{})
		if err != nil {
			return nil, nil, err
		}
		x, err := bank.Transform(images)
		return x, labels, err
	}
	rows := int(math.Sqrt(float64(d)))
	for d%rows != 0 {
		rows--
	}
	images, labels := Faces(n, rows, d/rows)
	return images, labels, nil
}

func run[T any](inputs map[string]mat.Matrix, f func() (T, error)) Workload {
	return Workload{inputs, func() error { _, err := f(); return err }}
}

func filtering(s []int) (Workload, error) {
	images, _ := Faces(s[0], s[1], s[2])
	bank, err := gabor.NewBank(s[1], s[2], gabor.Params{})
	return run(map[string]mat.Matrix{"x": images}, func() (*kernels.Dense32, error) { return bank.Transform(images) }), err
}

func projection(kind randproj.Kind) func([]int) (Workload, error) {
	return func(s []int) (Workload, error) {
		rng, values := rand.New(rand.NewPCG(1, 1)), make([]float32, s[0]*s[1])
		for i := range values {
			values[i] = rng.Float32()
		}
		x := kernels.NewDense32(s[0], s[1], values)
		p, err := randproj.New(kind, s[1], s[2], 1)
		return run(map[string]mat.Matrix{"x": x}, func() (*mat.Dense, error) { return p.Transform(x) }), err
	}
}

// eigen finds every pair of a covariance matrix.
func eigen(s []int) (Workload, error) {
	w, err := pencil([]int{s[0], 1})
	a, _ := w.Inputs["b"].(*mat.SymDense)
	return run(map[string]mat.Matrix{"a": a}, func() (*kernels.Eigen, error) { return kernels.EigenSym(a, kernels.All()) }), err
}

// noise finds the largest pairs of a covariance of noise, whose spectrum has no gap and no cluster to help.
func noise(s []int) (Workload, error) {
	var scatter kernels.Scatter
	err := scatter.Add(normal(rand.New(rand.NewPCG(1, 1)), 2*s[0], s[0]), nil)
	a := scatter.Total()
	return run(map[string]mat.Matrix{"a": a}, func() (*kernels.Eigen, error) { return kernels.EigenSym(a, kernels.Largest(s[1])) }), err
}

func normal(rng *rand.Rand, rows, cols int) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
	return m
}

// pencil is LDA's: the scatter between and within 40 classes.
func pencil(s []int) (Workload, error) {
	x, labels, err := Features(2*s[0]+400, s[0])
	if err != nil {
		return Workload{}, err
	}
	for i := range labels {
		labels[i] %= 40
	}
	var scatter kernels.Scatter
	err = scatter.Add(x, labels)
	a, b := scatter.Between(), scatter.Within()
	return run(map[string]mat.Matrix{"a": a, "b": b}, func() (*kernels.Eigen, error) { return kernels.GenEigenSym(a, b, kernels.Largest(s[1])) }), err
}

func scatter(s []int) (Workload, error) {
	x, labels, err := Features(s[0], s[1])
	return Workload{map[string]mat.Matrix{"x": x}, func() error { return new(kernels.Scatter).Add(x, labels) }}, err
}

func laplacian(s []int) (Workload, error) {
	x, labels, err := Features(s[0], s[1])
	if err != nil {
		return Workload{}, err
	}
	graph, err := kernels.ClassGraph(x, labels, 0)
	return Workload{map[string]mat.Matrix{"x": x}, func() error { return new(kernels.Laplacian).Add(x, graph) }}, err
}

func pca(s []int) (Workload, error) {
	x, _, err := Features(s[0], s[1])
	return run(map[string]mat.Matrix{"x": x}, func() (*subspace.Linear, error) { return subspace.PCA{Components: s[2]}.Fit(x, nil) }), err
}

func lda(s []int) (Workload, error) {
	x, labels, err := Features(s[0], s[1])
	return run(map[string]mat.Matrix{"x": x}, func() (*subspace.Linear, error) { return subspace.LDA{}.Fit(x, labels) }), err
}

func ldalpp(s []int) (Workload, error) {
	images, labels := Faces(s[0], s[1], s[2])
	method := subspace.TwoSided{Left: subspace.LDA2D{Components: s[3]}, Right: subspace.LPP2D{Components: s[3]}}
	return run(map[string]mat.Matrix{"x": images}, func() (*subspace.Bilinear, error) { return method.Fit(images, labels) }), nil
}

func nearest(s []int) (Workload, error) {
	rng := rand.New(rand.NewPCG(1, 1))
	queries, gallery := normal(rng, s[0], s[2]), normal(rng, s[1], s[2])
	index, err := kernels.NewIndex(gallery, kernels.Euclidean)
	return run(map[string]mat.Matrix{"x": gallery, "queries": queries}, func() ([][]kernels.Neighbor, error) { return index.Nearest(queries, 1) }), err
}
