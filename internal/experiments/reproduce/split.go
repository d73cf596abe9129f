package reproduce

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/kernels"
)

// firstSplit numbers the split that trains on each person's first images. The random splits count from 1,
// and use their numbers as seeds.
const firstSplit = 0

// part is the indices of some of a set's images, and their labels.
type part struct{ images, labels []int }

type split struct {
	train, test part
	// heldOutPeople means that no test person is in the training set. The test images then join the
	// gallery, and each is classified leave-one-out.
	heldOutPeople bool
}

func (s *split) add(image, person int, tested bool) {
	side := &s.train
	if tested {
		side = &s.test
	}
	side.images, side.labels = append(side.images, image), append(side.labels, person)
}

// split trains on shots images of each person, or on all if there are fewer, and tests on the rest.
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

// accuracy is the percentage of the predicted labels that are correct.
func (p part) accuracy(predicted []int) float64 {
	correct := 0
	for i, label := range predicted {
		if label == p.labels[i] {
			correct++
		}
	}
	return 100 * float64(correct) / float64(len(predicted))
}

// nearestLabels returns the label of the nearest row of the gallery to each probe.
func nearestLabels(gallery mat.Matrix, labels []int, probes mat.Matrix) ([]int, error) {
	index, err := kernels.NewIndex(gallery, kernels.Euclidean)
	if err != nil {
		return nil, err
	}
	found, err := index.Nearest(probes, 1)
	predicted := make([]int, len(found))
	for i, neighbors := range found {
		predicted[i] = labels[neighbors[0].Index]
	}
	return predicted, err
}
