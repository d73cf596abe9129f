// Package wire is the binary form of models and statistics: a line that names the kind and the format's
// version, a gob, and a CRC-32 of both. Field names of the encoded structs are part of the format.
package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash/crc32"

	"github.com/facekern/facekern/internal/fault"
)

const (
	version = 1
	header  = "facekern %s %d\n"
)

// Marshal encodes v as the given kind.
func Marshal(kind string, v any) ([]byte, error) {
	b := bytes.NewBuffer(fmt.Appendf(nil, header, kind, version))
	if err := gob.NewEncoder(b).Encode(v); err != nil {
		return nil, err
	}
	return binary.LittleEndian.AppendUint32(b.Bytes(), crc32.ChecksumIEEE(b.Bytes())), nil
}

// Unmarshal decodes into v. The caller still checks that the fields agree with each other.
func Unmarshal(kind string, data []byte, v any) error {
	var found string
	var number int
	r := bytes.NewReader(data)
	if _, err := fmt.Fscanf(r, header, &found, &number); err != nil || found != kind {
		return fault.New(fault.ErrFormat, "this is not a stored %s", kind)
	}
	if number != version {
		return fault.New(fault.ErrFormat, "this %s has format %d, and this release reads format %d; upgrade facekern", kind, number, version)
	}
	end := len(data) - crc32.Size
	if crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return Damaged(kind, "its checksum does not match")
	}
	if err := gob.NewDecoder(r).Decode(v); err != nil {
		return Damaged(kind, err)
	}
	return nil
}

// Damaged is the error for a stored value that fails validation.
func Damaged(kind string, why any) error {
	return fault.New(fault.ErrFormat, "the stored %s is damaged: %v", kind, why)
}

// Fills reports whether the sides are positive and their product is length. It divides, so it cannot overflow.
func Fills(length int, sides ...int) bool {
	for _, side := range sides {
		if side <= 0 || length%side != 0 {
			return false
		}
		length /= side
	}
	return length == 1
}
