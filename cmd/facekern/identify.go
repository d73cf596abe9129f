package main

import (
	"github.com/facekern/facekern/internal/files/spell"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/detect"
)

type identifyCommand struct {
	Model string   `arg:"" help:"The model file."`
	Paths []string `arg:"" name:"path" help:"Images, folders of them, or .npy arrays."`
	Top   positive `placeholder:"K" help:"Also list the K closest people, each with a score."`
	All   bool     `help:"Answer for every face in a photograph, each with its box, and not only for the largest."`
	JSON  bool     `help:"Print a JSON object for each image: file, name (null for a stranger), nearest, score, box for a face that was found, and with --top candidates."`
	queryFlags
}

func (identifyCommand) Help() string {
	return `It prints the file, the name and the score of each image, with tabs between. A stranger's name is "?", and a photograph with no face gets "no face". A higher score is closer. An image that cannot be read is reported, the rest are answered, and the exit status is 1.

Examples:

	facekern identify people.npz visitor.jpg
	facekern identify people.npz inbox/ --top 3 --false-accept 0.1% --json`
}

type answer struct {
	File       string                `json:"file"`
	Name       *string               `json:"name"`
	Nearest    *string               `json:"nearest"`
	Score      float64               `json:"score"`
	Box        *detect.Box           `json:"box,omitempty"`
	Candidates []recognize.Candidate `json:"candidates,omitempty"`
}

func (i identifyCommand) Run(c *console) error {
	model, faces, err := i.load(c, i.Model, i.Paths)
	if err != nil {
		return err
	}
	rank := model.Rank
	if i.All {
		rank = model.RankEach
	}
	return printEach(c, rank(c.ctx, faces, max(1, int(i.Top))), len(faces),
		func(r recognize.Ranking) string { return r.Path }, func(r recognize.Ranking) error {
			c.noteWide(model, r.Path, r.Face, r.Name != "")
			return i.print(c, r)
		})
}

func (i identifyCommand) print(c *console, r recognize.Ranking) error {
	a, shown := answer{File: spell.Out(r.Path), Score: r.Score}, "?"
	if r.NoFace {
		shown = noFace
	} else {
		a.Nearest = &r.Nearest
	}
	if r.Face != nil {
		a.Box = &r.Face.Box
	}
	if r.Name != "" {
		a.Name, shown = &r.Name, r.Name
	}
	if i.Top > 0 {
		a.Candidates = r.Candidates
	}
	if i.JSON {
		return c.printJSON(a)
	}
	c.printf("%s\t%s\t%.3f", printable(r.Path), printable(shown), r.Score)
	if i.All && a.Box != nil {
		c.printf("\t%s", boxColumns(*a.Box))
	}
	for _, candidate := range a.Candidates {
		c.printf("\t%s\t%.3f", printable(candidate.Name), candidate.Score)
	}
	c.printf("\n")
	return nil
}
