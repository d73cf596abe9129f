package bench

import (
	"fmt"
	"testing"

	kit "github.com/facekern/facekern/internal/testkit"
	"github.com/facekern/facekern/kernels"
)

// BenchmarkAwkwardSearch finds 10 neighbours among 50,000×128, on data that 8-bit codes describe badly.
func BenchmarkAwkwardSearch(b *testing.B) {
	const n = 50_000
	for _, kind := range kit.Awkward {
		b.Run("data="+kind, func(b *testing.B) {
			all := kit.AwkwardPoints(kit.Rand(1), kind, n+300, 128)
			index := kit.Must(kernels.NewIndex(kit.Single(kit.Span(all, 0, n)), kernels.Euclidean))
			for _, m := range []int{1, 300} {
				queries := kit.Single(kit.Span(all, n, n+m))
				b.Run(fmt.Sprint("queries=", m), func(b *testing.B) {
					measure(b, func() error { return kit.Err(index.Nearest(queries, 10)) })
				})
			}
		})
	}
}
