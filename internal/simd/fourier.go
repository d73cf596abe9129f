package simd

import "math"

// Signals is how many signals the Fourier routines process side by side. A plane holds the real or
// the imaginary parts of them all, with point p of signal s at p·Signals + s.
const Signals = 16

// Butterflies is one pass of a Stockham FFT of radix 2 to 5. For each group g, the radix runs
// at (g + j·groups)·run in the source become those at (g·radix + j)·run in the destination, output j
// times the group's (j−1)-th twiddle. Twiddles are pairs of cosine and sine, and those of the first
// group are 1. Signals divides run.
func Butterflies(radix int, dstRe, dstIm, re, im, twiddles []float32, groups, run int) {
	if run%Signals != 0 || groups < 1 {
		panic("simd: Butterflies needs a run that is a multiple of Signals, and at least one group")
	}
	pass, n := [...]butterflies{2: active.radix2, active.radix3, active.radix4, active.radix5}[radix], radix*groups*run
	pass(dstRe[:n], dstIm[:n], re[:n], im[:n], twiddles[:2*(radix-1)*groups], groups, run)
}

// Planes is the real and the imaginary plane of the signals.
type Planes = struct{ Re, Im []float32 }

// BlendButterflies is the Blend of both planes followed by a transform's first pass, whose runs are single points. It
// saves a pass through memory where it can, and otherwise blends into work.
func BlendButterflies(radix int, dst, work, a, b *Planes, aGains, bGains, twiddles []float32) {
	points := len(aGains)
	n, groups := points*Signals, points/radix
	pass := [...]blended{2: active.blended2, active.blended3, active.blended4, nil}[radix]
	if pass == nil {
		Blend(work.Re[:n], a.Re, aGains, b.Re, bGains)
		Blend(work.Im[:n], a.Im, aGains, b.Im, bGains)
		Butterflies(radix, dst.Re, dst.Im, work.Re, work.Im, twiddles, groups, Signals)
		return
	}
	pass(&dst.Re[:n][0], &dst.Im[:n][0], &a.Re[:n][0], &a.Im[:n][0], &b.Re[:n][0], &b.Im[:n][0], &aGains[0], &bGains[:points][0], &twiddles[:2*(radix-1)*groups][0], groups)
}

type point = [Signals]float32

// The portable passes keep each run in a slice of its own, all of one length, so that their inner loops
// check no bounds.

// runAt returns the i-th run of a pair of planes.
func runAt(re, im []float32, i, run int) (x, y []float32) { return re[i*run:][:run], im[i*run:][:run] }

type twiddle struct{ cos, sin float32 }

func twiddleAt(twiddles []float32, i int) twiddle { return twiddle{twiddles[2*i], twiddles[2*i+1]} }

// times skips the twiddles of 1, which are all those of a transform's last pass.
func (w twiddle) times(re, im float32, group int) (x, y float32) {
	if group == 0 {
		return re, im
	}
	return re*w.cos - im*w.sin, re*w.sin + im*w.cos
}

func sumAndDifference(re0, im0, re1, im1 float32) (sumRe, sumIm, diffRe, diffIm float32) {
	return re0 + re1, im0 + im1, re0 - re1, im0 - im1
}

func radix2Go(dstRe, dstIm, re, im, twiddles []float32, groups, run int) {
	for g := range groups {
		x0, y0 := runAt(re, im, g, run)
		x1, y1 := runAt(re, im, g+groups, run)
		u0, v0 := runAt(dstRe, dstIm, 2*g, run)
		u1, v1 := runAt(dstRe, dstIm, 2*g+1, run)
		w1 := twiddleAt(twiddles, g)
		for s := range x0 {
			sumRe, sumIm, diffRe, diffIm := sumAndDifference(x0[s], y0[s], x1[s], y1[s])
			u0[s], v0[s] = sumRe, sumIm
			u1[s], v1[s] = w1.times(diffRe, diffIm, g)
		}
	}
}

func radix3Go(dstRe, dstIm, re, im, twiddles []float32, groups, run int) {
	const sin = 0.8660254037844386 // sin(2π/3)
	for g := range groups {
		x0, y0 := runAt(re, im, g, run)
		x1, y1 := runAt(re, im, g+groups, run)
		x2, y2 := runAt(re, im, g+2*groups, run)
		u0, v0 := runAt(dstRe, dstIm, 3*g, run)
		u1, v1 := runAt(dstRe, dstIm, 3*g+1, run)
		u2, v2 := runAt(dstRe, dstIm, 3*g+2, run)
		w1, w2 := twiddleAt(twiddles, 2*g), twiddleAt(twiddles, 2*g+1)
		for s := range x0 {
			x, y := x0[s], y0[s]
			sumRe, sumIm, diffRe, diffIm := sumAndDifference(x1[s], y1[s], x2[s], y2[s])
			u0[s], v0[s] = x+sumRe, y+sumIm
			x, y = x-0.5*sumRe, y-0.5*sumIm
			u1[s], v1[s] = w1.times(x+sin*diffIm, y-sin*diffRe, g)
			u2[s], v2[s] = w2.times(x-sin*diffIm, y+sin*diffRe, g)
		}
	}
}

