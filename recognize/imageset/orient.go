package imageset

import (
	"bytes"

	"github.com/bep/imagemeta"
)

// readOrientation returns the EXIF orientation, or 0 if none can be read.
func readOrientation(data []byte, container imagemeta.ImageFormat) (orientation uint16) {
	if container == imagemeta.ImageFormatAuto {
		return 0
	}
	// Broken metadata is no reason to lose the picture.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(data), ImageFormat: container, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Tag == "Orientation" && tag.Namespace == "IFD0"
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			switch value := tag.Value.(type) {
			case uint16:
				orientation = value
			case uint32:
				orientation = uint16(value)
			}
			return imagemeta.ErrStopWalking
		},
	})
	return orientation
}

// upright returns the image as a viewer shows it under an EXIF orientation.
func (im *Image) upright(orientation uint16) *Image {
	if orientation < 2 || orientation > 8 {
		return im
	}
	// The steps through Pix that go right and down in the upright picture.
	step := [...]struct{ right, down int }{
		2: {-1, im.Cols}, 3: {-1, -im.Cols}, 4: {1, -im.Cols},
		5: {im.Cols, 1}, 6: {-im.Cols, 1}, 7: {-im.Cols, -1}, 8: {im.Cols, -1},
	}[orientation]
	rows, cols := im.Rows, im.Cols
	if orientation >= 5 {
		rows, cols = cols, rows
	}
	corner := max(0, -step.right)*(cols-1) + max(0, -step.down)*(rows-1)

	// Narrow bands keep a quarter turn of a large photograph in the cache.
	const band = 64
	turned := newImage(rows, cols)
	for left := 0; left < cols; left += band {
		for y := range rows {
			row, from := turned.row(y)[left:min(left+band, cols)], corner+y*step.down+left*step.right
			for x := range row {
				row[x] = im.Pix[from+x*step.right]
			}
		}
	}
	return turned
}
