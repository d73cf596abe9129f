package subspace_test

import (
	"context"
	"encoding/gob"
	"iter"
	"math"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/gabor"
	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
	"github.com/facekern/facekern/subspace"
)

func TestLPPOnAGivenGraph(t *testing.T) {
	x, labels := kit.Classes(30, 12, 3)
	images, built := kit.Images(x, 4), kit.Must(kernels.NeighborGraph(x, 4, 50))
	var edges []kernels.Edge
	for i := range built.Len() {
		for j, weight := range built.Neighbors(i) {
			if j < i {
				edges = append(edges, kernels.Edge{I: i, J: j, Weight: weight})
			}
		}
	}
	graph := kit.Must(kernels.NewGraph(30, edges))
	for given, want := range map[subspace.Method]subspace.Method{
		subspace.LPP{Graph: graph}:                            subspace.LPP{Neighbors: 4, Heat: 50},
		subspace.Laplacianfaces{Graph: graph, Principal: 12}:  subspace.Laplacianfaces{Neighbors: 4, Heat: 50, Principal: 12},
		subspace.TwoSided{Left: subspace.LPP2D{Graph: graph}}: subspace.TwoSided{Left: subspace.LPP2D{Neighbors: 4, Heat: 50}},
	} {
		kit.Close(t, features(t, want, images, labels), features(t, given, images, labels), 1e-9, given)
	}
	assert.ErrorIs(t, kit.Err(subspace.LPP{Graph: graph, Heat: 1}.Fit(x, nil)), kernels.ErrSetting)
	assert.ErrorIs(t, kit.Err(subspace.LPP{Graph: graph}.Fit(kit.Span(x, 0, 29), nil)), kernels.ErrShape)
	assert.ErrorContains(t, kit.Err(subspace.LPP{Graph: kit.Must(kernels.NewGraph(30, nil))}.Fit(x, nil)), "no edge")
	assert.ErrorIs(t, kit.Err(subspace.TwoSided{Left: subspace.LPP2D{Graph: graph}}.FitBatches(batches(images, labels, 30))), kernels.ErrSetting)
}

func features(t *testing.T, method subspace.Method, x mat.Matrix, labels []int) *mat.Dense {
	return kit.Must(kit.Must(subspace.Fit(t.Context(), method, x, labels)).Transform(x))
}

func TestLPPOfLargeClassesIsNearlyTheCompleteGraphs(t *testing.T) {
	x, labels := overlapping(kit.Rand(1), 1200, 6, 3)
	complete := kit.Must(subspace.LPP{Graph: kit.Must(kernels.ClassGraph(x, labels, 0))}.Fit(x, labels))
	got := kit.Must(subspace.LPP{}.Fit(x, labels))
	assert.InEpsilonSlice(t, complete.Values(), got.Values(), 0.02)
	kit.Within(t, kit.Span(complete.Basis(), 0, 2), kit.Span(got.Basis(), 0, 2), 0.05)
}

func TestVarianceRatios(t *testing.T) {
	for _, d := range []int{5, 40} {
		x, labels := kit.Classes(20, d, 3)
		_, total := kit.Scatters(x, nil, kernels.Vector, 1)
		want := kit.Spectrum(total, nil)[:3]
		floats.Scale(1/mat.Trace(total), want)
		model := kit.Must(subspace.PCA{Components: 4, Whiten: true}.Fit(x, nil))
		assert.InEpsilonSlice(t, want, kit.Reloaded(t, kit.Must(model.Truncate(3))).VarianceRatios(), 1e-9)
		assert.Nil(t, kit.Must(subspace.Fisherfaces{}.Fit(x, labels)).VarianceRatios())
	}
}

