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

// uprightTransform undoes an EXIF orientation: first the transpose, then the flips.
type uprightTransform struct{ transpose, flipRows, flipCols bool }

func transformFor(orientation uint16) uprightTransform {
	switch orientation {
	case 2:
		return uprightTransform{flipCols: true}
	case 3:
		return uprightTransform{flipRows: true, flipCols: true}
	case 4:
		return uprightTransform{flipRows: true}
	case 5:
		return uprightTransform{transpose: true}
	case 6:
		return uprightTransform{transpose: true, flipCols: true}
	case 7:
		return uprightTransform{transpose: true, flipRows: true, flipCols: true}
	case 8:
		return uprightTransform{transpose: true, flipRows: true}
	}
	return uprightTransform{}
}
