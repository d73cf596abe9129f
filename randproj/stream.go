package randproj

import (
	"math"
	"math/bits"
	"sync"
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

// uniform returns a uniform variate in (0, 1].
func (s *stream) uniform() float64 { return float64(s.next()>>11+1) * 0x1p-53 }

// ziggurat covers the density exp(−x²/2), x ≥ 0, with layers of equal area (Marsaglia and Tsang, 2000).
// Layer i is widths[i] wide, and spans heights[i] to heights[i+1]. The lowest stands for the tail too.
type ziggurat struct{ widths, heights [layers + 1]float64 }

const (
	layers     = 256
	tailStart  = 3.6541528853610088
	tailHeight = 0.001260285930498598
	layerArea  = 0.004928673233974658
)

var normalZiggurat = sync.OnceValue(func() *ziggurat {
	z := &ziggurat{}
	z.widths[0], z.widths[1], z.heights[1], z.heights[layers] = layerArea/tailHeight, tailStart, tailHeight, 1
	for i := 2; i < layers; i++ {
		z.heights[i] = z.heights[i-1] + layerArea/z.widths[i-1]
		z.widths[i] = math.Sqrt(-2 * log(z.heights[i]))
	}
	return z
})

// normals fills dst with standard normal variates, by the ziggurat method.
func (s *stream) normals(dst []float32) {
	z := normalZiggurat()
	for i := 0; i < len(dst); {
		r := s.next()
		layer := r % layers
		x := float64(int32(r>>32)) * 0x1p-31 * z.widths[layer]
		if math.Abs(x) >= z.widths[layer+1] {
			if layer == 0 {
				x = math.Copysign(s.tail(), x)
			} else if y := z.heights[layer] + float64(s.uniform()*(z.heights[layer+1]-z.heights[layer])); -2*log(y) < x*x {
				continue
			}
		}
		dst[i] = float32(x)
		i++
	}
}

// tail draws from the normal distribution beyond tailStart, by Marsaglia's rejection method.
func (s *stream) tail() float64 {
	for {
		if x := -log(s.uniform()) / tailStart; -2*log(s.uniform()) > x*x {
			return tailStart + x
		}
	}
}

// log is the natural logarithm of a positive normal number, to ten digits. math.Log differs in its last
// bit between processors. With x = m·2ᵉ and m in [√½, √2), it sums the series of log m = 2·atanh((m−1)/(m+1)).
func log(x float64) float64 {
	const sqrtHalf = 0x3fe6a09e667f3bcd
	exponent := int64(math.Float64bits(x)-sqrtHalf) >> 52
	m := math.Float64frombits(math.Float64bits(x) - uint64(exponent)<<52)
	z := (m - 1) / (m + 1)
	square, sum := z*z, 2.0/11
	for _, c := range [...]float64{2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2} {
		sum = float64(sum*square) + c
	}
	return float64(sum*z) + float64(float64(exponent)*math.Ln2)
}
