package reproduce

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/gabor"
	"github.com/facekern/facekern/internal/experiments/chart"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/randproj"
	"github.com/facekern/facekern/subspace"
)

// column is one reducer's column of paper 2's tables.
type column struct {
	splits []reducerResult // indexed by the split's number
	first  subspace.Model  // fitted on firstSplit
	err    error           // why the reducer does not suit the set
}

// random returns the score on each random split.
func (c column) random(score func(reducerResult) float64) []float64 {
	return each(c.splits[firstSplit+1:], score)
}

// featureKinds follows the order of reductionClaims.
var featureKinds = []struct {
	name    string
	extract func(*kernels.Stack) (mat.Matrix, error)
}{
	{"pixels", func(images *kernels.Stack) (mat.Matrix, error) { return images, nil }},
	{"Gabor", func(images *kernels.Stack) (mat.Matrix, error) {
		bank, err := paperBank()
		if err != nil {
			return nil, err
		}
		return bank.Transform(images)
	}},
}

func paperBank() (*gabor.Bank, error) {
	return gabor.NewBank(thumbnail.Rows, thumbnail.Cols, gabor.Params{})
}

func (r *run) introduceReductions() {
	r.Printf("## Paper 2: four reductions of pixels and Gabor features")
	r.Printf("Images are %d×%d, and half of each person's are for training. The dimensions are the paper's, so no figure here is "+
		"picked on the test set; N images have only N−1 principal directions, where the paper says N. LDA has a ridge of 0.1. "+
		"ICA is architecture I, and stops at a gradient of 1/√(features), which is its sampling error, or of 0.01 if that is more. "+
		"RP is a random projection by ±1, drawn afresh for each split. "+
		"Times are medians: reducing is fitting and transforming every image, without the Gabor filtering.",
		thumbnail.Rows, thumbnail.Cols)
	r.Printf("Naive Bayes follows Weka's definition, but not its arithmetic. In Weka the upper tail of the normal distribution " +
		"cancels to zero and the product of likelihoods underflows; here neither does. Weka's own accuracies therefore " +
		"differ from these, and so can its order on a split. facekern's bench/rivals/weka.py measures both.")
	r.Printf("**Claims:** with Weka's naive Bayes, RP to 500 or more is the most accurate reduction and LDA the least; Gabor features " +
		"beat pixels; RP is the fastest, and gets faster as its dimension grows.")
	bank, err := paperBank()
	if r.fail(err); err == nil {
		r.Printf("The real parts of the Gabor bank, a row for each scale:")
		r.Printf("%s", r.picture("paper2-gabor-bank", bankTiles(bank)))
	}
}

// reductions redraws two of paper 2's tables.
func (r *run) reductions(set *faces) error {
	if err := set.checkSplit(set.shots / 2); err != nil {
		return err
	}
	for kind := range featureKinds {
		columns, err := r.evaluateReducers(set, kind)
		if err != nil {
			return err
		}
		r.reductionTable(set, kind, columns)
		if kind == 0 {
			r.basisImages(set, columns)
		}
	}
	return nil
}

// evaluateReducers runs one fit at a time, so that each has the processors to itself while it is timed.
func (r *run) evaluateReducers(set *faces, kind int) ([]column, error) {
	images, features := set.images(thumbnail), featureKinds[kind]
	columns := make([]column, len(reducers))
	var train, test mat.Matrix
	return columns, r.stage(set.name+": reducing "+features.name, (r.splits+1)*len(reducers), 1, func(i int) (err error) {
		number, c := i/len(reducers), i%len(reducers)
		s := set.split(set.shots/2, number)
		if c == 0 {
			if train, err = features.extract(images.Select(s.train.images)); err != nil {
				return err
			}
			if test, err = features.extract(images.Select(s.test.images)); err != nil {
				return err
			}
		}
		if columns[c].err != nil {
			return nil
		}
		model, result, err := reducers[c].evaluate(train, test, s, uint64(number))
		if unsuitable(err) {
			columns[c].err = err
			return nil
		}
		if columns[c].splits = append(columns[c].splits, result); number == firstSplit {
			columns[c].first = model
		}
		return err
	})
}

