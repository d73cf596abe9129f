package imageset_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"pgregory.net/rapid"

	"github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/recognize/imageset"
)

func fixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return data
}

func fixtureNames(t testing.TB, pattern string) []string {
	names, err := fs.Glob(os.DirFS("testdata"), pattern)
	require.NoError(t, err)
	require.NotEmpty(t, names)
	return names
}

func greyFixture(t testing.TB, name string) *image.Gray {
	picture, err := png.Decode(bytes.NewReader(fixture(t, name)))
	require.NoError(t, err)
	return picture.(*image.Gray)
}

func decode(t testing.TB, data []byte) *imageset.Image {
	im, err := imageset.Decode(data)
	require.NoError(t, err)
	return im
}

// losslessCopies saves one picture in every lossless way that Go can.
func losslessCopies(t testing.TB, grey *image.Gray) map[string][]byte {
	box := grey.Rect
	var reversedGreys color.Palette
	for i := range 256 {
		reversedGreys = append(reversedGreys, color.Gray{Y: uint8(255 - i)})
	}
	copies := map[string][]byte{"pgm": append(fmt.Appendf(nil, "P5 %d %d 255\n", box.Dx(), box.Dy()), grey.Pix...)}
	for _, picture := range []draw.Image{
		image.NewGray(box), image.NewGray16(box), image.NewRGBA(box), image.NewNRGBA(box),
		image.NewRGBA64(box), image.NewNRGBA64(box), image.NewPaletted(box, reversedGreys),
	} {
		draw.Draw(picture, box, grey, image.Point{}, draw.Src)
		var asPNG, asTIFF, asBMP, asGIF bytes.Buffer
		require.NoError(t, errors.Join(png.Encode(&asPNG, picture), tiff.Encode(&asTIFF, picture, nil), bmp.Encode(&asBMP, picture)))
		kind := fmt.Sprintf("%T", picture)[len("*image."):]
		copies["png-"+kind], copies["tiff-"+kind], copies["bmp-"+kind] = asPNG.Bytes(), asTIFF.Bytes(), asBMP.Bytes()
		if kind == "Paletted" {
			require.NoError(t, gif.Encode(&asGIF, picture, nil))
			copies["gif"] = asGIF.Bytes()
		}
	}
	return copies
}

func TestLosslessCopiesAreIdentical(t *testing.T) {
	grey := greyFixture(t, "face.png")
	want := &imageset.Image{Rows: 112, Cols: 92}
	for _, level := range grey.Pix {
		want.Pix = append(want.Pix, float32(level))
	}
	for name, data := range losslessCopies(t, grey) {
		got := decode(t, data)
		assert.Equal(t, want, got, name)
		assert.Equal(t, want.Digest(), got.Digest(), name)
	}
}

func TestFilesFromPillow(t *testing.T) {
	want := greyFixture(t, "small.png")
	for pattern, tolerance := range map[string]float64{"exact*": 1, "lossy*": 4} {
		for _, name := range fixtureNames(t, pattern) {
			t.Run(name, func(t *testing.T) {
				got := decode(t, fixture(t, name))
				require.Equal(t, []int{28, 23}, []int{got.Rows, got.Cols})
				assert.InDeltaSlice(t, want.Pix, got.Pix, tolerance)
			})
		}
	}
	copy(want.Pix, bytes.Repeat([]byte{255}, 8*23))
	for _, name := range fixtureNames(t, "cutout*") {
		assert.InDeltaSlice(t, want.Pix, decode(t, fixture(t, name)).Pix, 4, name)
	}
}

func TestOneBitTIFFIsTheSameHoweverCompressed(t *testing.T) {
	assert.Equal(t, decode(t, fixture(t, "bilevel-raw.tif")), decode(t, fixture(t, "bilevel-group4.tif")))
	assert.Equal(t, decode(t, fixture(t, "bilevel-raw.tif")), decode(t, fixture(t, "bilevel-group3.tif")))
}

func TestBrokenMetadataKeepsThePicture(t *testing.T) {
	sound := fixture(t, "lossy-exif6.jpg")
	exif := bytes.Index(sound, []byte("Exif"))
	for i := range int(binary.BigEndian.Uint16(sound[exif-2:])) - 2 {
		broken := bytes.Clone(sound)
		broken[exif+i] ^= 0xff
		assert.Len(t, decode(t, broken).Pix, 28*23)
	}
}

func TestBMPWithUnusedAlphaIsOpaque(t *testing.T) {
	const headers = 14 + 108
	file := make([]byte, headers)
	copy(file, "BM")
	file[10], file[14], file[18], file[22], file[26], file[28] = headers, 108, 1, 1, 1, 32
	assert.Equal(t, []float32{70}, decode(t, append(file, 70, 70, 70, 0)).Pix)
}

