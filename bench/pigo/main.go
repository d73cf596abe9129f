// Command pigo times package detect beside pigo's upright scan with eyes, on one thread. It is a module of its own, so
// that facekern does not depend on pigo. Each photograph is resized to 896×592, and searched for faces from a sixth of
// its height.
//
//	cd bench/pigo && go run -tags noblas . FOLDER
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"time"

	pigo "github.com/esimov/pigo/pkg"

	"github.com/facekern/facekern/recognize/detect"
	"github.com/facekern/facekern/recognize/imageset"
)

const (
	rows, cols = 592, 896
	minFace    = rows / 6
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: pigo FOLDER")
	}
	runtime.GOMAXPROCS(1)
	theirs, times, found := newPigo(), [2][]time.Duration{}, [2]int{}
	for _, file := range must(imageset.List(os.Args[1:])).Files {
		resized := make([]float64, rows*cols)
		if err := (imageset.Frame{Rows: rows, Cols: cols}).Fit(resized, must(imageset.Open(file.Path))); err != nil {
			log.Fatal(err)
		}
		image, grey := &imageset.Image{Rows: rows, Cols: cols}, pigo.ImageParams{Rows: rows, Cols: cols, Dim: cols}
		for _, v := range resized {
			image.Pix, grey.Pixels = append(image.Pix, float32(v)), append(grey.Pixels, uint8(v))
		}
		for i, search := range []func() int{
			func() int { return len(must(detect.Find(image, detect.Options{MinSize: minFace}))) },
			func() int { return theirs(grey) },
		} {
			start := time.Now()
			found[i] += min(1, search())
			times[i] = append(times[i], time.Since(start))
		}
	}
	for i, name := range []string{"facekern", "pigo"} {
		slices.Sort(times[i])
		fmt.Printf("%-8s  median %.2f ms, with a face in %d of %d\n", name, times[i][len(times[i])/2].Seconds()*1e3, found[i], len(times[i]))
	}
}

// newPigo returns a function that finds faces and their eyes with the settings of pigo's own examples, and counts them.
func newPigo() func(pigo.ImageParams) int {
	faces, pupils := pigo.UnpackCascade(), must(pigo.UnpackPlc())
	return func(image pigo.ImageParams) (count int) {
		all := faces.RunClassifier(&pigo.CascadeParams{MinSize: minFace, MaxSize: rows, ShiftFactor: 0.1, ScaleFactor: 1.1, ImageParams: image}, 0)
		for _, face := range faces.ClusterDetections(all, 0.2) {
			if face.Q < 5 {
				continue
			}
			size := float32(face.Scale)
			for _, across := range []float32{-0.175, 0.185} {
				pupils.RunClassifier(&pigo.Puploc{Row: face.Row - int(0.075*size), Col: face.Col + int(across*size), Scale: size / 4, Perturbs: 63}, &image, 0, false)
			}
			count++
		}
		return count
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
