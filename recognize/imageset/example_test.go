package imageset_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/recognize/imageset"
)

func ExampleScan() {
	dir, err := os.MkdirTemp("", "faces")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // temporary
	if err := synth.WriteFolder(dir, 2, 8, 2, 112, 92); err != nil {
		log.Fatal(err)
	}

	set, err := imageset.Scan(dir)
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range set.Files {
		fmt.Println(file.Person, filepath.Base(file.Path))
	}
	// Output:
	// person01 9.png
	// person01 10.png
	// person02 9.png
	// person02 10.png
}

func ExampleOpen() {
	// The camera stored this picture on its side, 23 rows by 28 columns.
	im, err := imageset.Open("testdata/lossy-exif6.jpg")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(im.Rows, im.Cols)
	// Output: 28 23
}

func ExampleFrame_Fit() {
	im, err := imageset.Decode([]byte(`P2 4 4 255
		0  0  0 0
		0 10 20 0
		0 30 40 0
		0  0  0 0`))
	if err != nil {
		log.Fatal(err)
	}
	centre, err := imageset.ParseCrop("50%")
	if err != nil {
		log.Fatal(err)
	}
	frame := imageset.Frame{Rows: 1, Cols: 2, Crop: centre}
	pixels := make([]float64, frame.Rows*frame.Cols)
	if err := frame.Fit(pixels, im); err != nil {
		log.Fatal(err)
	}
	fmt.Println(pixels)
	// Output: [20 30]
}