func TestFewComponentsOfLargeData(t *testing.T) {
	kit.Long(t)
	rng := kit.Rand(1)
	signal := inUnits(kit.Normal(rng, 1100, 4), []float64{9, 5, 3, 2})
	x := kit.Minus(kit.Times(signal, kit.Normal(rng, 4, 1100)), kit.Normal(rng, 1100, 1100))
	want := kit.Must(subspace.PCA{Variance: 0.985}.Fit(x, nil)) // which takes the direct method
	for input, bound := range map[mat.Matrix]float64{x: 1e-9, kit.Affine(x, 1, 1e7): 1e-7, kit.Single(x): 1e-5} {
		got := kit.Must(subspace.PCA{Components: 3}.Fit(input, nil))
		kit.Close(t, kit.Span(want.Basis(), 0, 3), got.Basis(), bound)
		assert.InEpsilonSlice(t, want.VarianceRatios()[:3], got.VarianceRatios(), bound)
	}
}

func TestSparseInputEqualsDense(t *testing.T) {
	for _, shape := range [][2]int{{40, 700}, {400, 30}, {1200, 1200}} {
		n, d := shape[0], shape[1]
		plain, labels := kit.MostlyZeros(kit.Rand(1), n, d, 0.03), kit.Labels(n, 4)
		methods := []subspace.Method{subspace.PCA{Components: 3}, subspace.LDA{}, subspace.LDA{Ridge: 0.1}, subspace.LPP{}, subspace.Fisherfaces{}}
		if n > 1000 {
			if methods = methods[:1]; testing.Short() {
				continue
			}
			plain = inUnits(plain, kit.Fill(1, d, func(_, j int) float64 { return 1 / float64(1+j) }).RawRowView(0))
		} else {
			plain.SetCol(2, kit.Affine(kit.Normal(kit.Rand(2), 1, n), 1, 1e4).RawRowView(0)) // full, and far from zero
		}
		for _, m := range methods {
			want := features(t, m, plain, labels)
			for _, x := range []mat.Matrix{kit.Sparse(plain), kit.Sparse(plain.T()).T(), kit.Lister(plain)} {
				kit.Close(t, want, features(t, m, x, labels), 1e-5, m, shape)
			}
		}
	}
}

// doubling is a model of a caller's own type.
type doubling struct{ Times float64 }

func (d doubling) Transform(x mat.Matrix) (*mat.Dense, error) { return kit.Affine(x, d.Times, 0), nil }

type unregistered struct{ doubling }

func TestPipelineIsStoredWhole(t *testing.T) {
	gob.Register(doubling{})
	images, labels := faces(4, 3, 8, 8)
	bank := kit.Must(gabor.NewBank(8, 8, gabor.Params{Scales: 2}))
	sawSingle := subspace.MethodFunc(func(_ context.Context, x mat.Matrix, _ []int) (subspace.Model, error) {
		assert.IsType(t, &kernels.Dense32{}, x)
		return kit.Must(randproj.New(randproj.Signs, 1024, 30, 1)), nil
	})
	for name, chain := range map[string]subspace.Chain{
		"pipeline.v1": {subspace.Fixed32{Model: bank}, sawSingle, subspace.Chain{subspace.PCA{}, subspace.LDA{}}},
		"":            {subspace.TwoSided{}, subspace.Fixed{Model: doubling{2}}},
	} {
		p := kit.Must(chain.Fit(images, labels))
		kit.Close(t, kit.Must(p.Transform(images)), kit.Must(kit.Reloaded(t, &p).Transform(images)), 0)
		if name != "" {
			kit.RefusesDamage(t, &p)
			kit.Close(t, kit.Must(p.Transform(images)), kit.Must(kit.Fixture(t, name, &p).Transform(images)), 1e-3)
		}
	}
	kit.Close(t, kit.Must(bank.Transform(images)), kit.Must(subspace.Fixed32{Model: bank}.Transform(images)), 0)
	assert.ErrorContains(t, kit.Err(subspace.Pipeline{unregistered{}}.MarshalBinary()), "gob.Register")
	for _, empty := range []subspace.Pipeline{{}, {nil}, {subspace.Fixed32{}}, {&subspace.Linear{}}} {
		assert.ErrorIs(t, kit.Err(empty.MarshalBinary()), kernels.ErrEmpty)
	}
}

