package gabor_test

import (
	"cmp"
	"encoding/json"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/facekern/facekern/gabor"
	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
)

// psi is the wavelet of one filter at an offset.
func psi(p gabor.Params, filter, y, x int) complex128 {
	k, angle := frequency(p, filter), math.Pi*float64(filter%p.Orientations)/float64(p.Orientations)
	if p.Angles != nil {
		angle = p.Angles[filter%p.Orientations]
	}
	z, aspect := complex(float64(x), float64(y))*cmplx.Rect(1, -angle), cmp.Or(p.Aspect, 1)
	wave, narrow := cmplx.Rect(1, k*real(z)), k*k/(p.Sigma*p.Sigma)
	if !p.KeepMean {
		wave -= complex(math.Exp(-p.Sigma*p.Sigma/2), 0)
	}
	return wave * complex(aspect*narrow*math.Exp(-narrow*(real(z)*real(z)+aspect*aspect*imag(z)*imag(z))/2), 0)
}

func frequency(p gabor.Params, filter int) float64 {
	if p.Wavelengths != nil {
		return 2 * math.Pi / p.Wavelengths[filter/p.Orientations]
	}
	return p.MaxFrequency / math.Pow(p.Spacing, float64(filter/p.Orientations))
}

// convolve is the direct sum at every Stride-th pixel, out to where the envelope is under 10⁻¹⁰.
func convolve(image *mat.Dense, p gabor.Params, filter int) *mat.CDense {
	rows, cols := image.Dims()
	reach := int(7*p.Sigma/frequency(p, filter)/min(1, cmp.Or(p.Aspect, 1))) + 1
	// source is the pixel that a position shows, or −1 for black.
	source := func(i, side int) int {
		if p.Border == gabor.Zero && (i < 0 || i >= side) {
			return -1
		}
		i = (i%(2*side) + 2*side) % (2 * side)
		return min(i, 2*side-1-i)
	}
	down, across := (rows+p.Stride-1)/p.Stride, (cols+p.Stride-1)/p.Stride
	sums, columns := make([]complex128, down*across), make([]int, across)
	for dx := -reach; dx <= reach; dx++ {
		for x := range columns {
			columns[x] = source(x*p.Stride-dx, cols)
		}
		for dy := -reach; dy <= reach; dy++ {
			tap := psi(p, filter, dy, dx)
			for y := range down {
				if i := source(y*p.Stride-dy, rows); i >= 0 {
					for x, j := range columns {
						if j >= 0 {
							sums[y*across+x] += tap * complex(image.RawRowView(i)[j], 0)
						}
					}
				}
			}
		}
	}
	return mat.NewCDense(down, across, sums)
}

func parts(m *mat.CDense, part func(complex128) float64) *mat.Dense {
	rows, cols := m.Dims()
	return kit.Fill(rows, cols, func(i, j int) float64 { return part(m.At(i, j)) })
}

func requireComplex(t require.TestingT, want, got *mat.CDense, bound float64) {
	for _, part := range []func(complex128) float64{func(z complex128) float64 { return real(z) }, func(z complex128) float64 { return imag(z) }} {
		kit.Within(t, parts(want, part), parts(got, part), bound)
	}
}

func pooled(m *mat.Dense, pool int) *mat.Dense {
	rows, cols := m.Dims()
	return kit.Fill((rows+pool-1)/pool, (cols+pool-1)/pool, func(i, j int) float64 {
		square := m.Slice(i*pool, min(rows, (i+1)*pool), j*pool, min(cols, (j+1)*pool))
		height, width := square.Dims()
		return mat.Sum(square) / float64(height*width)
	})
}

// requireFilters compares some of a bank's filters with the direct sum, within 10⁻⁴ of the largest pixel.
func requireFilters(t require.TestingT, image *mat.Dense, p gabor.Params, pick func(filters int) []int) {
	rows, cols := image.Dims()
	bank := kit.Must(gabor.NewBank(rows, cols, p))
	filters, down, across := bank.Shape()
	features := kit.Must(bank.Transform(kit.Table(rows*cols, image.RawMatrix().Data...)))
	responses, bound := kit.Must(bank.Responses(kit.Strided(image))), 1e-4*kit.MaxAbs(image)
	for _, f := range pick(filters) {
		want := convolve(image, bank.Params(), f)
		requireComplex(t, want, responses[f], bound)
		requireComplex(t, responses[f], kit.Must(bank.Response(image, f)), 0)
		kit.Within(t, pooled(parts(want, cmplx.Abs), bank.Params().Pool), kernels.NewDense32(down, across, features.Row(0)[f*down*across:][:down*across]), bound, f)
	}
}

