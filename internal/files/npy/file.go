package npy

import (
	"fmt"
	"io"
	"os"
)

// File is an array in an open file.
type File struct {
	*Array
	Path string
	file *os.File
}

// OpenFile opens the array at path. The error is ErrNotArray if the file holds something else.
func OpenFile(path string) (*File, error) {
	// A pipe is left unopened, for whoever reads it next.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: %w", path, ErrNotArray)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, file: file}
	info, err := file.Stat()
	if err == nil {
		f.Array, err = Open(io.NewSectionReader(file, 0, info.Size()))
	}
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Close closes the file. It was only read, so nothing can be lost.
func (f *File) Close() { _ = f.file.Close() }
