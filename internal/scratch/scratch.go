// Package scratch lends work space, so that repeated calls allocate none.
package scratch

import (
	"math/bits"
	"sync"
	"unsafe"
)

// Blocks come in four sizes to each doubling, all of which the allocator aligns to cache lines.
// Larger requests are rare and would pin too much memory, so they are not pooled.
const (
	smallest = 512
	largest  = 128 << 20
)

type block struct {
	memory []byte
	next   *block
}

var pools [4 * 28]sync.Pool

// poolFor returns the pool of the least blocks that hold so many bytes, and their size.
func poolFor(bytes int) (pool *sync.Pool, size int) {
	last := max(bytes, smallest) - 1
	shift := bits.Len(uint(last)) - 3
	return &pools[4*shift+last>>shift], (last>>shift + 1) << shift
}

// Make is make for arrays that may be large. First touching fresh memory in small pages can cost more
// than the arithmetic that fills it, so large arrays ask for huge ones.
func Make[T byte | float32 | float64](n int) []T {
	x := make([]T, n)
	if bytes := n * int(unsafe.Sizeof(T(0))); bytes >= large {
		adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&x[0])), bytes))
	}
	return x
}

const large = 4 << 20

// Arena is a set of loans that end together. Its zero value is ready; it is not safe for concurrent use.
type Arena struct{ loans *block }

// Take lends n elements with arbitrary contents, valid until the arena is released.
func Take[T float32 | float64](a *Arena, n int) []T {
	bytes := n * int(unsafe.Sizeof(T(0)))
	if bytes > largest {
		return Make[T](n)
	}
	pool, size := poolFor(bytes)
	b, _ := pool.Get().(*block)
	if b == nil {
		b = &block{memory: Make[byte](size)}
	}
	b.next, a.loans = a.loans, b
	return unsafe.Slice((*T)(unsafe.Pointer(&b.memory[0])), n)
}

// Zeros is Take with the contents cleared.
func Zeros[T float32 | float64](a *Arena, n int) []T {
	x := Take[T](a, n)
	clear(x)
	return x
}

// Release returns everything that was lent.
func (a *Arena) Release() {
	for a.loans != nil {
		b := a.loans
		a.loans, b.next = b.next, nil
		pool, _ := poolFor(len(b.memory))
		pool.Put(b)
	}
}
