package testkit

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"flag"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/wire"
	"github.com/facekern/facekern/kernels"
)

// Stored is a pointer to a value that can be saved and loaded.
type Stored interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// zero returns a new zero value of v's type.
func zero[T any](v T) T {
	if kind := reflect.TypeOf(v); kind.Kind() != reflect.Pointer {
		return reflect.Zero(kind).Interface().(T)
	}
	return reflect.New(reflect.TypeOf(v).Elem()).Interface().(T)
}

// Reloaded returns v after saving and loading it.
func Reloaded[T Stored](t require.TestingT, v T) T {
	loaded := zero(v)
	require.NoError(t, loaded.UnmarshalBinary(Must(v.MarshalBinary())))
	return loaded
}

func withChecksum(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))
}

// RefusesDamage requires ErrFormat for data that is truncated, corrupted, of another type or newer, and that v is unchanged.
func RefusesDamage(t *testing.T, v Stored) {
	data := Must(v.MarshalBinary())
	body := data[:len(data)-crc32.Size]
	newer := withChecksum(bytes.Replace(body, []byte(" 1\n"), []byte(" 2\n"), 1))
	require.ErrorContains(t, v.UnmarshalBinary(newer), "upgrade")
	bad := [][]byte{nil, newer, Must(wire.Marshal("other.Kind", 1)), append(slices.Clone(data), 0)}
	for at := 0; at < len(body); at += 1 + at/4 {
		changed := slices.Clone(data)
		changed[at] ^= 4
		bad = append(bad, changed, data[:at], withChecksum(body[:at]))
	}
	for i, b := range bad {
		require.ErrorIs(t, v.UnmarshalBinary(b), kernels.ErrFormat, "case %d", i)
	}
	require.Equal(t, data, Must(v.MarshalBinary()))
}

var create = flag.Bool("create-fixtures", false, "write the stored fixtures that are missing")

// Fixture loads testdata/name, which an earlier release stored from a value like current. It never replaces one.
func Fixture[T Stored](t testing.TB, name string, current T) T {
	path := filepath.Join("testdata", name)
	if _, err := os.Stat(path); *create && err != nil {
		require.NoError(t, os.MkdirAll("testdata", 0o755))
		require.NoError(t, os.WriteFile(path, Must(current.MarshalBinary()), 0o644))
	}
	old := zero(current)
	require.NoError(t, old.UnmarshalBinary(Must(os.ReadFile(path))))
	return old
}

// Fuzz mutates the stored forms of the seeds, and recomputes the checksum so that the changes reach the decoder.
func Fuzz(f *testing.F, try func(t *testing.T, data []byte), seeds ...Stored) {
	for _, seed := range seeds {
		data := Must(seed.MarshalBinary())
		f.Add(data[:len(data)-crc32.Size])
	}
	f.Fuzz(func(t *testing.T, body []byte) { try(t, withChecksum(body)) })
}

// Opens loads data into v and reports whether it could. The only error allowed is ErrFormat.
func Opens(t *testing.T, v Stored, data []byte) bool {
	err := v.UnmarshalBinary(data)
	if err != nil {
		require.ErrorIs(t, err, kernels.ErrFormat)
	}
	return err == nil
}
