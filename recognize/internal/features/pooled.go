package features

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

// These constants define the features of stored models, so none of them may change.
const (
	// PooledSide is the usual size of the images, and MinPooledSide the least that fills the grid.
	PooledSide    = 64
	MinPooledSide = cells * stride

	stride = 2
	cells  = 8
	// Orientations and Filters count the Gabor filters of one scale, and of all.
	Orientations = 8
	Filters      = 5 * Orientations
	channels     = Filters + 1 // the last is the grey level (tone), which helps when heads turn

	gamma = 0.2
	// contrastFloor, as a fraction of the image's mean energy, keeps flat regions from being amplified.
	contrastFloor = 0.3
	// energyEpsilon is an energy far below any picture's, and far above the rounding error of a blank one.
	energyEpsilon        = 1e-6
	toneGain, toneCentre = 16, 0.87

	// CellPairs is the number of even features of a channel, Half that of all channels, and PooledWidth that
	// of the even and the odd together.
	CellPairs   = cells * cells / 2
	Half        = channels * CellPairs
	PooledWidth = 2 * Half
)

// Pooled is the standard recipe's extractor. It pools contrast-normalised Gabor magnitudes to a coarse grid,
// and splits them into the even part, which a left-right mirror keeps, and the odd part, which it negates.
type Pooled struct {
	rows, cols   int
	bank         *gabor.Bank
	down, across dense.Mat[float32] // pooling weights, a cell to a row and a cell to a column
}

// NewPooled returns the extractor for images of rows×cols.
func NewPooled(rows, cols int) (*Pooled, error) {
	bank, err := gabor.NewBank(rows, cols, gabor.Params{Border: gabor.Mirror, Stride: stride})
	if err != nil {
		return nil, err
	}
	return &Pooled{rows, cols, bank, tents(rows), tents(cols).Transposed()}, nil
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

// Shape has one row.
func (*Pooled) Shape() (rows, cols int) { return 1, PooledWidth }

// gammaTable holds (v+1)^gamma at every eighth of a grey level, since math.Pow would cost as much as the filters.
var gammaTable = sync.OnceValue(func() (table *[8*255 + 2]float64) {
	table = new([8*255 + 2]float64)
	for i := range table {
		table[i] = math.Pow(float64(i)/8+1, gamma)
	}
	return table
})

// Extract fills dst from pixels on the scale 0–255, which it overwrites.
func (f *Pooled) Extract(dst []float32, pixels []float64) error {
	var arena scratch.Arena
	defer arena.Release()
	table := gammaTable()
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
	magnitudes := kernels.NewDense32(1, Filters*maps.Cols, maps.Data[:Filters*maps.Cols])
	if err := f.bank.TransformTo(magnitudes, kernels.NewStack(1, f.rows, f.cols, pixels)); err != nil {
		return err
	}
	normalizeContrast(maps.RowRange(0, Filters), scratch.Zeros[float32](&arena, maps.Cols))
	white := table[8*255]
	for y, tone := 0, maps.Row(Filters); y < rows; y++ {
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
	floor := contrastFloor*total/float32(Filters*len(energy)) + energyEpsilon
	for i, e := range energy {
		energy[i] = 1 / float32(math.Sqrt(float64(e*(1.0/Filters)+floor)))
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
		mirrored := c - c%Orientations + (Orientations-c%Orientations)%Orientations
		for y := range cells {
			left, right := pooled.Row(c*cells+y), pooled.Row(mirrored*cells+y)
			for x := range cells / 2 {
				dst[at], dst[Half+at] = left[x]+right[cells-1-x], left[x]-right[cells-1-x]
				at++
			}
		}
	}
}

// Featureless reports whether some filter finds nothing anywhere in an image with these pooled features, as in
// a plain gradient. A cosine would take that for a likeness to whoever has the smoothest face.
func Featureless(pooled []float32) bool {
	// In a face, the weakest filter's root mean square is above 0.15, and in a gradient it is about 0.02.
	const minRMS = 0.06
	for c := range Filters {
		if even := pooled[c*CellPairs:][:CellPairs]; simd.Dot(even, even) < minRMS*minRMS*CellPairs {
			return true
		}
	}
	return false
}
