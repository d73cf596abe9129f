// Command learn makes the parameters of package prior. It frames each photograph as tightly or loosely as users
// crop faces, simulates other shots of it, and finds the directions in which those move the features.
//
//	go run ./recognize/internal/prior/learn FOLDER recognize/internal/prior/parameters.bin
//
// FOLDER has one photograph of each person, and the faces.csv of package labelled.
// Where a file has several rows, the face nearest its middle is used.
package main

import (
	"bytes"
	"cmp"
	"log"
	"maps"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/linalg"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/simd"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize/imageset"
	"github.com/facekern/facekern/recognize/internal/features"
	"github.com/facekern/facekern/recognize/internal/labelled"
	"github.com/facekern/facekern/recognize/internal/prior"
)

// variations are the simulated shots of each face. The weights were chosen on ORL, aligned Yale and Yale B.
var variations = []struct {
	shots  int
	weight float64
	draw   func(portrait) picture
}{
	{2, 0.6, portrait.moved}, {1, 0.5, portrait.shifted}, {2, 2.2, portrait.yawed}, {2, 2.8, portrait.pitched},
	{4, 0.45, portrait.relit}, {1, 0.5, portrait.otherCamera}, {2, 1, portrait.otherExpression},
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: learn FOLDER OUT")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(folder, out string) error {
	eyes, err := labelled.Eyes(folder)
	if err != nil {
		return err
	}
	extractor, err := features.NewPooled(side, side)
	if err != nil {
		return err
	}
	describe := func(p picture) []float32 {
		pooled, compressed := make([]float32, features.PooledWidth), make([]float32, features.PooledWidth)
		err = cmp.Or(err, extractor.Extract(pooled, p))
		prior.Compress(compressed, pooled)
		return compressed
	}

	mean := make([]float64, features.PooledWidth)
	var changes []float32
	for i, file := range slices.Sorted(maps.Keys(eyes)) {
		photograph, err := imageset.Open(filepath.Join(folder, file))
		if err != nil {
			return err
		}
		middle := complex(float64(photograph.Cols), float64(photograph.Rows))
		face := newPortrait(photograph, slices.MinFunc(eyes[file], func(a, b [2]complex128) int {
			return cmp.Compare(cmplx.Abs(a[0]+a[1]-middle), cmplx.Abs(b[0]+b[1]-middle))
		}), rand.New(rand.NewPCG(1, uint64(i))))
		plain := make([]float64, len(mean))
		simd.Scale(plain, describe(face.plain()), 1)
		simd.Accumulate(mean, plain, 1/float64(len(eyes)))
		for _, v := range variations {
			for range v.shots {
				change := describe(v.draw(face))
				simd.Center(change, change, plain, math.Sqrt(v.weight/float64(v.shots)))
				changes = append(changes, change...)
			}
		}
	}

	parameters, all := new(prior.Parameters), dense.Of(len(changes)/len(mean), len(mean), changes)
	simd.Scale(parameters.Mean[:], mean, 1)
	for half := range 2 {
		err = cmp.Or(err, learnHalf(parameters, half, all.ColRange(half*features.Half, (half+1)*features.Half)))
	}
	var file bytes.Buffer
	if err := cmp.Or(err, parameters.Write(&file)); err != nil {
		return err
	}
	return os.WriteFile(out, file.Bytes(), 0o644)
}

// learnHalf finds B so that I − BᵀB shrinks each of the leading eigenvectors of the changes' scatter by
// (next eigenvalue/its own)^⅔. That is a little more than whitening, whose power is ½.
func learnHalf(p *prior.Parameters, half int, changes dense.Mat[float32]) error {
	scatter := dense.New[float64](changes.Cols, changes.Cols)
	linalg.Syrk(scatter, dense.Convert[float64](changes), dense.TransA)
	scatter.Mirror()
	e, err := kernels.EigenSym(samples.Symmetric(scatter), kernels.Largest(prior.Rank+1))
	if err != nil {
		return err
	}
	for i := range prior.Rank {
		direction, at := mat.Col(nil, i, e.Vectors), half*prior.Rank+i
		step := simd.MaxAbs(direction) / math.MaxInt8
		for j, v := range direction {
			p.Codes[at*features.Half+j] = int8(math.Round(v / step))
		}
		p.Steps[at] = float32(step * math.Sqrt(1-math.Pow(e.Values[prior.Rank]/e.Values[i], 2.0/3)))
	}
	return nil
}
