package imageset

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/facekern/facekern/internal/simd"
)

// Image is a grey picture. Pix holds it row by row, from 0 for black to 255
// for white, with fractions where the file had colour or more than 8 bits.
type Image struct {
	Rows, Cols int
	Pix        []float32
}

func newImage(rows, cols int) *Image {
	return &Image{Rows: rows, Cols: cols, Pix: make([]float32, rows*cols)}
}

// Digest identifies the size and the pixels, so that copies of a picture can be
// found even when they were saved in different lossless formats.
func (im *Image) Digest() [32]byte {
	const block = 4096
	hash := sha256.New()
	buffer := make([]byte, 0, block+1)
	hash.Write(fmt.Appendf(buffer, "%dx%d ", im.Rows, im.Cols))
	for pixels := range slices.Chunk(im.Pix, block) {
		buffer = appendCompact(buffer[:0], pixels)
		hash.Write(buffer)
	}
	return [32]byte(hash.Sum(nil))
}

// appendCompact appends the bytes per pixel and then the pixels. Most pictures
// have 8 bits, and so cost a quarter as much to hash.
func appendCompact(buffer []byte, pixels []float32) []byte {
	compact := append(buffer, 1)
	for _, v := range pixels {
		level := byte(int32(v))
		if float32(level) != v {
			return appendFloats(append(buffer, 4), pixels)
		}
		compact = append(compact, level)
	}
	return compact
}

func appendFloats(buffer []byte, pixels []float32) []byte {
	for _, v := range pixels {
		buffer = binary.LittleEndian.AppendUint32(buffer, math.Float32bits(v))
	}
	return buffer
}

// Validate checks an Image that was made by hand. It gives ErrNotImage for nil, ErrDamaged if Pix has the wrong length
// or is not finite, and an error for a size past the limits.
func (im *Image) Validate() error {
	if im == nil {
		return fmt.Errorf("%w: nil", ErrNotImage)
	}
	if err := checkPixelCount(im.Rows, im.Cols); err != nil {
		return err
	}
	if len(im.Pix) != im.Rows*im.Cols {
		return fmt.Errorf("%w: %d pixels for a size of %dx%d", ErrDamaged, len(im.Pix), im.Rows, im.Cols)
	}
	if !simd.Finite(im.Pix) {
		i := slices.IndexFunc(im.Pix, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) })
		return fmt.Errorf("%w: the pixel at row %d, column %d is %v", ErrDamaged, i/im.Cols, i%im.Cols, im.Pix[i])
	}
	return nil
}