func TestBankMatchesDirectConvolution(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		p := gabor.Params{
			Scales: kit.Int(t, "Scales", 1, 3), Orientations: kit.Int(t, "Orientations", 1, 13),
			MaxFrequency: kit.OneOf(t, "MaxFrequency", 0, 3.0), Spacing: kit.OneOf(t, "Spacing", 0, 0.9), Sigma: kit.OneOf(t, "Sigma", 0, 1.5, 2*math.Pi),
			Border: kit.OneOf(t, "Border", gabor.Zero, gabor.Mirror), Stride: kit.Int(t, "Stride", 0, 6), Pool: kit.OneOf(t, "Pool", 0, 2, 3, 100),
		}
		image := kit.Normal(rng, kit.Int(t, "rows", 1, 37), kit.Int(t, "cols", 1, 37))
		image = kit.Affine(image, kit.OneOf(t, "scale", 1, 1e25, 1e-25), kit.OneOf(t, "offset", 0, 3.0))
		requireFilters(t, image, p, func(filters int) []int { return []int{rng.IntN(filters), rng.IntN(filters)} })
	})
}

func TestListedFiltersMatchDirectConvolution(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		angle := 8 * (rng.Float64() - 0.5)
		p := gabor.Params{
			Wavelengths: []float64{2 + 3*rng.Float64(), 2.5}, Angles: []float64{angle, math.Pi - angle, angle, -math.Pi / 2},
			Aspect: kit.OneOf(t, "Aspect", 0, 0.5, 2), KeepMean: rng.IntN(2) == 0,
			Border: kit.OneOf(t, "Border", gabor.Zero, gabor.Mirror), Stride: kit.Int(t, "Stride", 1, 6), Pool: kit.OneOf(t, "Pool", 1, 3),
		}
		image := kit.Affine(kit.Normal(rng, kit.Int(t, "rows", 1, 37), kit.Int(t, "cols", 1, 37)), 1, 3)
		requireFilters(t, image, p, func(filters int) []int { return []int{rng.IntN(filters), rng.IntN(filters)} })
	})
}

// These are the conversions that the manual gives. testdata/others.py wrote the other libraries' kernels.
func TestKernelsOfOtherLibraries(t *testing.T) {
	var theirs map[string][]struct {
		Settings        [4]float64
		Real, Imaginary []float64
	}
	require.NoError(t, json.Unmarshal(kit.Must(os.ReadFile("testdata/others.json")), &theirs))
	for _, library := range []string{"opencv", "skimage"} {
		require.NotEmpty(t, theirs[library])
		for _, kernel := range theirs[library] {
			sigma, theta, wavelength, gamma := kernel.Settings[0], kernel.Settings[1], kernel.Settings[2], kernel.Settings[3]
			factor := sigma * sigma / gamma
			if library == "skimage" {
				sigma, wavelength, gamma, factor = kernel.Settings[2], 1/kernel.Settings[0], kernel.Settings[2]/kernel.Settings[3], 1/(2*math.Pi)
			}
			bank := kit.Must(gabor.NewBank(5, 5, gabor.Params{
				Wavelengths: []float64{wavelength}, Angles: []float64{theta}, Sigma: 2 * math.Pi * sigma / wavelength, Aspect: gamma, KeepMean: true,
			}))
			ours := bank.Kernels()[0]
			kit.Within(t, kit.Table(9, kernel.Real...), parts(ours, func(z complex128) float64 { return factor * real(z) }), 1e-8, library)
			kit.Within(t, kit.Table(9, kernel.Imaginary...), parts(ours, func(z complex128) float64 { return factor * imag(z) }), 1e-8, library)
		}
	}
}

func TestLargeImageNeedsLittleBeyondItsResult(t *testing.T) {
	if kit.NeedPools(t); testing.Short() {
		t.Skip("large")
	}
	image := kernels.NewDense32(1, 2000*1500, nil)
	bytes := kit.Allocated(func() { kit.Must(kit.Must(gabor.NewBank(2000, 1500, gabor.Params{Pool: 16})).Transform(image)) })
	assert.Less(t, bytes, 60e6, "the unpooled responses would be 480 MB")
}

func TestEverySideAndStride(t *testing.T) {
	rng := kit.Rand(1)
	for side := 1; side <= 50; side++ {
		for i := range 12 {
			p := gabor.Params{Scales: 1, Orientations: 3, Border: gabor.Border(i % 2), Stride: 1 + i/2}
			requireFilters(t, kit.Normal(rng, 1, side), p, func(int) []int { return []int{2} })
			requireFilters(t, kit.Normal(rng, side, 1), p, func(int) []int { return []int{1} })
		}
	}
}

