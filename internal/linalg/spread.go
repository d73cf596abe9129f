package linalg

import (
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
)

// Share sets dst to what chunks [lo, hi) of a sum contribute to the rows from first on.
type Share func(dst Mat[float64], first, lo, hi int)

// Spread fills dst, which is a sum over chunks, in groups of rows. When the groups are too few for the
// threads, it splits the chunks too.
func Spread(dst Mat[float64], height, chunks int, groupNanos float64, run Share) {
	var arena scratch.Arena
	defer arena.Release()
	groups := (dst.Rows + height - 1) / height
	nanos := float64(groups) * groupNanos
	threads := parallel.Parts(chunks, nanos)
	// Enough tasks keep every thread busy to the end, but short ones would not repay adding up their shares.
	tasks := 4 * threads
	if groupNanos > 200_000 {
		tasks = 16 * threads
	}
	shares := min(threads, (tasks+groups-1)/groups)
	var extra Mat[float64]
	if shares > 1 {
		extra = Borrow[float64](&arena, (shares-1)*dst.Rows, dst.Cols)
	}
	parallel.For(groups*shares, 1, nanos, func(task, end int) {
		for ; task < end; task++ {
			first, share, sums := task/shares*height, task%shares, dst
			if share > 0 {
				sums = extra.RowRange((share-1)*dst.Rows, share*dst.Rows)
			}
			lo, hi := parallel.Span(chunks, 1, share, shares)
			run(sums.RowRange(first, min(first+height, dst.Rows)), first, lo, hi)
		}
	})
	for lo := 0; lo < extra.Rows; lo += dst.Rows {
		Accumulate(dst, extra.RowRange(lo, lo+dst.Rows), 1)
	}
}
