package main

import (
	"fmt"
	"iter"
	"time"

	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/detect"
)

// queryFlags are shared by the commands that show images to a model.
type queryFlags struct {
	FalseAccept rate `aliases:"far" placeholder:"RATE" help:"The fraction of strangers that may pass, such as 0.001 or 5%. The default is the model's."`
	excludeFlag
}

func (q queryFlags) load(c *console, modelFile string, paths []string) (*recognize.Model, []recognize.Face, error) {
	model, err := recognize.Load(modelFile)
	if err == nil && q.FalseAccept != 0 {
		model, err = model.WithFalseAccept(float64(q.FalseAccept))
	}
	if err != nil {
		return nil, nil, err
	}
	faces, err := c.probes(model, paths, q.Exclude)
	return model, faces, err
}

// noteWide explains why a model of crops may not know the face that it found in a wide photograph.
func (c *console) noteWide(model *recognize.Model, path string, found *detect.Face, named bool) {
	if found != nil && !named && model.Recipe().Images == recognize.Crops {
		c.notef("note: %s is a wide photograph, and the model's crops may frame a face differently; train on photographs, or crop it as those were", path)
	}
}

// printEach prints the answers as they come, and shows progress out of total. An error whose answer has a path is an
// unreadable image: it is reported, and the rest go on. Any other error ends the work.
func printEach[T any](c *console, answers iter.Seq2[T, error], total int, path func(T) string, print func(T) error) error {
	done, unread, shown := 0, 0, time.Now()
	for answer, err := range answers {
		switch {
		case err != nil && path(answer) == "":
			return err
		case err != nil:
			c.notef("facekern: %v", err)
			unread++
		default:
			if err := print(answer); err != nil {
				return err
			}
		}
		// Answers go out whole lines at a time, and between redrawings of the progress bar.
		done++
		if c.out.Available() < c.out.Size()/2 || time.Since(shown) > 100*time.Millisecond {
			if err := c.flush(); err != nil {
				return err
			}
			c.progress("comparing", min(done, total), total)
			shown = time.Now()
		}
	}
	if unread > 0 {
		return fmt.Errorf("%d of %s could not be read", unread, count(total, "image", "images"))
	}
	return nil
}