// Sides past 384 are cut into windows. The last can be shorter than the kernel's reach.
func TestLongSidesInWindows(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		p := gabor.Params{
			Scales: 1, Orientations: 3, MaxFrequency: kit.OneOf(t, "MaxFrequency", 3.0, 1.0), Aspect: kit.OneOf(t, "Aspect", 0, 1.5),
			Border: kit.OneOf(t, "Border", gabor.Zero, gabor.Mirror), Stride: kit.Int(t, "Stride", 1, 6), Pool: kit.OneOf(t, "Pool", 1, 7, 300),
		}
		image := kit.Normal(rng, kit.Int(t, "side", 380, 1300), 2)
		if rng.IntN(2) == 0 {
			image = mat.DenseCopyOf(image.T())
		}
		requireFilters(t, image, p, func(int) []int { return []int{1 + rng.IntN(2)} })
	})
	p := gabor.Params{Scales: 1, Orientations: 4, MaxFrequency: 3, Border: gabor.Mirror, Pool: 5}
	requireFilters(t, kit.Normal(kit.Rand(1), 390, 401), p, func(int) []int { return []int{3} })
}

// Narrow kernels without a stride are summed directly, and the responses always come from the FFT.
func TestMagnitudesAreThoseOfTheResponses(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		p := gabor.Params{Scales: 2, Orientations: kit.Int(t, "Orientations", 1, 20), MaxFrequency: 3, Border: kit.OneOf(t, "Border", gabor.Zero, gabor.Mirror)}
		rows, cols := kit.OneOf(t, "rows", 1, 2, 3, 7, 20, 400), kit.OneOf(t, "cols", 1, 2, 5, 17, 65, 130, 401)
		cols = min(cols, 3000/rows)
		image, bank := kit.Normal(rng, rows, cols), kit.Must(gabor.NewBank(rows, cols, p))
		features := kit.Must(bank.Transform(kit.Table(rows*cols, image.RawMatrix().Data...)))
		for f, response := range kit.Must(bank.Responses(image)) {
			kit.Within(t, parts(response, cmplx.Abs), kernels.NewDense32(rows, cols, features.Row(0)[f*rows*cols:][:rows*cols]), 1e-4, f)
		}
	})
}

func TestDefaultBankIsThePapers(t *testing.T) {
	want := gabor.Params{Scales: 5, Orientations: 8, MaxFrequency: math.Pi / 2, Spacing: math.Sqrt2, Sigma: math.Pi, Stride: 1, Pool: 1}
	assert.Equal(t, want, kit.Must(gabor.NewBank(32, 32, gabor.Params{})).Params())
	requireFilters(t, kit.Normal(kit.Rand(2), 32, 32), want, func(int) []int { return []int{0, 9, 20, 39} })
}

func TestPitfallImpulseGivesTheKernel(t *testing.T) {
	const side = 81
	bank := kit.Must(gabor.NewBank(side, side, gabor.Params{}))
	shifted := func(f, rows, origin int) *mat.CDense {
		want := mat.NewCDense(rows, rows, nil)
		for i := range rows * rows {
			want.Set(i/rows, i%rows, psi(bank.Params(), f, i/rows-origin, i%rows-origin))
		}
		return want
	}
	for _, at := range []int{0, side / 2} { // from a corner, anything that wrapped round would show
		image := mat.NewDense(side, side, nil)
		image.Set(at, at, 1)
		responses := kit.Must(bank.Responses(image))
		for f, response := range responses {
			requireComplex(t, shifted(f, side, at), response, 1e-4*cmplx.Abs(response.At(at, at)))
			if at > 0 {
				assert.InEpsilon(t, mat.Norm(parts(responses[f-f%8], cmplx.Abs), 2), mat.Norm(parts(response, cmplx.Abs), 2), 1e-4)
			}
		}
		assert.Positive(t, imag(responses[0].At(at, at+1)))
	}
	for f, kernel := range bank.Kernels() {
		rows, _ := kernel.Dims()
		requireComplex(t, shifted(f, rows, rows/2), kernel, 1e-14)
	}
}

func TestChecks(t *testing.T) {
	for name, p := range map[string]gabor.Params{
		"default": {}, "mirrored and pooled": {Scales: 2, Border: gabor.Mirror, Pool: 2}, "strided": {Scales: 2, Orientations: 3, Stride: 2},
		"listed": {Wavelengths: []float64{3, 5}, Angles: []float64{1, 2}, Aspect: 0.7},
	} {
		fit := func(_ mat.Matrix, _ []int, s kit.Shape) (any, error) { return gabor.NewBank(s.Rows, s.Cols, p) }
		kit.Check(t, kit.Subject{Name: name, Fit: fit}, kit.Shape{N: 9, Rows: 5, Cols: 7}, kit.Shape{N: 7, Rows: 19, Cols: 17})
	}
}

