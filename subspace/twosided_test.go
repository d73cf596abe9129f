package subspace_test

import (
	"io"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

// batches wipes each batch after use, as a reader that reuses its storage would.
func batches(images *kernels.Stack, labels []int, size int) iter.Seq2[subspace.Batch, error] {
	return func(yield func(subspace.Batch, error) bool) {
		_, rows, _ := images.Shape()
		for lo := 0; lo < len(labels); lo += size {
			hi := min(lo+size, len(labels))
			b := subspace.Batch{Images: kit.Images(images.Slice(lo, hi), rows), Labels: slices.Clone(labels[lo:hi])}
			if !yield(b, nil) {
				return
			}
			clear(b.Images.RawMatrix().Data)
			clear(b.Labels)
		}
	}
}

// requireSide checks that one side solves its criterion, and returns the images projected on that side.
func requireSide(t *rapid.T, name string, e *kernels.Eigen, x *kernels.Stack, labels []int, side kernels.Side) *kernels.Stack {
	if name == "none" {
		require.Nil(t, e)
		return x
	}
	n, rows, _ := x.Shape()
	var a, b mat.Matrix
	switch order, _ := e.Vectors.Dims(); name {
	case "PCA":
		_, a = kit.Scatters(x, nil, side, rows)
		b = kit.Identity(order)
	case "LDA":
		a, b = kit.Scatters(x, labels, side, rows)
	default:
		a, b = kit.Forms(x, kit.Must(kernels.ClassGraph(x, labels, 0)), side, rows)
	}
	want := kit.Spectrum(a, b)
	if name == "LPP" {
		slices.Reverse(want)
	}
	kit.Close(t, kit.Table(1, want[:3]...), kit.Table(1, e.Values...), 1e-9)
	kit.Solves(t, a, b, e.Vectors, e.Values, 1e-9)
	for j := range 3 {
		require.InDelta(t, 1, mat.Norm(e.Vectors.ColView(j), 2), 1e-12)
	}
	var pixels []float64
	for i := range n {
		if side == kernels.Left {
			pixels, rows = append(pixels, kit.Times(e.Vectors.T(), x.Image(i)).RawMatrix().Data...), 3
		} else {
			pixels = append(pixels, kit.Times(x.Image(i), e.Vectors).RawMatrix().Data...)
		}
	}
	return kernels.NewStack(n, rows, len(pixels)/n/rows, pixels)
}

func TestTwoSidedMatchesItsDefinition(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		left, right := kit.OneOf(t, "left", "PCA", "LDA", "LPP", "none"), kit.OneOf(t, "right", "PCA", "LDA", "LPP", "none")
		if left == "none" && right == "none" {
			right = "LDA"
		}
		rows, cols, n := kit.Int(t, "rows", 3, 13), kit.Int(t, "cols", 3, 13), kit.Int(t, "n", 13, 25)
		x, labels := kit.Images(kit.Normal(rng, n, rows*cols), rows), make([]int, n)
		for i := range labels {
			labels[i] = -i / 4
		}
		m := subspace.TwoSided{Left: criteria[left], Right: criteria[right]}
		model := kit.Must(m.Fit(x, labels))
		want := requireSide(t, right, model.Right(), requireSide(t, left, model.Left(), x, labels, kernels.Left), labels, kernels.Right)
		got := kit.Must(model.Project(x))
		kit.Close(t, want, got, 1e-12)
		kit.Close(t, want.Image(0), got.Image(0), 1e-12)
		kit.Close(t, want, kit.Must(kit.Must(m.FitBatches(batches(x, labels, 4*kit.Int(t, "classes in a batch", 1, 7)))).Transform(x)), 1e-8)
	})
}

func TestFitBatchesWithWeightUnderflowInOneBatch(t *testing.T) {
	images, labels := faces(4, 3, 6, 5)
	images.Row(0)[0], images.Row(1)[0] = 1e6, -1e6
	m := subspace.TwoSided{Left: subspace.LPP2D{Heat: 1e5}}
	got, err := m.FitBatches(batches(images, labels, 3))
	require.NoError(t, err)
	kit.Close(t, kit.Must(m.Fit(images, labels)).Left().Vectors, got.Left().Vectors, 1e-9)
}

func TestFitBatchesRefusals(t *testing.T) {
	images, labels := faces(4, 3, 6, 5)
	then := func(b subspace.Batch, err error) iter.Seq2[subspace.Batch, error] {
		return func(yield func(subspace.Batch, error) bool) {
			_ = yield(subspace.Batch{Images: images, Labels: labels}, nil) && yield(b, err)
		}
	}
	for want, sequence := range map[error]iter.Seq2[subspace.Batch, error]{
		kernels.ErrEmpty:   nil,
		kernels.ErrClasses: batches(images, labels, 2),
		kernels.ErrShape:   then(subspace.Batch{Images: kernels.NewStack(1, 5, 6, nil), Labels: []int{9}}, nil),
		io.ErrClosedPipe:   then(subspace.Batch{}, io.ErrClosedPipe),
	} {
		assert.ErrorIs(t, kit.Err(subspace.TwoSided{}.FitBatches(sequence)), want)
	}
	assert.ErrorIs(t, kit.Err(subspace.TwoSided{Left: subspace.LPP2D{Neighbors: 2}}.FitBatches(batches(images, labels, 6))), kernels.ErrSetting)
}

