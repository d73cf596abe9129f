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
	// validated counts the training images that cross-validation classified correctly.
	validated int
}

// sweep is the outcomes of one method on one split.
type sweep []outcome

// bestOnTest picks the dimensions by test accuracy, as the paper does. That biases the accuracy upwards.
func (s sweep) bestOnTest() outcome { return s.best(func(o outcome) float64 { return o.test }) }

// honest picks the dimensions by cross-validation on the training images. Call validate first.
func (s sweep) honest() outcome {
	return s.best(func(o outcome) float64 { return float64(o.validated) })
}

// best returns the outcome with the highest score, and breaks ties in favour of fewer features.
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

// validate sets each outcome's validated count, by grouped k-fold cross-validation on the training images.
// It holds out whole people, since a person with two images has none to spare. Accuracy on the fitted
// images would be no guide: at d = 1, B can overfit them completely.
func (s sweep) validate(method pairing.Method, images *kernels.Stack, train part, limit int) error {
	correct := map[[2]int]int{}
	for fold := range folds {
		inner := split{heldOutPeople: true}
		for i, person := range train.labels {
			inner.add(train.images[i], person, person%folds == fold)
		}
		outcomes, err := sweepDimensions(method, images, inner, limit)
		if err != nil {
			return err
		}
		for _, o := range outcomes {
			correct[[2]int{o.d, o.r}] += int(math.Round(o.test / 100 * float64(len(inner.test.images))))
		}
	}
	for i, o := range s {
		s[i].validated = correct[[2]int{o.d, o.r}]
	}
	return nil
}
