package reproduce

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/facekern/facekern/internal/experiments/chart"
	"github.com/facekern/facekern/internal/experiments/pairing"
)

const (
	maxDirections = 20 // on each side, in the search for the top accuracy
	maxPlotted    = 7  // in figure 3
)

// trials holds a sweep for each split, for one method and one number of training images.
type trials []sweep

// random returns the score on each random split.
func (t trials) random(score func(sweep) float64) []float64 { return each(t[firstSplit+1:], score) }

func bestOnTestAccuracy(s sweep) float64 { return s.bestOnTest().test }
func honestAccuracy(s sweep) float64     { return s.honest().test }

// claim returns paper 1's figures for the m-th method, which are NaN for the one that it did not run.
func (p *protocol) claim(m int) twoSidedClaim {
	if m < len(p.claims) {
		return p.claims[m]
	}
	none := math.NaN()
	return twoSidedClaim{slices.Repeat([]float64{none}, len(p.claims[0].top)), none, none, none}
}

func (r *run) introduceTwoSided() {
	r.Printf("## Paper 1: %v", pairing.LDALPP)
	r.Printf("Images become features of d×r, with t = %.0f, and the nearest neighbour classifies them. The paper reports the top "+
		"accuracy over d and r, which it picks on the test set; *best on test* does the same, for d and r up to %d "+
		"(the paper goes to 35). The *honest* figure picks them on the training images alone: each of %d groups of "+
		"people is left out of the fit in turn, and its images are classified by their nearest other training image. Ties go to "+
		"the fewest features. The paper describes (2D)²LPPLDA but does not run it.",
		pairing.Heat, maxDirections, folds)
}

// twoSided runs paper 1's experiments on one set.
func (r *run) twoSided(set *faces) error {
	if err := set.checkSplit(minShots); err != nil {
		return err
	}
	columns := len(set.claims[0].top)
	for set.checkSplit(minShots+columns-1) != nil {
		columns--
	}
	results, err := r.sweepAll(set, columns)
	if err != nil {
		return err
	}
	if columns < len(set.claims[0].top) {
		r.Printf("The set is too small to train on more than %d images per person.", minShots+columns-1)
	}
	r.topAccuracy(set, results)
	r.ranking(set, results)
	if err := set.checkSplit(set.usualShots); err != nil {
		return fmt.Errorf("figure 3 and table 5, since %w", err)
	}
	usual := each(results, func(byShots []trials) trials { return byShots[set.usualShots-minShots] })
	r.squareAccuracy(set, usual)
	return r.runningTime(set, usual)
}

// sweepAll returns trials indexed by method and then by column, where column c trains on minShots+c
// images per person.
func (r *run) sweepAll(set *faces, columns int) ([][]trials, error) {
	images, splits := set.images(set.frame), r.splits+1
	sweeps := make(trials, len(pairing.All)*columns*splits)
	err := r.stage(set.name+": two-sided methods", len(sweeps), runtime.GOMAXPROCS(0), func(i int) (err error) {
		method, shots := pairing.All[i/splits/columns], minShots+i/splits%columns
		s := set.split(shots, i%splits)
		if sweeps[i], err = sweepDimensions(method, images, s, maxDirections); err != nil {
			return err
		}
		return sweeps[i].validate(method, images, s.train, maxDirections)
	})
	byMethodAndColumn := slices.Collect(slices.Chunk(sweeps, splits))
	return slices.Collect(slices.Chunk(byMethodAndColumn, columns)), err
}

// topAccuracy redraws table 1, 3 or 4.
func (r *run) topAccuracy(set *faces, results [][]trials) {
	table := [][]string{{"Method", "Training images per person"}}
	var shots []float64
	for column := range results[0] {
		table[0], shots = append(table[0], strconv.Itoa(minShots+column)), append(shots, float64(minShots+column))
	}
	plot := chart.Lines{Title: set.name + ": dimensions chosen on training images", X: "training images per person", Y: "mean accuracy, %"}
	var rows [][]any
	for m, method := range pairing.All {
		claimed := set.claim(m).top[:len(shots)]
		line := func(label string, cell func(trials) string) []string {
			return append([]string{"", label}, each(results[m], cell)...)
		}
		table = append(table,
			append([]string{"**" + method.String() + "**", "paper"}, each(claimed, func(v float64) string { return formatCell("%.2f", v) })...),
			line("best on test, first split", func(t trials) string {
				top := t[firstSplit].bestOnTest()
				return fmt.Sprintf("%.2f (%d×%d)", top.test, top.d, top.r)
			}),
			line("best on test", func(t trials) string { return meanAndSD(t.random(bestOnTestAccuracy)) }),
			line("honest", func(t trials) string { return meanAndSD(t.random(honestAccuracy)) }))
		plot.Series = append(plot.Series, chart.Series{Name: method.String(), X: shots,
			Y: each(results[m], func(t trials) float64 { return mean(t.random(honestAccuracy)) })})
		for column, t := range results[m] {
			for number, s := range t {
				top, chosen := s.bestOnTest(), s.honest()
				rows = append(rows, []any{method.Name(), minShots + column, number, claimed[column], top.test, top.d, top.r, chosen.test, chosen.d, chosen.r})
			}
		}
	}
	r.Printf("#### Top accuracy")
	r.Table(table)
	name := "paper1-" + set.slug() + "-top"
	r.Printf("%s", r.plot(name, plot.Render))
	r.data(name, "method,training_images,split,paper,best_on_test,best_d,best_r,honest,honest_d,honest_r", rows)
}

