//go:build cgo && !noblas && !purego

package openblas

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facekern/facekern/internal/dense"
)

// Package linalg holds the conformance tests. These are of the threads, on whichever build is loaded.

func constant(n int, v float64) matrix {
	m := dense.New[float64](n, n)
	for i := range m.Data {
		m.Data[i] = v
	}
	return m
}

func productIsRight(n int) bool {
	c := constant(n, 7)
	BLAS[float64]().Gemm(dense.Product[float64]{C: c, A: constant(n, 1), B: constant(n, 2), Mode: dense.Serial})
	return assert.ObjectsAreEqual(constant(n, float64(2*n)), c)
}

// largestEigenvalue is n for a matrix of ones.
func largestEigenvalue(n int) float64 {
	values := make([]float64, n)
	LAPACK().Syev(context.Background(), values, dense.New[float64](n, n), constant(n, 1), 1)
	return values[0]
}

func TestPitfall256Callers(t *testing.T) {
	before := processThreads()
	var group sync.WaitGroup
	for range 256 {
		group.Go(func() {
			assert.True(t, productIsRight(40))
			assert.InDelta(t, 30, largestEigenvalue(30), 1e-12)
			call("test", false, func() { assert.Equal(t, 1, threadsOfCall()) })
		})
	}
	group.Wait()
	require.Panics(t, func() { LAPACK().Potrf(matrix{Rows: 3, Cols: 3, Data: make([]float64, 8), Stride: 3}) }, "C must not see a short slice")
	assert.Equal(t, before, processThreads())
	assert.Empty(t, callerSlots)
}

func TestOnlyALoneLongCallGetsThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	allowed := min(2, threadsOfCall())
	call("test", true, func() {
		assert.Equal(t, allowed, threadsOfCall())
		var group sync.WaitGroup
		for _, threaded := range []bool{false, true} {
			group.Go(func() { call("test", threaded, func() { assert.Equal(t, 1, threadsOfCall()) }) })
		}
		group.Wait()
		assert.Equal(t, allowed, threadsOfCall(), "once it is alone again")
	})
	runtime.GOMAXPROCS(1)
	call("test", true, func() { assert.Equal(t, 1, threadsOfCall()) })
}

func TestThreadedCallBesideShortOnes(t *testing.T) {
	var group sync.WaitGroup
	var done atomic.Bool
	group.Go(func() {
		for !done.Load() {
			assert.True(t, productIsRight(150))
		}
	})
	for range 3 {
		assert.InDelta(t, threadedOrder, largestEigenvalue(threadedOrder), 1e-9)
	}
	done.Store(true)
	group.Wait()
}
