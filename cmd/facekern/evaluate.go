package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/facekern/facekern/internal/experiments/chart"
	"github.com/facekern/facekern/internal/files/safefile"
	"github.com/facekern/facekern/recognize"
)

type evaluateCommand struct {
	trainingFlags
	Train  positive `placeholder:"N" help:"Train on N images of each person and test on the rest. The default is half."`
	Splits positive `xor:"split" placeholder:"K" help:"Average over K random splits. The default is 5."`
	First  bool     `xor:"split" help:"Train on each person's first images, in place of random splits."`
	JSON   bool     `help:"Print one JSON object."`
	Plot   string   `placeholder:"FILE" help:"Draw the open-set curve to a .svg or .png file."`
}

func (evaluateCommand) Help() string {
	return `It reports how often the nearest person is the right one, top-k accuracy and the commonest confusions. Then it leaves each fourth of the people out in turn, to see how many strangers get a name.

Examples:

	facekern evaluate people/ --train 3 --plot strangers.svg
	facekern evaluate orl/ --method 2d2-ldalpp --dims 7x7 --heat 8e6 --train 6 --first
	facekern evaluate orl/ --features gabor --method lda --classifier cosine --train 5 --splits 10`
}

func (e evaluateCommand) Run(c *console) error {
	if err := e.checkPlot(); err != nil { // fail before the slow work
		return err
	}
	faces, opts, err := e.load(c, e.Plot)
	if err != nil {
		return err
	}
	r, err := recognize.Evaluate(c.ctx, faces, opts, recognize.Protocol{Train: int(e.Train), Splits: int(e.Splits), First: e.First, Seed: e.Seed})
	if err != nil {
		return err
	}
	c.warn(r.Warnings)
	if r.Copies > 0 {
		c.notef("warning: %s; without duplicates, the accuracy is %.2f%%",
			count(r.Copies, "test was on a copy of a training image", "tests were on copies of training images"), 100*r.AccuracyWithoutCopies)
	}
	if !e.JSON {
		printReport(c, r)
	} else if err := c.printJSON(r); err != nil {
		return err
	}
	if e.Plot == "" {
		return nil
	} else if r.OpenSet == nil {
		return errors.New("there are too few people for an open-set curve")
	}
	return c.write(func() error { return openSetChart(r).Save(e.Plot) })
}

func (e evaluateCommand) checkPlot() error {
	if e.Plot == "" {
		return nil
	}
	if extension := strings.ToLower(filepath.Ext(e.Plot)); extension != ".svg" && extension != ".png" {
		return fmt.Errorf("the plot %s must be a .svg or .png file", e.Plot)
	}
	return safefile.Check(e.Plot)
}

func printReport(c *console, r *recognize.Report) {
	c.printf("recipe     %s\n", r.Recipe)
	c.printf("accuracy   %.2f%% (%d of %d", 100*r.Accuracy, r.Correct, r.Tested)
	if r.Splits > 1 {
		c.printf(", ±%.2f over %d splits", 100*r.Spread, r.Splits)
	}
	c.printf("), %d people\n", r.People)
	for _, k := range []int{2, 3, 5, 10} {
		if k < r.People {
			c.printf("top %-2d     %.2f%%\n", k, 100*r.TopK[k-1])
		}
	}
	for _, m := range r.Confusions[:min(5, len(r.Confusions))] {
		c.printf("confused   %s taken for %s, %s\n", printable(m.Person), printable(m.TakenFor), count(m.Count, "time", "times"))
	}
	open := r.OpenSet
	if open == nil {
		c.printf("open set   too few people to leave any out\n")
		return
	}
	c.printf("strangers  %.2f%% of %d images got a name (worst run %.2f%%)\n", 100*open.FalseAccept, open.Strangers, 100*open.WorstFalseAccept)
	c.printf("enrolled   %.2f%% of %d images got the right name, %.2f%% a wrong one\n", 100*open.Named, open.Enrolled, 100*open.Misnamed)
	next := 0.01
	for _, point := range open.Curve {
		if point.FalseAccept >= next && next < 0.2 {
			c.printf("open set   %.2f%% named rightly if %.1f%% of strangers are named\n", 100*point.Named, 100*point.FalseAccept)
			next = 3 * point.FalseAccept
		}
	}
}

func openSetChart(r *recognize.Report) chart.Lines {
	curve := chart.Series{Name: "as the threshold moves"}
	for _, point := range r.OpenSet.Curve {
		curve.X, curve.Y = append(curve.X, 100*point.FalseAccept), append(curve.Y, 100*point.Named)
	}
	named := 100 * r.OpenSet.Named
	chosen := chart.Series{Name: "at the calibrated threshold", X: []float64{curve.X[0], 100}, Y: []float64{named, named}, Dashed: true}
	return chart.Lines{
		Title: r.Recipe.String(), X: "strangers' images named, %", Y: "enrolled people's images named rightly, %",
		LogX: true, Series: []chart.Series{curve, chosen},
	}
}
