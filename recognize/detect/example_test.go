package detect_test

import (
	"fmt"
	"log"

	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/recognize/detect"
	"github.com/facekern/facekern/recognize/imageset"
)

func Example() {
	// A generated picture stands in for the result of imageset.Open.
	photograph := &imageset.Image{Rows: 240, Cols: 320, Pix: synth.Scene(240, 320, 0, synth.Sitter{Person: 2, Top: 40, Left: 130, Side: 160})}

	faces, err := detect.Find(photograph, detect.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, face := range faces {
		crop, err := detect.Align(photograph, face.Eyes, 112, 96)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("a face right of the middle: %v; its crop is %d×%d\n", face.Eyes.Left.X > 160, crop.Rows, crop.Cols)
	}
	// Output: a face right of the middle: true; its crop is 112×96
}
