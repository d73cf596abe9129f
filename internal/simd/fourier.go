package simd

import "math"

// Signals is how many signals the Fourier routines process side by side. A plane holds the real or
// the imaginary parts of them all, with point p of signal s at p·Signals + s.
const Signals = 16

// Butterflies is one pass of a Stockham transform of radix 2 to 5. For each group g, the radix runs
// at (g + j·groups)·run in the source become those at (g·radix + j)·run in the destination, output j
// times the group's (j−1)-th twiddle. Twiddles are pairs of cosine and sine, and Signals divides run.
func Butterflies(radix int, dstRe, dstIm, re, im, twiddles []float32, groups, run int) {
	if run%Signals != 0 {
		panic("simd: run is not whole points")
	}
	pass, n := [...]butterflies{2: active.radix2, active.radix3, active.radix4, active.radix5}[radix], radix*groups*run
	pass(dstRe[:n], dstIm[:n], re[:n], im[:n], twiddles[:2*(radix-1)*groups], groups, run)
}

type point = [Signals]float32

// eachPoint gives the butterfly the inputs, outputs and twiddles of each point of a pass.
func eachPoint(radix int, dstRe, dstIm, re, im, twiddles []float32, groups, run int) {
	var w wings
	for g := range groups {
		copy(w.twiddles[2:2*radix], twiddles[2*(radix-1)*g:])
		for q := 0; q < run; q += Signals {
			for j := range radix {
				from, to := (g+j*groups)*run+q, (g*radix+j)*run+q
				w.re[j], w.im[j] = (*point)(re[from:]), (*point)(im[from:])
				w.dstRe[j], w.dstIm[j] = (*point)(dstRe[to:]), (*point)(dstIm[to:])
			}
			switch radix { // a call through a function value would move w to the heap
			case 2:
				w.radix2()
			case 3:
				w.radix3()
			case 4:
				w.radix4()
			case 5:
				w.radix5()
			}
		}
	}
}

type wings struct {
	re, im, dstRe, dstIm [5]*point
	twiddles             [10]float32
}

// sumAndDifference combines inputs i and j of signal s.
func (w *wings) sumAndDifference(i, j, s int) (sumRe, sumIm, diffRe, diffIm float32) {
	a, b, c, d := w.re[i][s], w.im[i][s], w.re[j][s], w.im[j][s]
	return a + c, b + d, a - c, b - d
}

func (w *wings) put(j, s int, re, im float32) {
	cos, sin := w.twiddles[2*j], w.twiddles[2*j+1]
	w.dstRe[j][s], w.dstIm[j][s] = re*cos-im*sin, re*sin+im*cos
}

func radix2Go(dstRe, dstIm, re, im, twiddles []float32, groups, run int) {
	eachPoint(2, dstRe, dstIm, re, im, twiddles, groups, run)
}

func (w *wings) radix2() {
	for s := range Signals {
		sumRe, sumIm, diffRe, diffIm := w.sumAndDifference(0, 1, s)
		w.dstRe[0][s], w.dstIm[0][s] = sumRe, sumIm
		w.put(1, s, diffRe, diffIm)
	}
}

func radix3Go(dstRe, dstIm, re, im, twiddles []float32, groups, run int) {
	eachPoint(3, dstRe, dstIm, re, im, twiddles, groups, run)
}

func (w *wings) radix3() {
	const sin = 0.8660254037844386 // of a third of a turn
	for s := range Signals {
		x, y := w.re[0][s], w.im[0][s]
		sumRe, sumIm, diffRe, diffIm := w.sumAndDifference(1, 2, s)
		w.dstRe[0][s], w.dstIm[0][s] = x+sumRe, y+sumIm
		x, y = x-0.5*sumRe, y-0.5*sumIm
		w.put(1, s, x+sin*diffIm, y-sin*diffRe)
		w.put(2, s, x-sin*diffIm, y+sin*diffRe)
	}
}