func TestFaultyFunctionsGetErrors(t *testing.T) {
	images, labels := faces(3, 3, 6, 5)
	returning := func(e *kernels.Eigen) subspace.Method {
		return subspace.TwoSided{Left: subspace.CriterionFunc(func(_ context.Context, all iter.Seq2[subspace.Batch, error], _ kernels.Side) (*kernels.Eigen, error) {
			for _, err := range all {
				require.NoError(t, err)
				break
			}
			return e, nil
		}), Right: subspace.PCA2D{}}
	}
	nothing := subspace.MethodFunc(func(context.Context, mat.Matrix, []int) (subspace.Model, error) { return nil, nil })
	for _, c := range []struct {
		method subspace.Method
		want   error
	}{
		{nothing, kernels.ErrEmpty}, {subspace.MethodFunc(nil), kernels.ErrSetting}, {subspace.TwoSided{Left: subspace.CriterionFunc(nil)}, kernels.ErrSetting},
		{returning(nil), kernels.ErrEmpty}, {returning(&kernels.Eigen{}), kernels.ErrEmpty},
		{returning(&kernels.Eigen{Vectors: mat.NewDense(5, 1, nil)}), kernels.ErrShape},
		{returning(&kernels.Eigen{Vectors: kit.Affine(mat.NewDense(6, 1, nil), 1, math.NaN())}), kernels.ErrNotFinite},
		{returning(&kernels.Eigen{Vectors: kit.Normal(kit.Rand(1), 6, 2)}), nil},
	} {
		model, err := subspace.Fit(t.Context(), c.method, images, labels)
		assert.ErrorIs(t, err, c.want)
		assert.Equal(t, err != nil, model == nil)
	}
}

// countdown is a context that is cancelled after a set number of calls to Err.
type countdown struct {
	context.Context
	left atomic.Int64
	end  func()
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		c.end()
	}
	return c.Context.Err()
}

// Wherever the context ends, a fit gives its error or the right model, and never a model from half a pass.
func TestFitEndsWithItsContext(t *testing.T) {
	for _, shape := range []kit.Shape{{N: 24, Rows: 6, Cols: 7}, {N: 60, Rows: 3, Cols: 4}} {
		x, labels := kit.Classes(shape.N, shape.Rows*shape.Cols, 4)
		images, bank := kit.Images(x, shape.Rows), kit.Must(gabor.NewBank(shape.Rows, shape.Cols, gabor.Params{Scales: 1}))
		projection := kit.Must(randproj.New(randproj.Signs, shape.Rows*shape.Cols, 9, 1))
		for _, m := range []subspace.Method{
			subspace.PCA{}, subspace.LDA{}, subspace.Fisherfaces{}, subspace.LPP{}, subspace.Laplacianfaces{Neighbors: 3}, subspace.ICA{Components: 2},
			subspace.TwoSided{}, subspace.TwoSided{Left: subspace.PCA2D{}}, subspace.Chain{subspace.Fixed32{Model: bank}, subspace.PCA{Components: 3}},
			subspace.Chain{subspace.Fixed{Model: projection}, subspace.PCA{}, subspace.LDA{}},
		} {
			want, asked := features(t, m, images, labels), int64(0)
			for finished := false; !finished; asked += 1 + asked/40 {
				inner, cancel := context.WithCancel(t.Context())
				ctx := &countdown{Context: inner, end: cancel}
				ctx.left.Store(asked)
				model, err := subspace.Fit(ctx, m, images, labels)
				if cancel(); err != nil {
					require.Equal(t, context.Canceled, err, "%#v after %d", m, asked)
					continue
				}
				kit.Close(t, want, kit.Must(model.Transform(images)), 1e-6, m, asked)
				finished = true
			}
			assert.Greater(t, asked, int64(4), "%#v hardly looks at its context", m)
		}
	}
}