// reductionTable writes the table, plot and CSV file for one kind of feature.
func (r *run) reductionTable(set *faces, kind int, columns []column) {
	features, claimed, claimedSeconds := featureKinds[kind].name, set.reductions.accuracy[kind], set.reductions.seconds[kind]
	r.Printf("#### From %s", features)
	table := [][]string{{"Reduction", "Dimension", "Paper", "Naive Bayes, first split", "Naive Bayes", "Nearest neighbour", "Paper's time, s", "Reducing, ms", "Naive Bayes, ms"}}
	plot := chart.Lines{Title: fmt.Sprintf("%s, %s: random projection", set.name, features), X: "dimension", Y: "mean accuracy, %",
		Series: []chart.Series{{Name: "paper", Dashed: true}, {Name: "naive Bayes"}, {Name: "nearest neighbour"}}}
	var rows [][]any
	var ran []int
	measured := make([]float64, len(columns))
	for c, column := range columns {
		name := reducers[c].name
		if column.err != nil {
			r.Printf("%s was not run: %v.", name, column.err)
			continue
		}
		first := column.splits[firstSplit]
		bayes, nearest := column.random(func(x reducerResult) float64 { return x.bayes }), column.random(func(x reducerResult) float64 { return x.nearest })
		milliseconds := func(seconds func(reducerResult) float64) string {
			return formatCell("%.1f", 1e3*median(column.random(seconds)))
		}
		table = append(table, []string{name, strconv.Itoa(first.dimension), formatCell("%g", claimed[c]), formatCell("%.1f", first.bayes), meanAndSD(bayes), meanAndSD(nearest),
			formatCell("%g", claimedSeconds[c]), milliseconds(func(x reducerResult) float64 { return x.reduceSeconds }), milliseconds(func(x reducerResult) float64 { return x.bayesSeconds })})
		for number, x := range column.splits {
			rows = append(rows, []any{name, x.dimension, number, claimed[c], x.bayes, x.nearest, claimedSeconds[c], x.reduceSeconds, x.bayesSeconds})
		}
		if _, random := column.first.(*randproj.Projection); random {
			for i, accuracy := range []float64{claimed[c], mean(bayes), mean(nearest)} {
				series := &plot.Series[i]
				series.X, series.Y = append(series.X, float64(first.dimension)), append(series.Y, accuracy)
			}
		}
		ran, measured[c] = append(ran, c), mean(bayes)
	}
	order := func(accuracy []float64) string {
		best := slices.SortedStableFunc(slices.Values(ran), func(a, b int) int { return cmp.Compare(accuracy[b], accuracy[a]) })
		return strings.Join(each(best, func(c int) string { return reducers[c].name }), ", ")
	}
	r.Table(table)
	r.Printf("From best to worst, the paper has %s, with Weka's naive Bayes. With facekern's, the order is %s.", order(claimed), order(measured))
	name := "paper2-" + set.slug() + "-" + strings.ToLower(features)
	r.Printf("%s", r.plot(name, plot.Render))
	r.data(name, "reduction,dimension,split,paper,naive_bayes,nearest_neighbour,paper_seconds,reducing_seconds,naive_bayes_seconds", rows)
}

// basisImages draws the directions that were found in the pixels of the first split.
func (r *run) basisImages(set *faces, columns []column) {
	var names []string
	var tiles [][]*mat.Dense
	for c, column := range columns {
		var basis *mat.Dense
		switch model := column.first.(type) {
		case *subspace.Linear:
			basis = model.Basis()
		case *randproj.Projection:
			if c == len(columns)-1 { // they all look alike
				basis = model.Matrix()
			}
		}
		if basis != nil {
			names, tiles = append(names, reducers[c].name), append(tiles, thumbnails(basis))
		}
	}
	r.Printf("The first directions, a row for each of %s:", strings.Join(names, ", "))
	r.Printf("%s", r.picture("paper2-"+set.slug()+"-basis", tiles))
}
