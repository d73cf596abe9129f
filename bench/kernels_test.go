package bench

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/bench/workload"
)

// measure times f, which must not fail.
func measure(b *testing.B, f func() error) {
	b.ReportAllocs()
	for b.Loop() {
		if err := f(); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkKernel runs the cases that bench/rivals times the rivals on.
func BenchmarkKernel(b *testing.B) {
	for _, name := range slices.Concat(workload.Headline, workload.General, workload.Odd) {
		b.Run("op="+strings.Replace(name, "/", "/size=", 1), func(b *testing.B) {
			w, err := workload.New(name)
			require.NoError(b, err)
			measure(b, w.Run)
		})
	}
}
