package npy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/fault"
)

func open(file []byte) (*Array, error) {
	return Open(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
}

// stored builds a .npy file by hand, without the writer.
func stored(version byte, descr, fortran, shape, data string) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", descr, fortran, shape)
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(header)))[:min(4, 2*version)]
	return fmt.Appendf(nil, "\x93NUMPY%c\x00%s%s%s", version, length, header, data)
}

func TestReadsEveryLayout(t *testing.T) {
	for _, c := range []struct {
		file []byte
		want []float64
	}{
		{stored(1, "|u1", "False", "(2, 2)", "\x01\x02\x03\xff"), []float64{1, 2, 3, 255}},
		{stored(2, "|i1", "True", "(2, 3)", "\x01\x04\x02\x05\x03\xff"), []float64{1, 2, 3, 4, 5, -1}},
		{stored(3, ">i2", "False", "(2,)", "\x01\x00\xff\xfe"), []float64{256, -2}},
		{stored(1, "|b1", "True", "(2, 1, 2)", "\x00\x01\x00\x01"), []float64{0, 0, 1, 1}},
		{stored(1, ">f4", "False", "(1,)", "\x3f\xc0\x00\x00"), []float64{1.5}},
		{stored(1, "<f8", "False", "(1,)", "\x00\x00\x00\x00\x00\x00\x04\xc0"), []float64{-2.5}},
	} {
		a, err := open(c.file)
		require.NoError(t, err)
		got := make([]float64, a.Len())
		require.NoError(t, Read(a, got, 0))
		assert.Equal(t, c.want, got)
	}
}

func TestWritesWhatItReads(t *testing.T) {
	var numbers, texts bytes.Buffer
	values := make([]float32, 70_000)
	for i := range values {
		values[i] = float32(i) / 8
	}
	require.NoError(t, WriteHeader[float32](&numbers, 7, 10_000))
	assert.Zero(t, numbers.Len()%64)
	require.NoError(t, WriteValues(&numbers, values))
	a, err := open(numbers.Bytes())
	require.NoError(t, err)
	rest := make([]float32, len(values)-3)
	require.NoError(t, Read(a, rest, 3))
	assert.Equal(t, values[3:], rest)
	assert.Equal(t, []int{7, 10_000}, a.Shape)

	names := []string{"Zoë", "", "=李😀x"}
	require.NoError(t, WriteStrings(&texts, names))
	a, err = open(texts.Bytes())
	require.NoError(t, err)
	got, err := a.Strings()
	require.NoError(t, err)
	assert.Equal(t, names, got)
}

func FuzzOpen(f *testing.F) {
	for _, bad := range [][]byte{
		nil, []byte("P5 1 1 255 x and more"),
		stored(1, "|O", "False", "(1,)", "x"), stored(1, "<f2", "False", "(1,)", "xx"), stored(1, "<c8", "False", "(1,)", "12345678"),
		stored(1, "|u1", "False", "(0, 3)", ""), stored(1, "|u1", "False", "()", "x"), stored(1, "|u1", "False", "(3,)", "xx"),
		stored(1, "|u1", "True", "(4294967296, 4294967296)", ""), stored(2, "|u1", "False", "(1,)", "x")[:20],
	} {
		_, err := open(bad)
		require.ErrorIs(f, err, fault.ErrFormat, "%q", bad)
		f.Add(bad)
	}
	f.Add(stored(1, "<U2", "True", "(1, 1)", "a\x00\x00\x00b\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, file []byte) {
		a, err := open(file)
		if err != nil {
			require.ErrorIs(t, err, fault.ErrFormat)
			return
		}
		texts, err := a.Strings()
		require.NoError(t, err)
		require.Len(t, texts, a.Len())
	})
}
