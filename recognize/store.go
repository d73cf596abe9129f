package recognize

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/files/safefile"
)

// Save writes the model to one versioned, checksummed file that every back end and NumPy open. Only its owner
// can read a new file, and one that is replaced keeps its owner and mode. The old file stays whole until the new
// one is. Windows promises less: see "Writing" in docs/model-file.md.
func (m *Model) Save(path string) error {
	return safefile.Write(context.Background(), path, m.write)
}

// Load reads a model file. One that is damaged, or from a newer release, gives ErrFormat with the reason.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fault.New(fault.ErrFormat, "%s is not a regular file, as a model must be", path)
	}
	m, err := read(io.NewSectionReader(file, 0, info.Size()))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Update replaces the model in a file by what change makes of it, and returns the new one. Updates of one
// file wait for each other, in this process or another, so that none is lost. After an error, the file
// is as it was.
func Update(ctx context.Context, path string, change func(*Model) (*Model, error)) (m *Model, err error) {
	err = safefile.Write(ctx, path, func(file io.Writer) error {
		if m, err = Load(path); err != nil {
			return err
		}
		if m, err = change(m); err != nil {
			return err
		}
		return m.write(file)
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// MarshalBinary returns the contents of the model's file.
func (m *Model) MarshalBinary() ([]byte, error) {
	var contents bytes.Buffer
	err := m.write(&contents)
	return contents.Bytes(), err
}

// UnmarshalBinary replaces the model by the one in the contents of a file. The error is ErrFormat.
func (m *Model) UnmarshalBinary(data []byte) error {
	stored, err := read(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	if err == nil {
		*m = *stored
	}
	return err
}
