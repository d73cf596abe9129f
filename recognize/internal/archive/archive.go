// Package archive is the container of a model file: an uncompressed zip of a JSON manifest and .npy
// arrays, which NumPy opens as an .npz. The zip's comment is a CRC-32 of every byte before it.
package archive

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"slices"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/files/npy"
	"github.com/facekern/facekern/internal/simd"
)

const (
	manifestName = "model.json"
	// maxManifest holds the names of about a million people.
	maxManifest = 64 << 20

	checksumFormat = "crc32:%08x"
	checksumLength = 14
)

// Writer builds an archive. The first error ends the writing, and Close returns it.
type Writer struct {
	file io.Writer
	sum  hash.Hash32
	tail *holdback
	zip  *zip.Writer
	err  error
}

// holdback passes on all but the last bytes written, which are the placeholder for the checksum.
type holdback struct {
	next io.Writer
	held []byte
}

func (h *holdback) Write(p []byte) (int, error) {
	h.held = append(h.held, p...)
	ready := max(0, len(h.held)-checksumLength)
	_, err := h.next.Write(h.held[:ready])
	h.held = h.held[:copy(h.held, h.held[ready:])]
	return len(p), err
}

// NewWriter starts an archive with its manifest.
func NewWriter(file io.Writer, manifest any) *Writer {
	w := &Writer{file: file, sum: crc32.NewIEEE()}
	w.tail = &holdback{next: io.MultiWriter(file, w.sum)}
	w.zip = zip.NewWriter(w.tail)
	w.member(manifestName, func(member io.Writer) error {
		encoder := json.NewEncoder(member)
		encoder.SetIndent("", " ")
		return encoder.Encode(manifest)
	})
	return w
}

func (w *Writer) member(name string, write func(io.Writer) error) {
	var member io.Writer
	if w.err == nil {
		member, w.err = w.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
	}
	if w.err == nil {
		w.err = write(member)
	}
}

// Put adds an array. One without elements is left out.
func Put[T npy.Number](w *Writer, name string, values []T, shape ...int) {
	if len(values) == 0 {
		return
	}
	if shape == nil {
		shape = []int{len(values)}
	}
	w.member(name+".npy", func(member io.Writer) error {
		if err := npy.WriteHeader[T](member, shape...); err != nil {
			return err
		}
		return npy.WriteValues(member, values)
	})
}

// PutMatrix adds a contiguous matrix.
func PutMatrix[T simd.Float](w *Writer, name string, m dense.Mat[T]) {
	Put(w, name, m.Data[:m.Rows*m.Cols], m.Rows, m.Cols)
}

// Close ends the archive and writes its checksum.
func (w *Writer) Close() error {
	if w.err == nil {
		w.err = w.zip.SetComment(fmt.Sprintf(checksumFormat, 0))
	}
	if w.err == nil {
		w.err = w.zip.Close()
	}
	if w.err == nil {
		_, w.err = fmt.Fprintf(w.file, checksumFormat, w.sum.Sum32())
	}
	return w.err
}

// Damaged is the error for a file that cannot be right.
func Damaged(format string, args ...any) error {
	return fault.New(fault.ErrFormat, "the model is damaged: "+format, args...)
}

// Reader takes an archive apart. The first error ends the reading, and Err returns it.
type Reader struct {
	file *io.SectionReader
	zip  *zip.Reader
	err  error
}

// NewReader opens an archive and returns its manifest, which is not yet known to be intact: see Verify.
func NewReader(file *io.SectionReader) (*Reader, []byte, error) {
	z, err := zip.NewReader(file, file.Size())
	r := &Reader{file: file, zip: z}
	if err != nil || !r.has(manifestName) {
		return nil, nil, fault.New(fault.ErrFormat, "this is not a facekern model, or it is cut short or damaged")
	}
	member, err := z.Open(manifestName)
	if err != nil {
		return nil, nil, Damaged("%v", err)
	}
	manifest, err := io.ReadAll(io.LimitReader(member, maxManifest))
	if err != nil {
		return nil, nil, Damaged("%s: %v", manifestName, err)
	}
	return r, manifest, nil
}

// Verify checks the checksum.
func (r *Reader) Verify() error {
	sum := crc32.NewIEEE()
	if _, err := io.CopyBuffer(sum, io.NewSectionReader(r.file, 0, r.file.Size()-checksumLength), make([]byte, 1<<17)); err != nil {
		return err
	}
	if r.zip.Comment != fmt.Sprintf(checksumFormat, sum.Sum32()) {
		return Damaged("its checksum does not match")
	}
	return nil
}

func (r *Reader) find(name string) int {
	return slices.IndexFunc(r.zip.File, func(f *zip.File) bool { return f.Name == name })
}

func (r *Reader) has(name string) bool { return r.find(name) >= 0 }

// Has reports whether there is an array of that name.
func (r *Reader) Has(name string) bool { return r.has(name + ".npy") }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

func (r *Reader) open(name string) (*npy.Array, error) {
	if !r.Has(name) {
		return nil, fmt.Errorf("it is missing")
	}
	f := r.zip.File[r.find(name+".npy")]
	start, err := f.DataOffset()
	if err != nil {
		return nil, err
	}
	if f.Method != zip.Store || start > r.file.Size() || f.CompressedSize64 > uint64(r.file.Size()-start) {
		return nil, fmt.Errorf("it is compressed, or claims more than the file holds")
	}
	return npy.Open(io.NewSectionReader(r.file, start, int64(f.CompressedSize64)))
}

// Any, as a dimension of a wanted shape, accepts every length.
const Any = -1

// Get returns a finite array of the wanted shape, and its first dimension.
func Get[T npy.Number](r *Reader, name string, shape ...int) (values []T, rows int) {
	if r.err != nil {
		return nil, 0
	}
	a, err := r.open(name)
	if err == nil && !slices.EqualFunc(shape, a.Shape, func(want, have int) bool { return want == Any || want == have }) {
		err = fmt.Errorf("its shape is %v", a.Shape)
	}
	if err == nil {
		values = make([]T, a.Len())
		err = npy.Read(a, values, 0)
	}
	if err == nil && !finite(values) {
		err = fault.ErrNotFinite
	}
	if err != nil {
		r.err = Damaged("array %s: %v", name, err)
		return nil, 0
	}
	return values, a.Shape[0]
}

func finite(values any) bool {
	switch values := values.(type) {
	case []float32:
		return simd.Finite(values)
	case []float64:
		return simd.Finite(values)
	}
	return true
}

// GetMatrix is Get for two axes.
func GetMatrix[T simd.Float](r *Reader, name string, rows, cols int) dense.Mat[T] {
	values, rows := Get[T](r, name, rows, cols)
	return dense.Of(rows, len(values)/max(1, rows), values)
}
