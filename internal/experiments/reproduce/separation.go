package reproduce

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/experiments/chart"
	"github.com/facekern/facekern/internal/experiments/pairing"
	"github.com/facekern/facekern/kernels"
)

// plottedSide gives features of 2×2, which are the four that figure 2 plots.
const plottedSide = 2

// separability is how well one method's first features separate the people.
type separability struct {
	features *mat.Dense
	ratio    float64   // tr S_b / tr S_w
	heldOut  []float64 // the test accuracy on each random split
}

// separation redraws figure 2 of paper 1, and measures the separation that it shows.
func (r *run) separation(set *faces) error {
	shots := set.shots
	for _, own := range set.members {
		shots = max(minShots, min(shots, len(own)/2))
	}
	if err := set.checkSplit(shots); err != nil {
		return err
	}
	results := make([]separability, len(pairing.All))
	if err := r.stage(set.name+": separation", len(results), 1, func(m int) (err error) {
		results[m], err = separate(pairing.All[m], set, shots, r.splits)
		return err
	}); err != nil {
		return err
	}

	r.Printf("**Claim:** %v separates the people much better than the other methods, and (2D)²LPP comes next.", pairing.LDALPP)
	r.Printf("The paper gives no sizes, so the images are %d×%d and the features 2×2, numbered row by row. The plots and the "+
		"ratio tr S_b / tr S_w come from the images that were fitted. The accuracy is on other images, after training on %d per person.",
		set.frame.Rows, set.frame.Cols, shots)
	table := [][]string{{"Method", "Between / within", "Accuracy"}}
	plots := [][]string{{"Features 1 and 2", "Features 1 and 3", "Features 1 and 4"}}
	var rows [][]any
	for m, method := range pairing.All {
		features := results[m].features
		table = append(table, []string{method.String(), formatCell("%.2f", results[m].ratio), meanAndSD(results[m].heldOut)})
		plots = append(plots, nil)
		for other := 1; other < plottedSide*plottedSide; other++ {
			plot := chart.Scatter{Title: method.String(), X: "feature 1", Y: fmt.Sprint("feature ", other+1)}
			for person, own := range set.members {
				column := func(j int) []float64 { return each(own, func(i int) float64 { return features.At(i, j) }) }
				plot.Series = append(plot.Series, chart.Series{Name: set.names[person], X: column(0), Y: column(other)})
			}
			plots[m+1] = append(plots[m+1], r.plot(fmt.Sprintf("paper1-%s-%s-%d", set.slug(), method.Name(), other+1), plot.Render))
		}
		for person, own := range set.members {
			for _, i := range own {
				rows = append(rows, append([]any{method.Name(), set.names[person]}, each(features.RawRowView(i), func(v float64) any { return v })...))
			}
		}
	}
	r.Table(table)
	r.Table(plots)
	r.data("paper1-"+set.slug()+"-features", "method,person,feature1,feature2,feature3,feature4", rows)
	return nil
}

func separate(method pairing.Method, set *faces, shots, splits int) (s separability, err error) {
	images, labels := set.images(set.frame), set.split(set.shots, firstSplit).train.labels
	model, err := method.Keeping(plottedSide, plottedSide).Fit(images, labels)
	if err != nil {
		return s, err
	}
	if s.features, err = model.Transform(images); err != nil {
		return s, err
	}
	var scatter kernels.Scatter
	if err := scatter.Add(s.features, labels); err != nil {
		return s, err
	}
	s.ratio = scatter.Between().Trace() / scatter.Within().Trace()
	for number := range splits {
		outcomes, err := sweepDimensions(method, images, set.split(shots, number+1), plottedSide)
		if err != nil {
			return s, err
		}
		s.heldOut = append(s.heldOut, outcomes.square(plottedSide))
	}
	return s, nil
}