// ranking redraws table 2, and averages the columns of the table of top accuracy.
func (r *run) ranking(set *faces, results [][]trials) {
	var claimed, first, honestMeans, honestBySplit [][]float64
	for m, byShots := range results {
		claimed = append(claimed, set.claim(m).top[:len(byShots)])
		first = append(first, each(byShots, func(t trials) float64 { return bestOnTestAccuracy(t[firstSplit]) }))
		honestMeans = append(honestMeans, each(byShots, func(t trials) float64 { return mean(t.random(honestAccuracy)) }))
		honestBySplit = append(honestBySplit, meanBySplit(byShots, honestAccuracy))
	}
	// withWins appends the number of columns in which none of the paper's methods beats method m.
	withWins := func(text string, scores [][]float64, m int) string {
		if m >= len(set.claims) {
			return text
		}
		wins := 0
		for column, score := range scores[m] {
			if !slices.ContainsFunc(scores[:len(set.claims)], func(rival []float64) bool { return rival[column] > score+1e-9 }) {
				wins++
			}
		}
		return fmt.Sprintf("%s (%d)", text, wins)
	}
	proposed := honestBySplit[slices.Index(pairing.All, pairing.LDALPP)]
	table := [][]string{{"Method", "Paper", "Best on test, first split", "Best on test", "Honest", "Honest, less " + pairing.LDALPP.String()}}
	for m, method := range pairing.All {
		table = append(table, []string{method.String(),
			withWins(formatCell("%.1f", mean(claimed[m])), claimed, m),
			withWins(formatCell("%.1f", mean(first[m])), first, m),
			meanAndSD(meanBySplit(results[m], bestOnTestAccuracy)),
			withWins(meanAndSD(honestBySplit[m]), honestMeans, m),
			meanAndSD(floats.SubTo(make([]float64, len(proposed)), honestBySplit[m], proposed))})
	}
	r.Printf("#### Ranking")
	r.Printf("**Claim:** %v has the top accuracy most often. Here are the means of the rows above and, in brackets, the "+
		"number of columns in which a method is first or joint first among the paper's five. The last column compares split by split.", pairing.LDALPP)
	r.Table(table)
}

// meanBySplit averages over the numbers of training images, for each random split.
func meanBySplit(byShots []trials, score func(sweep) float64) []float64 {
	means := make([]float64, len(byShots[0])-1)
	for _, t := range byShots {
		floats.AddScaled(means, 1/float64(len(byShots)), t.random(score))
	}
	return means
}

// squareAccuracy redraws figure 3.
func (r *run) squareAccuracy(set *faces, byMethod []trials) {
	table := [][]string{{"Method", "Paper's top", "Top, first split"}}
	for d := range maxPlotted {
		table[0] = append(table[0], fmt.Sprint("d = ", d+1))
	}
	plot := chart.Lines{Title: fmt.Sprintf("%s: %d training images per person", set.name, set.usualShots), X: "d, for features of d×d", Y: "mean accuracy, %"}
	var rows [][]any
	for m, method := range pairing.All {
		series := chart.Series{Name: method.String()}
		var cells []string
		var first []float64
		for d := 1; d <= maxPlotted; d++ {
			accuracies := each(byMethod[m], func(s sweep) float64 { return s.square(d) })
			for number, accuracy := range accuracies {
				rows = append(rows, []any{method.Name(), d, number, accuracy})
			}
			first, accuracies = append(first, accuracies[firstSplit]), accuracies[firstSplit+1:]
			series.X, series.Y, cells = append(series.X, float64(d)), append(series.Y, mean(accuracies)), append(cells, meanAndSD(accuracies))
		}
		table = append(table, append([]string{method.String(), formatCell("%.2f", set.claim(m).squareTop), formatCell("%.2f", floats.Max(first))}, cells...))
		plot.Series = append(plot.Series, series)
	}
	r.Printf("#### Accuracy with few features")
	r.Printf("**Claim:** %v is among the best methods when d is small. Each d is fixed beforehand, so its column is honest.", pairing.LDALPP)
	r.Table(table)
	name := "paper1-" + set.slug() + "-dimensions"
	r.Printf("%s", r.plot(name, plot.Render))
	r.data(name, "method,d,split,accuracy", rows)
}
