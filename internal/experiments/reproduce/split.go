package reproduce

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/kernels"
)

// firstSplit is the number of the split that is not random. The others count from 1, and are their seeds.
const firstSplit = 0

// part is some of a set's images, and who is in each.
type part struct{ images, labels []int }

type split struct {
	train, test part
	// strangers means that the test images show other people, so they join the gallery to find each other.
	strangers bool
}

func (s *split) add(image, person int, tested bool) {
	side := &s.train
	if tested {
		side = &s.test
	}
	side.images, side.labels = append(side.images, image), append(side.labels, person)
}

// split trains on so many images of each person, or on all that a person has, and tests on the rest.
func (f *faces) split(shots, number int) (s split) {
	rng := rand.New(rand.NewPCG(uint64(number), 0))
	for person, own := range f.members {
		own = slices.Clone(own)
		if number != firstSplit {
			rng.Shuffle(len(own), func(i, j int) { own[i], own[j] = own[j], own[i] })
		}
		for i, image := range own {
			s.add(image, person, i >= shots)
		}
	}
	return s
}

// checkSplit refuses a number of training images per person that leaves too few to test on.
func (f *faces) checkSplit(shots int) error {
	tested := 0
	for _, own := range f.members {
		if len(own) > shots {
			tested++
		}
	}
	if tested < folds {
		return fmt.Errorf("%w: this needs %d people with more than %d images each", errTooSmall, folds, shots)
	}
	return nil
}

// accuracy is the percentage of the part's images that the guesses name rightly.
func (p part) accuracy(guesses []int) float64 {
	right := 0
	for i, guess := range guesses {
		if guess == p.labels[i] {
			right++
		}
	}
	return 100 * float64(right) / float64(len(guesses))
}

// nearestLabels names each probe after its nearest row of the gallery.
func nearestLabels(gallery mat.Matrix, labels []int, probes mat.Matrix) ([]int, error) {
	index, err := kernels.NewIndex(gallery, kernels.Euclidean)
	if err != nil {
		return nil, err
	}
	found, err := index.Nearest(probes, 1)
	guesses := make([]int, len(found))
	for i, neighbors := range found {
		guesses[i] = labels[neighbors[0].Index]
	}
	return guesses, err
}