func TestTransformToAllocatesLittle(t *testing.T) {
	x := kit.Normal(kit.Rand(3), 10, 32*32)
	for _, p := range []gabor.Params{{}, {Border: gabor.Mirror, Pool: 2}} {
		kit.FillsInPlace(t, kit.Must(gabor.NewBank(32, 32, p)), x)
	}
}

func TestRefusals(t *testing.T) {
	for says, p := range map[string]gabor.Params{
		"Scales is -1; it must be positive": {Scales: -1}, "Orientations is -1": {Orientations: -1}, "MaxFrequency is NaN": {MaxFrequency: math.NaN()},
		`Spacing is \+Inf`: {Spacing: math.Inf(1)}, "Sigma is -1": {Sigma: -1}, "Sigma 1e-09.*from 0.01 to 10000": {Sigma: 1e-9},
		"of the 100 Scales": {Scales: 100}, "Border is 2; it must be Zero or Mirror": {Border: 2}, "Stride is 7; it must be from 1 to 6": {Stride: 7},
		"Stride is -1": {Stride: -1}, "Pool is -1": {Pool: -1}, "Aspect is -1": {Aspect: -1}, "Aspect 0.001.*to 250": {Aspect: 1e-3},
		`Wavelengths\[1\] is 0`: {Wavelengths: []float64{4, 0}}, `Wavelengths\[0\] an envelope`: {Wavelengths: []float64{1e6}},
		`Angles\[0\] is 45; it must be in radians`: {Angles: []float64{45}}, "leave Orientations": {Angles: []float64{1}, Orientations: 2},
		"leave Scales, MaxFrequency": {Wavelengths: []float64{4}, Spacing: 2},
	} {
		err := kit.Err(gabor.NewBank(8, 8, p))
		require.ErrorIs(t, err, kernels.ErrSetting, says)
		assert.Regexp(t, says, err.Error())
	}
	assert.ErrorIs(t, kit.Err(gabor.NewBank(0, 8, gabor.Params{})), kernels.ErrSetting)
	assert.ErrorIs(t, kit.Err(gabor.NewBank(8, 8, gabor.Params{Orientations: 5000})), kernels.ErrTooLarge)
	assert.ErrorIs(t, kit.Err(gabor.NewBank(40960, 40960, gabor.Params{})), kernels.ErrTooLarge)

	bank := kit.Must(gabor.NewBank(2, 3, gabor.Params{}))
	assert.ErrorIs(t, kit.Err(bank.Transform(kernels.NewStack(1, 3, 2, nil))), kernels.ErrShape)
	assert.ErrorIs(t, kit.Err(bank.Responses(mat.NewDense(3, 2, nil))), kernels.ErrShape)
	assert.ErrorContains(t, kit.Err(bank.Response(mat.NewDense(2, 3, nil), 40)), "0 to 39")
	assert.ErrorIs(t, kit.Err(bank.Responses(nil)), kernels.ErrEmpty)
	assert.ErrorIs(t, kit.Err(new(gabor.Bank).Responses(mat.NewDense(2, 3, nil))), kernels.ErrEmpty)
	assert.ErrorContains(t, kit.Err(bank.Responses(kit.Table(3, 0, 0, 0, 0, 0, math.NaN()))), "row 1, column 2")
	assert.ErrorIs(t, kit.Err(bank.Transform(kit.Table(6, 1e150, 0, 0, 0, 0, 0))), kernels.ErrNotFinite)
	for _, size := range []float64{0, 1e-42, 1e-150, 5e-324} {
		assert.LessOrEqual(t, kit.MaxAbs(kit.Must(bank.Transform(kit.Table(6, size, 0, 0, 0, 0, 0)))), size)
	}
}

func TestOneImageOnManyThreads(t *testing.T) {
	image := kit.Normal(kit.Rand(1), 1, 90*70)
	for _, params := range []gabor.Params{{}, {Orientations: 5, Stride: 2}, {Aspect: 0.5}, {Pool: 2}} {
		bank := kit.Must(gabor.NewBank(90, 70, params))
		want := kit.Must(bank.Transform(image))
		kit.OnThreads(32, func() { kit.Close(t, want, kit.Must(bank.Transform(image)), 1e-6) })
	}
}
