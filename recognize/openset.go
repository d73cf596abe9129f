package recognize

import (
	"context"
	"slices"

	"github.com/facekern/facekern/recognize/internal/match"
)

// OpenSet is how a recipe deals with strangers. Each fourth of the people is left out of training in
// turn, and all their images are tested along with the other people's test images.
type OpenSet struct {
	// Strangers and Enrolled count the tested images of each kind.
	Strangers int `json:"strangers"`
	Enrolled  int `json:"enrolled"`
	// OperatingPoint is at the thresholds that training chose.
	OperatingPoint
	// WorstFalseAccept is the highest FalseAccept of the four runs.
	WorstFalseAccept float64 `json:"worst_false_accept"`
	// Curve is what moving those thresholds would give, from strict to lax.
	Curve []OperatingPoint `json:"curve"`
}

// OperatingPoint is the outcome at one threshold.
type OperatingPoint struct {
	// FalseAccept is the fraction of strangers' images that got a name.
	FalseAccept float64 `json:"false_accept"`
	// Named and Misnamed are the fractions of enrolled people's images that got the right name and a wrong one.
	Named    float64 `json:"named"`
	Misnamed float64 `json:"misnamed"`
}

const strangerRuns = 4

// margins are scores less the nearest person's threshold, which makes people and runs comparable.
type margins struct{ strangers, right, wrong []float64 }

// at returns the operating point with every threshold raised by shift. The margins must be sorted.
func (m margins) at(shift float64) OperatingPoint {
	passing := func(sorted []float64) int {
		below, _ := slices.BinarySearch(sorted, shift)
		return len(sorted) - below
	}
	enrolled := len(m.right) + len(m.wrong)
	return OperatingPoint{fraction(passing(m.strangers), len(m.strangers)), fraction(passing(m.right), enrolled), fraction(passing(m.wrong), enrolled)}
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
		matcher, err := e.fit(ctx, known)
		if err != nil {
			return nil, err
		}
		calibration, err := e.calibrate(ctx, known, matcher)
		if err != nil {
			return nil, err
		}
		thresholds := e.thresholds(calibration.IdentifyThresholds(len(numbers), e.falseAccept), e.falseAccept)
		strangers, accepted := 0, 0
		err = e.rank(ctx, matcher, e.gallery.Where(func(row, person int) bool { return !enrolled(row, person) }), 1, func(row int, found []match.Candidate) {
			switch person, margin := e.gallery.Owners[row], found[0].Score-thresholds[found[0].Person]; {
			case person%strangerRuns == run:
				all.strangers = append(all.strangers, margin)
				strangers++
				if margin >= 0 {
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
		result.WorstFalseAccept = max(result.WorstFalseAccept, fraction(accepted, strangers))
		e.tick()
	}

	for _, list := range [][]float64{all.strangers, all.right, all.wrong} {
		slices.Sort(list)
	}
	result.Strangers, result.Enrolled, result.OperatingPoint = len(all.strangers), len(all.right)+len(all.wrong), all.at(0)
	result.Curve = all.curve()
	return &result, nil
}

// curve returns the open-set ROC curve, from one stranger's image accepted to all of them, in steps of about a quarter.
// The margins must be sorted.
func (m margins) curve() (points []OperatingPoint) {
	n := len(m.strangers)
	for accepted := 1; ; accepted = min(accepted+1+accepted/4, n) {
		points = append(points, m.at(m.strangers[n-accepted]))
		if accepted == n {
			return points
		}
	}
}
