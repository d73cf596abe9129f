package fft

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/facekern/facekern/internal/simd"
)

func TestEveryLengthMatchesDoublePrecision(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for n := 1; n <= 1000; n++ {
		size := GoodSize(n)
		require.True(t, Supports(size) && size >= n && size <= 2*n, "GoodSize(%d) = %d", n, size)
		if !Supports(n) {
			continue
		}
		planes := func() Planes { return Planes{make([]float32, n*simd.Signals), make([]float32, n*simd.Signals)} }
		lane := func(x Planes) (signal []complex128) {
			for i := n % simd.Signals; i < len(x.Re); i += simd.Signals {
				signal = append(signal, complex128(complex(x.Re[i], x.Im[i])))
			}
			return signal
		}
		x, plan := planes(), NewPlan(n)
		for i := range x.Re {
			x.Re[i], x.Im[i] = float32(rng.NormFloat64()), float32(rng.NormFloat64())
		}
		signal := lane(x)
		spectrum, free := plan.Forward(x, planes())
		got := lane(spectrum)
		back := lane(plan.Inverse(spectrum, free))
		for i, want := range fourier.NewCmplxFFT(n).Coefficients(nil, signal) {
			require.Less(t, cmplx.Abs(got[i]-want), 2e-6*math.Sqrt(float64(n)), "length %d", n)
			require.Less(t, cmplx.Abs(back[i]/complex(float64(n), 0)-signal[i]), 2e-6, "length %d", n)
		}
	}
}
