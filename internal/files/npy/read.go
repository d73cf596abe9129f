// Package npy reads and writes NumPy's array format. It reads a row at a time and checks the header's
// shape against the file's size first, so an array need not fit in memory and a false header allocates nothing.
package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/facekern/facekern/internal/fault"
)

const magic = "\x93NUMPY"

// Array is a stored array, whose rows are the slices along its first axis.
type Array struct {
	Shape []int

	kind    byte // as in NumPy: b, i, u, f, or U for text
	size    int  // of an element, in bytes
	order   binary.ByteOrder
	fortran bool
	data    *io.SectionReader
}

// headerPatterns match the three entries of the header, which is a Python dict literal.
type headerPatterns struct{ descr, fortranOrder, shape *regexp.Regexp }

var patterns = sync.OnceValue(func() headerPatterns {
	return headerPatterns{
		descr:        regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=])([biufU])(\d{1,6})['"]`),
		fortranOrder: regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`),
		shape:        regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`),
	}
})

func unreadable(format string, args ...any) error { return fault.New(fault.ErrFormat, format, args...) }

// ErrNotArray means that a file does not start with the .npy magic string.
var ErrNotArray = unreadable("this is not a .npy array")

// Open reads the header of the array that fills file.
func Open(file *io.SectionReader) (*Array, error) {
	header, end, err := readHeader(file)
	if err != nil {
		return nil, err
	}
	p := patterns()
	descr, fortran, shape := p.descr.FindStringSubmatch(header), p.fortranOrder.FindStringSubmatch(header), p.shape.FindStringSubmatch(header)
	if descr == nil || fortran == nil || shape == nil {
		return nil, unreadable("the array does not hold plain numbers or text; convert it with astype")
	}
	a := &Array{fortran: fortran[1] == "True", data: io.NewSectionReader(file, end, file.Size()-end)}
	if err := a.setType(descr[1], descr[2], descr[3]); err != nil {
		return nil, err
	}
	if err := a.setShape(shape[1]); err != nil {
		return nil, err
	}
	return a, a.toRowMajor()
}

// readHeader returns the header's text, and the offset at which the elements start. The text follows the magic
// string, two bytes of version, and its own length: two bytes in version 1, and four in later ones.
func readHeader(file *io.SectionReader) (header string, end int64, err error) {
	head := make([]byte, min(file.Size(), 4096)) // headers of the types that we read are far shorter
	if _, err := file.ReadAt(head, 0); err != nil && len(head) > 0 {
		return "", 0, err
	}
	if len(head) < 12 || string(head[:6]) != magic {
		return "", 0, ErrNotArray
	}
	start, length := 10, int64(binary.LittleEndian.Uint16(head[8:]))
	if majorVersion := head[6]; majorVersion > 1 {
		start, length = 12, int64(binary.LittleEndian.Uint32(head[8:]))
	}
	if end = int64(start) + length; end > file.Size() {
		return "", 0, unreadable("the array's header is cut short")
	}
	return string(head[start:min(end, int64(len(head)))]), end, nil
}

// setType takes the three parts of a dtype such as "<f4".
func (a *Array) setType(order, kind, size string) error {
	a.kind, a.order = kind[0], binary.LittleEndian
	if order == ">" {
		a.order = binary.BigEndian
	}
	a.size, _ = strconv.Atoi(size) // the pattern admits only short numbers
	var supported bool
	switch a.kind {
	case 'U':
		a.size *= 4 // the dtype counts UTF-32 characters
		supported = a.size > 0
	case 'f':
		supported = a.size == 4 || a.size == 8
	default:
		supported = slices.Contains([]int{1, 2, 4, 8}, a.size)
	}
	if !supported {
		return unreadable("the array's type %s%s is not supported; convert it with astype", kind, size)
	}
	return nil
}

// setShape parses the contents of the shape tuple, and checks them against the size of the data.
func (a *Array) setShape(tuple string) error {
	bytes := float64(a.size) // a float, so that the product cannot wrap around
	for _, field := range strings.FieldsFunc(tuple, func(r rune) bool { return r < '0' || r > '9' }) {
		side, err := strconv.Atoi(field)
		if err != nil || side == 0 {
			return unreadable("the array has a side of %s", field)
		}
		a.Shape, bytes = append(a.Shape, side), bytes*float64(side)
	}
	if a.Shape == nil {
		return unreadable("the array is a single value, with no rows")
	}
	if bytes != float64(a.data.Size()) {
		return unreadable("the array's shape %v needs %.0f bytes, and it has %d", a.Shape, bytes, a.data.Size())
	}
	return nil
}

