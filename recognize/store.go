package recognize

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/safefile"
	"github.com/facekern/facekern/recognize/internal/archive"
	"github.com/facekern/facekern/recognize/internal/classic"
	"github.com/facekern/facekern/recognize/internal/gallery"
	"github.com/facekern/facekern/recognize/internal/standard"
)

const (
	formatName    = "facekern model"
	formatVersion = 1
)

// heading is the part of the manifest that every version keeps.
type heading struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type manifest struct {
	heading
	Recipe      Recipe   `json:"recipe"`
	FalseAccept float64  `json:"false_accept"`
	Threshold   float64  `json:"threshold"`
	People      []string `json:"people"`
}

// Save writes the model to one versioned, checksummed file that only its owner can read, and that every
// back end and NumPy open. The old file stays whole until the new one is.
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

func (m *Model) write(file io.Writer) error {
	if m == nil || m.pipeline == nil {
		return errUntrained
	}
	g := m.matcher.Gallery()
	owners := make([]int32, len(g.Owners))
	for i, person := range g.Owners {
		owners[i] = int32(person)
	}
	w := archive.NewWriter(file, manifest{heading{formatName, formatVersion}, m.Recipe(), m.falseAccept, m.threshold, m.people})
	archive.PutMatrix(w, "gallery", g.Rows)
	archive.Put(w, "owners", owners)
	m.matcher.Store(w)
	return w.Close()
}

func read(file *io.SectionReader) (*Model, error) {
	r, text, err := archive.NewReader(file)
	if err != nil {
		return nil, err
	}
	// A newer format may be sealed in a newer way, so the version comes before the checksum.
	var v manifest
	if err := json.Unmarshal(text, &v.heading); err != nil || v.Format != formatName || v.Version < 1 {
		return nil, fault.New(fault.ErrFormat, "this is not a facekern model")
	}
	if v.Version > formatVersion {
		return nil, fault.New(fault.ErrFormat, "the model has format version %d, newer than this release's %d; upgrade facekern", v.Version, formatVersion)
	}
	if err := r.Verify(); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &v); err != nil {
		return nil, archive.Damaged("%v", err)
	}
	g, err := readGallery(r, v.People)
	if err != nil {
		return nil, err
	}
	m := &Model{people: v.People, falseAccept: v.FalseAccept, threshold: v.Threshold}
	if m.pipeline, err = newPipeline(v.Recipe); err != nil {
		return nil, archive.Damaged("%v", err)
	}
	if !(m.falseAccept > 0 && m.falseAccept <= 1) {
		return nil, archive.Damaged("its false-accept rate is %v", m.falseAccept)
	}
	if m.pipeline.classic == nil {
		m.matcher, err = standard.Load(r, g)
	} else {
		m.matcher, err = classic.Load(r, m.pipeline.classic, g)
	}
	return m, err
}

func readGallery(r *archive.Reader, people []string) (gallery.Gallery, error) {
	rows := archive.GetMatrix[float32](r, "gallery", archive.Any, archive.Any)
	stored, _ := archive.Get[int32](r, "owners", rows.Rows)
	if r.Err() != nil {
		return gallery.Gallery{}, r.Err()
	}
	owners := make([]int, len(stored))
	for i, person := range stored {
		owners[i] = int(person)
	}
	g, numbers := gallery.New(rows, owners)
	distinct := slices.Compact(slices.Sorted(slices.Values(people)))
	if len(numbers) != len(people) || len(distinct) != len(people) || distinct[0] == "" || !slices.Equal(g.Owners, owners) {
		return g, archive.Damaged("its images and its people do not match")
	}
	return g, nil
}
