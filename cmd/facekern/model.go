package main

import (
	"fmt"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/facekern/facekern/internal/files/safefile"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/imageset"
)

type trainCommand struct {
	trainingFlags
	Output string `short:"o" required:"" placeholder:"MODEL" help:"The model file to write."`
}

func (trainCommand) Help() string {
	return `With no recipe flags, it uses the recipe that does best on real faces.

Examples:

	facekern train people/ -o people.npz
	facekern train yale/ -o yale.npz --crop 80% --exclude '*.wink'
	facekern train orl/ -o orl.npz --method 2d2-ldalpp --dims 7x7
	facekern train embeddings.npy -o people.npz`
}

func (t trainCommand) Run(c *console) error {
	if err := safefile.Check(t.Output); err != nil { // fail before the slow work
		return err
	}
	faces, opts, err := t.load(c, t.Output)
	if err != nil {
		return err
	}
	model, err := recognize.Train(c.ctx, faces, opts)
	if err != nil {
		return err
	}
	if err := c.write(func() error { return model.Save(t.Output) }); err != nil {
		return err
	}
	c.notef("wrote %s: %s", t.Output, summary(model))
	if kind := model.Recipe().Images; t.Images == "" && opts.Recipe.IsStandard() && kind != "" {
		c.notef("the images were taken as %s; --images overrides that", imageKinds[kind])
	}
	c.review(model)
	return nil
}

var imageKinds = map[string]string{recognize.Crops: "crops, and used as they are", recognize.Photographs: "photographs, and their faces found and aligned"}

func summary(model *recognize.Model) string {
	people, images := model.People(), 0
	for _, person := range people {
		images += person.Images
	}
	return fmt.Sprintf("%s of %s, threshold %.4g", count(images, "image", "images"), count(len(people), "person", "people"), model.Threshold())
}

// review prints the warnings of a model that was just fitted, and a note if its threshold accepts only copies.
func (c *console) review(model *recognize.Model) {
	c.warn(model.Warnings())
	if model.Threshold() >= 0.9999 {
		c.notef("note: these are too few people or images to tell how close a stranger may come, so only copies of enrolled images get a name")
	}
}

func (c *console) warn(warnings []recognize.Warning) {
	for _, w := range warnings {
		c.notef("warning: %s", w)
	}
}

// update changes a model file, and says what became of it.
func update(c *console, path, what string, change func(*recognize.Model) (*recognize.Model, error)) error {
	return c.write(func() error {
		model, err := recognize.Update(c.ctx, path, change)
		if err == nil {
			c.notef("%s; %s has %s", what, path, summary(model))
			c.review(model)
		}
		return err
	})
}

type enrollCommand struct {
	Model string   `arg:"" help:"The model file to change."`
	Name  string   `arg:"" help:"A new person, or one that the model knows."`
	Paths []string `arg:"" name:"path" help:"Images of that person, folders of them, or .npy arrays."`
	excludeFlag
}

func (enrollCommand) Help() string {
	return `Example:

	facekern enroll people.npz "Ann Lee" ann1.jpg ann2.jpg`
}

func (e enrollCommand) Run(c *console) error {
	if info, err := os.Stat(e.Name); err == nil && info.Mode().IsRegular() {
		if _, err := imageset.Open(e.Name); err == nil {
			return fmt.Errorf("%s is an image; the person's name comes before the images", e.Name)
		}
	}
	return update(c, e.Model, "enrolled "+e.Name, func(m *recognize.Model) (*recognize.Model, error) {
		faces, err := c.probes(m, e.Paths, e.Exclude)
		if err != nil {
			return nil, err
		}
		return m.Enroll(c.ctx, withNames(faces, slices.Repeat([]string{e.Name}, len(faces))), c.progress)
	})
}

type forgetCommand struct {
	Model string `arg:"" help:"The model file to change."`
	Name  string `arg:"" help:"The person to remove."`
}

func (forgetCommand) Help() string {
	return `The model is fitted again, so that nothing of the person remains in it.

Example:

	facekern forget people.npz "Ann Lee"`
}

func (f forgetCommand) Run(c *console) error {
	return update(c, f.Model, "forgot "+f.Name, func(m *recognize.Model) (*recognize.Model, error) { return m.ForgetContext(c.ctx, f.Name) })
}

type inspectCommand struct {
	Model string `arg:"" help:"The model file."`
	JSON  bool   `help:"Print one JSON object."`
}

func (i inspectCommand) Run(c *console) error {
	model, err := recognize.Load(i.Model)
	if err != nil {
		return err
	}
	if i.JSON {
		return c.printJSON(map[string]any{
			"recipe": model.Recipe(), "threshold": model.Threshold(), "false_accept": model.FalseAccept(), "people": model.People(),
			"thresholds": model.Thresholds(),
		})
	}
	c.printf("recipe     %s\nthreshold  %.4g, for a false-accept rate of %.4g%%\npeople     %d\n\n", model.Recipe(), model.Threshold(), 100*model.FalseAccept(), len(model.People()))
	table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	thresholds, least := model.Thresholds(), model.Threshold()
	for n, person := range model.People() {
		line := printable(person.Name) + "\t" + count(person.Images, "image", "images")
		if thresholds[n] > least {
			line += fmt.Sprintf(", threshold %.4g", thresholds[n])
		}
		if _, err := fmt.Fprintln(table, line); err != nil {
			return err
		}
	}
	return table.Flush()
}
