package main

import (
	"github.com/facekern/facekern/internal/files/spell"
	"github.com/facekern/facekern/recognize"
)

type verifyCommand struct {
	Model string   `arg:"" help:"The model file."`
	Name  string   `arg:"" help:"The person that the images are claimed to show."`
	Paths []string `arg:"" name:"path" help:"Images, folders of them, or .npy arrays."`
	JSON  bool     `help:"Print a JSON object for each image: file, match (true or false) and score."`
	queryFlags
}

func (verifyCommand) Help() string {
	return `It prints the file, "yes", "no" or "no face", and the score of each image, with tabs between. The exit status is 0 for either answer.

Example:

	facekern verify people.npz "Ann Lee" visitor.jpg --false-accept 0.1%`
}

type verdict struct {
	File  string  `json:"file"`
	Match bool    `json:"match"`
	Score float64 `json:"score"`
}

func (v verifyCommand) Run(c *console) error {
	model, faces, err := v.load(c, v.Model, v.Paths)
	if err != nil {
		return err
	}
	return printEach(c, model.VerifyAll(c.ctx, v.Name, faces), len(faces),
		func(r recognize.Verdict) string { return r.Path }, func(r recognize.Verdict) error {
			c.noteWide(model, r.Path, r.Face, r.Match)
			return v.print(c, r)
		})
}

func (v verifyCommand) print(c *console, r recognize.Verdict) error {
	if v.JSON {
		return c.printJSON(verdict{spell.Out(r.Path), r.Match, r.Score})
	}
	shown := "no"
	if r.Match {
		shown = "yes"
	} else if r.NoFace {
		shown = noFace
	}
	c.printf("%s\t%s\t%.3f\n", printable(r.Path), shown, r.Score)
	return nil
}
