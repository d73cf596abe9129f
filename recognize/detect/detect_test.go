package detect_test

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/facekern/facekern/internal/synth"
	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/recognize/detect"
	"github.com/facekern/facekern/recognize/imageset"
)

func scene(rows, cols int, sitters ...synth.Sitter) *imageset.Image {
	return &imageset.Image{Rows: rows, Cols: cols, Pix: synth.Scene(rows, cols, 1, sitters...)}
}

func find(image *imageset.Image) []detect.Face { return kit.Must(detect.Find(image, detect.Options{})) }

func point(z complex128) detect.Point  { return detect.Point{X: real(z), Y: imag(z)} }
func number(p detect.Point) complex128 { return complex(p.X, p.Y) }

// worseEye is the greater error of the two, over the true distance between them.
func worseEye(got, want detect.Eyes) float64 {
	return max(cmplx.Abs(number(got.Left)-number(want.Left)), cmplx.Abs(number(got.Right)-number(want.Right))) / want.Distance()
}

var pair = []synth.Sitter{{Person: 1, Top: 60, Left: 20, Side: 110}, {Person: 2, Top: 30, Left: 170, Side: 170}}

func TestFacesComeLargestFirst(t *testing.T) {
	image := scene(240, 360, pair...)
	faces := find(image)
	require.Len(t, faces, 2)
	for i, s := range []synth.Sitter{pair[1], pair[0]} {
		box, side := faces[i].Box, float64(s.Side)
		assert.InDelta(t, float64(s.Left)+side/2, box.Left+box.Width/2, side/10)
		assert.InDelta(t, float64(s.Top)+side/2, box.Top+box.Height/2, side/5)
	}
	between := math.Sqrt(faces[0].Box.Width * faces[1].Box.Width)
	assert.Len(t, kit.Must(detect.Find(image, detect.Options{MinSize: 1.25 * between})), 1)
	assert.Empty(t, find(scene(240, 360)))

	for y := range image.Rows {
		slices.Reverse(image.Pix[y*image.Cols:][:image.Cols])
	}
	mirror := func(p detect.Point) detect.Point { return detect.Point{X: float64(image.Cols-1) - p.X, Y: p.Y} }
	assert.Less(t, worseEye(find(image)[0].Eyes, detect.Eyes{Left: mirror(faces[0].Eyes.Right), Right: mirror(faces[0].Eyes.Left)}), 0.06)
}

func TestNoiseOfAnyShapeHasNoFace(t *testing.T) {
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		image := &imageset.Image{Rows: kit.OneOf(t, "rows", 1, 2, 17, 45), Cols: kit.OneOf(t, "cols", 1, 3, 31, 90)}
		scale := kit.OneOf[float32](t, "scale", 0, 255, 3e38, 1e-40)
		for range image.Rows * image.Cols {
			image.Pix = append(image.Pix, scale*rng.Float32())
		}
		require.Empty(t, find(image))
	})
}

// Interpolating and averaging leave a linear function as it is, so each pixel of a crop tells where it came from.
func TestAlignIsASimilarity(t *testing.T) {
	const side = 400
	ramp := func(z complex128) float64 { return 0.3*real(z) + 0.2*imag(z) }
	image := &imageset.Image{Rows: side, Cols: side}
	for i := range side * side {
		image.Pix = append(image.Pix, float32(ramp(complex(float64(i%side), float64(i/side)))))
	}
	kit.Property(t, func(t *rapid.T, rng *rand.Rand) {
		middle, axis := complex(190+20*rng.Float64(), 190+20*rng.Float64()), cmplx.Rect(3+60*rng.Float64(), 7*rng.Float64())
		cols := kit.Int(t, "cols", 8, 40)
		rows := cols + kit.Int(t, "more rows", -2, 2)
		crop := kit.Must(detect.Align(image, detect.Eyes{Left: point(middle - axis/2), Right: point(middle + axis/2)}, rows, cols))
		for i, got := range crop.Pix {
			fromEyes := complex(float64(i%cols)+0.5-float64(cols)/2, float64(i/cols)+0.5-0.36*float64(rows)) / complex(0.46*float64(cols), 0)
			require.InDelta(t, ramp(middle+axis*fromEyes), got, 0.01)
		}
	})
}

func TestALargeFileGivesPositionsInTheOriginal(t *testing.T) {
	kit.Long(t)
	whole := scene(1803, 2501, synth.Sitter{Person: 2, Top: 700, Left: 1500, Side: 600})
	grey, path := image.NewGray(image.Rect(0, 0, whole.Cols, whole.Rows)), filepath.Join(t.TempDir(), "large.png")
	for i, v := range whole.Pix {
		grey.Pix[i], whole.Pix[i] = uint8(v), float32(uint8(v))
	}
	var file bytes.Buffer
	require.NoError(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, grey))
	require.NoError(t, os.WriteFile(path, file.Bytes(), 0o644))
	photo := kit.Must(detect.Open(t.Context(), path))
	require.Equal(t, []int{2, 901, 1250}, []int{photo.Factor, photo.Image.Rows, photo.Image.Cols})
	eyes := find(whole)[0].Eyes
	assert.Less(t, worseEye(kit.Must(photo.Find(detect.Options{}))[0].Eyes, eyes), 0.02)
	assert.InDeltaSlice(t, kit.Must(detect.Align(whole, eyes, 64, 64)).Pix, kit.Must(photo.Align(eyes, 64, 64)).Pix, 0.05)
}

func TestDominant(t *testing.T) {
	box := func(left, side float64) detect.Face {
		return detect.Face{Box: detect.Box{Left: left, Top: 50 - side/2, Width: side, Height: side}}
	}
	assert.False(t, detect.Dominant(nil, 100, 300))
	assert.True(t, detect.Dominant([]detect.Face{box(0, 80), box(130, 50)}, 100, 300), "much larger")
	assert.True(t, detect.Dominant([]detect.Face{box(130, 50), box(0, 48)}, 100, 300), "central")
	assert.False(t, detect.Dominant([]detect.Face{box(0, 50), box(130, 48)}, 100, 300), "another is central")
	assert.False(t, detect.Dominant([]detect.Face{box(0, 50), box(200, 48)}, 100, 300), "side by side")
}

func TestRefusals(t *testing.T) {
	image, eyes := scene(40, 40), detect.Eyes{Left: point(10 + 10i), Right: point(30 + 10i)}
	for _, opts := range []detect.Options{{MinSize: -1}, {MinSize: math.Inf(1)}, {MaxSize: math.NaN()}} {
		assert.ErrorIs(t, kit.Err(detect.Find(image, opts)), kernels.ErrSetting, opts)
	}
	for _, bad := range []detect.Eyes{{}, {Left: eyes.Left, Right: point(cmplx.NaN())}, {Left: point(900), Right: point(920)}} {
		assert.ErrorIs(t, kit.Err(detect.Align(image, bad, 8, 8)), kernels.ErrSetting, bad)
	}
	assert.ErrorIs(t, kit.Err(detect.Align(image, eyes, 0, 8)), kernels.ErrSetting)
	assert.ErrorIs(t, kit.Err(detect.Find(nil, detect.Options{})), imageset.ErrNotImage)
	image.Pix[7] = float32(math.NaN())
	assert.ErrorIs(t, kit.Err(detect.Find(image, detect.Options{})), imageset.ErrDamaged)
	assert.ErrorIs(t, kit.Err(detect.Align(image, eyes, 8, 8)), imageset.ErrDamaged)
}
