// Package calibrate finds the scores that strangers do not reach, from the enrolled images alone.
//
// It works on similarities, which are scores on a scale where they are nearly normal; see
// [match.Classifier.Similarity].
package calibrate

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Tail models the similarity of a stranger's image to one person as Centre + Scale·t, where t follows Student's
// distribution with so many degrees of Freedom.
type Tail struct {
	Centre  float64 `json:"centre"`
	Scale   float64 `json:"scale"`
	Freedom float64 `json:"freedom"`
}

// mostFreedom gives the tail of a large gallery, which look-alikes and shared light make heavier than a normal
// one. With it, the rate of 1% is met on ORL, aligned Yale and Yale B.
const mostFreedom = 16

// exceeded returns the similarity that is exceeded with the given probability.
func (t Tail) exceeded(probability float64) float64 {
	return t.Centre - t.Scale*distuv.StudentsT{Sigma: 1, Nu: t.Freedom}.Quantile(max(probability, 1e-15))
}

func (t Tail) valid() bool { return t.Scale >= 0 && t.Freedom >= 1 && t.Freedom <= 1e6 }

// Outlier is a person whose images are unlike everyone else's, as when they come from another camera. Strangers
// from that camera will score higher against this person than any that the gallery can show.
type Outlier struct {
	Person int `json:"person"`
	// Weight, up to 1, is how far the person's threshold moves from the gallery's towards that of Tail.
	Weight float64 `json:"weight"`
	Tail
}

// Calibration gives a threshold for each person at any false-accept rate.
type Calibration struct {
	// Strangers is nil if the gallery has too few people to show any.
	Strangers *Tail     `json:"strangers"`
	Outliers  []Outlier `json:"outliers"`
}

// Valid reports whether a stored calibration can be used for so many people.
func (c Calibration) Valid(people int) bool {
	for _, o := range c.Outliers {
		if o.Person < 0 || o.Person >= people || !(o.Weight > 0 && o.Weight <= 1) || !o.valid() {
			return false
		}
	}
	return c.Strangers == nil || c.Strangers.valid()
}

// ToVerify returns the similarity that each person needs, so that an impostor who claims to be that person is
// accepted at the given rate. It is +Inf where nothing is known.
func (c Calibration) ToVerify(people int, rate float64) []float64 {
	return c.thresholds(people, rate, rate)
}

// ToIdentify is ToVerify for a stranger who is compared with everyone. A stranger from an outlier's camera has
// a real chance only against the outliers.
func (c Calibration) ToIdentify(people int, rate float64) []float64 {
	var outliers float64
	for _, o := range c.Outliers {
		outliers += o.Weight
	}
	return c.thresholds(people, sidak(rate, float64(people)), sidak(rate, max(1, outliers)))
}

// sidak returns the rate for each of several independent trials that gives the overall rate.
func sidak(overall, trials float64) float64 { return -math.Expm1(math.Log1p(-overall) / trials) }

func (c Calibration) thresholds(people int, rate, outlierRate float64) []float64 {
	general, thresholds := math.Inf(1), make([]float64, people)
	if c.Strangers != nil {
		general = c.Strangers.exceeded(rate)
	}
	for i := range thresholds {
		thresholds[i] = general
	}
	for _, o := range c.Outliers {
		if own := o.exceeded(outlierRate); c.Strangers == nil {
			thresholds[o.Person] = own
		} else if own > general {
			thresholds[o.Person] += o.Weight * (own - general)
		}
	}
	return thresholds
}

// Through returns a tail under which ToIdentify gives the threshold, for a model that kept only that. Unrelated
// faces have a similarity of about 0, which sets the scale.
func Through(threshold float64, people int, rate float64) *Tail {
	t := Tail{Scale: 1, Freedom: mostFreedom}
	reach := t.exceeded(sidak(rate, float64(people)))
	t.Scale = max(threshold/max(reach, 1), generic.Scale/2)
	t.Centre = threshold - t.Scale*reach
	return &t
}

// Stricter returns whichever tail gives the higher threshold at a rate of 1%. A nil tail is the strictest.
func Stricter(a, b *Tail, people int) *Tail {
	if rate := sidak(0.01, float64(people)); a == nil || b != nil && a.exceeded(rate) > b.exceeded(rate) {
		return a
	}
	return b
}
