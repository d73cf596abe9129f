package recognize_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize"
	"github.com/facekern/facekern/recognize/imageset"
)

func TestPitfallStrangersGetNoName(t *testing.T) {
	testkit.Long(t)
	strangers, mean := generated(100, 160, 0), 0.0
	for _, people := range []int{1, 2, 3, 5, 8, 25} {
		for _, shots := range [][]int{{0}, {0, 1}, {0, 1, 2, 3}} {
			known := generated(0, people, shots...)
			model := train(t, known, recognize.Recipe{})
			named := measure(t, model, strangers).named
			mean += named / 18
			assert.LessOrEqual(t, named, 0.05, "%d people, %d shots", people, len(shots)) // 1% gives 3 of 60 in one gallery of 45
			assert.Equal(t, 1.0, measure(t, model, known).right, "%d people, %d shots", people, len(shots))
		}
	}
	assert.LessOrEqual(t, mean, 0.01)
}

func dimmed(faces []recognize.Face) (dim []recognize.Face) {
	for _, face := range faces {
		image := *testkit.Must(face.Open())
		image.Pix = slices.Clone(image.Pix)
		for i := range image.Pix {
			image.Pix[i] = float32(int(image.Pix[i] / 5))
		}
		dim = append(dim, recognize.InMemory("dim "+face.Person, &image))
	}
	return dim
}

func TestPitfallStrangersFromANewcomersCameraGetNoName(t *testing.T) {
	const newcomers = 3
	sets := map[string][]recognize.Face{"dim orl": dimmed(realSet(t, "orl")[250:])}
	for _, name := range []string{"orl", "yale-aligned", "yaleb", "yale"} {
		sets[name] = realSet(t, name)
	}
	for _, home := range []string{"orl", "yale-aligned", "yaleb"} {
		known, _, _ := splitOpenSet(sets[home], 0, 20, 3)
		model := train(t, known, recognize.Recipe{})
		for name, set := range sets {
			if name == home {
				continue
			}
			var right, named float64
			for person := range newcomers {
				enrolled, own, strangers := splitOpenSet(set, person, person+1, 5)
				grown := enroll(t, model, enrolled)
				right, named = right+measure(t, grown, own).right/newcomers, named+measure(t, grown, strangers[:100]).named/newcomers
			}
			assert.LessOrEqual(t, named, 0.03, "%s in %s", name, home)
			assert.GreaterOrEqual(t, right, 0.5, "%s in %s", name, home)
		}
	}
}

func TestOneOrTwoPeopleAreNamed(t *testing.T) {
	const galleries = 8
	for people := 1; people <= 2; people++ {
		var right, named float64
		for first := 0; first < 5*galleries; first += 5 {
			enrolled, own, strangers := splitOpenSet(realSet(t, "orl"), first, first+people, 5)
			model := train(t, enrolled, recognize.Recipe{})
			right, named = right+measure(t, model, own).right/galleries, named+measure(t, model, strangers[:150]).named/galleries
		}
		assert.GreaterOrEqual(t, right, 0.86, people)
		assert.LessOrEqual(t, named, 0.01, people)
	}
}

func TestEnrollingRefitsAPapersRecipe(t *testing.T) {
	known, _, strangers := splitOpenSet(realSet(t, "orl"), 0, 30, 5)
	model := enroll(t, train(t, known[:30], recognize.Recipe{Method: "lda"}), known[30:])
	assert.LessOrEqual(t, measure(t, model, strangers).named, 0.02)
}

func TestPitfallOnePersonUnderTwoNames(t *testing.T) {
	testkit.Long(t)
	// Generated faces differ in few ways, so that one more of them moves the gallery's common direction.
	for set, tolerance := range map[string]float64{"generated": 0.16, "orl": 0.025} {
		t.Run(set, func(t *testing.T) {
			faces := generated(0, 10, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9)
			if set != "generated" {
				faces = realSet(t, set)
			}
			known, own, _ := splitOpenSet(faces, 0, 10, 5)
			model, first, second, others := train(t, known, recognize.Recipe{}), known[0].Person, known[5].Person, own[5:]
			assert.Empty(t, model.Warnings())
			before := measure(t, model, others).right
			require.Greater(t, before, 0.8)

			for _, again := range [][]recognize.Face{own[:5], known[:5]} {
				twice := enroll(t, model, renamed("twin", again...))
				assert.Contains(t, twice.Warnings(), recognize.Warning{Kind: recognize.LookAlike, People: []string{first, "twin"}})
				assert.InDelta(t, before, measure(t, twice, others).right, tolerance)
			}

			misfiled := enroll(t, model, renamed(second, known[0]))
			assert.Contains(t, misfiled.Warnings(), recognize.Warning{Kind: recognize.Duplicate, People: []string{second, first}, Files: []string{"image 0"}})
			assert.InDelta(t, measure(t, model, own[10:]).right, measure(t, misfiled, own[10:]).right, tolerance)
		})
	}
}

