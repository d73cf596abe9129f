package bench

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/bench/workload"
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/experiments/pairing"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

// Dense weights cost N²mn on top of the Nmn² that every form costs. At half the paper's size on each side, the
// first term dominates from N = 200 on, and N = 6,400 is still affordable without vector routines.
const denseRows, denseCols = 28, 24

// laplacianForm returns Xᵀ(L⊗I)X and Xᵀ(D⊗I)X, where X has the images one below another: the paper's
// equation 11.
type laplacianForm func(images *kernels.Stack, graph *kernels.Graph) (l, d *mat.SymDense, err error)

var laplacianForms = []struct {
	name string
	form laplacianForm
	// perImage is how many rows each image adds to the square matrix that the form builds.
	perImage int
}{{"kronecker", kroneckerForm, denseRows}, {"dense", denseForm, 1}, {"ours", sparseForm, 0}}

func sparseForm(images *kernels.Stack, graph *kernels.Graph) (l, d *mat.SymDense, err error) {
	forms := kernels.Laplacian{Side: kernels.Right}
	err = forms.Add(images, graph)
	l, d = forms.Forms()
	return l, d, err
}

// denseForm multiplies by the N×N matrix L, including its zeros. Otherwise it is optimised: it has the same
// weights, computed within classes only, a diagonal D, and the tuned matrix product.
func denseForm(images *kernels.Stack, graph *kernels.Graph) (l, d *mat.SymDense, err error) {
	x := dense.Mat[float64](images.RawMatrix())
	laplacian, weighted := zeros(x.Rows), dense.New[float64](x.Rows, x.Cols)
	fillLaplacian(laplacian, graph, 1)
	linalg.Gemm(weighted, laplacian, x, 0)
	l = symmetricProduct(images, weighted.Data)
	for i := range x.Rows {
		simd.Scale(weighted.Row(i), x.Row(i), graph.Degree(i))
	}
	return l, symmetricProduct(images, weighted.Data), nil
}

// kroneckerForm builds D⊗I and L⊗I, as the equation is written.
func kroneckerForm(images *kernels.Stack, graph *kernels.Graph) (l, d *mat.SymDense, err error) {
	n, rows, cols := images.Shape()
	x := dense.Of(n*rows, cols, images.RawMatrix().Data)
	product, weighted := zeros(x.Rows), dense.New[float64](x.Rows, cols)
	for i := range x.Rows {
		product.Row(i)[i] = graph.Degree(i / rows)
	}
	linalg.Gemm(weighted, product, x, 0)
	d = symmetricProduct(images, weighted.Data)
	fillLaplacian(product, graph, rows)
	linalg.Gemm(weighted, product, x, 0)
	return symmetricProduct(images, weighted.Data), d, nil
}

// fillLaplacian sets the entries of L⊗I that are not zero, for an identity of the given order.
func fillLaplacian(dst dense.Mat[float64], graph *kernels.Graph, order int) {
	for row := range dst.Rows {
		dst.Row(row)[row] = graph.Degree(row / order)
		for j, weight := range graph.Neighbors(row / order) {
			dst.Row(row)[j*order+row%order] = -weight
		}
	}
}

// symmetricProduct returns XᵀY, which is symmetric, for a Y laid out like the images.
func symmetricProduct(images *kernels.Stack, y []float64) *mat.SymDense {
	n, rows, cols := images.Shape()
	form := dense.New[float64](cols, cols)
	linalg.Gemm(form, dense.Of(n*rows, cols, images.RawMatrix().Data), dense.Of(n*rows, cols, y), dense.TransA|dense.Upper)
	return samples.Symmetric(form)
}

// fitDense is TwoSided.Fit with denseForm in place of the library's Laplacian.
func fitDense(method pairing.Method, d int, images *kernels.Stack, labels []int) (*subspace.Bilinear, error) {
	_, rows, cols := images.Shape()
	a, err := denseDirections(method.Left, kernels.Left, d, images, labels)
	if err != nil {
		return nil, err
	}
	left, err := subspace.NewBilinear(rows, cols, a, nil)
	if err != nil {
		return nil, err
	}
	if images, err = left.Project(images); err != nil {
		return nil, err
	}
	b, err := denseDirections(method.Right, kernels.Right, d, images, labels)
	if err != nil {
		return nil, err
	}
	return subspace.NewBilinear(rows, cols, a, b)
}

