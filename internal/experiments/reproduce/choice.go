package reproduce

import (
	"math"
	"slices"

	"github.com/facekern/facekern/internal/experiments/pairing"
	"github.com/facekern/facekern/kernels"
)

// outcome is the nearest neighbour's accuracy on the test images, with features of d×r.
type outcome struct {
	d, r int
	test float64
	// validated counts the training images that cross-validation named rightly.
	validated int
}

// sweep is the outcomes of one method on one split.
type sweep []outcome

// bestOnTest is the paper's choice of dimensions, which has seen the answers.
func (s sweep) bestOnTest() outcome { return s.best(func(o outcome) float64 { return o.test }) }

// honest is a choice of dimensions that has seen no test image. It comes after validate.
func (s sweep) honest() outcome {
	return s.best(func(o outcome) float64 { return float64(o.validated) })
}

// best settles ties in favour of fewer features.
func (s sweep) best(score func(outcome) float64) outcome {
	top := s[0]
	for _, o := range s {
		if score(o) > score(top) || score(o) == score(top) && o.d*o.r < top.d*top.r {
			top = o
		}
	}
	return top
}

// square is the accuracy at d×d, or NaN if the data has too few directions.
func (s sweep) square(d int) float64 {
	if i := slices.IndexFunc(s, func(o outcome) bool { return o.d == d && o.r == d }); i >= 0 {
		return s[i].test
	}
	return math.NaN()
}

const folds = 3

// validate cross-validates on the training images. It holds out whole people, since a person with two
// images has none to spare. Scoring the fitted images themselves would not do: at d = 1, B can learn them by heart.
func (s sweep) validate(method pairing.Method, images *kernels.Stack, train part, limit int) error {
	right := map[[2]int]int{}
	for fold := range folds {
		inner := split{strangers: true}
		for i, person := range train.labels {
			inner.add(train.images[i], person, person%folds == fold)
		}
		outcomes, err := sweepDimensions(method, images, inner, limit)
		if err != nil {
			return err
		}
		for _, o := range outcomes {
			right[[2]int{o.d, o.r}] += int(math.Round(o.test / 100 * float64(len(inner.test.images))))
		}
	}
	for i, o := range s {
		s[i].validated = right[[2]int{o.d, o.r}]
	}
	return nil
}
