package bench

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/experiments/pairing"
	"github.com/facekern/facekern/internal/parallel"
	"github.com/facekern/facekern/internal/synth"
	"github.com/facekern/facekern/kernels"
	"github.com/facekern/facekern/subspace"
)

// BenchmarkMillion fits (2D)²LDALPP to 100,000 people of 10 images, which would take 21 GB if held at once.
// The images are generated once for each side. ns/op is the sum of gen-s/op, for that, and fit-s/op.
func BenchmarkMillion(b *testing.B) {
	if testing.Short() {
		b.Skip("generates two million faces")
	}
	const people, shots, peoplePerBatch, rows, cols = 100_000, 10, 100, 56, 48
	batch := subspace.Batch{Images: kernels.NewStack(peoplePerBatch*shots, rows, cols, nil), Labels: make([]int, peoplePerBatch*shots)}
	var generating time.Duration
	batches := func(yield func(subspace.Batch, error) bool) {
		for first := 0; first < people; first += peoplePerBatch {
			start := time.Now()
			parallel.Each(len(batch.Labels), func(i int) {
				batch.Labels[i] = first + i/shots
				synth.Face(batch.Images.Row(i), rows, cols, batch.Labels[i], i%shots)
			})
			generating += time.Since(start)
			if !yield(batch, nil) {
				return
			}
		}
	}
	peak := watchMemory()
	measure(b, discardResult(func() (*subspace.Bilinear, error) { return pairing.LDALPP.Keeping(7, 7).FitBatches(batches) }))
	bytes := peak()
	b.ReportMetric(generating.Seconds()/float64(b.N), "gen-s/op")
	b.ReportMetric((b.Elapsed()-generating).Seconds()/float64(b.N), "fit-s/op")
	b.ReportMetric(bytes/1e6, "peak-MB")
	require.Less(b, bytes, 1e9, "peak memory")
}

// watchMemory samples the process's memory until the function that it returns is called for the peak.
// The system's own record of the peak would include earlier benchmarks.
func watchMemory() (peak func() float64) {
	debug.FreeOSMemory()
	result := make(chan float64)
	go func() {
		ticker := time.NewTicker(10 * time.Millisecond)
		defer ticker.Stop()
		for most := 0.0; ; {
			most = max(most, residentBytes())
			select {
			case result <- most:
				return
			case <-ticker.C:
			}
		}
	}()
	return func() float64 { return <-result }
}

// residentBytes asks Linux, which counts OpenBLAS's memory too, and elsewhere asks Go.
func residentBytes() float64 {
	var size, pages float64
	if statm, err := os.ReadFile("/proc/self/statm"); err == nil {
		if _, err := fmt.Sscan(string(statm), &size, &pages); err == nil {
			return pages * float64(os.Getpagesize())
		}
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.Sys - stats.HeapReleased)
}
