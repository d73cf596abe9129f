package subspace

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/kernels"
)

// LPP is locality preserving projections: the directions of least λ in XᵀLX·a = λ·XᵀDX·a, at unit length,
// along which joined samples stay close. It does not centre the data, and drops no direction. Where
// several λ are zero, as with fewer samples than values, their directions are orthogonal, and those along
// which the samples reach farthest come first.
type LPP struct {
	// Components is how many directions to keep. The default is the number of classes, or 10 without labels.
	Components int
	// Neighbors joins each sample to that many nearest ones. By default, samples with the same label are
	// joined, and without labels the 5 nearest.
	Neighbors int
	// Heat is the t of the weights exp(−‖x−y‖²/t); see [kernels.Graph] for the default.
	Heat float64
}

// Fit learns from the rows of x. Labels may be nil.
func (l LPP) Fit(x mat.Matrix, labels []int) (*Linear, error) {
	if err := checkComponents("Components", l.Components); err != nil {
		return nil, err
	}
	data, err := trainingData(x)
	if err != nil {
		return nil, err
	}
	usual := 10
	if labels != nil {
		classes, err := samples.Group(labels, data.Rows)
		if err != nil {
			return nil, err
		}
		usual = len(classes.Labels)
	}
	graph, err := join(x, labels, l.Neighbors, l.Heat)
	if err != nil {
		return nil, err
	}
	if graph.Edges() == 0 {
		return nil, errNoEdges
	}
	var axes dense.Mat[float64]
	if wide(data) {
		if x, axes, err = coordinates(&data); err != nil {
			return nil, err
		}
	}
	var forms kernels.Laplacian
	if err := forms.Add(x, graph); err != nil {
		return nil, err
	}
	d, err := smoothest(&forms, l.Components, usual)
	if err != nil {
		return nil, err
	}
	if wide(data) {
		weights := dense.New[float64](d.rows.Rows, axes.Cols)
		linalg.Gemm(weights, d.rows, axes, 0)
		d.rows = combine[float64](weights, &data, nil)
	}
	return finish(d.rows, make([]float64, data.Cols), d.values)
}

// coordinates returns the samples in an orthonormal basis of their span, and that basis as
// combinations of the samples, an axis to a row.
func coordinates(x *samples.Matrix) (mat.Matrix, dense.Mat[float64], error) {
	g, err := finiteGram(x, nil)
	if err != nil {
		return nil, g, err
	}
	e, err := linalg.Syev(g, g.Rows, linalg.Largest)
	if err != nil {
		return nil, g, err
	}
	r, err := choose(0, x.Rows, rank(e.Values, spreadOfGram(x, g, nil).noise(), x.Cols))
	if err != nil {
		return nil, g, err
	}
	points := scaledRows(e.Vectors, r, func(i int) float64 { return math.Sqrt(e.Values[i]) }).Transposed()
	return samples.Dense(points), scaledRows(e.Vectors, r, func(i int) float64 { return 1 / math.Sqrt(e.Values[i]) }), nil
}

var errNoEdges = fault.New(fault.ErrClasses, "LPP joins samples of one class, and no class has two; add samples, or set Neighbors")

// join builds the graph that the settings of an LPP ask for.
func join(x mat.Matrix, labels []int, neighbors int, heat float64) (*kernels.Graph, error) {
	if neighbors == 0 && labels != nil {
		return kernels.ClassGraph(x, labels, heat)
	}
	n, _ := x.Dims()
	return kernels.NeighborGraph(x, cmp.Or(neighbors, max(1, min(5, n-1))), heat)
}

func smoothest(forms *kernels.Laplacian, asked, usual int) (directions, error) {
	if forms == nil {
		forms = &kernels.Laplacian{}
	}
	l, d := forms.Forms()
	if l.IsEmpty() {
		return directions{}, fault.New(fault.ErrEmpty, "the Laplacian has seen no samples")
	}
	return solvePencil(square(l), square(d), asked, usual, linalg.Smallest)
}
