package imageset

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/gif"
	"io"
	"slices"
)

// Offsets in a GIF's logical screen descriptor, which follows its signature.
const gifSizeAt, gifFlagsAt, gifBackgroundAt, gifPaletteAt = 6, 10, 11, 13

// gifHeader gives the size of the canvas, grown to hold the first frame as browsers and Pillow do.
func gifHeader(data []byte) (header, error) {
	if len(data) < gifPaletteAt {
		return header{}, io.ErrUnexpectedEOF
	}
	word := func(at int) int { return int(binary.LittleEndian.Uint16(data[at:])) }
	at := gifPaletteAt
	if flags := data[gifFlagsAt]; flags&0x80 != 0 {
		at += 3 << (flags&7 + 1)
	}
	for at < len(data) && data[at] == '!' { // an extension: its label, and blocks that start with their length
		for at += 2; at < len(data) && data[at] != 0; {
			at += 1 + int(data[at])
		}
		at++
	}
	h := header{rows: word(gifSizeAt + 2), cols: word(gifSizeAt), bytesPerPixel: 2} // an interlaced frame is copied
	if at+9 <= len(data) && data[at] == ',' {                                       // left, top, width, height
		h.cols, h.rows = max(h.cols, word(at+1)+word(at+5)), max(h.rows, word(at+3)+word(at+7))
	}
	return h, nil
}

// decodeGIF returns the first frame on its canvas. Around a smaller frame, the canvas is transparent if
// the frame has transparency, and otherwise of the background colour.
func decodeGIF(data []byte) (image.Image, error) {
	h, err := gifHeader(data)
	if err != nil {
		return nil, err
	}
	start := slices.Clone(data[:gifFlagsAt])
	binary.LittleEndian.PutUint16(start[gifSizeAt:], uint16(h.cols))
	binary.LittleEndian.PutUint16(start[gifSizeAt+2:], uint16(h.rows))
	frame, err := gif.Decode(io.MultiReader(bytes.NewReader(start), bytes.NewReader(data[gifFlagsAt:])))
	bounds := image.Rect(0, 0, h.cols, h.rows)
	if err != nil || frame.Bounds() == bounds {
		return frame, err
	}
	canvas := gifCanvas{frame.(*image.Paletted), bounds, color.Transparent}
	screen, err := gif.DecodeConfig(bytes.NewReader(data))
	global, _ := screen.ColorModel.(color.Palette)
	if i := int(data[gifBackgroundAt]); i < len(global) && !slices.Contains(canvas.frame.Palette, color.Color(color.RGBA{})) {
		canvas.background = global[i]
	}
	return canvas, err
}

// gifCanvas is not an image.Paletted, because the frame's own palette may lack the background colour.
type gifCanvas struct {
	frame      *image.Paletted
	bounds     image.Rectangle
	background color.Color
}

func (c gifCanvas) Bounds() image.Rectangle { return c.bounds }

func (c gifCanvas) ColorModel() color.Model { return color.RGBAModel }

func (c gifCanvas) At(x, y int) color.Color {
	if image.Pt(x, y).In(c.frame.Rect) {
		return c.frame.At(x, y)
	}
	return c.background
}