func radix4Go(dstRe, dstIm, re, im, twiddles []float32, groups, run int) {
	for g := range groups {
		x0, y0 := runAt(re, im, g, run)
		x1, y1 := runAt(re, im, g+groups, run)
		x2, y2 := runAt(re, im, g+2*groups, run)
		x3, y3 := runAt(re, im, g+3*groups, run)
		u0, v0 := runAt(dstRe, dstIm, 4*g, run)
		u1, v1 := runAt(dstRe, dstIm, 4*g+1, run)
		u2, v2 := runAt(dstRe, dstIm, 4*g+2, run)
		u3, v3 := runAt(dstRe, dstIm, 4*g+3, run)
		w1, w2, w3 := twiddleAt(twiddles, 3*g), twiddleAt(twiddles, 3*g+1), twiddleAt(twiddles, 3*g+2)
		for s := range x0 {
			aRe, aIm, bRe, bIm := sumAndDifference(x0[s], y0[s], x2[s], y2[s])
			cRe, cIm, dRe, dIm := sumAndDifference(x1[s], y1[s], x3[s], y3[s])
			u0[s], v0[s] = aRe+cRe, aIm+cIm
			u2[s], v2[s] = w2.times(aRe-cRe, aIm-cIm, g)
			u1[s], v1[s] = w1.times(bRe+dIm, bIm-dRe, g)
			u3[s], v3[s] = w3.times(bRe-dIm, bIm+dRe, g)
		}
	}
}

func radix5Go(dstRe, dstIm, re, im, twiddles []float32, groups, run int) {
	const ( // of 2π/5 and 4π/5
		cos1, sin1 = 0.30901699437494745, 0.9510565162951535
		cos2, sin2 = -0.8090169943749475, 0.5877852522924731
	)
	for g := range groups {
		x0, y0 := runAt(re, im, g, run)
		x1, y1 := runAt(re, im, g+groups, run)
		x2, y2 := runAt(re, im, g+2*groups, run)
		x3, y3 := runAt(re, im, g+3*groups, run)
		x4, y4 := runAt(re, im, g+4*groups, run)
		u0, v0 := runAt(dstRe, dstIm, 5*g, run)
		u1, v1 := runAt(dstRe, dstIm, 5*g+1, run)
		u2, v2 := runAt(dstRe, dstIm, 5*g+2, run)
		u3, v3 := runAt(dstRe, dstIm, 5*g+3, run)
		u4, v4 := runAt(dstRe, dstIm, 5*g+4, run)
		w1, w2, w3, w4 := twiddleAt(twiddles, 4*g), twiddleAt(twiddles, 4*g+1), twiddleAt(twiddles, 4*g+2), twiddleAt(twiddles, 4*g+3)
		for s := range x0 {
			x, y := x0[s], y0[s]
			aRe, aIm, bRe, bIm := sumAndDifference(x1[s], y1[s], x4[s], y4[s])
			cRe, cIm, dRe, dIm := sumAndDifference(x2[s], y2[s], x3[s], y3[s])
			u0[s], v0[s] = x+aRe+cRe, y+aIm+cIm
			evenRe, evenIm := x+cos1*aRe+cos2*cRe, y+cos1*aIm+cos2*cIm
			oddRe, oddIm := sin1*bRe+sin2*dRe, sin1*bIm+sin2*dIm
			u1[s], v1[s] = w1.times(evenRe+oddIm, evenIm-oddRe, g)
			u4[s], v4[s] = w4.times(evenRe-oddIm, evenIm+oddRe, g)
			evenRe, evenIm = x+cos2*aRe+cos1*cRe, y+cos2*aIm+cos1*cIm
			oddRe, oddIm = sin2*bRe-sin1*dRe, sin2*bIm-sin1*dIm
			u2[s], v2[s] = w2.times(evenRe+oddIm, evenIm-oddRe, g)
			u3[s], v3[s] = w3.times(evenRe-oddIm, evenIm+oddRe, g)
		}
	}
}

// Blend sets each point p of the plane dst to aGains[p]·a + bGains[p]·b. Where there are more gains than
// dst has points, by a whole factor, the rest wrap round and add to it, which aliases the spectrum.
func Blend(dst, a, aGains, b, bGains []float32) {
	n := len(aGains) * Signals
	if n == 0 || len(dst)%Signals != 0 || n != len(dst) && n%len(dst) != 0 {
		panic("simd: the number of gains is not a positive multiple of the points in dst")
	}
	active.blend(dst, a[:n], aGains, b[:n], bGains[:len(aGains)])
}

func blendGo(dst, a, aGains, b, bGains []float32) {
	clear(dst)
	at := 0
	for p, g := range aGains {
		h, to, x, y := bGains[p], (*point)(dst[at:]), (*point)(a[p*Signals:]), (*point)(b[p*Signals:])
		for s := 0; s < Signals-3; s += 4 {
			to[s] += g*x[s] + h*y[s]
			to[s+1] += g*x[s+1] + h*y[s+1]
			to[s+2] += g*x[s+2] + h*y[s+2]
			to[s+3] += g*x[s+3] + h*y[s+3]
		}
		if at += Signals; at == len(dst) {
			at = 0
		}
	}
}

// Hypot writes scale·|re + i·im| for the first rows points of the first cols signals, a point to a row of dst.
// Each row is a cache miss, so it prefetches the address ahead elements past it, which need not be mapped.
func Hypot(dst []float32, stride, rows, cols, ahead int, re, im []float32, scale float32) {
	if cols > Signals {
		panic("simd: more columns than signals")
	}
	active.hypot(dst[:(rows-1)*stride+cols], stride, cols, ahead, re[:rows*Signals], im[:rows*Signals], scale)
}

func hypotGo(dst []float32, stride, cols, _ int, re, im []float32, scale float32) {
	var row point // stored whole, since each row of dst is a cache miss that holds up the stores behind it
	for p := range len(re) / Signals {
		x, y := (*point)(re[p*Signals:]), (*point)(im[p*Signals:])
		for s := range row {
			row[s] = scale * float32(math.Sqrt(float64(x[s]*x[s]+y[s]*y[s])))
		}
		copy(dst[p*stride:][:cols], row[:])
	}
}
