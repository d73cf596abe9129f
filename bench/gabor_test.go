package bench

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/bench/workload"
	"github.com/facekern/facekern/gabor"
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
)

// directScale is the filters of one scale, for direct convolution as a matrix product with the image's
// patches (im2col).
type directScale struct {
	height, width int
	// taps has a real row and an imaginary one for each orientation, reversed as convolution requires.
	taps dense.Mat[float32]
}

func directScales(bank *gabor.Bank) (scales []directScale) {
	for filters := range slices.Chunk(bank.Kernels(), bank.Params().Orientations) {
		height, width := filters[0].Dims()
		taps := dense.New[float32](2*len(filters), height*width)
		for f, filter := range filters {
			for i := range taps.Cols {
				tap := filter.At(height-1-i/width, width-1-i%width)
				taps.Row(2 * f)[i], taps.Row(2*f + 1)[i] = float32(real(tap)), float32(imag(tap))
			}
		}
		scales = append(scales, directScale{height, width, taps})
	}
	return scales
}

// convolve fills out with a map of magnitudes for each orientation.
func (s directScale) convolve(out []float32, image *mat.Dense) {
	rows, cols := image.Dims()
	padded := dense.New[float32](rows, cols+s.width-1)
	for y := range rows {
		simd.Scale(padded.Row(y)[s.width/2:][:cols], image.RawRowView(y), 1)
	}
	parallel.For(rows, 1, dense.Nanos[float32](s.taps.Rows, rows*cols, s.taps.Cols), func(lo, hi int) {
		var arena scratch.Arena
		defer arena.Release()
		patches, sums := dense.Borrow[float32](&arena, s.taps.Cols, cols), dense.Borrow[float32](&arena, s.taps.Rows, cols)
		for y := lo; y < hi; y++ {
			top := y - s.height/2
			// Rows of taps that fall on the border are skipped.
			first, end := max(0, -top)*s.width, min(s.height, rows-top)*s.width
			for i := first; i < end; i++ {
				copy(patches.Row(i), padded.Row(top + i/s.width)[i%s.width:])
			}
			linalg.Gemm(sums, s.taps.ColRange(first, end), patches.RowRange(first, end), dense.Serial)
			for f := range sums.Rows / 2 {
				for x := range cols {
					re, im := sums.At(2*f, x), sums.At(2*f+1, x)
					out[(f*rows+y)*cols+x] = float32(math.Sqrt(float64(re*re + im*im)))
				}
			}
		}
	})
}

func convolveDirectly(out *kernels.Dense32, scales []directScale, images *kernels.Stack) {
	n, features := out.Dims()
	for i := range n {
		for j, scale := range scales {
			scale.convolve(out.Row(i)[j*features/len(scales):], images.Image(i))
		}
	}
}

func TestDirectConvolutionAgreesWithFFT(t *testing.T) {
	images, _ := workload.Faces(2, 23, 18)
	bank, err := gabor.NewBank(23, 18, gabor.Params{})
	require.NoError(t, err)
	want, err := bank.Transform(images)
	require.NoError(t, err)
	got := kernels.NewDense32(2, 40*23*18, nil)
	convolveDirectly(got, directScales(bank), images)
	assert.InDeltaSlice(t, want.RawMatrix32().Data, got.RawMatrix32().Data, 1e-3*mat.Max(want))
}

// BenchmarkGabor filters eight square images with the paper's bank.
func BenchmarkGabor(b *testing.B) {
	const n = 8
	for _, side := range []int{16, 32, 64, 128} {
		b.Run(fmt.Sprint("pixels=", side*side), func(b *testing.B) {
			images, _ := workload.Faces(n, side, side)
			bank, err := gabor.NewBank(side, side, gabor.Params{})
			require.NoError(b, err)
			_, features := bank.Dims()
			out, scales := kernels.NewDense32(n, features, nil), directScales(bank)
			b.Run("form=direct", func(b *testing.B) {
				measure(b, func() error { convolveDirectly(out, scales, images); return nil })
			})
			b.Run("form=fft", func(b *testing.B) { measure(b, func() error { return bank.TransformTo(out, images) }) })
		})
	}
}