func TestPitfallBlankFramesChangeNothing(t *testing.T) {
	rng := testkit.Rand(1)
	frame := func(person, path string, shade, noise float64) recognize.Face {
		image := &imageset.Image{Rows: 112, Cols: 92}
		for range 112 * 92 {
			image.Pix = append(image.Pix, float32(shade+noise*rng.NormFloat64()))
		}
		face := recognize.InMemory(person, image)
		face.Path = path
		return face
	}
	known := generated(0, 3, 0, 1, 2)
	blanks := []recognize.Face{frame("nobody", "white.png", 255, 0), frame("nobody", "grey.png", 128, 0), frame("person 1", "dark.png", 8, 2)}
	for _, recipe := range []recognize.Recipe{{}, {Method: "pca"}} {
		clean, model := train(t, known, recipe), train(t, slices.Concat(blanks[:2], known, blanks[2:]), recipe)
		assert.True(t, bytes.Equal(testkit.Must(clean.MarshalBinary()), testkit.Must(model.MarshalBinary())))
		require.Len(t, model.Warnings(), len(blanks))
		for i, w := range model.Warnings() {
			assert.Equal(t, blanks[i].Path+" is blank, and was left out of "+blanks[i].Person, w.String())
		}
		_, err := clean.Enroll(t.Context(), blanks, nil)
		assert.ErrorIs(t, err, kernels.ErrEmpty)
		assert.ErrorContains(t, err, "dark.png")
	}
}

// gaussianPeople returns vectors whose people and shots are normal, so that any number of strangers can be drawn.
func gaussianPeople(first, end, shots int) (faces []recognize.Face) {
	for person := first; person < end; person++ {
		rng, mean := rand.New(rand.NewPCG(2, uint64(person))), make([]float64, 64)
		for j := range mean {
			mean[j] = 0.5 + rng.NormFloat64()
		}
		for range shots {
			face := recognize.Face{Person: fmt.Sprint(person)}
			for _, m := range mean {
				face.Vector = append(face.Vector, float32(m+0.4*rng.NormFloat64()))
			}
			faces = append(faces, face)
		}
	}
	return faces
}

func TestTheRateIsHonouredForAnyGallerySize(t *testing.T) {
	testkit.Long(t)
	strangers, rates := gaussianPeople(1000, 1300, 1), []float64{0.001, 0.01, 0.2, 1}
	for people, galleries := range map[int]int{1: 12, 2: 12, 4: 24, 10: 12, 60: 6, 400: 2} {
		named, verified := make([]float64, len(rates)), make([]float64, len(rates))
		for first := 0; first < people*galleries; first += people {
			trained, last := train(t, gaussianPeople(first, first+people, 4), recognize.Recipe{}), math.Inf(1)
			for i, rate := range rates {
				model := testkit.Must(trained.WithFalseAccept(rate))
				assert.Less(t, model.Threshold(), last)
				last = model.Threshold()
				named[i] += measure(t, model, strangers).named / float64(galleries)
				for verdict, err := range model.VerifyAll(t.Context(), fmt.Sprint(first), strangers) {
					if require.NoError(t, err); verdict.Match {
						verified[i] += 1 / float64(galleries*len(strangers))
					}
				}
			}
		}
		for i, rate := range rates {
			assert.LessOrEqual(t, max(named[i], verified[i]), 1.5*rate+0.002, "%d people at %v", people, rate)
		}
		assert.InDelta(t, 1, named[3], 1e-9)
		if people == 10 {
			assert.Greater(t, min(named[2], verified[2]), rates[2]/3, "a lax rate is not needlessly strict")
		}
	}
}

func TestWithFalseAcceptEqualsTrainingAtThatRate(t *testing.T) {
	faces := generated(0, 12, 0, 1, 2)
	later := testkit.Must(reloaded(train(t, faces, recognize.Recipe{})).WithFalseAccept(0.2))
	assert.Equal(t, testkit.Must(recognize.Train(t.Context(), faces, recognize.Options{FalseAccept: 0.2})).Thresholds(), reloaded(later).Thresholds())
	for _, rate := range []float64{0, -1, 2, math.NaN()} {
		assert.ErrorIs(t, testkit.Err(later.WithFalseAccept(rate)), kernels.ErrSetting)
	}
}
