// Package npy reads and writes NumPy's array format. It reads a row at a time and checks a header's
// claims against the file's size first, so that no array need fit in memory and none can ask for more.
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

var fields = sync.OnceValue(func() [3]*regexp.Regexp {
	return [...]*regexp.Regexp{
		regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=])([biufU])(\d{1,6})['"]`),
		regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`),
		regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`),
	}
})

func unreadable(format string, args ...any) error { return fault.New(fault.ErrFormat, format, args...) }

// ErrNotArray is a file that does not begin as an array does.
var ErrNotArray = unreadable("this is not a .npy array")

// Open reads the header of the array that fills file.
func Open(file *io.SectionReader) (*Array, error) {
	head := make([]byte, min(file.Size(), 4096)) // headers of the types that we read are far shorter
	if _, err := file.ReadAt(head, 0); err != nil && len(head) > 0 {
		return nil, err
	}
	if len(head) < 12 || string(head[:6]) != magic {
		return nil, ErrNotArray
	}
	start, length := 10, int64(binary.LittleEndian.Uint16(head[8:]))
	if head[6] > 1 {
		start, length = 12, int64(binary.LittleEndian.Uint32(head[8:]))
	}
	end := int64(start) + length
	if end > file.Size() {
		return nil, unreadable("the array's header is cut short")
	}
	text := string(head[start:min(end, int64(len(head)))])
	descr, fortran, shape := fields()[0].FindStringSubmatch(text), fields()[1].FindStringSubmatch(text), fields()[2].FindStringSubmatch(text)
	if descr == nil || fortran == nil || shape == nil {
		return nil, unreadable("the array does not hold plain numbers or text; convert it with astype")
	}

	a := &Array{kind: descr[2][0], order: binary.LittleEndian, fortran: fortran[1] == "True", data: io.NewSectionReader(file, end, file.Size()-end)}
	if a.size, _ = strconv.Atoi(descr[3]); descr[1] == ">" {
		a.order = binary.BigEndian
	}
	if a.kind == 'U' {
		a.size *= 4
	}
	if a.size == 0 || a.kind != 'U' && !slices.Contains([]int{1, 2, 4, 8}, a.size) || a.kind == 'f' && a.size < 4 {
		return nil, unreadable("the array's type %s%s is not supported; convert it with astype", descr[2], descr[3])
	}
	bytes := float64(a.size)
	for _, field := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		side, err := strconv.Atoi(field)
		if err != nil || side == 0 {
			return nil, unreadable("the array has a side of %s", field)
		}
		a.Shape, bytes = append(a.Shape, side), bytes*float64(side)
	}
	if a.Shape == nil {
		return nil, unreadable("the array is a single value, with no rows")
	}
	if bytes != float64(a.data.Size()) {
		return nil, unreadable("the array's shape %v needs %.0f bytes, and it has %d", a.Shape, bytes, a.data.Size())
	}
	return a, a.toRowMajor()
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

// chunks visits the bytes of n elements from the first-th on, a bounded run at a time.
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

// Read converts the elements from the first-th on into dst. It is safe for concurrent use.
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