// toRowMajor reorders a Fortran array in memory, since each of its rows is spread over the whole file.
func (a *Array) toRowMajor() error {
	if !a.fortran || len(a.Shape) == 1 {
		return nil
	}
	if err := fault.CheckBytes(2*float64(a.data.Size()), "reordering the array", "save it with ascontiguousarray"); err != nil {
		return err
	}
	from := make([]byte, a.data.Size())
	if _, err := a.data.ReadAt(from, 0); err != nil {
		return err
	}
	var to strings.Builder
	to.Grow(len(from))
	var walk func(axis, at, stride int)
	walk = func(axis, at, stride int) {
		if axis == len(a.Shape) {
			to.Write(from[at : at+a.size])
			return
		}
		for i := range a.Shape[axis] {
			walk(axis+1, at+i*stride, stride*a.Shape[axis])
		}
	}
	walk(0, 0, a.size)
	a.data = io.NewSectionReader(strings.NewReader(to.String()), 0, int64(to.Len()))
	return nil
}

// Len returns the number of elements.
func (a *Array) Len() int { return int(a.data.Size()) / a.size }

// chunks visits the bytes of n elements starting at index first, about 64 KiB at a time.
func (a *Array) chunks(first, n int, visit func(done int, raw []byte)) error {
	buffer := make([]byte, min(n, max(1, (1<<16)/a.size))*a.size)
	for done := 0; done < n; done += len(buffer) / a.size {
		buffer = buffer[:min(len(buffer), (n-done)*a.size)]
		if _, err := a.data.ReadAt(buffer, int64(first+done)*int64(a.size)); err != nil {
			return err
		}
		visit(done, buffer)
	}
	return nil
}

// Read converts the elements starting at flat index first into dst. It is safe for concurrent use.
func Read[T Number](a *Array, dst []T, first int) error {
	if a.kind == 'U' {
		return unreadable("the array holds text where numbers are needed")
	}
	return a.chunks(first, len(dst), func(done int, raw []byte) {
		dst := dst[done:][:len(raw)/a.size]
		if a.kind == 'f' && a.size == 4 && a.order == binary.LittleEndian { // the bulk of a model
			for i := range dst {
				dst[i] = T(math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:])))
			}
			return
		}
		for i := range dst {
			dst[i] = T(a.number(raw[i*a.size:]))
		}
	})
}

// bits returns the element at the start of raw as an unsigned integer.
func (a *Array) bits(raw []byte) uint64 {
	switch a.size {
	case 1:
		return uint64(raw[0])
	case 2:
		return uint64(a.order.Uint16(raw))
	case 4:
		return uint64(a.order.Uint32(raw))
	}
	return a.order.Uint64(raw)
}

// signed is bits with sign extension.
func (a *Array) signed(raw []byte) int64 {
	unused := 64 - 8*a.size
	return int64(a.bits(raw)<<unused) >> unused
}

func (a *Array) number(raw []byte) float64 {
	switch {
	case a.kind == 'i':
		return float64(a.signed(raw))
	case a.kind != 'f':
		return float64(a.bits(raw))
	case a.size == 4:
		return float64(math.Float32frombits(uint32(a.bits(raw))))
	}
	return math.Float64frombits(a.bits(raw))
}

// Strings returns every element as text.
func (a *Array) Strings() ([]string, error) {
	var texts []string
	err := a.chunks(0, a.Len(), func(_ int, raw []byte) {
		for element := range slices.Chunk(raw, a.size) {
			texts = append(texts, a.text(element))
		}
	})
	return texts, err
}

func (a *Array) text(raw []byte) string {
	switch a.kind {
	case 'U':
		var runes []rune
		for char := range slices.Chunk(raw, 4) {
			runes = append(runes, rune(a.order.Uint32(char)))
		}
		return strings.TrimRight(string(runes), "\x00")
	case 'f':
		return fmt.Sprint(a.number(raw))
	case 'i':
		return fmt.Sprint(a.signed(raw))
	}
	return fmt.Sprint(a.bits(raw))
}
