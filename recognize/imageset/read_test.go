package imageset_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/recognize/imageset"
)

func pngChunk(kind string, body []byte) []byte {
	named := append([]byte(kind), body...)
	return binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), named...), crc32.ChecksumIEEE(named))
}

func TestReadGivesWhatOpenAndFitDo(t *testing.T) {
	large := image.NewGray(image.Rect(0, 0, 1100, 1001)) // too large to be converted to grey at once
	_, _ = rand.NewChaCha8([32]byte{}).Read(large.Pix)
	var file bytes.Buffer
	require.NoError(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, large))
	const afterHeader = 33
	dir, paths := t.TempDir(), []string{"testdata/lossy-exif6.jpg", "testdata/exact-tiled.tif"}
	for orientation := range 8 {
		exif := fmt.Appendf(nil, "II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00%c\x00\x00\x00\x00\x00\x00\x00", orientation+1)
		name := fmt.Sprint(orientation+1, ".png")
		write(t, dir, name, string(slices.Concat(file.Bytes()[:afterHeader], pngChunk("eXIf", exif), file.Bytes()[afterHeader:])))
		paths = append(paths, filepath.Join(dir, name))
	}
	digests := map[[32]byte]bool{}
	for _, path := range paths {
		im, err := imageset.Open(path)
		require.NoError(t, err)
		digests[im.Digest()] = true
		for _, frame := range []imageset.Frame{{Rows: 7, Cols: 9, Crop: crop(t, "90%")}, {Rows: 30, Cols: 5, Resampling: imageset.Nearest}} {
			got := make([]float64, frame.Rows*frame.Cols)
			require.NoError(t, frame.Read(t.Context(), got, path))
			assert.Equal(t, fit(t, frame, im), got, path)
		}
	}
	assert.Len(t, digests, len(paths), "each orientation is applied")
}

func TestReadNamesThePath(t *testing.T) {
	frame := imageset.Frame{Rows: 1, Cols: 1, Crop: crop(t, "99x99")}
	for path, want := range map[string]error{"testdata/small.png": imageset.ErrCropOutside, "testdata/lost.png": fs.ErrNotExist} {
		err := frame.Read(t.Context(), make([]float64, 1), path)
		assert.ErrorIs(t, err, want)
		assert.ErrorContains(t, err, path)
	}
}

func TestDecompressionBombsAllocateNothing(t *testing.T) {
	dir := t.TempDir()
	for _, size := range [][2]uint32{{1, 1 << 28}, {1 << 28, 1}, {1 << 14, 1 << 14}} {
		header, err := binary.Append(nil, binary.BigEndian, size)
		require.NoError(t, err)
		write(t, dir, "bomb.png", string(slices.Concat(
			[]byte("\x89PNG\r\n\x1a\n"), pngChunk("IHDR", append(header, 1, 0, 0, 0, 0)), pngChunk("IDAT", make([]byte, 33000)))))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err = imageset.Frame{Rows: 1, Cols: 1}.Read(t.Context(), make([]float64, 1), filepath.Join(dir, "bomb.png"))
		runtime.ReadMemStats(&after)
		assert.ErrorIs(t, err, imageset.ErrTooLarge, size)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
	}
}