func TestJPEGFromAWebcam(t *testing.T) {
	var sound bytes.Buffer
	require.NoError(t, jpeg.Encode(&sound, otherType{greyFixture(t, "face.png")}, nil))
	data := sound.Bytes()
	tables, scan := bytes.Index(data, []byte("\xff\xc4")), bytes.Index(data, []byte("\xff\xda"))
	assert.Equal(t, decode(t, data), decode(t, slices.Concat(data[:tables], data[scan:])), "no Huffman tables")
	assert.Equal(t, decode(t, data), decode(t, data[:len(data)-2]), "no end marker")
}

func TestProgressiveJPEGHasTheStandardDecodersLuma(t *testing.T) {
	data := fixture(t, "lossy-progressive.jpg")
	picture, err := jpeg.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	want, err := imageset.FromImage(picture)
	require.NoError(t, err)
	assert.Equal(t, want, decode(t, data))
	assert.Equal(t, want, decode(t, fixture(t, "lossy-progressive-restarts.jpg")))
}

func TestGIFHasTheSizeOfItsCanvas(t *testing.T) {
	save := func(spare color.Color) []byte {
		palette := color.Palette{color.Gray{Y: 10}, color.Gray{Y: 20}, spare}
		var file bytes.Buffer
		require.NoError(t, gif.EncodeAll(&file, &gif.GIF{
			Image: []*image.Paletted{image.NewPaletted(image.Rect(1, 1, 2, 2), palette)}, Delay: []int{5},
			Config: image.Config{ColorModel: palette, Width: 3, Height: 2}, BackgroundIndex: 1,
		}))
		return file.Bytes()
	}
	assert.Equal(t, []float32{20, 20, 20, 20, 10, 20}, decode(t, save(color.Black)).Pix)
	assert.Equal(t, []float32{255, 255, 255, 255, 10, 255}, decode(t, save(color.Transparent)).Pix)

	tooSmall := save(color.Black)
	tooSmall[6], tooSmall[8] = 1, 1
	assert.Equal(t, []float32{20, 20, 20, 10}, decode(t, tooSmall).Pix)

	vast := save(color.Black)
	vast[7], vast[9] = 60, 60
	_, err := imageset.Decode(vast)
	assert.ErrorIs(t, err, imageset.ErrTooLarge)
}

// otherType hides a picture's type, and so its fast path.
type otherType struct{ image.Image }

func TestFromImageIsLumaOverWhite(t *testing.T) {
	testkit.Property(t, func(t *rapid.T, _ *rand.Rand) {
		box, part := image.Rect(-2, -1, 3, 3), image.Rect(-1, 0, 2, 2)
		word := func() uint16 { return rapid.OneOf(rapid.Uint16(), rapid.Just[uint16](0xffff)).Draw(t, "sample") }
		c := color.NRGBA64{R: word(), G: word(), B: word(), A: word()}
		for _, whole := range []interface {
			draw.Image
			SubImage(image.Rectangle) image.Image
		}{
			image.NewGray(box), image.NewGray16(box), image.NewRGBA(box), image.NewNRGBA(box), image.NewRGBA64(box),
			image.NewNRGBA64(box), image.NewCMYK(box), image.NewPaletted(box, color.Palette{color.Black, c}),
		} {
			whole.Set(1, 1, c)
			r, g, b, a := whole.At(1, 1).RGBA()
			want := (0.299*float64(r) + 0.587*float64(g) + 0.114*float64(b) + float64(0xffff-a)) / 257
			for _, picture := range []image.Image{whole.SubImage(part), otherType{whole.SubImage(part)}} {
				got, err := imageset.FromImage(picture)
				require.NoError(t, err)
				require.InDelta(t, want, got.Pix[5], 0.01, "%T", whole)
			}
		}
	})
}

func TestFromImageRefusesNothingAndEverything(t *testing.T) {
	for want, picture := range map[error]image.Image{
		imageset.ErrNotImage: nil, imageset.ErrDamaged: &image.Gray{}, imageset.ErrTooLarge: image.White,
	} {
		_, err := imageset.FromImage(picture)
		assert.ErrorIs(t, err, want)
	}
}

func TestTruncatedFilesAreDamaged(t *testing.T) {
	files := losslessCopies(t, greyFixture(t, "small.png"))
	for _, name := range slices.Concat(fixtureNames(t, "lossy*"), fixtureNames(t, "exact*")) {
		files[name] = fixture(t, name)
	}
	for name, data := range files {
		_, err := imageset.Decode(data[:len(data)/2])
		assert.ErrorIs(t, err, imageset.ErrDamaged, name)
	}
}

