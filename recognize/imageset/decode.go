package imageset

import (
	"bytes"
	"errors"
	"fmt"
	"image/jpeg"
	"image/png"
	"io"
	"io/fs"
	"os"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

// Open reads the image at path. Its errors are of type [*fs.PathError]. A file
// that is named like an image but is not one counts as damaged.
func Open(path string) (*Image, error) {
	var im *Image
	data, err := readFile(path)
	if err == nil {
		im, err = Decode(data)
	}
	if errors.Is(err, ErrNotImage) && hasImageExtension(path) {
		err = fmt.Errorf("%w: its %d bytes are in no known format", ErrDamaged, len(data))
	}
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named {
		err = &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return im, err
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if err := checkFileSize(info.Size()); err != nil {
		return nil, err
	}
	// A pipe states no size, so the limit is kept while reading too.
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, MaxFileBytes+1))
	return data.Bytes(), err
}

// Decode reads an image from the contents of a file. Of several frames or
// pages, it reads the first. It neither changes nor keeps data.
func Decode(data []byte) (im *Image, err error) {
	if err := checkFileSize(int64(len(data))); err != nil {
		return nil, err
	}
	f := sniff(data)
	if f == nil {
		return nil, ErrNotImage
	}
	if f.decode == nil {
		return nil, errUnsupported(f.name)
	}
	defer func() {
		if cause := recover(); cause != nil {
			im, err = nil, f.explain(fmt.Errorf("%v", cause))
		}
	}()
	if err := f.checkHeader(data); err != nil {
		return nil, err
	}
	picture, err := f.decode(data)
	if err != nil {
		return nil, f.explain(err)
	}
	if im, err = FromImage(picture); err != nil {
		return nil, err
	}
	return im.upright(readOrientation(data, f.metadata)), nil
}

func (f *format) checkHeader(data []byte) error {
	config, err := f.config(data)
	if err != nil {
		return f.explain(err)
	}
	if err := checkPixelCount(config.Height, config.Width); err != nil {
		return err
	}
	// A blank TIFF or WebP can beat any ratio, so modest sizes are let through.
	const modest = 1 << 22
	if int64(config.Height*config.Width) > max(modest, f.pixelsPerByte*int64(len(data))) {
		return f.explain(fmt.Errorf("%d bytes cannot hold the %dx%d pixels that the header claims", len(data), config.Height, config.Width))
	}
	return nil
}

// explain tells a sound file that the decoder cannot read from a damaged one.
func (f *format) explain(err error) error {
	if errors.As(err, new(jpeg.UnsupportedError)) || errors.As(err, new(png.UnsupportedError)) ||
		errors.As(err, new(tiff.UnsupportedError)) || errors.Is(err, bmp.ErrUnsupported) {
		return errUnsupported(fmt.Sprintf("this kind of %s (%v)", f.name, err))
	}
	return fmt.Errorf("%w (%s): %w", ErrDamaged, f.name, err)
}
