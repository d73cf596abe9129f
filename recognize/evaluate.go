package recognize

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/match"
)

// Protocol says how [Evaluate] splits each person's images.
type Protocol struct {
	// Train is how many of them to train on. The default is half, rounded up. A person with no more than
	// that is trained on and not tested.
	Train int
	// Splits is how many random splits to run, 1,000 at most. The default is 5.
	Splits int
	// First runs one split, which trains on each person's first images.
	First bool
	// Seed chooses the random splits.
	Seed uint64
}

// Report is what [Evaluate] measured, over all the splits together.
type Report struct {
	Recipe Recipe `json:"recipe"`
	People int    `json:"people"`
	Splits int    `json:"splits"`

	// Accuracy is Correct/Tested on the closed set: how often the nearest person is the right one.
	Accuracy float64 `json:"accuracy"`
	Correct  int     `json:"correct"`
	Tested   int     `json:"tested"`
	// Spread is the standard deviation of the splits' accuracies, and zero for one split.
	Spread float64 `json:"spread"`
	// TopK[k−1] is how often the right person is among the k nearest, for k up to 10.
	TopK []float64 `json:"top_k"`
	// Confusions are the ten commonest mistakes, at most.
	Confusions []Confusion `json:"confusions"`

	// Copies counts the tested images that are identical to a training image, and so inflate Accuracy.
	Copies                int     `json:"copies"`
	AccuracyWithoutCopies float64 `json:"accuracy_without_copies"`

	// OpenSet is nil if there are too few people to leave any out.
	OpenSet *OpenSet `json:"open_set"`

	// Warnings names the images that were left out, which are neither trained on nor tested.
	Warnings []Warning `json:"warnings,omitempty"`
}

// Confusion is how often one person was taken for another.
type Confusion struct {
	Person   string `json:"person"`
	TakenFor string `json:"taken_for"`
	Count    int    `json:"count"`
}

const (
	maxSplits = 1000
	// maxListed is the greatest length of Report.TopK and of Report.Confusions.
	maxListed = 10
)

// Evaluate trains on some images of each person and tests on the rest. It reads each image once.
//
// Errors are those of [Train], ErrClasses for one person, and ErrSetting if the protocol leaves nothing to test.
func Evaluate(ctx context.Context, faces []Face, opts Options, protocol Protocol) (*Report, error) {
	if protocol.Train < 0 || protocol.Splits < 0 || protocol.Splits > maxSplits || protocol.First && protocol.Splits > 1 {
		return nil, fault.New(fault.ErrSetting, "%d training images and %d splits; give up to %d random splits, or the first images", protocol.Train, protocol.Splits, maxSplits)
	}
	if protocol.Splits = cmp.Or(protocol.Splits, 5); protocol.First {
		protocol.Splits = 1
	}
	t, err := newTraining(ctx, faces, opts)
	if err != nil {
		return nil, err
	}
	if len(t.people) == 1 {
		return nil, fault.New(fault.ErrClasses, "every image shows %q, and an evaluation needs at least two people", t.people[0])
	}
	e := evaluation{t, protocol, originals(t.gallery.Rows), opts.Progress.counter("testing", protocol.Splits+strangerRuns)}
	if e.gallery.Rows, err = t.prepare(ctx, t.gallery.Rows); err != nil {
		return nil, err
	}
	report, err := e.closedSet(ctx)
	if err != nil {
		return nil, err
	}
	if report.OpenSet, err = e.openSet(ctx); err != nil {
		return nil, err
	}
	return report, nil
}

// evaluation is one run of Evaluate. Its gallery holds prepared features; see pipeline.prepare.
type evaluation struct {
	training
	protocol  Protocol
	originals []int
	tick      func()
}

// split marks the images to train on.
func (e evaluation) split(number int) []bool {
	rng, trains := rand.New(rand.NewPCG(e.protocol.Seed, uint64(number))), make([]bool, len(e.gallery.Owners))
	for _, rows := range e.gallery.Members {
		if rows = slices.Clone(rows); !e.protocol.First {
			rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		}
		for _, row := range rows[:min(len(rows), cmp.Or(e.protocol.Train, (len(rows)+1)/2))] {
			trains[row] = true
		}
	}
	return trains
}

// rank visits the candidates for the given images, a batch at a time.
func (e evaluation) rank(ctx context.Context, m *match.Matcher, rows []int, top int, visit func(row int, found []match.Candidate)) error {
	for batch := range slices.Chunk(rows, e.batchSize()) {
		points, err := m.Embed(ctx, gallery.Select(e.gallery.Rows, batch))
		if err != nil {
			return err
		}
		found, err := m.Rank(points, top)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for i, row := range batch {
			visit(row, found[i])
		}
	}
	return nil
}

func (e evaluation) closedSet(ctx context.Context) (*Report, error) {
	r := &Report{Recipe: e.recipe, People: len(e.people), Splits: e.protocol.Splits, Warnings: e.warnings, TopK: make([]float64, min(maxListed, len(e.people)))}
	var accuracies []float64
	mistakes, rightCopies := map[[2]int]int{}, 0
	for split := range e.protocol.Splits {
		trains, seen := e.split(split), map[int]bool{}
		train, test := e.gallery.Where(func(row, _ int) bool { return trains[row] }), e.gallery.Where(func(row, _ int) bool { return !trains[row] })
		if test == nil {
			return nil, fault.New(fault.ErrSetting, "no image is left to test, since no one has more than %d", max(1, e.protocol.Train))
		}
		for _, row := range train {
			seen[e.originals[row]] = true
		}
		known, _ := e.gallery.Subset(train)
		matcher, err := e.fitStrict(ctx, known)
		if err != nil {
			return nil, err
		}
		before := r.Correct
		err = e.rank(ctx, matcher, test, len(r.TopK), func(row int, found []match.Candidate) {
			person := e.gallery.Owners[row]
			rank := slices.IndexFunc(found, func(c match.Candidate) bool { return c.Person == person })
			for k := rank; k >= 0 && k < len(r.TopK); k++ {
				r.TopK[k]++
			}
			if rank == 0 {
				r.Correct++
			} else {
				mistakes[[2]int{person, found[0].Person}]++
			}
			if seen[e.originals[row]] {
				r.Copies++
				if rank == 0 {
					rightCopies++
				}
			}
		})
		if err != nil {
			return nil, err
		}
		r.Tested, accuracies = r.Tested+len(test), append(accuracies, fraction(r.Correct-before, len(test)))
		e.tick()
	}

	r.Accuracy, r.AccuracyWithoutCopies = fraction(r.Correct, r.Tested), fraction(r.Correct-rightCopies, r.Tested-r.Copies)
	if len(accuracies) > 1 {
		r.Spread = stat.StdDev(accuracies, nil)
	}
	for k := range r.TopK {
		r.TopK[k] /= float64(r.Tested)
	}
	r.Confusions = e.commonest(mistakes)
	return r, nil
}

func fraction(part, whole int) float64 { return float64(part) / float64(max(1, whole)) }

func (e evaluation) commonest(mistakes map[[2]int]int) []Confusion {
	confusions := []Confusion{}
	for pair, count := range mistakes {
		confusions = append(confusions, Confusion{e.people[pair[0]], e.people[pair[1]], count})
	}
	slices.SortFunc(confusions, func(a, b Confusion) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Person, b.Person), cmp.Compare(a.TakenFor, b.TakenFor))
	})
	return confusions[:min(maxListed, len(confusions))]
}
