package imageset

import (
	"context"
	"errors"
	"fmt"
	"image/jpeg"
	"image/png"

	"github.com/jsummers/gobmp"

	"github.com/facekern/facekern/recognize/imageset/internal/tiff"
)

// Decode reads an image from the contents of a file. Of several frames or
// pages, it reads the first. It neither changes nor keeps data.
func Decode(data []byte) (im *Image, err error) {
	err = withPicture(context.Background(), data, MaxPixels, func(p *picture) error {
		im = p.whole()
		return nil
	})
	return im, err
}

// withPicture decodes a file within the memory budget, and keeps the reservation until use returns.
// greyPixels is the most pixels that use holds as float32 at a time.
func withPicture(ctx context.Context, data []byte, greyPixels int, use func(*picture) error) error {
	if err := checkFileSize(int64(len(data))); err != nil {
		return err
	}
	f := sniff(data)
	if f == nil {
		return ErrNotImage
	}
	if f.decode == nil {
		return errUnsupported(f.name)
	}
	h, err := callDecoder(f, f.header, data)
	if err == nil {
		err = f.checkHeader(h, int64(len(data)))
	}
	if err != nil {
		return err
	}
	return pixelBudget.reserve(ctx, h.memory()+4*min(h.pixels(), int64(greyPixels)), func() error {
		stored, err := callDecoder(f, f.decode, data)
		if err != nil {
			return err
		}
		if err := checkPixelCount(stored.Bounds().Dy(), stored.Bounds().Dx()); err != nil {
			return err
		}
		var orientation uint16
		if f.orientation != nil {
			orientation = f.orientation(data)
		}
		return use(newPicture(stored, orientation))
	})
}

// callDecoder calls a decoder, and classifies its error or panic with explain.
func callDecoder[T any](f *format, read func([]byte) (T, error), data []byte) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = f.explain(err)
		}
	}()
	return read(data)
}

// explain wraps a decoder's error as ErrUnsupported if the file is valid, and otherwise as ErrDamaged.
func (f *format) explain(err error) error {
	if errors.As(err, new(jpeg.UnsupportedError)) || errors.As(err, new(png.UnsupportedError)) ||
		errors.As(err, new(tiff.UnsupportedError)) || errors.As(err, new(gobmp.UnsupportedError)) {
		return errUnsupported(fmt.Sprintf("this kind of %s (%v)", f.name, err))
	}
	return fmt.Errorf("%w (%s): %w", ErrDamaged, f.name, err)
}
