// Package scratch pools temporary buffers, so that repeated calls allocate none.
package scratch

import (
	"math/bits"
	"sync"
	"unsafe"
)

// Blocks come in four size classes for each power of two, all of which the allocator aligns to cache lines.
// Larger requests are rare and would pin too much memory, so they are not pooled.
const (
	minBlockBytes = 512
	maxBlockBytes = 128 << 20
)

type block struct {
	memory []byte
	next   *block
}

var pools [4 * 28]sync.Pool

// poolFor returns the pool of the smallest size class that holds the given bytes, and that size.
func poolFor(bytes int) (pool *sync.Pool, size int) {
	last := max(bytes, minBlockBytes) - 1
	shift := bits.Len(uint(last)) - 3
	return &pools[4*shift+last>>shift], (last>>shift + 1) << shift
}

// Make is make for arrays that may be large. The page faults on fresh memory can cost more than the arithmetic
// that fills it, so large arrays ask for transparent huge pages.
func Make[T byte | float32 | float64](n int) []T {
	x := make([]T, n)
	if bytes := n * int(unsafe.Sizeof(T(0))); bytes >= hugePageThreshold {
		adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&x[0])), bytes))
	}
	return x
}

// hugePageThreshold is two huge pages of 2 MB, the least size that is sure to contain an aligned one.
const hugePageThreshold = 4 << 20

// Arena is a set of buffers that are released together. Its zero value is ready; it is not safe for concurrent use.
type Arena struct{ blocks *block }

// Take returns n elements with arbitrary contents, valid until the arena is released.
func Take[T float32 | float64](a *Arena, n int) []T {
	bytes := n * int(unsafe.Sizeof(T(0)))
	if bytes > maxBlockBytes {
		return Make[T](n)
	}
	pool, size := poolFor(bytes)
	b, _ := pool.Get().(*block)
	if b == nil {
		b = &block{memory: Make[byte](size)}
	}
	b.next, a.blocks = a.blocks, b
	return unsafe.Slice((*T)(unsafe.Pointer(&b.memory[0])), n)
}

// Zeros is Take with the contents cleared.
func Zeros[T float32 | float64](a *Arena, n int) []T {
	x := Take[T](a, n)
	clear(x)
	return x
}

// Release returns all the buffers to their pools.
func (a *Arena) Release() {
	for a.blocks != nil {
		b := a.blocks
		a.blocks, b.next = b.next, nil
		pool, _ := poolFor(len(b.memory))
		pool.Put(b)
	}
}
