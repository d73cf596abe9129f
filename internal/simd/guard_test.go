//go:build unix

package simd

import (
	"math/rand/v2"
	"os"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// guarded allocates slices that touch an unreadable guard page, at their start or their end, so that a stray
// access faults. Those that end at the guard page start at every alignment as their length varies.
type guarded struct {
	*rand.Rand
	t       *testing.T
	atStart bool
	mapped  [][]byte
}

func (f *guarded) bytes(n int) unsafe.Pointer {
	page := os.Getpagesize()
	inner := (n/page + 1) * page
	memory, err := unix.Mmap(-1, 0, inner+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(f.t, err)
	require.NoError(f.t, unix.Mprotect(memory[page:page+inner], unix.PROT_READ|unix.PROT_WRITE))
	f.mapped = append(f.mapped, memory)
	if f.atStart {
		return unsafe.Pointer(&memory[page])
	}
	return unsafe.Pointer(&memory[page+inner-n])
}

func (f *guarded) release() {
	for _, memory := range f.mapped {
		require.NoError(f.t, unix.Munmap(memory))
	}
}

func floats[T Float](f *guarded, n int) []T {
	x := unsafe.Slice((*T)(f.bytes(n*Size[T]())), n)
	for i := range x {
		x[i] = T(f.NormFloat64())
	}
	return x
}

func (f *guarded) words(n int, limit uint32) []uint32 {
	x := unsafe.Slice((*uint32)(f.bytes(4*n)), n)
	for i := range x {
		x[i] = f.Uint32N(limit)
	}
	return x
}

// matchTwin runs the same seeded call on every instruction set and compares each result with that of plain Go.
func matchTwin[T Float](t *testing.T, call func(*guarded) []T, shape ...int) {
	t.Helper()
	defer func(was set) { active = was }(active)
	run := func(s set, atStart bool) []T {
		active = s
		f := &guarded{Rand: rand.New(rand.NewPCG(1, 2)), t: t, atStart: atStart}
		defer f.release()
		return append([]T(nil), call(f)...)
	}
	tolerance := 1e-12
	if Size[T]() == 4 {
		tolerance = 1e-4
	}
	want := run(portable(), false)
	for _, s := range available() {
		for _, atStart := range []bool{false, true} {
			got := run(s, atStart)
			require.Len(t, got, len(want))
			for i := range got {
				if d := float64(got[i] - want[i]); !(d*d <= tolerance*tolerance*float64(1+want[i]*want[i])) {
					t.Fatalf("%s, shape %v, element %d: got %v, want %v", s.name, shape, i, got[i], want[i])
				}
			}
		}
	}
}
