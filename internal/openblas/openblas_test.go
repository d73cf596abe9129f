//go:build cgo && !noblas && !purego

package openblas

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// matrix has NaN between its rows, and ends with its last element.
func matrix[T float32 | float64](rows, cols int) (data []T, stride int) {
	rng, stride := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), cols+3
	data = slices.Repeat([]T{T(math.NaN())}, (rows-1)*stride+cols)
	for i := range rows * cols {
		data[i/cols*stride+i%cols] = T(rng.IntN(9) - 4)
	}
	return data, stride
}

// operand is op(M), rows×cols.
func operand[T float32 | float64](transposed bool, rows, cols int) (data []T, stride int, at func(i, j int) T) {
	if transposed {
		data, stride, turned := operand[T](false, cols, rows)
		return data, stride, func(i, j int) T { return turned(j, i) }
	}
	data, stride = matrix[T](rows, cols)
	return data, stride, func(i, j int) T { return data[i*stride+j] }
}

// gemmIsExact uses small whole numbers, whose products do not round.
func gemmIsExact[T float32 | float64](transA, transB bool, m, n, k int, beta T) bool {
	a, lda, atA := operand[T](transA, m, k)
	b, ldb, atB := operand[T](transB, k, n)
	c, ldc := matrix[T](m, n)
	want := slices.Clone(c)
	for i := range m {
		for j := range n {
			want[i*ldc+j] *= beta
			for l := range k {
				want[i*ldc+j] -= atA(i, l) * atB(l, j)
			}
		}
	}
	if beta == 0 {
		c[0] = T(math.NaN()) // work space arrives dirty
	}
	Gemm(transA, transB, m, n, k, -1, a, lda, b, ldb, beta, c, ldc)
	return slices.Compare(want, c) == 0
}

func TestGemm(t *testing.T) {
	for _, s := range [][3]int{{1, 1, 1}, {2, 7, 3}, {33, 5, 1}, {67, 41, 300}} {
		for i := range 8 {
			assert.True(t, gemmIsExact(i&1 != 0, i&2 != 0, s[0], s[1], s[2], float32(i/4)), "float32 %v %d", s, i)
			assert.True(t, gemmIsExact(i&1 != 0, i&2 != 0, s[0], s[1], s[2], float64(i/4)), "float64 %v %d", s, i)
		}
	}
}

// syevdResidual is the largest error in A = VΛVᵀ, given only the upper triangle.
func syevdResidual(n int) (worst float64) {
	a, lda := matrix[float64](n, n)
	for i := range n {
		for j := range i {
			a[i*lda+j] = math.NaN()
		}
	}
	v, values := slices.Clone(a), make([]float64, n)
	if !Syevd(n, v, lda, values) || !slices.IsSorted(values) || n > 1 && !math.IsNaN(v[n]) {
		return math.Inf(1)
	}
	for i := range n {
		for j := i; j < n; j++ {
			sum := -a[i*lda+j]
			for l, value := range values {
				sum += v[i*lda+l] * value * v[j*lda+l]
			}
			worst = max(worst, math.Abs(sum))
		}
	}
	return worst
}

func TestSyevd(t *testing.T) {
	for _, n := range []int{1, 2, 25, 26, 131} { // it divides and conquers past 25
		assert.Less(t, syevdResidual(n), 1e-11, n)
	}
	assert.False(t, Syevd(32767, nil, 32767, nil))
	assert.Panics(t, func() { Syevd(3, make([]float64, 8), 3, make([]float64, 3)) }, "C must not see a short slice")
}

func TestPitfall256Callers(t *testing.T) {
	defer setThreadCount(threadCount())
	setThreadCount(2)
	before := threadCount()
	var group sync.WaitGroup
	for range 256 {
		group.Go(func() {
			assert.True(t, gemmIsExact(false, true, 40, 40, 40, 0.0))
			assert.Less(t, syevdResidual(30), 1e-11)
			enter()
			defer leave()
			assert.Equal(t, 1, threadCount())
		})
	}
	group.Wait()
	assert.Equal(t, before, threadCount())

	require.Panics(t, func() { Gemm[float64](false, false, 1, 1, 1, 1, nil, 1, nil, 1, 0, nil, 1) })
	assert.Equal(t, before, threadCount(), "after a panic")
	assert.Empty(t, admitted)
}

func TestDescribe(t *testing.T) { assert.Regexp(t, `^OpenBLAS \S+ \S+$`, Describe()) }
