package simd

import "math"

// Dot returns the inner product of x and the start of y.
func Dot[T Float](x, y []T) T { return of[T]().dot(x, y[:len(x)]) }

func dotGo[T Float](x, y []T) T {
	var s0, s1, s2, s3 T
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return s0 + s1 + s2 + s3
}

// Multiply sets dst to the element-wise product of x and y. dst may be x or y.
func Multiply[T Float](dst, x, y []T) { of[T]().multiply(dst[:len(x)], x, y[:len(x)], false) }

// MultiplyAdd adds the element-wise product of x and y to sum.
func MultiplyAdd[T Float](sum, x, y []T) { of[T]().multiply(sum[:len(x)], x, y[:len(x)], true) }

func multiplyGo[T Float](dst, x, y []T, add bool) {
	for i, v := range x {
		if v *= y[i]; add {
			v += dst[i]
		}
		dst[i] = v
	}
}

// Extremes returns min(0, x...) and max(0, x...). Both are NaN if any element is NaN or infinite.
func Extremes[T Float](x []T) (low, high T) { return of[T]().extremes(x) }

// MaxAbs returns the largest absolute value, or NaN unless all are finite.
func MaxAbs[T Float](x []T) float64 {
	low, high := Extremes(x)
	return float64(max(-low, high))
}

// Finite reports whether no element is NaN or infinite.
func Finite[T Float](x []T) bool { return !math.IsNaN(MaxAbs(x)) }

func extremesGo[T Float](x []T) (low, high T) {
	var zeroOrNaN T
	for _, v := range x {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
		zeroOrNaN += v * 0 // NaN unless v is finite
	}
	return low + zeroOrNaN, high + zeroOrNaN
}

// SqDist returns the squared distance between x and the start of y.
func SqDist(x, y []float64) float64 { return active.sqDist(x, y[:len(x)]) }

func sqDistGo(x, y []float64) (sum float64) {
	for i, v := range x {
		d := v - y[i]
		sum += d * d
	}
	return sum
}

// Center sets dst to (src − mean)·scale, computed in float64. A nil mean is zero. dst may be src.
func Center[D, S Float](dst []D, src []S, mean []float64, scale float64) {
	if mean != nil {
		mean = mean[:len(src)]
	}
	if dst = dst[:len(src)]; Size[D]() == 4 {
		of[S]().center32(As[float32](dst), src, mean, scale)
	} else {
		of[S]().center64(As[float64](dst), src, mean, scale)
	}
}

// Scale sets dst to src·scale, converting between precisions. dst may be src.
func Scale[D, S Float](dst []D, src []S, scale float64) { Center(dst, src, nil, scale) }

func centerGo[D, S Float](dst []D, src []S, mean []float64, scale float64) {
	if mean == nil {
		for i, v := range src {
			dst[i] = D(float64(v) * scale)
		}
		return
	}
	for i, v := range src {
		dst[i] = D((float64(v) - mean[i]) * scale)
	}
}

// Accumulate adds weight·x to the start of sum, as BLAS axpy does, in float64.
func Accumulate[T Float](sum []float64, x []T, weight float64) {
	of[T]().accumulate(sum[:len(x)], x, weight)
}

func accumulateGo[T Float](sum []float64, x []T, weight float64) {
	for i, v := range x {
		sum[i] += weight * float64(v)
	}
}

// Moments adds Σ(x − shift) to sums and Σ(x − shift)² to squares, down each of the first len(sums) columns of
// the listed rows of x. It computes in float64.
func Moments[T Float](sums, squares, shift []float64, x []T, stride int, rows []int) {
	for _, i := range rows {
		_ = x[i*stride:][:len(sums)]
	}
	of[T]().moments(sums, squares[:len(sums)], shift[:len(sums)], x, stride, rows)
}

func momentsGo[T Float](sums, squares, shift []float64, x []T, stride int, rows []int) {
	for _, i := range rows {
		for j, v := range x[i*stride:][:len(sums)] {
			d := float64(v) - shift[j]
			sums[j] += d
			squares[j] += d * d
		}
	}
}

// FirstAbove returns the first i at which x·gain + bias is greater than threshold or is NaN, or len(x).
func FirstAbove(x, gains, biases []float32, threshold float32) int {
	return active.firstAbove(x, gains[:len(x)], biases[:len(x)], threshold)
}

func firstAboveGo(x, gains, biases []float32, threshold float32) int {
	gains, biases = gains[:len(x)], biases[:len(x)]
	for i, v := range x {
		if !(v*gains[i]+biases[i] <= threshold) {
			return i
		}
	}
	return len(x)
}

// Tanh sets dst to tanh x and returns Σ log cosh xᵢ. It overwrites work, which holds at least TanhWork elements.
//
// With e = exp(−2|x|), tanh |x| = (1−e)/(1+e) and log cosh x = |x| + log((1+e)/2). Each lane multiplies its
// factors (1+e)/2, so that one logarithm serves many elements.
func Tanh[T Float](dst, x, work []T) (logCosh float64) {
	r := of[T]()
	sums, products := work[:r.lanes], work[r.lanes:2*r.lanes]
	// The factors lie in [½, 1], so a lane's product of 60 cannot underflow.
	for run := 60 * r.lanes; len(x) > 0; {
		n := min(run, len(x))
		r.tanh(dst[:n], x[:n], sums, products)
		product := 1.0
		for i, sum := range sums {
			logCosh += float64(sum)
			product *= float64(products[i])
		}
		logCosh += math.Log(product)
		dst, x = dst[n:], x[n:]
	}
	return logCosh
}

// TanhWork is the length of the work space that Tanh needs.
const TanhWork = 32

func tanhGo[T Float](dst, x, sums, products []T) {
	for i := range sums {
		sums[i], products[i] = 0, 1
	}
	for i, v := range x {
		abs := math.Abs(float64(v))
		e := math.Exp(-2 * abs)
		dst[i] = T(math.Copysign((1-e)/(1+e), float64(v)))
		sums[i%len(sums)] += T(abs)
		products[i%len(sums)] *= T((1 + e) / 2)
	}
}
