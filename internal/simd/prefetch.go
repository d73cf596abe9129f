package simd

import "unsafe"

// Ahead describes memory to prefetch, as evenly spaced runs of cache lines. Prefetching never faults, so the
// memory need not be mapped. The zero value prefetches nothing.
type Ahead struct {
	next      uintptr // address of the next run
	runStride int     // bytes from one run to the next
	lines     int     // cache lines in a run
	runs      int     // runs left
}

// AheadOf describes the rows×cols matrix at the start of x.
func AheadOf[T Float](x []T, stride, rows, cols int) Ahead {
	const line, maxLines = 64, 40 // TileAhead fetches a run only if it has no more lines than k
	if len(x) == 0 || cols == 0 {
		return Ahead{}
	}
	start, bytes := uintptr(unsafe.Pointer(&x[0])), cols*Size[T]()
	if rows == 1 || stride == cols {
		return Ahead{start, maxLines * line, maxLines, (rows*bytes + maxLines*line - 1) / (maxLines * line)}
	}
	return Ahead{start, stride * Size[T](), (int(start%line) + bytes + line - 1) / line, rows}
}

// Done reports whether nothing is left to fetch.
func (a *Ahead) Done() bool { return a.runs == 0 }

// keep advances a until the given number of runs are left.
func (a *Ahead) keep(runs int) { a.next, a.runs = a.next+uintptr((a.runs-runs)*a.runStride), runs }

// Prefetch loads the cache lines of x. The hardware prefetcher detects only long runs within a page, so a loop
// over short rows calls this some rows ahead.
func Prefetch[T Float](x []T) { of[T]().prefetch(x) }
