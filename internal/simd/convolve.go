package simd

import "math"

// These convolve with filters whose real part is even and whose imaginary part is odd, as a Gabor filter's is. The
// samples at x−t and x+t are then added or subtracted first, which halves the multiplications. A filter's taps run from
// t = 0, whose tap is halved because the middle sample is added to itself.

// RowFilters is how many filters ConvolveRows applies: an even one, and then four pairs of an even and an odd one.
const RowFilters = 9

// ConvolveRows convolves the rows of src with each filter, for the first cols ≤ Panel columns rounded up to
// Signals. taps has RowFilters values for each t, and a row of src starts with the samples that the filters reach
// before its first column. Filter i's results start at dst[i·planeStride], in rows of Panel values.
func ConvolveRows(dst []float32, planeStride int, src []float32, stride, rows, cols int, taps []float32) {
	panel, reach := active.f32.panel, len(taps)/RowFilters-1
	cols = min(panel, (cols+Signals-1)/Signals*Signals)
	active.convolveRows(dst[:(RowFilters-1)*planeStride+rows*panel], planeStride, src[:(rows-1)*stride+cols+2*reach], stride, rows, cols, reach, taps[:(reach+1)*RowFilters])
}

func convolveRowsGo(dst []float32, planeStride int, src []float32, stride, rows, cols, reach int, taps []float32) {
	for y := range rows {
		for x := range cols {
			var envelope, re0, im0, re1, im1, re2, im2, re3, im3 float32
			for t, middle := 0, y*stride+x+reach; t <= reach; t++ {
				w, sum, difference := (*[RowFilters]float32)(taps[t*RowFilters:]), src[middle-t]+src[middle+t], src[middle-t]-src[middle+t]
				envelope += w[0] * sum
				re0, re1, re2, re3 = re0+w[1]*sum, re1+w[3]*sum, re2+w[5]*sum, re3+w[7]*sum
				im0, im1, im2, im3 = im0+w[2]*difference, im1+w[4]*difference, im2+w[6]*difference, im3+w[8]*difference
			}
			for i, v := range [RowFilters]float32{envelope, re0, im0, re1, im1, re2, im2, re3, im3} {
				dst[i*planeStride+y*goPanel+x] = v
			}
		}
	}
}

// ConvolveColumns convolves re + i·im down its columns with a filter, adds the real bias, and writes scale times the
// magnitudes to the rows×cols matrix dst. It does the same with the filter's conjugate for mirrored, unless that is nil.
//
// taps has a real and an imaginary part for each t. re, im and bias have rows of Panel values, and the first two start
// with the rows that the filter reaches above the first. A nil im is zero.
func ConvolveColumns(dst, mirrored []float32, stride, rows, cols int, re, im, bias, taps []float32, scale float32) {
	panel, reach := active.f32.panel, len(taps)/2-1
	if cols < 1 || cols > panel || reach < 0 {
		panic("simd: no taps, or columns that do not fit a panel")
	}
	if mirrored != nil {
		mirrored = mirrored[:(rows-1)*stride+cols]
	}
	if re = re[:(rows+2*reach)*panel]; im != nil {
		im = im[:len(re)]
	}
	active.convolveColumns(dst[:(rows-1)*stride+cols], mirrored, stride, rows, cols, re, im, bias[:rows*panel], taps[:2*reach+2], scale)
}

func convolveColumnsGo(dst, mirrored []float32, stride, rows, cols int, re, im, bias, taps []float32, scale float32) {
	reach, hasIm := len(taps)/2-1, float32(1)
	if im == nil {
		im, hasIm = re, 0
	}
	magnitude := func(x, y float32) float32 { return scale * float32(math.Sqrt(float64(x*x+y*y))) }
	for y := range rows {
		for x := range cols {
			var reEven, reOdd, imEven, imOdd float32
			for t, above, below := 0, (y+reach)*goPanel+x, (y+reach)*goPanel+x; t <= reach; t, above, below = t+1, above-goPanel, below+goPanel {
				even, odd := taps[2*t], taps[2*t+1]
				reEven, reOdd = reEven+even*(re[above]+re[below]), reOdd+odd*(re[above]-re[below])
				imEven, imOdd = imEven+even*(im[above]+im[below]), imOdd+odd*(im[above]-im[below])
			}
			reEven, imEven, imOdd = reEven+bias[y*goPanel+x], hasIm*imEven, hasIm*imOdd
			if dst[y*stride+x] = magnitude(reEven-imOdd, imEven+reOdd); mirrored != nil {
				mirrored[y*stride+x] = magnitude(reEven+imOdd, imEven-reOdd)
			}
		}
	}
}
