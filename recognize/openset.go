package recognize

import (
	"context"
	"errors"
	"slices"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/recognize/internal/gallery"
)

// OpenSet is how a recipe deals with strangers. Each fourth of the people is left out of training in
// turn, and all their images are tested along with the other people's test images.
type OpenSet struct {
	// Strangers and Enrolled count the tested images of each kind.
	Strangers int `json:"strangers"`
	Enrolled  int `json:"enrolled"`
	// OperatingPoint is at the threshold that training chose.
	OperatingPoint
	// WorstFalseAccept is the highest FalseAccept of the four runs.
	WorstFalseAccept float64 `json:"worst_false_accept"`
	// Curve is what moving that threshold would give, from strict to lax.
	Curve []OperatingPoint `json:"curve"`
}

// OperatingPoint is the outcome at one threshold.
type OperatingPoint struct {
	// FalseAccept is the share of strangers' images that got a name.
	FalseAccept float64 `json:"false_accept"`
	// Named and Misnamed are the shares of enrolled people's images that got the right name and a wrong one.
	Named    float64 `json:"named"`
	Misnamed float64 `json:"misnamed"`
}

const strangerRuns = 4

// margins are scores less their run's threshold, which makes the runs comparable.
type margins struct{ strangers, right, wrong []float64 }

func (m margins) at(bar float64) OperatingPoint {
	passing := func(sorted []float64) int {
		below, _ := slices.BinarySearch(sorted, bar)
		return len(sorted) - below
	}
	enrolled := len(m.right) + len(m.wrong)
	return OperatingPoint{share(passing(m.strangers), len(m.strangers)), share(passing(m.right), enrolled), share(passing(m.wrong), enrolled)}
}

func (e evaluation) openSet(ctx context.Context) (*OpenSet, error) {
	if len(e.people) < strangerRuns {
		return nil, nil
	}
	var all margins
	var result OpenSet
	for run := range strangerRuns {
		trains := e.split(run % e.protocol.Splits)
		enrolled := func(row, person int) bool { return trains[row] && person%strangerRuns != run }
		known, numbers := e.gallery.Subset(e.gallery.Where(enrolled))
		matcher, err := e.fit(ctx, known, forOpenSet)
		if errors.Is(err, fault.ErrComponents) || errors.Is(err, fault.ErrClasses) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		bar, strangers, accepted := threshold(matcher, e.falseAccept), 0, 0
		err = e.match(ctx, matcher, e.gallery.Where(func(row, person int) bool { return !enrolled(row, person) }), 1, func(row int, found []gallery.Candidate) {
			switch person, margin := e.gallery.Owners[row], found[0].Score-bar; {
			case person%strangerRuns == run:
				if all.strangers, strangers = append(all.strangers, margin), strangers+1; margin >= 0 {
					accepted++
				}
			case numbers[found[0].Person] == person:
				all.right = append(all.right, margin)
			default:
				all.wrong = append(all.wrong, margin)
			}
		})
		if err != nil {
			return nil, err
		}
		result.WorstFalseAccept = max(result.WorstFalseAccept, share(accepted, strangers))
		e.tick()
	}

	for _, list := range [][]float64{all.strangers, all.right, all.wrong} {
		slices.Sort(list)
	}
	result.Strangers, result.Enrolled, result.OperatingPoint = len(all.strangers), len(all.right)+len(all.wrong), all.at(0)
	for accepted := 1; ; accepted = min(accepted+1+accepted/4, result.Strangers) {
		if result.Curve = append(result.Curve, all.at(all.strangers[result.Strangers-accepted])); accepted == result.Strangers {
			return &result, nil
		}
	}
}
