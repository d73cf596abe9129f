// Package prior holds what the standard recipe knows of faces before anyone is enrolled: the mean of their
// features, and the directions in which light, pose, expression and the camera move them.
//
// The program in learn makes the parameters from 2,000 photographs of Labeled Faces in the Wild (Huang, Ramesh,
// Berg and Learned-Miller, 2007). Stored models depend on them, so other parameters need another [Name].
package prior

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/binary"
	"io"
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/recognize/internal/features"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/subspace"
)

const (
	// Name identifies this transform in a model file.
	Name = "lfw-1"
	// Rank is the number of directions in each half of the features.
	Rank = 192

	// These weights were chosen on ORL, aligned Yale and Yale B.
	toneWeight, oddWeight = 0.5, 0.3
)

//go:embed parameters.bin
var stored []byte

// Parameters is the learned part. Each direction is quantised to 8 bits, as a row of Codes times its entry of Steps.
type Parameters struct {
	Mean  [features.PooledWidth]float32
	Steps [2 * Rank]float32
	Codes [2 * Rank * features.Half]int8
}

func (p *Parameters) fields() []any { return []any{p.Mean[:], p.Steps[:], p.Codes[:]} }

// Write writes the parameters as they are embedded.
func (p *Parameters) Write(w io.Writer) (err error) {
	for _, field := range p.fields() {
		err = cmp.Or(err, binary.Write(w, binary.LittleEndian, field))
	}
	return err
}

type transform struct {
	mean      []float64
	whitening *subspace.Whitening
}

var load = sync.OnceValues(func() (t transform, err error) {
	p, file := new(Parameters), bytes.NewReader(stored)
	for _, field := range p.fields() {
		if err := binary.Read(file, binary.LittleEndian, field); err != nil {
			return t, err
		}
	}
	basis, scale := dense.New[float32](2*Rank, features.Half), make([]float64, features.PooledWidth)
	for i, step := range p.Steps {
		for j, row := 0, basis.Row(i); j < len(row); j++ {
			row[j] = step * float32(p.Codes[i*features.Half+j])
		}
	}
	for j := range features.Half {
		scale[j], scale[features.Half+j] = 1, oddWeight
	}
	t.mean = make([]float64, features.PooledWidth)
	simd.Scale(t.mean, p.Mean[:], 1)
	t.whitening, err = subspace.NewWhitening(scale, gallery.Dense(basis.RowRange(0, Rank)), gallery.Dense(basis.RowRange(Rank, 2*Rank)))
	return t, err
})

// Apply returns pooled features as offsets from the mean face, with the learned directions shrunk. A row's
// result does not depend on the other rows, beyond rounding.
func Apply(ctx context.Context, pooled gallery.Rows) (gallery.Rows, error) {
	const batch = 240
	t, err := load()
	if err != nil {
		return pooled, err
	}
	out, whitened := dense.New[float32](pooled.Rows, pooled.Cols), dense.New[float64](min(batch, pooled.Rows), pooled.Cols)
	for lo := 0; lo < pooled.Rows; lo += batch {
		n := min(batch, pooled.Rows-lo)
		rows, z := out.RowRange(lo, lo+n), whitened.RowRange(0, n)
		parallel.For(n, 1, 2*float64(n*pooled.Cols), func(first, end int) {
			for i := first; i < end; i++ {
				Compress(rows.Row(i), pooled.Row(lo+i))
				simd.Center(rows.Row(i), rows.Row(i), t.mean, 1)
			}
		})
		dst := mat.NewDense(n, z.Cols, z.Data[:n*z.Cols])
		if err := cmp.Or(ctx.Err(), t.whitening.TransformTo(dst, gallery.Dense(rows))); err != nil {
			return out, err
		}
		dense.Scale(rows, z, 1)
	}
	return out, nil
}

// Compress evens out the magnitudes, so that the edge of a shadow counts for less beside the face's own
// detail. In each cell, a magnitude g becomes 2√(g/√r), where r is the root mean square of its scale. Each scale
// is then weighted by its frequency, since light changes the coarse ones most.
func Compress(dst, pooled []float32) {
	const (
		half, pairs = features.Half, features.CellPairs
		scaleSize   = features.Orientations * pairs
		tone        = features.Filters * pairs
		epsilon     = 0.01 // added to r², so that a flat cell is not amplified
	)
	sqrt := func(x float32) float32 { return float32(math.Sqrt(float64(x))) }
	for first := 0; first < tone; first += scaleSize {
		even, odd := pooled[first:][:scaleSize], pooled[half+first:][:scaleSize]
		weight := 2 / float32(math.Pow(math.Sqrt2, float64(first/scaleSize)))
		var sides [2][scaleSize]float32 // the cells on the left, and their mirror images
		for j := range scaleSize {
			sides[0][j], sides[1][j] = (even[j]+odd[j])/2, (even[j]-odd[j])/2
		}
		for s := range sides {
			var gains [pairs]float32
			for j, g := range &sides[s] {
				gains[j%pairs] += g * g
			}
			for j, energy := range &gains {
				gains[j] = 4 / sqrt(sqrt(energy/features.Orientations+epsilon))
			}
			for j, g := range &sides[s] {
				sides[s][j] = 0
				if g > 0 {
					sides[s][j] = sqrt(g * gains[j%pairs])
				}
			}
		}
		for j := range scaleSize {
			dst[first+j], dst[half+first+j] = weight*(sides[0][j]+sides[1][j]), weight*(sides[0][j]-sides[1][j])
		}
	}
	for j := tone; j < half; j++ {
		dst[j], dst[half+j] = toneWeight*pooled[j], toneWeight*pooled[half+j]
	}
}
