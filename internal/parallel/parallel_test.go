package parallel_test

import (
	"io"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/facekern/facekern/internal/parallel"
	kit "github.com/facekern/facekern/internal/testkit"
)

const long = 1e9

func visits(n, step int) []int {
	counts := make([]int, n)
	parallel.For(n, step, long, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			counts[i] += 1 + lo%step
		}
	})
	return counts
}

func TestForVisitsEachIndexOnce(t *testing.T) {
	for _, threads := range kit.Threads {
		kit.OnThreads(threads, func() {
			for _, n := range []int{0, 1, 2, 15, 16, 17, 1000} {
				for _, step := range []int{1, 16} {
					assert.Equal(t, slices.Repeat([]int{1}, n), visits(n, step))
				}
			}
		})
	}
}

func TestNestedLoopsFromManyGoroutines(t *testing.T) {
	before := runtime.NumGoroutine()
	for _, total := range kit.Crowd(func(int) int64 {
		var total atomic.Int64
		parallel.Each(5, func(int) { parallel.Each(7, func(int) { total.Add(1) }) })
		return total.Load()
	}) {
		assert.EqualValues(t, 35, total)
	}
	// Eventually runs the condition on a goroutine of its own.
	assert.Eventually(t, func() bool { return runtime.NumGoroutine() <= before+1 }, 10*time.Second, time.Millisecond, "workers must exit")
}

func TestOnlyLongLoopsStartGoroutines(t *testing.T) {
	assert.Zero(t, kit.Goroutines(func() { parallel.For(100, 1, 1000, func(int, int) {}) }))
	assert.Eventually(t, func() bool { return kit.Goroutines(func() { visits(100, 1) }) > 0 }, 10*time.Second, time.Millisecond)
}

func TestFailureKeepsTheLowestIndex(t *testing.T) {
	var failure parallel.Failure
	parallel.Each(4, func(i int) { failure.Set(3-i, []error{io.EOF, io.EOF, io.ErrShortWrite, nil}[i]) })
	assert.Equal(t, io.ErrShortWrite, failure.Err())
}

func TestAPanicReachesTheCaller(t *testing.T) {
	kit.OnThreads(4, func() {
		assert.PanicsWithValue(t, "part", func() { parallel.Each(64, func(int) { panic("part") }) })
		assert.Equal(t, slices.Repeat([]int{1}, 100), visits(100, 1))
	})
}

func TestSetMaxThreadsBoundsTheParts(t *testing.T) {
	kit.OnThreads(4, func() {
		assert.Zero(t, parallel.SetMaxThreads(1))
		assert.Equal(t, 1, parallel.Parts(100, long))
		assert.Zero(t, kit.Goroutines(func() { parallel.Each(8, func(int) {}) }))
		assert.Equal(t, 1, parallel.SetMaxThreads(99))
		assert.Equal(t, 4, parallel.Parts(100, long))
		assert.Equal(t, 99, parallel.SetMaxThreads(-1))
	})
}

func TestModelCutsLoopsForItsThreads(t *testing.T) {
	var parts int
	path := parallel.Model(16, func() {
		parts = parallel.Parts(100, long)
		assert.Equal(t, slices.Repeat([]int{1}, 100), visits(100, 1))
	})
	assert.Equal(t, []int{16, 1}, []int{parts, path.Loops})
	assert.LessOrEqual(t, path.Serial, path.Span)
}