func radix4Go(dstRe, dstIm, re, im, twiddles []float32, groups, run int) {
	eachPoint(4, dstRe, dstIm, re, im, twiddles, groups, run)
}

func (w *wings) radix4() {
	for s := range Signals {
		aRe, aIm, bRe, bIm := w.sumAndDifference(0, 2, s)
		cRe, cIm, dRe, dIm := w.sumAndDifference(1, 3, s)
		w.dstRe[0][s], w.dstIm[0][s] = aRe+cRe, aIm+cIm
		w.put(1, s, bRe+dIm, bIm-dRe)
		w.put(2, s, aRe-cRe, aIm-cIm)
		w.put(3, s, bRe-dIm, bIm+dRe)
	}
}

func radix5Go(dstRe, dstIm, re, im, twiddles []float32, groups, run int) {
	eachPoint(5, dstRe, dstIm, re, im, twiddles, groups, run)
}

func (w *wings) radix5() {
	const ( // of one and two fifths of a turn
		cos1, sin1 = 0.30901699437494745, 0.9510565162951535
		cos2, sin2 = -0.8090169943749475, 0.5877852522924731
	)
	for s := range Signals {
		x, y := w.re[0][s], w.im[0][s]
		aRe, aIm, bRe, bIm := w.sumAndDifference(1, 4, s)
		cRe, cIm, dRe, dIm := w.sumAndDifference(2, 3, s)
		w.dstRe[0][s], w.dstIm[0][s] = x+aRe+cRe, y+aIm+cIm
		evenRe, evenIm := x+cos1*aRe+cos2*cRe, y+cos1*aIm+cos2*cIm
		oddRe, oddIm := sin1*bRe+sin2*dRe, sin1*bIm+sin2*dIm
		w.put(1, s, evenRe+oddIm, evenIm-oddRe)
		w.put(4, s, evenRe-oddIm, evenIm+oddRe)
		evenRe, evenIm = x+cos2*aRe+cos1*cRe, y+cos2*aIm+cos1*cIm
		oddRe, oddIm = sin2*bRe-sin1*dRe, sin2*bIm-sin1*dIm
		w.put(2, s, evenRe+oddIm, evenIm-oddRe)
		w.put(3, s, evenRe-oddIm, evenIm+oddRe)
	}
}

// Blend sets each point p of the plane dst to aGains[p]·a + bGains[p]·b. Where there are more gains than
// dst has points, by a whole factor, the rest wrap round and add to it.
func Blend(dst, a, aGains, b, bGains []float32) {
	n := len(aGains) * Signals
	if n == 0 || len(dst)%Signals != 0 || n != len(dst) && n%len(dst) != 0 {
		panic("simd: gains do not fold onto the plane")
	}
	active.blend(dst, a[:n], aGains, b[:n], bGains[:len(aGains)])
}

func blendGo(dst, a, aGains, b, bGains []float32) {
	clear(dst)
	for p, g := range aGains {
		h, to, x, y := bGains[p], (*point)(dst[p*Signals%len(dst):]), (*point)(a[p*Signals:]), (*point)(b[p*Signals:])
		for s := range to {
			to[s] += g*x[s] + h*y[s]
		}
	}
}

// Hypot writes scale·|re + i·im| for the first rows points of the first cols signals, a point to a row of dst.
func Hypot(dst []float32, stride, rows, cols int, re, im []float32, scale float32) {
	if cols > Signals {
		panic("simd: more columns than signals")
	}
	active.hypot(dst[:(rows-1)*stride+cols], stride, cols, re[:rows*Signals], im[:rows*Signals], scale)
}

func hypotGo(dst []float32, stride, cols int, re, im []float32, scale float32) {
	for p := range len(re) / Signals {
		x, y := re[p*Signals:][:cols], im[p*Signals:][:cols]
		for s := range dst[p*stride:][:cols] {
			dst[p*stride+s] = scale * float32(math.Sqrt(float64(x[s]*x[s]+y[s]*y[s])))
		}
	}
}
