package main

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/facekern/facekern/internal/files/npy"
	"github.com/facekern/facekern/internal/files/safefile"
	"github.com/facekern/facekern/internal/files/spell"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/imageset"
)

type transformCommand struct {
	Input  string `arg:"" help:"A folder of images, a list, one image, or a .npy array of N×ROWS×COLS images or N×D vectors."`
	Output string `short:"o" required:"" placeholder:"OUT.npy" help:"The float32 array to write, with a row for each image."`
	Model  string `placeholder:"MODEL" help:"Use this model's features, in place of recipe flags."`
	Labels string `placeholder:"LABELS.npy" help:"An array's labels. The default is INPUT.labels.npy, if it exists."`
	excludeFlag
	recipeFlags
}

func (transformCommand) Help() string {
	return `A method is fitted to the input itself; --features alone reduces nothing. Beside OUT.npy go OUT.labels.npy and OUT.files.npy, which hold each row's person and source as text. An array keeps its size, unless --size, a model or the standard recipe sets one.

Examples:

	facekern transform people/ -o gabor.npy --features gabor
	facekern transform gabor.npy -o lda.npy --method lda
	facekern transform inbox/ -o inbox.npy --model people.npz`
}

// sidecarPath returns the path of a file that accompanies an array, such as X.labels.npy for X.npy.
func sidecarPath(array, what string) string {
	return strings.TrimSuffix(array, ".npy") + "." + what + ".npy"
}

func (t transformCommand) Run(c *console) (err error) {
	if err := t.checkOutputs(); err != nil {
		return err
	}
	var model *recognize.Model
	recipe := t.recipe()
	if t.Model != "" {
		if recipe != (recognize.Recipe{}) {
			return errors.New("a model has its own recipe; give --model or recipe flags, not both")
		}
		if model, err = recognize.Load(t.Model); err != nil {
			return err
		}
		recipe = model.Recipe()
	}

	faces, err := t.faces(c, &recipe, model != nil)
	if err != nil {
		return err
	}
	for _, output := range t.outputs() {
		if err := checkNotInput(output, faces, t.Input, t.Model, cmp.Or(t.Labels, sidecarPath(t.Input, "labels"))); err != nil {
			return err
		}
	}

	features := recognize.Transform(c.ctx, faces, recognize.Options{Recipe: recipe, Progress: c.progress})
	if model != nil {
		features = model.Transform(c.ctx, faces, c.progress)
	}
	return t.save(c, faces, features)
}

func (t transformCommand) outputs() []string {
	return []string{t.Output, sidecarPath(t.Output, "labels"), sidecarPath(t.Output, "files")}
}

func (t transformCommand) checkOutputs() error {
	for _, output := range t.outputs() {
		if err := safefile.Check(output); err != nil {
			return err
		}
		// Any archive is refused, since a model that is damaged or newer would not load.
		if old, err := zip.OpenReader(output); err == nil {
			return errors.Join(fmt.Errorf("%s is a model or another archive, and an array would replace it", output), old.Close())
		}
	}
	return nil
}

func (t transformCommand) faces(c *console, recipe *recognize.Recipe, forModel bool) ([]recognize.Face, error) {
	array, err := c.openArray(t.Input)
	switch {
	case err != nil:
		return nil, err
	case array == nil:
		return t.images(c)
	case t.Exclude != nil:
		return nil, errExcludeArray
	}
	faces, err := arrayFaces(array, recipe, forModel)
	if err != nil {
		return nil, err
	}
	people, err := readLabels(array, t.Labels)
	return withNames(faces, people), err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// images takes the people from a list, or from the layout of a folder where it shows them.
func (t transformCommand) images(c *console) ([]recognize.Face, error) {
	if t.Labels != "" {
		return nil, errors.New("--labels is for a .npy array; a folder's layout gives its own")
	}
	if isFolder(t.Input) {
		set, err := imageset.Scan(t.Input, t.Exclude...)
		if !errors.Is(err, imageset.ErrAmbiguous) {
			return c.faces(set, err)
		}
		c.notef("note: going on without labels: %v", err)
	} else if _, err := imageset.Open(t.Input); errors.Is(err, imageset.ErrNotImage) { // a list, then
		return c.faces(imageset.Scan(t.Input, t.Exclude...))
	}
	return c.faces(imageset.List([]string{t.Input}, t.Exclude...))
}

func (t transformCommand) save(c *console, faces []recognize.Face, features recognize.Features) error {
	// The first batch gives the width, and any fit is over before a file is begun.
	next, stop := iter.Pull2(features)
	defer stop()
	batch, err, more := next()
	if err != nil {
		return err
	}
	_, width := batch.Dims()
	people, files := make([]string, len(faces)), make([]string, len(faces))
	for i, face := range faces {
		people[i], files[i] = spell.Out(face.Person), spell.Out(face.Path)
	}
	return c.write(func() error {
		err := safefile.Write(c.ctx, t.Output, func(w io.Writer) error {
			for err = npy.WriteHeader[float32](w, len(faces), width); err == nil && more; batch, err, more = next() {
				if err := npy.WriteValues(w, batch.RawMatrix32().Data); err != nil {
					return err
				}
			}
			return err
		})
		// Once the array is replaced, an interruption must not leave the old labels beside it.
		finishing := context.WithoutCancel(c.ctx)
		for what, texts := range map[string][]string{"labels": people, "files": files} {
			if err == nil {
				err = safefile.Write(finishing, sidecarPath(t.Output, what), func(w io.Writer) error { return npy.WriteStrings(w, texts) })
			}
		}
		if err == nil {
			c.notef("wrote %s, %d×%d, and %s", t.Output, len(faces), width, sidecarPath(t.Output, "labels"))
		}
		return err
	})
}
