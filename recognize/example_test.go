package recognize_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/recognize"
)

// people returns a temporary folder of generated faces: person01/1.png and so on.
func people() string {
	dir, err := os.MkdirTemp("", "people")
	if err == nil {
		err = synth.WriteFolder(dir, 10, 0, 4, 56, 48)
	}
	if err != nil {
		log.Fatal(err)
	}
	return dir
}

func Example() {
	dir := people()
	defer os.RemoveAll(dir) //nolint:errcheck

	faces, err := recognize.Folder(dir)
	if err != nil {
		log.Fatal(err)
	}
	model, err := recognize.Train(context.Background(), faces, recognize.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, person := range []int{2, 77} {
		match, err := model.Identify(portrait(person, 9)) // or an image from imageset.Open
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%q\n", match.Name)
	}
	// Output:
	// "person03"
	// ""
}

func ExampleUpdate() {
	ctx, dir := context.Background(), people()
	defer os.RemoveAll(dir) //nolint:errcheck
	path := filepath.Join(dir, "people.npz")
	model, err := recognize.Train(ctx, generated(0, 2, 0, 1, 2), recognize.Options{})
	if err == nil {
		err = model.Save(path)
	}
	if err != nil {
		log.Fatal(err)
	}

	ann := []recognize.Face{{Person: "Ann", Path: filepath.Join(dir, "person07", "1.png")}}
	model, err = recognize.Update(ctx, path, func(m *recognize.Model) (*recognize.Model, error) {
		return m.Enroll(ctx, ann, nil)
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.People())
	// Output: [{person 0 3} {person 1 3} {Ann 1}]
}

func ExampleEvaluate() {
	faces := generated(0, 10, 0, 1, 2, 3, 4) // or from recognize.Folder
	opts := recognize.Options{Recipe: recognize.Recipe{Features: "gabor", Method: "rp+lda", Classifier: "cosine"}}
	report, err := recognize.Evaluate(context.Background(), faces, opts, recognize.Protocol{Train: 4, First: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Correct, "of", report.Tested, "with", report.Recipe)
	// Output: 10 of 10 with 32x32 gabor, rp+lda, cosine
}

func ExampleModel_Verify() {
	model, err := recognize.Train(context.Background(), generated(0, 1, 0, 1, 2, 3), recognize.Options{})
	if err == nil {
		model, err = model.WithFalseAccept(0.005)
	}
	if err != nil {
		log.Fatal(err)
	}
	for _, person := range []int{0, 77} {
		verdict, err := model.Verify("person 0", portrait(person, 9))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(verdict.Match)
	}
	// Output:
	// true
	// false
}

// Vectors from elsewhere, such as a neural network's embeddings, get the same calibration as images.
func ExampleModel_Rank() {
	faces := []recognize.Face{
		{Person: "Ann", Vector: []float32{1, 0.1, 0}}, {Person: "Ann", Vector: []float32{1, -0.1, 0}},
		{Person: "Bob", Vector: []float32{0, 1, 0.1}}, {Person: "Bob", Vector: []float32{0, 1, -0.1}},
	}
	model, err := recognize.Train(context.Background(), faces, recognize.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for ranking, err := range model.Rank(context.Background(), []recognize.Face{{Vector: []float32{0.6, 0.8, 0}}}, 2) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%q %.1v\n", ranking.Name, ranking.Candidates[0].Score)
		fmt.Println(ranking.Candidates[0].Name, ranking.Candidates[1].Name)
	}
	// Output:
	// "" 0.8
	// Bob Ann
}
