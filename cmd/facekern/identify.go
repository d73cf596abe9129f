package main

import (
	"fmt"
	"time"

	"github.com/facekern/facekern/internal/spell"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/imageset"
)

type identifyCommand struct {
	Model string   `arg:"" help:"The model file."`
	Paths []string `arg:"" name:"path" help:"Images, or folders of them."`
	JSON  bool     `help:"Print a JSON object for each image: file, name (null for a stranger), nearest and score."`
	excludeFlag
}

func (identifyCommand) Help() string {
	return `It prints the file, the name and the score of each image, with tabs between. A stranger's name is "?". A higher score is closer. An image that cannot be read is reported, the rest are answered, and the exit status is 1.

Examples:

	facekern identify people.npz visitor.jpg
	facekern identify people.npz inbox/ --json`
}

type answer struct {
	File    string  `json:"file"`
	Name    *string `json:"name"`
	Nearest string  `json:"nearest"`
	Score   float64 `json:"score"`
}

func (i identifyCommand) Run(c *console) error {
	model, err := recognize.Load(i.Model)
	if err != nil {
		return err
	}
	faces, err := c.faces(imageset.List(i.Paths, i.Exclude...))
	if err != nil {
		return err
	}
	done, unread, shown := 0, 0, time.Now()
	for match, err := range model.IdentifyAll(c.ctx, faces) {
		switch {
		case err != nil && match.Path == "":
			return err
		case err != nil:
			c.notef("facekern: %v", err)
			unread++
		default:
			if err := i.print(c, match); err != nil {
				return err
			}
		}
		// Answers go out whole lines at a time, and between redrawings of the bar.
		if done++; c.out.Available() < c.out.Size()/2 || time.Since(shown) > 100*time.Millisecond {
			if err := c.flush(); err != nil {
				return err
			}
			c.progress("identifying", done, len(faces))
			shown = time.Now()
		}
	}
	if unread > 0 {
		return fmt.Errorf("%d of %s could not be read", unread, count(len(faces), "image", "images"))
	}
	return nil
}

func (i identifyCommand) print(c *console, match recognize.Match) error {
	a, shown := answer{spell.Out(match.Path), nil, match.Nearest, match.Score}, "?"
	if match.Name != "" {
		a.Name, shown = &match.Name, match.Name
	}
	if i.JSON {
		return c.printJSON(a)
	}
	c.printf("%s\t%s\t%.3f\n", plain(match.Path), plain(shown), match.Score)
	return nil
}
