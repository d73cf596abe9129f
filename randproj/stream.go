package randproj

import (
	"math"
	"math/bits"
)

// stream is SplitMix64. Everything in this file defines what a seed means, so none of it may change.
// It uses only operations that IEEE 754 fixes to the bit, with conversions that forbid fusing them.
type stream uint64

// stream returns the numbers for one row of R.
func (s spec) stream(row int) stream {
	r := stream(s.Seed)
	r = stream(r.next() + uint64(s.Kind)<<56 + uint64(row))
	return stream(r.next())
}

func (s *stream) next() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// digit takes the next digit in the given base from a binary fraction.
func digit(fraction *uint64, base uint64) (d uint64) {
	d, *fraction = bits.Mul64(*fraction, base)
	return d
}

// normals returns two independent normal numbers, by Marsaglia's polar method.
func (s *stream) normals() (x, y float64) {
	for {
		r := s.next()
		x, y = float64(int32(r))*0x1p-31, float64(int32(r>>32))*0x1p-31
		if square := float64(x*x) + float64(y*y); square > 0 && square < 1 {
			scale := math.Sqrt(-2 * log(square) / square)
			return x * scale, y * scale
		}
	}
}

// log is the natural logarithm of a positive normal number, to ten digits. math.Log differs in its last
// bit between processors.
func log(x float64) float64 {
	const root = 0x3fe6a09e667f3bcd // √½
	exponent := int64(math.Float64bits(x)-root) >> 52
	m := math.Float64frombits(math.Float64bits(x) - uint64(exponent)<<52)
	z := (m - 1) / (m + 1)
	square, sum := z*z, 2.0/11
	for _, c := range [...]float64{2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2} {
		sum = float64(sum*square) + c
	}
	return float64(sum*z) + float64(float64(exponent)*math.Ln2)
}
