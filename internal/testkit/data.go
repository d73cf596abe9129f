package testkit

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/kernels"
)

// Rand returns a seeded generator.
func Rand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// Fill returns the matrix with the given elements.
func Fill(rows, cols int, at func(i, j int) float64) *mat.Dense {
	data := make([]float64, rows*cols)
	for i := range data {
		data[i] = at(i/cols, i%cols)
	}
	return mat.NewDense(rows, cols, data)
}

// Table returns the values as a matrix of the given width.
func Table(cols int, values ...float64) *mat.Dense {
	return mat.NewDense(len(values)/cols, cols, values)
}

// Normal returns standard normal numbers.
func Normal(rng *rand.Rand, rows, cols int) *mat.Dense {
	return Fill(rows, cols, func(int, int) float64 { return rng.NormFloat64() })
}

// Affine returns m·scale + offset.
func Affine(m mat.Matrix, scale, offset float64) *mat.Dense {
	rows, cols := m.Dims()
	return Fill(rows, cols, func(i, j int) float64 { return m.At(i, j)*scale + offset })
}

// Labels assigns n samples to the classes round-robin. The labels are neither small nor in order.
func Labels(n, classes int) []int {
	labels := make([]int, n)
	for i := range labels {
		labels[i] = (i%classes*7919)%1009 - 500
	}
	return labels
}

// Classes returns labelled samples that suit every method: a few heavy-tailed latent factors, a mean for each
// class, and noise. The values are exact in float32.
func Classes(n, d, classes int) (*mat.Dense, []int) {
	rng := Rand(uint64(n * d))
	heavyTailed := func(int, int) float64 { return rng.NormFloat64() * rng.ExpFloat64() }
	latent, means := Times(Fill(n, 3, heavyTailed), Fill(3, d, heavyTailed)), Normal(rng, classes, d)
	return Fill(n, d, func(i, j int) float64 {
		return float64(float32(latent.At(i, j) + means.At(i%classes, j) + rng.NormFloat64()))
	}), Labels(n, classes)
}

// Single returns a copy in float32.
func Single(m mat.Matrix) *kernels.Dense32 {
	rows, cols := m.Dims()
	single := kernels.NewDense32(rows, cols, nil)
	for i := range rows {
		for j := range cols {
			single.Row(i)[j] = float32(m.At(i, j))
		}
	}
	return single
}

// In returns a copy in float32 or in float64.
func In(single bool, m mat.Matrix) mat.Matrix {
	if single {
		return Single(m)
	}
	return mat.DenseCopyOf(m)
}

// Images returns a copy of the samples as images of the given height.
func Images(m mat.Matrix, rows int) *kernels.Stack {
	n, pixels := m.Dims()
	return kernels.NewStack(n, rows, pixels/rows, mat.DenseCopyOf(m).RawMatrix().Data)
}

// Strided returns a copy with NaN between its rows, which spreads to the result if anything reads it.
func Strided(m mat.Matrix) *mat.Dense {
	rows, cols := m.Dims()
	view := Fill(rows+2, cols+5, func(int, int) float64 { return math.NaN() }).Slice(1, 1+rows, 2, 2+cols).(*mat.Dense)
	view.Copy(m)
	return view
}

// Span returns a copy of rows lo to hi−1.
func Span(m mat.Matrix, lo, hi int) *mat.Dense {
	_, cols := m.Dims()
	return Fill(hi-lo, cols, func(i, j int) float64 { return m.At(lo+i, j) })
}

// Rows returns copies of the rows.
func Rows(m mat.Matrix) (rows [][]float64) {
	n, _ := m.Dims()
	for i := range n {
		rows = append(rows, mat.Row(nil, i, m))
	}
	return rows
}

// Absent returns every kind of nil or empty matrix.
func Absent() []mat.Matrix {
	return []mat.Matrix{
		nil, (*mat.Dense)(nil), (*kernels.Dense32)(nil), (*kernels.Stack)(nil), mat.Transpose{}, (*mat.Dense)(nil).T(),
		&mat.Dense{}, &kernels.Dense32{}, &kernels.Stack{}, kernels.NewDense32(0, 3, nil), kernels.NewStack(0, 2, 2, nil),
	}
}

// MostlyZeros returns normal numbers in about the given fraction of the entries.
func MostlyZeros(rng *rand.Rand, rows, cols int, fraction float64) *mat.Dense {
	return Fill(rows, cols, func(int, int) float64 {
		if rng.Float64() < fraction {
			return rng.NormFloat64()
		}
		return 0
	})
}

// Sparse returns a copy in compressed sparse row format.
func Sparse(m mat.Matrix) *kernels.CSR {
	rows, cols := m.Dims()
	starts, columns, values := []int{0}, []int(nil), []float64(nil)
	for i := range rows {
		Lister(m).(mat.RowNonZeroDoer).DoRowNonZero(i, func(_, j int, v float64) { columns, values = append(columns, j), append(values, v) })
		starts = append(starts, len(values))
	}
	return Must(kernels.NewCSR(rows, cols, starts, columns, values))
}

// Lister returns m as a third-party sparse type. Its DoRowNonZero goes backwards, and its At panics.
func Lister(m mat.Matrix) mat.Matrix { return lister{m} }

type lister struct{ mat.Matrix }

func (lister) At(int, int) float64 { panic("a sparse matrix was read element by element") }

func (l lister) DoRowNonZero(i int, fn func(i, j int, v float64)) {
	for _, j := l.Dims(); j > 0; j-- {
		if v := l.Matrix.At(i, j-1); v != 0 {
			fn(i, j-1, v)
		}
	}
}

// Awkward names the kinds of AwkwardPoints.
var Awkward = []string{"normal", "tight-clusters", "heavy-tails", "one-huge-column", "mixed-lengths", "sparse", "low-rank", "copies"}

// AwkwardPoints returns n points of the given kind. All kinds but "normal" quantize badly to 8 bits.
func AwkwardPoints(rng *rand.Rand, kind string, n, d int) *mat.Dense {
	x, centres := Normal(rng, n, d), Normal(rng, 5, d)
	for i := range n {
		row, centre, length := x.RawRowView(i), centres.RawRowView(rng.IntN(5)), math.Exp(3*rng.NormFloat64())
		along, across := rng.NormFloat64(), rng.NormFloat64()
		for j, v := range row {
			switch kind {
			case "tight-clusters":
				row[j] = centre[j] + v/50
			case "heavy-tails":
				row[j] = v / rng.NormFloat64()
			case "one-huge-column":
				row[j] = v * max(1, float64(1000-1000*j))
			case "mixed-lengths":
				row[j] = v * length
			case "sparse":
				row[j] = max(0, v-1.7)
			case "low-rank":
				row[j] = along*centres.At(0, j) + across*centres.At(1, j)
			case "copies":
				row[j] = centre[j]
			}
		}
	}
	return x
}
