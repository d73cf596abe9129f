package imageset

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Resampling is a way of resizing. As text it is "bilinear" or "nearest".
type Resampling int

const (
	// Bilinear interpolates, and averages when it shrinks, as Pillow's BILINEAR does.
	Bilinear Resampling = iota
	// Nearest takes source pixel ⌊(i+½)·in/out⌋ along each axis.
	Nearest
)

var resamplingNames = []string{Bilinear: "bilinear", Nearest: "nearest"}

func (r Resampling) validate() error {
	if r != Bilinear && r != Nearest {
		return fmt.Errorf("unknown resampling %d", int(r))
	}
	return nil
}

// String returns the name of r.
func (r Resampling) String() string {
	if err := r.validate(); err != nil {
		return err.Error()
	}
	return resamplingNames[r]
}

// MarshalText implements [encoding.TextMarshaler].
func (r Resampling) MarshalText() ([]byte, error) { return []byte(r.String()), r.validate() }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Resampling) UnmarshalText(text []byte) error {
	i := slices.Index(resamplingNames, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("resampling %q is not %s", text, strings.Join(resamplingNames, " or "))
	}
	*r = Resampling(i)
	return nil
}

// taps are the source pixels, from first on, that make one resized pixel.
type taps struct {
	first   int
	weights []float64
}

// taps returns the filter for each output pixel, when one axis is resized from in pixels to out. Bilinear is a
// normalised triangle filter of radius max(in/out, 1), so that it antialiases when it shrinks.
func (r Resampling) taps(in, out int) []taps {
	plan := make([]taps, out)
	if r == Nearest || in == out {
		one := []float64{1}
		for i := range plan {
			plan[i] = taps{int(int64(2*i+1) * int64(in) / int64(2*out)), one}
		}
		return plan
	}
	scale := float64(in) / float64(out)
	radius := max(scale, 1)
	weights := make([]float64, 0, out*int(2*radius+2))
	for i := range plan {
		centre := (float64(i) + 0.5) * scale
		first, end := max(int(centre-radius+0.5), 0), min(int(centre+radius+0.5), in)
		start, sum := len(weights), 0.0
		for x := first; x < end; x++ {
			weight := radius - math.Abs(float64(x)+0.5-centre)
			weights, sum = append(weights, weight), sum+weight
		}
		plan[i] = taps{first, weights[start:]}
		for k := range plan[i].weights {
			plan[i].weights[k] /= sum
		}
	}
	return plan
}
