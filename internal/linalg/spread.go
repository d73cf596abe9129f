package linalg

import (
	"github.com/facekern/facekern/internal/dense"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/scratch"
)

// PartialSum sets dst to what chunks [lo, hi) of a sum contribute to the rows from first on.
type PartialSum func(dst dense.Mat[float64], first, lo, hi int)

// Spread computes dst, which is a sum over chunks, in parallel groups of height rows that each take groupNanos.
// When the groups are too few for the threads, it also splits the chunks into shards, and adds their partial sums.
func Spread(dst dense.Mat[float64], height, chunks int, groupNanos float64, run PartialSum) {
	var arena scratch.Arena
	defer arena.Release()
	groups := (dst.Rows + height - 1) / height
	nanos := float64(groups) * groupNanos
	threads := parallel.Parts(chunks, nanos)
	// Enough tasks keep every thread busy to the end, but short ones would not repay adding up their partial sums.
	tasks := 4 * threads
	if groupNanos > 200_000 {
		tasks = 16 * threads
	}
	shards := min(threads, (tasks+groups-1)/groups)
	var extra dense.Mat[float64]
	if shards > 1 {
		extra = dense.Borrow[float64](&arena, (shards-1)*dst.Rows, dst.Cols)
	}
	parallel.For(groups*shards, 1, nanos, func(task, end int) {
		for ; task < end; task++ {
			first, shard, sums := task/shards*height, task%shards, dst
			if shard > 0 {
				sums = extra.RowRange((shard-1)*dst.Rows, shard*dst.Rows)
			}
			lo, hi := parallel.Span(chunks, 1, shard, shards)
			run(sums.RowRange(first, min(first+height, dst.Rows)), first, lo, hi)
		}
	})
	dense.AddShards(dst, extra)
}
