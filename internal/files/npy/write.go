package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// Number is an element type that can be written.
type Number interface{ int32 | float32 | float64 }

// WriteHeader starts a row-major array, whose elements WriteValues then supplies.
func WriteHeader[T Number](w io.Writer, shape ...int) error {
	descr := fmt.Sprintf("<f%d", binary.Size(T(0)))
	if _, isInt := any(T(0)).(int32); isInt {
		descr = "<i4"
	}
	return writeHeader(w, descr, shape)
}

func writeHeader(w io.Writer, descr string, shape []int) error {
	var sides strings.Builder
	for _, side := range shape {
		fmt.Fprintf(&sides, "%d, ", side)
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, sides.String())
	// Pad so that the elements start at a multiple of 64 bytes, counting the 10 before the text.
	text += strings.Repeat(" ", 63-(10+len(text))%64) + "\n"
	head := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text)))
	_, err := w.Write(append(head, text...))
	return err
}

// WriteValues writes the next elements of an array.
func WriteValues[T Number](w io.Writer, values []T) (err error) {
	var buffer []byte
	for run := range slices.Chunk(values, 1<<16) {
		if buffer, err = binary.Append(buffer[:0], binary.LittleEndian, run); err != nil {
			return err
		}
		if _, err = w.Write(buffer); err != nil {
			return err
		}
	}
	return nil
}

// WriteStrings writes a whole array of text, which NumPy opens without unpickling.
func WriteStrings(w io.Writer, texts []string) error {
	width := 1
	for _, text := range texts {
		width = max(width, utf8.RuneCountInString(text))
	}
	runes := make([]int32, len(texts)*width)
	for i, text := range texts {
		copy(runes[i*width:], []rune(text))
	}
	if err := writeHeader(w, fmt.Sprintf("<U%d", width), []int{len(texts)}); err != nil {
		return err
	}
	return WriteValues(w, runes)
}