func TestFalseSizesAllocateNothing(t *testing.T) {
	copies := losslessCopies(t, greyFixture(t, "small.png"))
	for side, want := range map[uint16]error{16000: imageset.ErrDamaged, 60000: imageset.ErrTooLarge} {
		claim := func(data []byte, order binary.ByteOrder, at, gap int) []byte {
			order.PutUint16(data[at:], side)
			order.PutUint16(data[at+gap:], side)
			return data
		}
		photo := fixture(t, "lossy-progressive.jpg")
		for _, data := range [][]byte{
			fmt.Appendf(nil, "P5 %d %d 255\nabc", side, side),
			claim(copies["bmp-RGBA"], binary.LittleEndian, 18, 4),
			claim(photo, binary.BigEndian, bytes.Index(photo, []byte("\xff\xc2"))+5, 2),
		} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := imageset.Decode(data)
			runtime.ReadMemStats(&after)
			assert.ErrorIs(t, err, want)
			assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
		}
	}
}

func TestOpenSaysWhatIsWrongAndWhere(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		name, content string
		want          error
		mentions      string
	}{
		{"notes.txt", "P2 is the second floor", imageset.ErrNotImage, ""},
		{"cars", "BMW owners, listed by name", imageset.ErrNotImage, ""},
		{"empty.JPG", "", imageset.ErrDamaged, "0 bytes"},
		{"page.png", "<html>404</html>", imageset.ErrDamaged, ""},
		{"phone.jpg", "\x00\x00\x00\x18ftypheic", errors.ErrUnsupported, "HEIC; convert"},
		{"web", "\x00\x00\x00\x18ftypavif", errors.ErrUnsupported, "AVIF; convert"},
		{"new", "\xff\x0a\x00", errors.ErrUnsupported, "JPEG XL; convert"},
		{"scan", string(fixture(t, "unsupported-lzma.tif")), errors.ErrUnsupported, "TIFF"},
		{"centred", string(fixture(t, "unsupported-negative.tif")), errors.ErrUnsupported, "no usual scale"},
		{"rare", string(fixture(t, "unsupported-arithmetic.jpg")), errors.ErrUnsupported, "arithmetic"},
		{"Yale_32x32.mat", "MATLAB 5.0 MAT-file", imageset.ErrNotImage, "scipy.io.loadmat"},
		{"download", "PK\x03\x04" + string(make([]byte, 2<<20)), imageset.ErrNotImage, "unpack it"},
		{"moving", string(fixture(t, "unsupported-animated.webp")), errors.ErrUnsupported, "animated WebP"},
	} {
		path := filepath.Join(dir, c.name)
		require.NoError(t, os.WriteFile(path, []byte(c.content), 0o600))
		_, err := imageset.Open(path)
		assert.ErrorIs(t, err, c.want)
		assert.ErrorContains(t, err, path)
		assert.ErrorContains(t, err, c.mentions)
	}
	_, err := imageset.Open(filepath.Join(dir, "missing.png"))
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = imageset.Open(dir)
	assert.ErrorContains(t, err, dir)
}

func TestDigestTellsImagesApart(t *testing.T) {
	seen := map[[32]byte]bool{}
	for _, im := range []imageset.Image{
		{Rows: 1, Cols: 2, Pix: []float32{1, 2}}, {Rows: 2, Cols: 1, Pix: []float32{1, 2}},
		{Rows: 1, Cols: 2, Pix: []float32{2, 1}}, {Rows: 1, Cols: 2, Pix: []float32{1, 2.001}},
		{Rows: 1, Cols: 2, Pix: []float32{1, 258}},
	} {
		assert.False(t, seen[im.Digest()], im)
		seen[im.Digest()] = true
	}
}

func FuzzDecode(f *testing.F) {
	for _, name := range slices.Concat(fixtureNames(f, "lossy*"), fixtureNames(f, "exact*"), fixtureNames(f, "[bc]*.tif")) {
		f.Add(fixture(f, name))
	}
	for _, data := range losslessCopies(f, image.NewGray(image.Rect(0, 0, 3, 2))) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if im, err := imageset.Decode(data); err == nil {
			require.NoError(t, imageset.Frame{Rows: 2, Cols: 2}.Fit(make([]float64, 4), im))
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	grey := greyFixture(b, "face.png")
	files := losslessCopies(b, grey)
	var photo bytes.Buffer
	require.NoError(b, jpeg.Encode(&photo, otherType{grey}, nil))
	files["jpeg"] = photo.Bytes()
	for _, name := range []string{"pgm", "png-Gray", "bmp-RGBA", "gif", "jpeg"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				decode(b, files[name])
			}
		})
	}
}

func BenchmarkDigest(b *testing.B) {
	im := decode(b, fixture(b, "face.png"))
	for b.Loop() {
		im.Digest()
	}
}
