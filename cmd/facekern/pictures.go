package main

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"os"
	"path/filepath"

	"github.com/facekern/facekern/internal/files/safefile"
	"github.com/facekern/facekern/recognize/detect"
	"github.com/facekern/facekern/recognize/imageset"
)

func greyPicture(from *imageset.Image) *image.Gray {
	picture := image.NewGray(image.Rect(0, 0, from.Cols, from.Rows))
	for i, v := range from.Pix {
		picture.Pix[i] = uint8(max(0, min(255, v+0.5)))
	}
	return picture
}

// drawFaces returns the photograph, at the size at which it was searched, with a green box and two red dots for each face.
func drawFaces(photo detect.Photograph, faces []detect.Face) image.Image {
	grey := greyPicture(photo.Image)
	picture := image.NewRGBA(grey.Rect)
	draw.Draw(picture, grey.Rect, grey, image.Point{}, draw.Src)
	lineWidth := 1 + min(photo.Image.Rows, photo.Image.Cols)/600
	// fill paints a rectangle, given in the original's pixels, grown by some pixels on each side.
	fill := func(left, top, right, bottom float64, grow int, c color.RGBA) {
		at := func(v float64) int { return int((v + 0.5) / float64(max(1, photo.Factor))) }
		draw.Draw(picture, image.Rect(at(left), at(top), at(right)+1, at(bottom)+1).Inset(-grow), image.NewUniform(c), image.Point{}, draw.Src)
	}
	for _, face := range faces {
		b, green := face.Box, color.RGBA{G: 255, A: 255}
		for _, side := range []float64{0, 1} {
			fill(b.Left, b.Top+side*b.Height, b.Left+b.Width, b.Top+side*b.Height, lineWidth-1, green)
			fill(b.Left+side*b.Width, b.Top, b.Left+side*b.Width, b.Top+b.Height, lineWidth-1, green)
		}
		for _, eye := range []detect.Point{face.Eyes.Left, face.Eyes.Right} {
			fill(eye.X, eye.Y, eye.X, eye.Y, lineWidth, color.RGBA{R: 255, A: 255})
		}
	}
	return picture
}

func writePNG(c *console, path string, picture image.Image, inputs fileSet) error {
	if err := inputs.checkOutput(path); err != nil {
		return err
	} else if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return c.write(func() error {
		return safefile.Write(c.ctx, path, func(w io.Writer) error { return encoder.Encode(w, picture) })
	})
}