func denseDirections(criterion pairing.Criterion, side kernels.Side, k int, images *kernels.Stack, labels []int) (*kernels.Eigen, error) {
	if criterion == pairing.LDA {
		scatter := &kernels.Scatter{Side: side}
		if err := scatter.Add(images, labels); err != nil {
			return nil, err
		}
		return subspace.LDA2D{Components: k}.Solve(scatter)
	}
	graph, err := kernels.ClassGraph(images, labels, pairing.Heat)
	if err != nil {
		return nil, err
	}
	if side == kernels.Left {
		images = transposed(images)
	}
	l, d, err := denseForm(images, graph)
	if err != nil {
		return nil, err
	}
	found, err := kernels.GenEigenSym(l, d, kernels.Smallest(k))
	if err != nil {
		return nil, err
	}
	for j := range k {
		direction := found.Vectors.ColView(j).(*mat.VecDense)
		direction.ScaleVec(1/direction.Norm(2), direction)
	}
	return found, nil
}

func transposed(images *kernels.Stack) *kernels.Stack {
	n, rows, cols := images.Shape()
	result := kernels.NewStack(n, cols, rows, nil)
	for i := range n {
		dense.Transpose(dense.Of(cols, rows, result.Row(i)), dense.Of(rows, cols, images.Row(i)))
	}
	return result
}

var graphMethods = []pairing.Method{{Left: pairing.LPP, Right: pairing.LPP}, pairing.LDALPP, {Left: pairing.LPP, Right: pairing.LDA}}

func TestLaplacianFormsAgree(t *testing.T) {
	images, labels := workload.Faces(33, 13, 11)
	graph, err := kernels.ClassGraph(images, labels, 0)
	require.NoError(t, err)
	wantL, wantD, err := sparseForm(images, graph)
	require.NoError(t, err)
	for _, form := range []laplacianForm{kroneckerForm, denseForm} {
		l, d, err := form(images, graph)
		require.NoError(t, err)
		assert.True(t, mat.EqualApprox(wantL, l, 1e-8))
		assert.True(t, mat.EqualApprox(wantD, d, 1e-12))
	}
}

func TestDenseWeightsGiveTheSameModel(t *testing.T) {
	images, labels := workload.Faces(60, 14, 12)
	for _, method := range graphMethods {
		want, err := method.Keeping(4, 4).Fit(images, labels)
		require.NoError(t, err)
		got, err := fitDense(method, 4, images, labels)
		require.NoError(t, err)
		assert.True(t, mat.EqualApprox(want.Left().Vectors, got.Left().Vectors, 1e-7), method)
		assert.True(t, mat.EqualApprox(want.Right().Vectors, got.Right().Vectors, 1e-7), method)
	}
}

// zerosBuffer is the memory that zeros reuses.
var zerosBuffer []float64

// zeros returns a square matrix in memory that is kept from call to call. The slow forms run only once at
// large sizes, and would otherwise be charged for the system's page faults, so benchmarks call it first.
func zeros(order int) dense.Mat[float64] {
	if len(zerosBuffer) < order*order {
		zerosBuffer = scratch.Make[float64](order * order)
	}
	clear(zerosBuffer[:order*order])
	return dense.Of(order, order, zerosBuffer)
}

// BenchmarkLaplacian times the two forms of one side, given the graph.
func BenchmarkLaplacian(b *testing.B) {
	b.Cleanup(func() { zerosBuffer = nil })
	for _, n := range []int{50, 100, 200, 400, 800, 1600} {
		b.Run(fmt.Sprint("N=", n), func(b *testing.B) {
			images, labels := workload.Faces(n, denseRows, denseCols)
			graph, err := kernels.ClassGraph(images, labels, pairing.Heat)
			require.NoError(b, err)
			for _, f := range laplacianForms {
				if n*f.perImage <= slices.Max(trainingCounts) { // beyond that, the matrix takes gigabytes
					b.Run("form="+f.name, func(b *testing.B) {
						zeros(n * f.perImage)
						measure(b, func() error { _, _, err := f.form(images, graph); return err })
					})
				}
			}
		})
	}
}

// BenchmarkWeights times the whole of training, with the paper's dense weights and with ours.
func BenchmarkWeights(b *testing.B) {
	b.Cleanup(func() { zerosBuffer = nil })
	const d = 7
	for _, n := range trainingCounts {
		b.Run(fmt.Sprint("N=", n), func(b *testing.B) {
			images, labels := workload.Faces(n, denseRows, denseCols)
			for _, method := range graphMethods {
				b.Run("method="+method.Name()+"/weights=dense", func(b *testing.B) {
					zeros(n)
					measure(b, discardResult(func() (*subspace.Bilinear, error) { return fitDense(method, d, images, labels) }))
				})
				b.Run("method="+method.Name()+"/weights=ours", func(b *testing.B) { training(b, method.Keeping(d, d), images, labels) })
			}
		})
	}
}
