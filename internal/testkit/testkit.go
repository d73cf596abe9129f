// Package testkit holds test helpers for the numeric packages: seeded data, comparisons, naive reference
// implementations, memory measurements, and the conformance checks that every model must pass.
package testkit

import (
	"flag"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"
)

// Property checks a property on the same cases in every run, unless -rapid.seed asks for others.
func Property(t *testing.T, property func(t *rapid.T, rng *rand.Rand)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
	}
	require.NoError(t, flag.Set("rapid.nofailfile", "true"))
	rapid.Check(t, func(t *rapid.T) { property(t, Rand(rapid.Uint64().Draw(t, "seed"))) })
}

// Int draws an integer from lo to hi.
func Int(t *rapid.T, name string, lo, hi int) int { return rapid.IntRange(lo, hi).Draw(t, name) }

// OneOf draws one of the values.
func OneOf[T any](t *rapid.T, name string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, name)
}

// Must returns v, and panics if err is not nil.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Err returns the error of a call.
func Err[T any](_ T, err error) error { return err }

// MaxAbs returns the largest absolute value of an element, or NaN if any is NaN.
func MaxAbs(m mat.Matrix) (size float64) {
	for _, v := range mat.DenseCopyOf(m).RawMatrix().Data {
		size = max(size, math.Abs(v))
	}
	return size
}

// Within requires the same shape, and an absolute error of at most bound in each element.
func Within(t require.TestingT, want, got mat.Matrix, bound float64, why ...any) {
	rows, cols := want.Dims()
	gotRows, gotCols := got.Dims()
	require.Equal(t, [2]int{rows, cols}, [2]int{gotRows, gotCols}, why...)
	require.True(t, MaxAbs(Minus(want, got)) <= bound, "off by %g, beyond %g %v", MaxAbs(Minus(want, got)), bound, why)
}

// Close is Within with a tolerance relative to the largest absolute value in want.
func Close(t require.TestingT, want, got mat.Matrix, tol float64, why ...any) {
	Within(t, want, got, tol*MaxAbs(want), why...)
}

// Oriented requires the sign convention: in each row, the entry of largest absolute value is positive.
func Oriented(t require.TestingT, directions mat.Matrix) {
	for i, row := range Rows(directions) {
		require.Greater(t, slices.Max(row), -slices.Min(row)*(1-1e-5), "direction %d", i)
	}
}

// Long skips a test under -short. Most back ends are tested only with -short, so the code that a long
// test covers must also be covered by a short one.
func Long(t *testing.T) {
	if testing.Short() {
		t.Skip("long")
	}
}

// Threads lists the values of GOMAXPROCS on which results must agree.
var Threads = []int{1, 2, 3, 7, 32}

// OnThreads runs f with GOMAXPROCS at n.
func OnThreads(n int, f func()) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(n))
	f()
}

// Crowd runs f on 256 goroutines at once, and returns their results.
func Crowd[T any](f func(i int) T) []T {
	var group sync.WaitGroup
	results, start := make([]T, 256), make(chan struct{})
	for i := range results {
		group.Go(func() {
			<-start
			results[i] = f(i)
		})
	}
	close(start)
	group.Wait()
	return results
}
