// Package standard is the default recipe. Contrast-normalised Gabor magnitudes are pooled to a coarse
// grid and split into the parts that a mirror keeps and negates. Each part is whitened against the
// variation within people, and an image is scored by its cosine to each person's mean.
//
// The constants in this file define the features of stored models, so none of them may change.
package standard

import (
	"math"
	"sync"

	"github.com/facekern/facekern/gabor"
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/scratch"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
)

const (
	// Side is the usual size of the images, and LeastSide the least that fills the grid.
	Side      = 64
	LeastSide = cells * stride

	stride       = 2
	cells        = 8
	orientations = 8
	filters      = 5 * orientations
	channels     = filters + 1 // the last is plain tone, which helps when heads turn

	gamma = 0.2
	// contrastFloor, as a share of the image's mean energy, keeps flat regions from being amplified.
	contrastFloor = 0.3
	// quiet is an energy far below any picture's, and far above the rounding of a blank one.
	quiet                = 1e-6
	toneGain, toneCentre = 16, 0.87

	// half is the number of even features, and of odd ones.
	half = channels * cells * cells / 2
	// Width is the number of features.
	Width = 2 * half
)

// Features is the extractor for one size of image.
type Features struct {
	rows, cols   int
	bank         *gabor.Bank
	down, across dense.Mat[float32] // pooling weights, a cell to a row and a cell to a column
}

// NewFeatures returns the extractor for images of rows×cols.
func NewFeatures(rows, cols int) (*Features, error) {
	bank, err := gabor.NewBank(rows, cols, gabor.Params{Border: gabor.Mirror, Stride: stride})
	if err != nil {
		return nil, err
	}
	return &Features{rows, cols, bank, tents(rows), tents(cols).Transposed()}, nil
}

// tents returns overlapping triangular averages, which tolerate a shift better than square ones.
func tents(side int) dense.Mat[float32] {
	weights := dense.New[float32](cells, (side+stride-1)/stride)
	for cell := range cells {
		row, sum := weights.Row(cell), 0.0
		for i := range row {
			w := max(0, 1-math.Abs((float64(stride*i)+0.5)*cells/float64(side)-float64(cell)-0.5))
			row[i], sum = float32(w), sum+w
		}
		simd.Scale(row, row, 1/sum)
	}
	return weights
}

// Width returns the number of features.
func (*Features) Width() int { return Width }

// curve holds (v+1)^gamma at every eighth of a grey level, since math.Pow would cost as much as the filters.
var curve = sync.OnceValue(func() (table *[8*255 + 2]float64) {
	table = new([8*255 + 2]float64)
	for i := range table {
		table[i] = math.Pow(float64(i)/8+1, gamma)
	}
	return table
})

// Extract fills dst from pixels on the scale 0–255, which it spoils.
func (f *Features) Extract(dst []float32, pixels []float64) error {
	var arena scratch.Arena
	defer arena.Release()
	table := curve()
	for i, v := range pixels {
		at := 8 * v
		if at < 0 || at > 8*255 {
			at = max(0, min(at, 8*255))
		}
		below := int(at)
		pixels[i] = table[below] + (at-float64(below))*(table[below+1]-table[below])
	}
	rows, cols := f.down.Cols, f.across.Rows
	maps := dense.Of(channels, rows*cols, scratch.Take[float32](&arena, channels*rows*cols))
	magnitudes := kernels.NewDense32(1, filters*maps.Cols, maps.Data[:filters*maps.Cols])
	if err := f.bank.TransformTo(magnitudes, kernels.NewStack(1, f.rows, f.cols, pixels)); err != nil {
		return err
	}
	normalizeContrast(maps.RowRange(0, filters), scratch.Zeros[float32](&arena, maps.Cols))
	white := table[8*255]
	for y, tone := 0, maps.Row(filters); y < rows; y++ {
		for x := range cols {
			tone[y*cols+x] = float32(toneGain * (pixels[stride*(y*f.cols+x)]/white - toneCentre))
		}
	}

	bands, pooled := dense.Borrow[float32](&arena, channels*cells, cols), dense.Borrow[float32](&arena, channels*cells, cells)
	for c := range channels {
		linalg.Gemm(bands.RowRange(c*cells, (c+1)*cells), f.down, dense.Of(rows, cols, maps.Row(c)), dense.Serial)
	}
	linalg.Gemm(pooled, bands, f.across, dense.Serial)
	splitByMirror(dst, pooled)
	return nil
}

// normalizeContrast divides each pixel's magnitudes by their joint size. energy starts at zero.
func normalizeContrast(maps dense.Mat[float32], energy []float32) {
	for c := range maps.Rows {
		simd.MultiplyAdd(energy, maps.Row(c), maps.Row(c))
	}
	var total float32
	for _, e := range energy {
		total += e
	}
	floor := contrastFloor*total/float32(filters*len(energy)) + quiet
	for i, e := range energy {
		energy[i] = 1 / float32(math.Sqrt(float64(e*(1.0/filters)+floor)))
	}
	for c := range maps.Rows {
		simd.Multiply(maps.Row(c), maps.Row(c), energy)
	}
}

// splitByMirror pairs each cell with its reflection, whose orientation is reflected too. Faces are nearly
// symmetric, so the sums hold most of who it is, and the differences most of the pose and the light.
func splitByMirror(dst []float32, pooled dense.Mat[float32]) {
	at := 0
	for c := range channels {
		twin := c - c%orientations + (orientations-c%orientations)%orientations
		for y := range cells {
			left, right := pooled.Row(c*cells+y), pooled.Row(twin*cells+y)
			for x := range cells / 2 {
				dst[at], dst[half+at] = left[x]+right[cells-1-x], left[x]-right[cells-1-x]
				at++
			}
		}
	}
}
