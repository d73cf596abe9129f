package subspace

import (
	"cmp"
	"context"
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
//
// It adds no ridge, so a column's unit matters only through the graph's distances and each direction's length.
type LPP struct {
	// Components is how many directions to keep. The default is the number of classes, or 10 without labels.
	Components int
	// Neighbors joins each sample to that many nearest ones. By default, samples with the same label are
	// joined, as [kernels.SparseClassGraph] does it, and without labels the 5 nearest.
	Neighbors int
	// Heat is the t of the weights exp(−‖x−y‖²/t); see [kernels.ClassGraph] for the default.
	Heat float64
	// Graph is a graph of your own over the samples, in place of Neighbors and Heat.
	Graph *kernels.Graph
}

// Fit learns from the rows of x. Labels may be nil.
func (l LPP) Fit(x mat.Matrix, labels []int) (*Linear, error) {
	return l.fit(context.Background(), x, labels)
}

func (l LPP) learn(ctx context.Context, x mat.Matrix, labels []int) (Model, error) {
	return l.fit(ctx, x, labels)
}

func (l LPP) fit(ctx context.Context, x mat.Matrix, labels []int) (*Linear, error) {
	if err := checkComponents("Components", l.Components); err != nil {
		return nil, err
	}
	data, err := trainingData(ctx, x)
	if err != nil {
		return nil, err
	}
	defaultK := 10
	if labels != nil {
		classes, err := samples.Group(labels, data.Rows)
		if err != nil {
			return nil, err
		}
		defaultK = len(classes.Labels)
	}
	graph, err := l.buildGraph(data, labels)
	if err != nil {
		return nil, err
	}
	if graph.Edges() == 0 {
		return nil, l.errNoEdges()
	}
	points, lift := data, func(rows dense.Mat[float64]) dense.Mat[float64] { return rows }
	if wide(data) {
		if points, lift, err = spanCoordinates(data); err != nil {
			return nil, err
		}
	}
	var forms kernels.Laplacian
	if err := forms.Add(new(points.Until(ctx)), graph); err != nil {
		return nil, err
	}
	d, err := solveLaplacian(ctx, &forms, l.Components, defaultK)
	if err != nil {
		return nil, err
	}
	if d.rows = lift(d.rows); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return finish(d.rows, make([]float64, data.Cols), d.values)
}

// spanCoordinates returns the samples in an orthonormal basis of their span, and the function that takes
// directions in that basis back to the data's columns. With XXᵀ = VΛVᵀ, the basis is Λ^(−½)VᵀX and the
// coordinates are VΛ^½.
func spanCoordinates(x *samples.Matrix) (points *samples.Matrix, lift func(dense.Mat[float64]) dense.Mat[float64], err error) {
	g, err := finiteGram[float64](x, nil, nil)
	if err != nil {
		return nil, nil, err
	}
	e, err := largestEigenpairs(x.Context(), g, g.Rows)
	if err != nil {
		return nil, nil, err
	}
	s := summaryOfGram(x, g, nil)
	r := numericalRank(e.Values, s.noise(), x.Cols)
	c, graded, err := needsGradedSolve(e.Values, r, s, func() (columnStats, error) { return statsOfSamples(x, nil, false) })
	if err != nil {
		return nil, nil, err
	} else if graded {
		axes, err := gradedFromSamples(x, nil, c)
		if err != nil {
			return nil, nil, err
		}
		basis, scores := samples.Of("", axes.rows), dense.New[float64](x.Rows, axes.rows.Rows)
		project[float64](scores, x, &basis, nil)
		return new(samples.Of("x", scores)), func(rows dense.Mat[float64]) dense.Mat[float64] { return combine[float64](rows, &basis, nil) }, nil
	} else if r == 0 {
		return nil, nil, errNoDirection
	}
	scores := scaledRows(e.Vectors, r, func(i int) float64 { return math.Sqrt(e.Values[i]) }).Transposed()
	return new(samples.Of("x", scores)), func(rows dense.Mat[float64]) dense.Mat[float64] {
		weights := dense.New[float64](rows.Rows, x.Rows)
		linalg.Gemm(weights, rows, scaledRows(e.Vectors, r, func(i int) float64 { return 1 / math.Sqrt(e.Values[i]) }), 0)
		return combine[float64](weights, x, nil)
	}, nil
}

func (l LPP) errNoEdges() error {
	if l.Graph != nil {
		return fault.New(fault.ErrSetting, "the Graph has no edge")
	}
	return fault.New(fault.ErrClasses, "LPP joins samples of one class, and no class has two; add samples, or set Neighbors")
}

// buildGraph returns the graph that the settings ask for.
func (l LPP) buildGraph(x *samples.Matrix, labels []int) (*kernels.Graph, error) {
	switch {
	case l.Graph == nil && l.Neighbors == 0 && labels != nil:
		return kernels.SparseClassGraph(x, labels, l.Heat)
	case l.Graph == nil:
		return kernels.NeighborGraph(x, cmp.Or(l.Neighbors, max(1, min(5, x.Rows-1))), l.Heat)
	case l.Neighbors != 0 || l.Heat != 0:
		return nil, fault.New(fault.ErrSetting, "a Graph has its own edges and weights, so leave Neighbors and Heat at zero")
	case l.Graph.Len() != x.Rows:
		return nil, fault.New(fault.ErrShape, "the Graph has %d samples, and the data has %d", l.Graph.Len(), x.Rows)
	}
	return l.Graph, nil
}

// solveLaplacian returns the directions of smallest λ in XᵀLX·a = λ·XᵀDX·a.
func solveLaplacian(ctx context.Context, forms *kernels.Laplacian, requested, defaultK int) (directions, error) {
	if forms == nil {
		forms = &kernels.Laplacian{}
	}
	l, d := forms.Forms()
	if l.IsEmpty() {
		return directions{}, fault.New(fault.ErrEmpty, "the Laplacian has seen no samples")
	}
	return solveGeneralized(ctx, fullMatrix(l), fullMatrix(d), requested, defaultK, linalg.Smallest)
}
