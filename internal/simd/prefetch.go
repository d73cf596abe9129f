package simd

import "unsafe"

// Ahead is memory that will be read soon: evenly spaced runs of cache lines. It is only a hint, so it need not exist.
// Its zero value is nothing.
type Ahead struct {
	next               uintptr
	apart, lines, runs int
}

// AheadOf describes the rows×cols matrix at the start of x.
func AheadOf[T Float](x []T, stride, rows, cols int) Ahead {
	const line, longest = 64, 40 // a run must fit into one tile's depth
	if len(x) == 0 || cols == 0 {
		return Ahead{}
	}
	start, bytes := uintptr(unsafe.Pointer(&x[0])), cols*Size[T]()
	if rows == 1 || stride == cols {
		return Ahead{start, longest * line, longest, (rows*bytes + longest*line - 1) / (longest * line)}
	}
	return Ahead{start, stride * Size[T](), (int(start%line) + bytes + line - 1) / line, rows}
}

// Done reports whether nothing is left to fetch.
func (a *Ahead) Done() bool { return a.runs == 0 }

// keep drops all but the last runs.
func (a *Ahead) keep(runs int) { a.next, a.runs = a.next+uintptr((a.runs-runs)*a.apart), runs }

// Prefetch asks for the cache lines of x. The hardware foresees only long runs within a page, so a loop over short rows
// calls this some rows ahead.
func Prefetch[T Float](x []T) { of[T]().prefetch(x) }
