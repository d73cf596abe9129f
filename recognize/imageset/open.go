package imageset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Open reads the image at path. Its errors are of type [*fs.PathError]. A file
// that is named like an image but is not one counts as damaged.
//
// The result takes four bytes a pixel. [Frame.Read] avoids that for large images.
func Open(path string) (im *Image, err error) {
	err = withFile(context.Background(), path, func(data []byte) (err error) {
		im, err = Decode(data)
		return err
	})
	return im, err
}

// withFile calls use with the contents of an image file, and names the path in any error.
func withFile(ctx context.Context, path string, use func(data []byte) error) error {
	err := readFile(ctx, path, use)
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named {
		err = &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return err
}

func readFile(ctx context.Context, path string, use func(data []byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// A large file is often an archive or a video, so check its signature before reading it all.
	if info.Size() > 1<<20 {
		if head, err := readHead(file); err == nil && sniff(head) == nil {
			return errNoImageIn(path, head, info.Size())
		}
	}
	if err := checkFileSize(info.Size()); err != nil {
		return err
	}
	return fileBudget.reserve(ctx, info.Size(), func() error {
		// A pipe states no size, so the limit is enforced while reading too.
		data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
		if _, err := data.ReadFrom(io.LimitReader(file, MaxFileBytes+1)); err != nil {
			return err
		}
		err := use(data.Bytes())
		if errors.Is(err, ErrNotImage) {
			return errNoImageIn(path, data.Bytes(), int64(data.Len()))
		}
		return err
	})
}

func headOf(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	return readHead(file)
}

// readHead returns as much of a file as decides its format.
func readHead(file *os.File) ([]byte, error) {
	head := make([]byte, sniffBytes)
	n, err := file.ReadAt(head, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head[:n], err
}

func errNoImageIn(path string, head []byte, size int64) error {
	if hasImageExtension(path) {
		return fmt.Errorf("%w: its %d bytes are in no known format", ErrDamaged, size)
	}
	if advice := adviceFor(path, head); advice != "" {
		return fmt.Errorf("%w: %s", ErrNotImage, advice)
	}
	return ErrNotImage
}
