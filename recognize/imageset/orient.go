package imageset

import (
	"bytes"

	"github.com/bep/imagemeta"
)

func exifIn(container imagemeta.ImageFormat) func([]byte) uint16 {
	return func(data []byte) uint16 { return readOrientation(data, container) }
}

// readOrientation returns the EXIF orientation, or 0 if none can be read.
func readOrientation(data []byte, container imagemeta.ImageFormat) (orientation uint16) {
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

// turn makes a stored picture upright: first the transposition, then the reversals of order.
type turn struct{ transpose, flipRows, flipCols bool }

func turnFor(orientation uint16) turn {
	switch orientation {
	case 2:
		return turn{flipCols: true}
	case 3:
		return turn{flipRows: true, flipCols: true}
	case 4:
		return turn{flipRows: true}
	case 5:
		return turn{transpose: true}
	case 6:
		return turn{transpose: true, flipCols: true}
	case 7:
		return turn{transpose: true, flipRows: true, flipCols: true}
	case 8:
		return turn{transpose: true, flipRows: true}
	}
	return turn{}
}
