package main

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/facekern/facekern/internal/files/spell"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/detect"
	"github.com/facekern/facekern/recognize/imageset"
)

type detectCommand struct {
	Paths   []string `arg:"" name:"path" help:"Photographs, or folders of them."`
	Output  string   `short:"o" placeholder:"DIR" help:"Write each face to this folder, aligned by its eyes, as NAME-1.png, NAME-2.png and so on."`
	Size    size     `default:"128x128" placeholder:"ROWSxCOLS" help:"The size of those crops."`
	Draw    string   `placeholder:"DIR" help:"Write a grey copy of each photograph to this folder, with the faces marked, as NAME-faces.png."`
	MinSize positive `placeholder:"PIXELS" help:"The smallest face to look for. The default is a twelfth of the shorter side."`
	JSON    bool     `help:"Print a JSON object for each photograph: file, and faces, each with box, eyes and score."`
	excludeFlag
}

func (detectCommand) Help() string {
	return `It prints a line for each face, largest first, with tabs between: the file, the box as left, top, width and height, the x and y of each eye, and the score. A photograph with none gets "no face".

Examples:

	facekern detect party.jpg --draw marked/
	facekern detect people/ -o crops/`
}

// detection is the result for one photograph.
type detection struct {
	File  string        `json:"file"`
	Faces []detect.Face `json:"faces"`
}

func (d detectCommand) Run(c *console) error {
	if d.Size.cols > recognize.MaxFramePixels/d.Size.rows {
		return fmt.Errorf("--size has over %d pixels", recognize.MaxFramePixels)
	}
	photographs, err := c.faces(imageset.List(d.Paths, d.Exclude...))
	if err != nil {
		return err
	}
	names, err := outputNames(photographs)
	if err != nil {
		return err
	}
	return printEach(c, d.detections(c, photographs, names), len(photographs), func(r detection) string { return r.File }, func(r detection) error { return d.print(c, r) })
}

// detections works on a few photographs at a time, and yields them in order.
func (d detectCommand) detections(c *console, photographs []recognize.Face, names []string) iter.Seq2[detection, error] {
	return func(yield func(detection, error) bool) {
		inputs := newFileSet(photographs)
		for first, step := 0, 4*parallel.Threads(); first < len(photographs); first += step {
			results := make([]detection, min(step, len(photographs)-first))
			failures := make([]error, len(results))
			parallel.Each(len(results), func(i int) {
				results[i], failures[i] = d.detect(c, photographs[first+i].Path, names[first+i], inputs)
			})
			for i, r := range results {
				if !yield(r, failures[i]) {
					return
				}
			}
		}
	}
}

// detect searches one photograph and writes its pictures. With an error, it sets File only if the photograph could not
// be read, which tells printEach to go on.
func (d detectCommand) detect(c *console, path, name string, inputs fileSet) (detection, error) {
	photo, err := detect.Open(c.ctx, path)
	shrunkTooFar := photo.Factor > 1 && d.MinSize > 0 && int(d.MinSize) < photo.Factor*detect.SmallestFace
	if err == nil && shrunkTooFar {
		photo.Factor = 1
		photo.Image, err = imageset.Open(path)
	}
	if err != nil {
		return detection{File: path}, err
	}
	faces, err := photo.Find(detect.Options{MinSize: float64(d.MinSize)})
	for i := 0; err == nil && d.Output != "" && i < len(faces); i++ {
		var crop *imageset.Image
		if crop, err = photo.Align(faces[i].Eyes, d.Size.rows, d.Size.cols); err == nil {
			err = writePNG(c, filepath.Join(d.Output, fmt.Sprintf("%s-%d.png", name, i+1)), greyPicture(crop), inputs)
		}
	}
	if err == nil && d.Draw != "" {
		err = writePNG(c, filepath.Join(d.Draw, name+"-faces.png"), drawFaces(photo, faces), inputs)
	}
	if err != nil {
		return detection{}, err
	}
	return detection{path, faces}, nil
}

func (d detectCommand) print(c *console, r detection) error {
	if d.JSON {
		return c.printJSON(detection{spell.Out(r.File), append([]detect.Face{}, r.Faces...)})
	} else if len(r.Faces) == 0 {
		c.printf("%s\t%s\n", printable(r.File), noFace)
	}
	for _, f := range r.Faces {
		c.printf("%s\t%s\t%.1f\t%.1f\t%.1f\t%.1f\t%.1f\n", printable(r.File), boxColumns(f.Box), f.Eyes.Left.X, f.Eyes.Left.Y, f.Eyes.Right.X, f.Eyes.Right.Y, f.Score)
	}
	return nil
}

const noFace = "no face"

func boxColumns(b detect.Box) string {
	return fmt.Sprintf("%.0f\t%.0f\t%.0f\t%.0f", b.Left, b.Top, b.Width, b.Height)
}

// outputNames returns each photograph's path below the folder that holds them all, so that a folder for each person
// stays one. A name loses its extension, unless two would then be the same.
func outputNames(photographs []recognize.Face) (names []string, err error) {
	var common []string // the folders that every path starts with
	for i, photograph := range photographs {
		path, err := filepath.Abs(photograph.Path)
		if err != nil {
			return nil, err
		}
		folders := strings.Split(filepath.Dir(path), string(os.PathSeparator))
		names = append(names, path)
		if i == 0 {
			common = folders
		}
		for !slices.Equal(common, folders[:min(len(common), len(folders))]) {
			common = common[:len(common)-1]
		}
	}
	stem := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
	// The keys are in lower case, as some file systems compare names.
	stemCount, isWholeName := map[string]int{}, map[string]bool{}
	for i, path := range names {
		names[i] = strings.TrimPrefix(path, strings.Join(common, string(os.PathSeparator))+string(os.PathSeparator))
		key := strings.ToLower(names[i])
		stemCount[stem(key)]++
		isWholeName[key] = true
	}
	for i, name := range names {
		if key := strings.ToLower(stem(name)); stemCount[key] == 1 && !isWholeName[key] {
			names[i] = stem(name)
		}
	}
	return names, nil
}
