package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rawOutput has three runs of each case, one of them disturbed, at N² and at N microseconds times slowness.
func rawOutput(slowness int, threads string) string {
	raw := "backend: Go, portable\ncpu: Some Chip\n"
	for _, n := range []int{100, 200, 400} {
		for _, noise := range []int{1, n, 1} {
			for _, c := range []struct {
				weights string
				micros  int
			}{{"dense", n * n}, {"ours", n}} {
				raw += fmt.Sprintf("BenchmarkWeights/N=%d/method=lpp/weights=%s%s \t 5\t %d ns/op\t 8 B/op\t 1 allocs/op\n",
					n, c.weights, threads, 1000*c.micros*slowness*noise)
			}
		}
	}
	return raw + "BenchmarkMillion" + threads + " 1 9e9 ns/op 2.5 fit-s/op 6.5 gen-s/op 640.2 peak-MB\nPASS\n"
}

func TestPageFromRawOutput(t *testing.T) {
	s := settings{dir: t.TempDir(), redraw: true}
	require.Error(t, s.run(t.Context()))
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, "growth-noblas.txt"), []byte(rawOutput(1, "-2")), 0o666))
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, "growth-purego.txt"), []byte(rawOutput(10, "")), 0o666))
	require.NoError(t, s.run(t.Context()))

	page, err := os.ReadFile(filepath.Join(s.dir, "growth.md"))
	require.NoError(t, err)
	for _, want := range []string{
		"`Some Chip` with 2 threads",
		"| method=lpp/weights=dense | 100–400 | 2.00 (2.00) | 160 | 2.00 (2.00) | 1600 |",
		"| method=lpp/weights=ours | 100–400 | 1.00 (1.00) | 0.400 | 1.00 (1.00) | 4.00 |",
		"takes 2.5 s", "640 MB",
	} {
		assert.Contains(t, string(page), want)
	}
	assert.FileExists(t, filepath.Join(s.dir, "growth-weights.svg"))
}

func TestExponentOfTheTailIgnoresFixedCosts(t *testing.T) {
	c := curve{sizes: []float64{1, 2, 4}, repeats: map[float64][]float64{1: {8}, 2: {8}, 4: {64}}}
	assert.InDelta(t, 1.5, c.exponent(3), 1e-12)
	assert.InDelta(t, 3, c.exponent(2), 1e-12)
}

func TestOpenBLASChoosesItsOwnKernels(t *testing.T) {
	assert.Equal(t, []string{"OPENBLAS_NUM_THREADS=1"}, withoutKernelOverrides([]string{"OPENBLAS_CORETYPE=Haswell", "OPENBLAS_NUM_THREADS=1", "OPENBLAS_L2_SIZE=512"}))
}
