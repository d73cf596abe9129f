// Package calibrate sets the thresholds that give a false-accept rate, from the enrolled images alone.
//
// It leaves people out of the fit by cross-validation, and fits a Student's t distribution to their scores as strangers.
// A threshold is an upper quantile of that distribution. People who are unlike the rest get a distribution of their own.
//
// It works on similarities, which are scores on a scale where they are nearly normal; see
// [match.Classifier.Similarity].
package calibrate

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Tail models the similarity of a stranger's image to one person as Centre + Scale·t, where t follows Student's
// t distribution with Freedom degrees of freedom.
type Tail struct {
	Centre  float64 `json:"centre"`
	Scale   float64 `json:"scale"`
	Freedom float64 `json:"freedom"`
}

// maxFreedom caps the degrees of freedom, since look-alikes and shared light make even a large gallery's tail heavier
// than a normal one. With it, the rate of 1% is met on ORL, aligned Yale and Yale B.
const maxFreedom = 16

// upperQuantile returns the similarity that is exceeded with the given probability.
func (t Tail) upperQuantile(probability float64) float64 {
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

// Valid reports whether a stored calibration can be used for the given number of people.
func (c Calibration) Valid(people int) bool {
	for _, o := range c.Outliers {
		if o.Person < 0 || o.Person >= people || !(o.Weight > 0 && o.Weight <= 1) || !o.valid() {
			return false
		}
	}
	return c.Strangers == nil || c.Strangers.valid()
}

// VerifyThresholds returns the similarity that each person needs, so that an impostor who claims to be that person is
// accepted at the given rate. It is +Inf where nothing is known.
func (c Calibration) VerifyThresholds(people int, rate float64) []float64 {
	return c.thresholds(people, rate, rate)
}

// IdentifyThresholds is VerifyThresholds for a stranger who is compared with everyone. A stranger from an outlier's camera has
// a real chance only against the outliers.
func (c Calibration) IdentifyThresholds(people int, rate float64) []float64 {
	var outliers float64
	for _, o := range c.Outliers {
		outliers += o.Weight
	}
	return c.thresholds(people, sidak(rate, float64(people)), sidak(rate, max(1, outliers)))
}

// sidak is the Šidák correction, 1 − (1 − overall)^(1/trials): the rate for each of several independent trials that
// gives the overall rate.
func sidak(overall, trials float64) float64 { return -math.Expm1(math.Log1p(-overall) / trials) }

func (c Calibration) thresholds(people int, rate, outlierRate float64) []float64 {
	general, thresholds := math.Inf(1), make([]float64, people)
	if c.Strangers != nil {
		general = c.Strangers.upperQuantile(rate)
	}
	for i := range thresholds {
		thresholds[i] = general
	}
	for _, o := range c.Outliers {
		if own := o.upperQuantile(outlierRate); c.Strangers == nil {
			thresholds[o.Person] = own
		} else if own > general {
			thresholds[o.Person] += o.Weight * (own - general)
		}
	}
	return thresholds
}

// TailForThreshold returns a tail under which IdentifyThresholds gives the threshold, for a model that stored only
// that. Unrelated faces have a similarity of about 0, which sets the scale.
func TailForThreshold(threshold float64, people int, rate float64) *Tail {
	t := Tail{Scale: 1, Freedom: maxFreedom}
	quantile := t.upperQuantile(sidak(rate, float64(people)))
	t.Scale = max(threshold/max(quantile, 1), generic.Scale/2)
	t.Centre = threshold - t.Scale*quantile
	return &t
}

// Stricter returns whichever tail gives the higher threshold at a rate of 1%. A nil tail is the strictest.
func Stricter(a, b *Tail, people int) *Tail {
	rate := sidak(0.01, float64(people))
	if a == nil || b != nil && a.upperQuantile(rate) > b.upperQuantile(rate) {
		return a
	}
	return b
}
