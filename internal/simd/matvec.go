package simd

// MulVec computes y = A·x, as BLAS gemv does. A is len(y)×len(x).
func MulVec[T Float](y, a []T, stride int, x []T) {
	if len(y) > 0 {
		of[T]().mulVec(y, a[:(len(y)-1)*stride+len(x)], stride, x)
	}
}

func mulVecGo[T Float](y, a []T, stride int, x []T) {
	for i := range y {
		y[i] = dotGo(x, a[i*stride:][:len(x)])
	}
}

// SubtractRows computes y −= Aᵀ·w, as a transposed dgemv does. A is rows×len(y), and wᵢ is weights[i·step].
func SubtractRows(y, a []float64, stride int, weights []float64, step, rows int) {
	if rows > 0 && len(y) > 0 {
		active.subtractRows(y, a[:(rows-1)*stride+len(y)], stride, weights[:(rows-1)*step+1], step, rows)
	}
}

func subtractRowsGo(y, a []float64, stride int, weights []float64, step, rows int) {
	tileGo(1, len(y), rows, -1, weights, 0, step, a, stride, y, 0, true)
}

// SymBlock is the side of the blocks that SymMulVec works in.
const SymBlock = 8

// SymMulVec computes a partial sum of y += A·x for a symmetric A, as BLAS dsymv does. It adds the terms from
// A[:rows, :] and from their transposes below the diagonal. It reads the upper triangle and the whole of each
// diagonal block. rows and len(x) must be multiples of SymBlock.
func SymMulVec(y, a []float64, stride, rows int, x []float64) {
	if rows%SymBlock != 0 || len(x)%SymBlock != 0 || rows > len(x) {
		panic("simd: SymMulVec needs whole blocks and rows ≤ len(x)")
	}
	if rows > 0 {
		active.symMulVec(y[:len(x)], a[:(rows-1)*stride+len(x)], stride, rows, x)
	}
}

func symMulVecGo(y, a []float64, stride, rows int, x []float64) {
	for i := 0; i < rows; i += 2 {
		top, bottom := a[i*stride:][:len(x)], a[(i+1)*stride:][:len(x)]
		u, v := x[i], x[i+1]
		s, t := top[i]*u+top[i+1]*v, top[i+1]*u+bottom[i+1]*v
		for j := i + 2; j < len(x); j++ {
			s += top[j] * x[j]
			t += bottom[j] * x[j]
			y[j] += top[j]*u + bottom[j]*v
		}
		y[i] += s
		y[i+1] += t
	}
}
