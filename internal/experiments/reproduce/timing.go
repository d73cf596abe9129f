package reproduce

import (
	"fmt"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/experiments/pairing"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

// timedRounds is the number of runs in each median of table 5.
const timedRounds = 31

// stopwatch returns a function that gives the seconds since it was made or last called.
func stopwatch() func() float64 {
	last := time.Now()
	return func() float64 {
		start := last
		last = time.Now()
		return last.Sub(start).Seconds()
	}
}

// timings is one method's times in seconds, and its last model.
type timings struct {
	model             *subspace.Bilinear
	training, testing []float64
}

func (t *timings) run(method subspace.TwoSided, train *kernels.Stack, labels []int, test *kernels.Stack) (err error) {
	lap := stopwatch()
	if t.model, err = method.Fit(train, labels); err != nil {
		return err
	}
	gallery, err := t.model.Transform(train)
	if err != nil {
		return err
	}
	t.training = append(t.training, lap())
	probes, err := t.model.Transform(test)
	if err != nil {
		return err
	}
	_, err = nearestLabels(gallery, labels, probes)
	t.testing = append(t.testing, lap())
	return err
}

// runningTime redraws table 5 of paper 1, and shows the basis images of the models that it fits.
func (r *run) runningTime(set *faces, byMethod []trials) error {
	s, images := set.split(set.usualShots, firstSplit), set.images(set.frame)
	train, test := images.Select(s.train.images), images.Select(s.test.images)
	runs := make([]timings, len(pairing.All))
	// The methods are interleaved, so that other load on the machine slows them all alike.
	if err := r.stage(set.name+": running time", timedRounds*len(runs), 1, func(i int) error {
		m := i % len(runs)
		top := byMethod[m][firstSplit].bestOnTest()
		return runs[m].run(pairing.All[m].Keeping(top.d, top.r), train, s.train.labels, test)
	}); err != nil {
		return err
	}
	table := [][]string{{"Method", "d×r", "Paper's training, s", "Training, ms", "Paper's testing, s", "Testing, ms"}}
	var rows [][]any
	var tiles [][]*mat.Dense
	for m, method := range pairing.All {
		claim, training, testing := set.claim(m), median(runs[m].training), median(runs[m].testing)
		d, cols := runs[m].model.Shape()
		table = append(table, []string{method.String(), fmt.Sprintf("%d×%d", d, cols),
			formatCell("%.2f", claim.trainSeconds), formatCell("%.2f", 1e3*training), formatCell("%.2f", claim.testSeconds), formatCell("%.2f", 1e3*testing)})
		rows = append(rows, []any{method.Name(), d, cols, claim.trainSeconds, training, claim.testSeconds, testing})
		tiles = append(tiles, outerProducts(runs[m].model))
	}
	r.Printf("#### Running time")
	r.Printf("**Claim:** (2D)²LPP takes far longer to train than the others, and testing times are alike. These are medians of %d runs "+
		"on the first split, at each method's best dimensions, for %d training and %d test images.", timedRounds, len(s.train.images), len(s.test.images))
	r.Table(table)
	r.data("paper1-"+set.slug()+"-time", "method,d,r,paper_training_seconds,training_seconds,paper_testing_seconds,testing_seconds", rows)
	r.Printf("The first basis images aᵢbⱼᵀ of those models, a row for each method:")
	r.Printf("%s", r.picture("paper1-"+set.slug()+"-basis", tiles))
	return nil
}
