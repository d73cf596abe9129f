package subspace_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

func TestTransformToAllocatesLittle(t *testing.T) {
	x, labels := kit.Classes(200, 56*48, 20)
	bilinear := kit.Must(subspace.TwoSided{}.Fit(kit.Images(x, 56), labels))
	for _, input := range []mat.Matrix{x, kit.Single(x)} {
		kit.FillsInPlace(t, kit.Must(subspace.LDA{}.Fit(x, labels)), input)
		kit.FillsInPlace(t, kit.Must(subspace.PCA{Components: 9}.Fit(kit.Single(x), nil)), input)
		kit.FillsInPlace(t, bilinear, input)
	}
}

func TestFittingNeedsAtMostTwiceItsInput(t *testing.T) {
	kit.Long(t)
	kit.NeedPools(t)
	for _, shape := range []kit.Shape{{N: 200, Rows: 112, Cols: 92}, {N: 10000, Rows: 16, Cols: 16}} {
		d := shape.Rows * shape.Cols
		x, labels := kit.Classes(shape.N, d, shape.N/10)
		for input, size := range map[mat.Matrix]int{kit.Images(x, shape.Rows): 8, kit.Single(x): 4} {
			methods := []subspace.Method{
				subspace.PCA{Components: 40}, subspace.LDA{Components: 19}, subspace.Fisherfaces{Components: 19, Principal: 60},
				subspace.LPP{Components: 40}, subspace.Laplacianfaces{Components: 40, Principal: 60}, subspace.ICA{Components: 3},
			}
			if size == 8 {
				methods = append(methods, subspace.TwoSided{}, subspace.LPP{Components: 40, Neighbors: 5})
			}
			for _, m := range methods {
				var model subspace.Pipeline
				bytes := kit.Allocated(func() { model = kit.Must(subspace.Chain{m}.Fit(input, labels)) })
				bytes -= float64(len(kit.Must(model[0].(kit.Stored).MarshalBinary())))
				t.Logf("%.2f× %T%v on %v, %d bytes each", bytes/float64(size*shape.N*d), m, m, shape, size)
				assert.Less(t, bytes, float64(2*size*shape.N*d), "%#v on %T of %v", m, input, shape)
			}
		}
	}
}

// blank is a matrix of zeros that takes no memory.
type blank struct{ rows, cols int }

func (b blank) Dims() (int, int)  { return b.rows, b.cols }
func (blank) At(int, int) float64 { return 0 }
func (b blank) T() mat.Matrix     { return blank{b.cols, b.rows} }

func TestOversizedFitsAreRefusedAtOnce(t *testing.T) {
	labels := kit.Labels(40960, 9)
	tall := kernels.NewStack(2, 40960, 1, nil)
	assert.Less(t, kit.Allocated(func() {
		for _, s := range vectorMethods {
			err := kit.Err(s.Fit(blank{40960, 40960}, labels, kit.Shape{}))
			assert.ErrorIs(t, err, kernels.ErrTooLarge, s.Name)
			assert.ErrorContains(t, err, "random projection", s.Name)
		}
		assert.ErrorIs(t, kit.Err(subspace.TwoSided{}.Fit(tall, labels[:2])), kernels.ErrTooLarge)
	}), 1e7)
}
