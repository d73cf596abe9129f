// Command learn trains the face detector. It draws scenes from photographs with labelled eyes, runs the stages that it
// has on them, and trains the next stage on what they pass.
//
//	go run -tags noblas ./recognize/detect/internal/learn FOLDER recognize/detect/parameters.bin
//
// FOLDER has the photographs, and the faces.csv of package labelled. Under one instruction set, every run gives the same
// parameters, whatever the number of threads.
package main

import (
	"bytes"
	"cmp"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/recognize/detect/internal/cascade"
	"github.com/facekern/facekern/recognize/imageset"
	"github.com/facekern/facekern/recognize/internal/labelled"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: learn FOLDER OUT")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

// rounds lists the stage that each round trains, and the scenes that it draws for that. The first stage is trained
// twice: against random windows, and then also against those that it wrongly passed.
var rounds = []struct{ stage, scenes int }{{0, 8000}, {0, 10000}, {1, 20000}, {2, 30000}, {3, 30000}}

func run(folder, out string) error {
	photographs, err := readPhotographs(folder)
	if err != nil {
		return err
	}
	stages := cascade.New()
	var examples []example
	for number, round := range rounds {
		drawn := make([][]example, round.scenes)
		parallel.For(len(drawn), 1, 1e6*float64(len(drawn)), func(lo, hi int) {
			for i := lo; i < hi; i++ {
				random := rand.New(rand.NewPCG(uint64(number), uint64(i)))
				drawn[i] = collect(drawScene(random, photographs), stages[:round.stage+1], number > 0, random)
			}
		})
		if round.stage > 0 {
			examples = nil
		}
		examples = append(examples, slices.Concat(drawn...)...)
		log.Printf("stage %d: %s", round.stage, train(stages[round.stage].Network, examples))
	}
	var file bytes.Buffer
	for _, s := range stages {
		err = cmp.Or(err, s.Write(&file))
	}
	return cmp.Or(err, os.WriteFile(out, file.Bytes(), 0o644))
}

// scene is an image and the faces in it.
type scene struct {
	cascade.Plane
	faces []cascade.Pose
	// complete says that the image has no other face. A photograph can, in its background.
	complete bool
}

func readPhotographs(folder string) (photographs []scene, err error) {
	eyes, err := labelled.Eyes(folder)
	if err != nil {
		return nil, err
	}
	for _, file := range slices.Sorted(maps.Keys(eyes)) {
		image, err := imageset.Open(filepath.Join(folder, file))
		if err != nil {
			return nil, err
		}
		s := scene{Plane: dense.Of(image.Rows, image.Cols, image.Pix)}
		for _, pair := range eyes[file] {
			s.faces = append(s.faces, cascade.PoseOf(pair[0], pair[1]))
		}
		slices.SortStableFunc(s.faces, func(a, b cascade.Pose) int { return cmp.Compare(b.Size(), a.Size()) })
		photographs = append(photographs, s)
	}
	return photographs, nil
}