func TestSolveAndNewBilinearGiveTheFittedModel(t *testing.T) {
	images, labels := faces(5, 3, 9, 7)
	want := kit.Must(subspace.TwoSided{}.Fit(images, labels))

	scatter, forms := &kernels.Scatter{Side: kernels.Left}, &kernels.Laplacian{Side: kernels.Right}
	require.NoError(t, scatter.Add(images, labels))
	left := kit.Must(subspace.LDA2D{}.Solve(scatter))
	reduced := kit.Must(kit.Must(subspace.NewBilinear(9, 7, left, nil)).Project(images))
	require.NoError(t, forms.Add(reduced, kit.Must(kernels.ClassGraph(reduced, labels, 0))))
	model := kit.Must(subspace.NewBilinear(9, 7, left, kit.Must(subspace.LPP2D{}.Solve(forms))))
	kit.Close(t, kit.Must(want.Transform(images)), kit.Must(model.Transform(images)), 1e-12)

	corner := kit.Must(kit.Reloaded(t, kit.Must(model.Truncate(2, 3))).Project(images))
	kit.Close(t, kit.Must(want.Project(images)).Image(4).Slice(0, 2, 0, 3), corner.Image(4), 1e-12)
	assert.ErrorIs(t, kit.Err(model.Truncate(8, 0)), kernels.ErrComponents)
	assert.ErrorIs(t, kit.Err(model.Transform(kernels.NewStack(1, 7, 9, nil))), kernels.ErrShape)

	var vectors kernels.Laplacian
	require.NoError(t, vectors.Add(images, kit.Must(kernels.ClassGraph(images, labels, 0))))
	assert.ErrorIs(t, kit.Err(subspace.LPP2D{}.Solve(&vectors)), kernels.ErrShape)
	assert.ErrorIs(t, kit.Err(subspace.LDA{}.FitScatter(scatter)), kernels.ErrShape)
	assert.ErrorIs(t, kit.Err(subspace.PCA2D{}.Solve(nil)), kernels.ErrEmpty)
	assert.ErrorIs(t, kit.Err(subspace.LPP2D{}.Solve(nil)), kernels.ErrEmpty)
	assert.ErrorIs(t, kit.Err(subspace.NewBilinear(8, 7, left, nil)), kernels.ErrShape)
	assert.ErrorIs(t, kit.Err(subspace.NewBilinear(9, math.MaxInt/4, left, nil)), kernels.ErrTooLarge)
	left.Values[0] = math.NaN()
	assert.ErrorIs(t, kit.Err(subspace.NewBilinear(9, 7, left, nil)), kernels.ErrNotFinite)
}

func TestLDA2DKeepsWhatDiscriminates(t *testing.T) {
	x, labels := kit.Classes(30, 9*2, 2)
	images := kit.Images(x, 9)
	assert.Len(t, kit.Must(subspace.TwoSided{Left: subspace.LDA2D{}}.Fit(images, labels)).Left().Values, 2)
	// Past the rank of S_b the values tie at zero, and rounding must not choose among them.
	m := subspace.TwoSided{Left: subspace.LDA2D{5}}
	kit.Close(t, kit.Must(m.Fit(images, labels)).Left().Vectors, kit.Must(m.FitBatches(batches(images, labels, 7))).Left().Vectors, 1e-8)
}

// With two images of one row for each person, LDA2D has a repeated eigenvalue of 0 beside ones near 10⁹,
// and LPP2D has repeated ones of 0 and 2. The order of the samples changes nothing but the rounding.
func TestRepeatedEigenvaluesDoNotLeaveTheChoiceToRounding(t *testing.T) {
	x, labels := kit.Normal(kit.Rand(1), 20, 50), kit.Labels(20, 10)
	backwards, reversed := kit.Fill(20, 50, func(i, j int) float64 { return x.At(19-i, j) }), slices.Clone(labels)
	slices.Reverse(reversed)
	for _, criterion := range []subspace.Criterion{subspace.LDA2D{Components: 14}, subspace.LPP2D{Components: 14, Heat: 100}} {
		method := subspace.TwoSided{Right: criterion}
		want, got := kit.Must(method.Fit(kit.Images(x, 1), labels)), kit.Must(method.Fit(kit.Images(backwards, 1), reversed))
		kit.Close(t, want.Right().Vectors, got.Right().Vectors, 1e-5, criterion)
	}
}
