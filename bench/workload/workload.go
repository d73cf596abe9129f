// Package workload builds the kernels' benchmark cases from their names, at any size, on generated data.
// A name is a kind and its sizes, such as "gabor/400x32x32" or "signs/400x40960-1000".
package workload

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
)

// Headline lists the cases that the performance page reports.
var Headline = []string{
	"gabor/1x32x32", "gabor/400x32x32", "gabor/40x112x92", "gabor/1x1024x1024",
	"signs/1x40960-1000", "signs/400x40960-1000", "signs/400x1024-260", "signs64/400x10304-1000", "ternary64/400x10304-1000",
	"ternary/400x40960-1000", "very-sparse/400x40960-1000", "gaussian/400x40960-260",
	"pencil/49-7", "pencil/1024-39", "pencil/1024-1024", "full-pencil/1024-39", "least-pencil/1024-39",
	"noise/200-200", "noise/2209-2209", "noise/3000-50",
	"pca/200x40960-199", "pca/4000x1024-100", "lda/200x40960", "lda/4000x1024",
	"ldalpp/240x56x48-7", "ldalpp/4000x112x92-10",
	"nearest/1x100000x49", "nearest/1000x100000x49", "embeddings/1x100000x512-10", "embeddings/1000x100000x512-10",
}

// General lists the cases on data other than faces.
var General = []string{
	"graph/100000x3-10", "graph/20000x32-10", "eigenmap/4000x3-3", "eigenmap/4000x2-11", "eigenmap/4000x50-3",
	"lpp/10000x50-5", "lpp/100000x50-5",
	"csr-signs/1000x131072-256-100", "csr-ternary/1000x131072-256-100", "csr-very-sparse/1000x131072-256-100",
	"csr-gaussian/1000x131072-256-100", "csr-pca/1000x131072-10-100",
	"pca-decaying/5000x5000-10", "pca-noise/5000x5000-10",
	"transform/1000000x20-5", "transform/1000000x20-20", "reconstruct/1x4096-50", "reconstruct/1x64-10",
}

// Odd lists cases at sizes that are not multiples of a block or vector width, and are awkward for an FFT.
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

const sparseSizes = "SAMPLESxVALUES-OUTPUTS-NONZEROS"

// kinds gives each kind of case the form of its sizes, and a builder that receives them in that order.
var kinds = map[string]struct {
	sizes string
	build func(sizes []int) (Workload, error)
}{
	"gabor":        {"IMAGESxROWSxCOLS", filtering},
	"signs":        {"SAMPLESxVALUES-OUTPUTS", projection(randproj.Signs)},
	"ternary":      {"SAMPLESxVALUES-OUTPUTS", projection(randproj.Ternary)},
	"very-sparse":  {"SAMPLESxVALUES-OUTPUTS", projection(randproj.VerySparse)},
	"gaussian":     {"SAMPLESxVALUES-OUTPUTS", projection(randproj.Gaussian)},
	"signs64":      {"SAMPLESxVALUES-OUTPUTS", projection64(randproj.Signs)},
	"ternary64":    {"SAMPLESxVALUES-OUTPUTS", projection64(randproj.Ternary)},
	"full-pencil":  {"ORDER-PAIRS", fullPencil(kernels.Largest)},
	"least-pencil": {"ORDER-PAIRS", fullPencil(kernels.Smallest)},
	"embeddings":   {"QUERIESxGALLERYxVALUES-NEIGHBORS", embeddings},
	"eigen":        {"ORDER", eigen},
	"noise":        {"ORDER-PAIRS", noise},
	"pencil":       {"ORDER-PAIRS", pencil},
	"scatter":      {"SAMPLESxVALUES", scatter},
	"laplacian":    {"SAMPLESxVALUES", laplacian},
	"pca":          {"SAMPLESxVALUES-COMPONENTS", pca},
	"lda":          {"SAMPLESxVALUES", lda},
	"ldalpp":       {"IMAGESxROWSxCOLS-COMPONENTS", ldalpp},
	"nearest":      {"QUERIESxGALLERYxVALUES", nearest},

	"graph":           {"SAMPLESxVALUES-NEIGHBORS", neighborGraph},
	"eigenmap":        {"SAMPLESxVALUES-PAIRS", eigenmap},
	"lpp":             {"SAMPLESxVALUES-CLASSES", lpp},
	"csr-signs":       {sparseSizes, sparseProjection(randproj.Signs)},
	"csr-ternary":     {sparseSizes, sparseProjection(randproj.Ternary)},
	"csr-very-sparse": {sparseSizes, sparseProjection(randproj.VerySparse)},
	"csr-gaussian":    {sparseSizes, sparseProjection(randproj.Gaussian)},
	"csr-pca":         {sparseSizes, sparsePCA},
	"pca-decaying":    {"SAMPLESxVALUES-COMPONENTS", spectrumPCA(0.5)},
	"pca-noise":       {"SAMPLESxVALUES-COMPONENTS", spectrumPCA(0)},
	"ica":             {"SAMPLESxVALUES-COMPONENTS", ica},
	"transform":       {"SAMPLESxVALUES-COMPONENTS", transform},
	"reconstruct":     {"SAMPLESxVALUES-COMPONENTS", reconstruct},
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

// newWorkload returns the case that times f and discards its result.
func newWorkload[T any](inputs map[string]mat.Matrix, f func() (T, error)) Workload {
	return Workload{inputs, func() error { _, err := f(); return err }}
}

func normal(rng *rand.Rand, rows, cols int) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
	return m
}
