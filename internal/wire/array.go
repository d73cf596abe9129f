package wire

import (
	"encoding/binary"
	"math"

	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/samples"
)

// Array is a matrix as little-endian bytes, which gob copies in one piece. It would encode floats one by one.
type Array struct {
	Rows, Cols int
	Single     bool
	Bytes      []byte
}

// ArrayOf encodes x in its own precision.
func ArrayOf(x samples.Matrix) Array {
	a := Array{x.Rows, x.Cols, x.Single(), make([]byte, 0, int(x.Bytes()))}
	single, _ := samples.Raw[float32](x)
	spare := make([]float64, x.Cols)
	for i := range x.Rows {
		if x.Single() {
			for _, v := range single.Row(i) {
				a.Bytes = binary.LittleEndian.AppendUint32(a.Bytes, math.Float32bits(v))
			}
			continue
		}
		for _, v := range x.Row(spare, i) {
			a.Bytes = binary.LittleEndian.AppendUint64(a.Bytes, math.Float64bits(v))
		}
	}
	return a
}

// Matrix decodes the array, and reports whether it is complete, finite and not empty.
func (a Array) Matrix() (samples.Matrix, bool) {
	if a.Single {
		return decode[float32](a)
	}
	return decode[float64](a)
}

func decode[T float32 | float64](a Array) (x samples.Matrix, ok bool) {
	if !Fills(len(a.Bytes), a.Rows, a.Cols, binary.Size(T(0))) {
		return x, false
	}
	m := dense.New[T](a.Rows, a.Cols)
	_, err := binary.Decode(a.Bytes, binary.LittleEndian, m.Data)
	return samples.Of("stored data", m), err == nil && samples.Finite(m)
}
