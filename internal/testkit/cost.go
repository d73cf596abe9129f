package testkit

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"testing"
	"time"
)

// NeedPools skips a test of memory under the race detector, where a sync.Pool drops what it is given.
func NeedPools(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools")
	}
}

func memory() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

// emptyPools takes two collections, since a pool keeps its contents through one.
func emptyPools() {
	runtime.GC()
	runtime.GC()
}

func allocated(f func()) float64 {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	before := memory().TotalAlloc
	f()
	return float64(memory().TotalAlloc - before)
}

// Allocated returns all the total bytes that f allocates on two threads, workspace included, which bounds its peak memory.
func Allocated(f func()) (bytes float64) {
	emptyPools()
	OnThreads(2, func() { bytes = allocated(f) })
	return bytes
}

// Steady returns the bytes that f allocates once the pools are warm: the minimum of six runs.
func Steady(f func()) float64 {
	return min(allocated(f), allocated(f), allocated(f), allocated(f), allocated(f), allocated(f))
}

// Held returns the bytes that the result of build keeps alive.
func Held(build func() any) float64 {
	emptyPools()
	before, v := memory().HeapAlloc, build()
	emptyPools()
	defer runtime.KeepAlive(v)
	return float64(memory().HeapAlloc) - float64(before)
}

// Goroutines returns how many goroutines f starts, with GOMAXPROCS at 4.
func Goroutines(f func()) (started uint64) {
	count := func() uint64 {
		sample := []metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	OnThreads(4, func() {
		runtime.GC()                     // starts the collector's own workers
		time.Sleep(2 * time.Millisecond) // let idle workers of earlier loops exit, or f would reuse them
		before := count()
		f()
		started = count() - before
	})
	return started
}
