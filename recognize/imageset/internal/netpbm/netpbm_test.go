package netpbm_test

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/recognize/imageset/internal/netpbm"
)

// reds returns each pixel's premultiplied red, from 0 to 255.
func reds(picture image.Image) (levels []byte) {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			levels = append(levels, color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA).R)
		}
	}
	return levels
}

var sound = map[string][]byte{
	"P1 3 2 010\n1 1#c\n0":                             {255, 0, 255, 0, 0, 255},
	"P4 3 2\n\x40\xdf":                                 {255, 0, 255, 0, 0, 255},
	"P2\n# made by hand\n2 1\n255\n7 200\n":            {7, 200},
	"P2#c\r2#c\r1 127 0 127":                           {0, 255},
	"\ufeffP2\r\n2 1\r\n255\r\n7 200\r\n":              {7, 200},
	"\xff\xfeP\x001\x00 \x001\x00 \x001\x00 \x000\x00": {255},
	"P3 1 1 15 5 0 0":                                  {85},
	"P5 5 1 255\n\n \t\r#":                             {10, 32, 9, 13, '#'},
	"P5 2 1 255\n#\n":                                  {'#', 10},
	"P5 2 1 255\r\n\x07":                               {10, 7},
	"P5\r\n2 1\r\n255\r\n\x07\x08":                     {7, 8},
	"P5 1 1 255#c\n\x07":                               {7},
	"P5 1 1 255\n\x07P5 1 1 255\n\x08":                 {7},
	"P5 2 1 65535\n\x07\x07\xff\x00":                   {7, 255},
	"P6 1 1 255\n\x07\x08\x09":                         {7},
	"P7\nWIDTH 2\nHEIGHT 1\nDEPTH 2\nMAXVAL 1\nTUPLTYPE BLACKANDWHITE_ALPHA\nENDHDR\n\x01\x01\x01\x00": {255, 0},
	"P7\n#c\nDEPTH 4\nMAXVAL 255\nWIDTH 1\nHEIGHT 1\nENDHDR\n\xff\x00\x00\x33":                         {0x33},
}

var damaged = map[string]string{
	"P5 2 2 255\nabc":                 "cut short",
	"P5 1 1 255":                      "cut short",
	"P2 2 2 255 1 2 3":                "cut short",
	"P2 16000 16000 255 1":            "cut short",
	"P6 99999999999 99999999999 999 ": "cut short",
	"P5 0 1 255\n":                    "size of zero",
	"P5 1 1 0\n\x00":                  "maximum 0",
	"P5 1 1 65536\n\x00\x00":          "maximum 65536",
	"P5 1 1 100\n\x65":                "sample 101",
	"P2 1 1 255 65543":                "sample 65543",
	"P2 2 1 255 1 -2":                 "not a whole number",
	"P2 1 1 255 1 2":                  "more samples",
	"P5\r\n2 1\r\n255\r\n\r\n\x07":    "line endings",
	"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 5\nMAXVAL 1\nENDHDR\n00000": "depth 5",
}

func TestSoundFiles(t *testing.T) {
	for file, want := range sound {
		assert.True(t, netpbm.Sniff([]byte(file), false), "%q", file)
		picture, err := netpbm.Decode([]byte(file))
		require.NoError(t, err, "%q", file)
		assert.Equal(t, want, reds(picture), "%q", file)
	}
}

func TestDamagedFiles(t *testing.T) {
	for file, want := range damaged {
		assert.True(t, netpbm.Sniff([]byte(file), false), "%q", file)
		_, err := netpbm.Decode([]byte(file))
		assert.ErrorContains(t, err, want, "%q", file)
	}
}

func TestSniffIsNotFooledByText(t *testing.T) {
	for _, text := range []string{"", "P", "P1", "P1 is urgent", "P2\n", "P1 10 20 people", "P12 3 4", "P5,P6\n1,2", "P7 notes"} {
		assert.False(t, netpbm.Sniff([]byte(text), false), "%q", text)
	}
	assert.True(t, netpbm.Sniff([]byte("P5\n#"+strings.Repeat("long ", 200)), true))
}

func TestAnyMaximumGivesOneScale(t *testing.T) {
	testkit.Property(t, func(t *rapid.T, _ *rand.Rand) {
		maximum := rapid.IntRange(1, 65535).Draw(t, "maximum")
		samples := rapid.SliceOfN(rapid.IntRange(0, maximum), 6, 6).Draw(t, "samples")
		plain, binary := fmt.Appendf(nil, "P2 3 2 %d\n", maximum), fmt.Appendf(nil, "P5 3 2 %d\n", maximum)
		for _, sample := range samples {
			plain = fmt.Appendln(plain, sample)
			if maximum > 255 {
				binary = append(binary, byte(sample>>8))
			}
			binary = append(binary, byte(sample))
		}
		for _, file := range [][]byte{plain, binary} {
			picture, err := netpbm.Decode(file)
			require.NoError(t, err)
			for i, sample := range samples {
				got, _, _, _ := picture.At(i%3, i/3).RGBA()
				require.InDelta(t, 65535*float64(sample)/float64(maximum), got, 0.501)
			}
		}
	})
}

func FuzzDecode(f *testing.F) {
	for file := range sound {
		f.Add([]byte(file))
	}
	for file := range damaged {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		recognised := netpbm.Sniff(data, false)
		picture, err := netpbm.Decode(data)
		if err != nil {
			return
		}
		config, err := netpbm.DecodeConfig(data)
		require.NoError(t, err)
		require.True(t, recognised)
		require.Len(t, reds(picture), config.Width*config.Height)
		require.LessOrEqual(t, config.Width*config.Height, 16*len(data))
	})
}
