package imageset

import (
	"errors"
	"fmt"
)

// Limits on one image, checked before memory is allocated for it.
const (
	MaxPixels    = 1 << 28
	MaxSide      = 1 << 16 // rows or columns of an image in a file
	MaxFileBytes = 1 << 30
)

// MaxListBytes limits the size of a list of images, to about a million lines.
const MaxListBytes = 64 << 20

// Reasons why an image cannot be read. A picture in a format that is known but
// not decoded, such as HEIC, gives [errors.ErrUnsupported].
var (
	ErrNotImage = errors.New("not an image")
	ErrDamaged  = errors.New("damaged image")
	ErrTooLarge = errors.New("image too large")
)

// ErrAmbiguous means that [Scan] cannot tell which images show one person.
var ErrAmbiguous = errors.New("cannot tell who is who")

func errUnsupported(what string) error {
	return fmt.Errorf("%w: cannot read %s; convert it to JPEG or PNG", errors.ErrUnsupported, what)
}

func checkPixelCount(rows, cols int) error {
	switch {
	case rows < 1 || cols < 1:
		return fmt.Errorf("%w: its size is %dx%d", ErrDamaged, rows, cols)
	case rows > MaxPixels/cols:
		return fmt.Errorf("%w: %dx%d is over the limit of %d pixels", ErrTooLarge, rows, cols, MaxPixels)
	}
	return nil
}

func checkFileSize(size int64) error {
	if size > MaxFileBytes {
		return fmt.Errorf("%w: the file is over the limit of %d bytes", ErrTooLarge, MaxFileBytes)
	}
	return nil
}
