// Command ours is facekern's side of kernels.py. With no arguments it lists the cases. Given a case and a
// folder, it writes the case's inputs there as .npy files and prints its best time in seconds. If the folder
// has a file given.npy, that takes the place of the generated samples.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/bench/workload"
	"github.com/facekern/facekern/internal/files/npy"
	"github.com/facekern/facekern/kernels"
)

func main() {
	log.SetFlags(0)
	odd := flag.Bool("odd", false, "list the cases of awkward sizes")
	flag.Parse()
	switch {
	case flag.NArg() == 2:
		if err := measure(flag.Arg(0), flag.Arg(1)); err != nil {
			log.Fatal(err)
		}
	case *odd:
		fmt.Println(strings.Join(workload.Odd, "\n"))
	default:
		fmt.Println(strings.Join(slices.Concat(workload.Headline, workload.General), "\n"))
	}
}

func measure(name, folder string) error {
	w, err := workload.New(name)
	if err != nil {
		return err
	}
	if err := replaceSamples(w, filepath.Join(folder, "given.npy")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	best := time.Hour
	for calls, began := 0, time.Now(); calls < 3 || time.Since(began) < time.Second; calls++ {
		start := time.Now()
		if err := w.Run(); err != nil {
			return err
		}
		best = min(best, time.Since(start))
	}
	fmt.Println(best.Seconds())
	for input, m := range w.Inputs {
		err = errors.Join(err, save(filepath.Join(folder, input+".npy"), m))
	}
	return err
}

func replaceSamples(w workload.Workload, path string) error {
	file, err := npy.OpenFile(path)
	if err != nil {
		return err
	}
	defer file.Close()
	x, ok := w.Inputs["x"].(*mat.Dense)
	if !ok || file.Len() != len(x.RawMatrix().Data) {
		return fmt.Errorf("%s is not of the shape of the case's samples", path)
	}
	return npy.Read(file.Array, x.RawMatrix().Data, 0)
}

func save(path string, m mat.Matrix) (err error) {
	var file bytes.Buffer
	rows, cols := m.Dims()
	if single, ok := m.(*kernels.Dense32); ok {
		err = errors.Join(npy.WriteHeader[float32](&file, rows, cols), npy.WriteValues(&file, single.RawMatrix32().Data))
	} else {
		err = errors.Join(npy.WriteHeader[float64](&file, rows, cols), npy.WriteValues(&file, mat.DenseCopyOf(m).RawMatrix().Data))
	}
	return errors.Join(err, os.WriteFile(path, file.Bytes(), 0o644))
}
