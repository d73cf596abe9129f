package imageset_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/recognize/imageset"
)

func fit(t require.TestingT, frame imageset.Frame, im *imageset.Image) []float64 {
	dst := slices.Repeat([]float64{math.NaN()}, frame.Rows*frame.Cols)
	require.NoError(t, frame.Fit(dst, im))
	return dst
}

// counting returns an image whose pixel at row y, column x is 10y + x.
func counting(rows, cols int) *imageset.Image {
	im := &imageset.Image{Rows: rows, Cols: cols, Pix: make([]float32, rows*cols)}
	for i := range im.Pix {
		im.Pix[i] = float32(10*(i/cols) + i%cols)
	}
	return im
}

func crop(t testing.TB, text string) imageset.Crop {
	c, err := imageset.ParseCrop(text)
	require.NoError(t, err)
	return c
}

func TestFitMatchesPillow(t *testing.T) {
	face := decode(t, fixture(t, "face.png"))
	for _, frame := range []imageset.Frame{
		{Rows: 56, Cols: 48, Resampling: imageset.Nearest}, {Rows: 32, Cols: 32}, {Rows: 120, Cols: 10},
	} {
		want := make([]float32, frame.Rows*frame.Cols)
		_, err := binary.Decode(fixture(t, fmt.Sprintf("%v-%dx%d.f32", frame.Resampling, frame.Rows, frame.Cols)), binary.LittleEndian, want)
		require.NoError(t, err)
		assert.InDeltaSlice(t, want, fit(t, frame, face), 1e-4, frame)
	}
}

func TestFitKeepsAFlatImageFlat(t *testing.T) {
	testkit.Property(t, func(t *rapid.T, _ *rand.Rand) {
		side := func() int { return rapid.IntRange(1, 40).Draw(t, "side") }
		im := &imageset.Image{Rows: side(), Cols: side()}
		im.Pix = slices.Repeat([]float32{77}, im.Rows*im.Cols)
		frame := imageset.Frame{Rows: side(), Cols: side(), Resampling: imageset.Resampling(side() % 2)}
		got := fit(t, frame, im)
		require.InDelta(t, 77, slices.Min(got), 1e-9)
		require.InDelta(t, 77, slices.Max(got), 1e-9)
	})
}

func TestCropSelects(t *testing.T) {
	for text, want := range map[string][]float64{
		"2x3+2+3": {23, 24, 25, 33, 34, 35},
		"2x3+0+0": {0, 1, 2, 10, 11, 12},
		"2x3":     {11, 12, 13, 21, 22, 23},
		"50%":     {11, 12, 13, 21, 22, 23},
		"0.1%":    {12, 12, 12, 12, 12, 12},
	} {
		assert.Equal(t, want, fit(t, imageset.Frame{Rows: 2, Cols: 3, Crop: crop(t, text)}, counting(4, 6)), text)
	}
	for _, text := range []string{"5x6", "4x7", "2x3+3+0", "2x3+0+4", "999999999x1+999999999+0"} {
		err := imageset.Frame{Rows: 1, Cols: 1, Crop: crop(t, text)}.Fit(make([]float64, 1), counting(4, 6))
		assert.ErrorIs(t, err, imageset.ErrCropOutside)
		assert.ErrorContains(t, err, text+" of 4x6")
	}
	for _, text := range []string{"80", "0%", "101%", "0x5", "5x5+1", "5x5-1-1", "NaN%", "5x5x5", "9999999999x1"} {
		_, err := imageset.ParseCrop(text)
		assert.ErrorContains(t, err, text)
	}
}

func TestFitRefusesBadInput(t *testing.T) {
	dst, frame := make([]float64, 4), imageset.Frame{Rows: 2, Cols: 2}
	for _, bad := range []imageset.Frame{{}, {Rows: -2, Cols: -2}, {Rows: 2, Cols: 3}, {Rows: 2, Cols: 2, Resampling: 2}} {
		assert.Error(t, bad.Fit(dst, counting(3, 3)), bad)
	}
	assert.ErrorIs(t, frame.Fit(dst, nil), imageset.ErrNotImage)
	assert.ErrorIs(t, frame.Fit(dst, &imageset.Image{Rows: 3, Cols: 3}), imageset.ErrDamaged)
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		im := counting(3, 3)
		im.Pix[5] = float32(bad)
		assert.ErrorContains(t, frame.Fit(dst, im), "row 1, column 2")
	}
}

func TestFrameAsJSON(t *testing.T) {
	const text = `{"rows":56,"cols":48,"crop":"200x160+0+80","resampling":"nearest"}`
	var frame imageset.Frame
	require.NoError(t, json.Unmarshal([]byte(text), &frame))
	assert.Equal(t, imageset.Frame{Rows: 56, Cols: 48, Crop: crop(t, "200x160+0+80"), Resampling: imageset.Nearest}, frame)
	again, err := json.Marshal(frame)
	require.NoError(t, err)
	assert.JSONEq(t, text, string(again))
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"resampling":"cubic"}`), &frame), "bilinear or nearest")
}

func FuzzParseCrop(f *testing.F) {
	for _, text := range []string{"", "2x3", "2x3+0+1", "12.5%"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := imageset.ParseCrop(text)
		if err != nil {
			return
		}
		require.Equal(t, c, crop(t, c.String()))
		if err := (imageset.Frame{Rows: 2, Cols: 2, Crop: c}).Fit(make([]float64, 4), counting(9, 7)); err != nil {
			require.ErrorIs(t, err, imageset.ErrCropOutside)
		}
	})
}

func BenchmarkFit(b *testing.B) {
	for _, im := range []*imageset.Image{counting(112, 92), counting(4000, 3000)} {
		for _, resampling := range []imageset.Resampling{imageset.Bilinear, imageset.Nearest} {
			b.Run(fmt.Sprintf("%dx%d/%v", im.Rows, im.Cols, resampling), func(b *testing.B) {
				frame, dst := imageset.Frame{Rows: 32, Cols: 32, Resampling: resampling}, make([]float64, 32*32)
				b.ReportAllocs()
				for b.Loop() {
					require.NoError(b, frame.Fit(dst, im))
				}
			})
		}
	}
}
