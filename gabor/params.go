package gabor

import (
	"cmp"
	"fmt"
	"math"

	"github.com/facekern/facekern/internal/fault"
)

// Border says what lies beyond the edge of an image.
type Border int

const (
	// Zero surrounds the image with black.
	Zero Border = iota
	// Mirror reflects the image about each edge, repeating the edge pixel: cba|abc…xyz|zyx.
	Mirror
)

// Params describes a bank. The zero value is the 40-filter bank of Bouzalmat and others.
type Params struct {
	// Scales and Orientations count the filters, 4,096 at most. The defaults are 5 and 8.
	Scales, Orientations int
	// MaxFrequency is k_max, the finest scale's frequency in radians per pixel. The default is π/2.
	MaxFrequency float64
	// Spacing is the ratio between the frequencies of neighbouring scales. The default is √2.
	Spacing float64
	// Wavelengths, in pixels, lists the scales in place of Scales, MaxFrequency and Spacing.
	Wavelengths []float64
	// Angles, in radians, lists the orientations in place of Orientations.
	Angles []float64
	// Sigma is σ, the standard deviation of the Gaussian envelope in radians of the wave, so it is the same
	// at every scale. The default is π; many papers use 2π. In pixels, the standard deviation is
	//
	//	Sigma/k = Sigma·wavelength/(2π),
	//
	// where k is the scale's frequency. That is the sigma of OpenCV's getGaborKernel, so to match it, set
	// Sigma to 2π·sigma/lambd.
	Sigma float64
	// Aspect is γ, the envelope's width along the wave over its width across it: under 1, the kernel is
	// longer along its stripes. By default the envelope is round, which is the fastest. It is OpenCV's gamma.
	Aspect float64
	// KeepMean leaves out the DC correction exp(−σ²/2), as OpenCV and scikit-image do. The real part of a response
	// then follows the image's brightness a little.
	KeepMean bool
	// Border is Zero by default.
	Border Border
	// Stride keeps every Stride-th row and column of each response, starting with the first, and saves
	// the work of the rest. It is 1 by default, and at most 6.
	Stride int
	// Pool then averages magnitudes over squares of this side, which are cut short at the right and bottom
	// edges. The default is 1, which keeps every pixel.
	Pool int
}

const (
	maxFilters = 4096
	maxStride  = 6 // FFT lengths are multiples of Stride, and package fft has no radix 7
	// Limits on an envelope's standard deviation, in pixels. That of an elliptical one is lower, because its
	// kernel is tabulated in two dimensions.
	minEnvelope, maxEnvelope, maxEllipticalEnvelope = 0.01, 10_000, 250
)

// needsListedKind reports whether p uses a setting that the stored form bankKind lacks.
func (p Params) needsListedKind() bool {
	return p.Wavelengths != nil || p.Angles != nil || p.Aspect != 0 || p.KeepMean
}

// cloned returns a deep copy of p. An empty list becomes nil.
func (p Params) cloned() Params {
	p.Wavelengths, p.Angles = append([]float64(nil), p.Wavelengths...), append([]float64(nil), p.Angles...)
	return p
}

// resolved fills in the defaults and checks the result.
func (p Params) resolved() (Params, error) {
	p = p.cloned()
	p.Scales, p.Orientations = cmp.Or(p.Scales, len(p.Wavelengths), 5), cmp.Or(p.Orientations, len(p.Angles), 8)
	p.Sigma, p.Stride, p.Pool = cmp.Or(p.Sigma, math.Pi), cmp.Or(p.Stride, 1), cmp.Or(p.Pool, 1)
	if p.Wavelengths == nil {
		p.MaxFrequency, p.Spacing = cmp.Or(p.MaxFrequency, math.Pi/2), cmp.Or(p.Spacing, math.Sqrt2)
	}
	if err := p.checkFields(); err != nil {
		return p, err
	}
	if p.Scales > maxFilters/p.Orientations {
		return p, fault.New(fault.ErrTooLarge, "%d Scales of %d Orientations, and the limit is %d filters; use several banks", p.Scales, p.Orientations, maxFilters)
	}
	return p, p.checkEnvelopes()
}

func (p Params) checkFields() error {
	refuse := func(format string, args ...any) error { return fault.New(fault.ErrSetting, format, args...) }
	type setting struct {
		name  string
		value float64
	}
	positive := []setting{
		{"Scales", float64(p.Scales)}, {"Orientations", float64(p.Orientations)}, {"Pool", float64(p.Pool)}, {"Sigma", p.Sigma},
		{"MaxFrequency", cmp.Or(p.MaxFrequency, 1)}, {"Spacing", cmp.Or(p.Spacing, 1)}, {"Aspect", cmp.Or(p.Aspect, 1)},
	}
	for i, wavelength := range p.Wavelengths {
		positive = append(positive, setting{fmt.Sprintf("Wavelengths[%d]", i), wavelength})
	}
	for _, s := range positive {
		if !(s.value > 0 && s.value <= math.MaxInt32) {
			return refuse("%s is %v; it must be positive and below 2³¹", s.name, s.value)
		}
	}
	for i, angle := range p.Angles {
		if !(math.Abs(angle) <= 4*math.Pi) {
			return refuse("Angles[%d] is %v; it must be in radians, from −4π to 4π", i, angle)
		}
	}
	switch {
	case p.Border != Zero && p.Border != Mirror:
		return refuse("Border is %d; it must be Zero or Mirror", p.Border)
	case p.Stride < 1 || p.Stride > maxStride:
		return refuse("Stride is %d; it must be from 1 to %d, and Pool shrinks the result further", p.Stride, maxStride)
	case p.Wavelengths != nil && (p.Scales != len(p.Wavelengths) || p.MaxFrequency != 0 || p.Spacing != 0):
		return refuse("Wavelengths lists the scales, so leave Scales, MaxFrequency and Spacing at zero")
	case p.Angles != nil && p.Orientations != len(p.Angles):
		return refuse("Angles lists the orientations, so leave Orientations at zero")
	}
	return nil
}

func (p Params) checkEnvelopes() error {
	for scale := range p.Scales {
		w, limit := p.wavelet(scale), float64(maxEnvelope)
		cause := fmt.Sprintf("Sigma %.3g, MaxFrequency %.3g and Spacing %.3g give scale %d of the %d Scales", p.Sigma, p.MaxFrequency, p.Spacing, scale, p.Scales)
		if p.Wavelengths != nil {
			cause = fmt.Sprintf("Sigma %.3g gives Wavelengths[%d]", p.Sigma, scale)
		}
		if w.aspect != 1 {
			cause, limit = fmt.Sprintf("with Aspect %.3g, %s", w.aspect, cause), maxEllipticalEnvelope
		}
		for _, width := range []float64{w.width, w.width / w.aspect} {
			if !(width >= minEnvelope && width <= limit) {
				return fault.New(fault.ErrSetting, "%s an envelope of %.3g pixels; it must be from %v to %v", cause, width, minEnvelope, limit)
			}
		}
	}
	return nil
}
