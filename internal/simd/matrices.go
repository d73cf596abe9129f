package simd

// Panel is the most columns that Tile takes, and the width of a panel for Rotate. It is a multiple of 8.
func Panel[T Float]() int { return of[T]().panel }

// Tile sets the m×n matrix C to alpha·A·B, or adds that to it. A is m×k with a stride for each
// axis, B is k×n, n is at most Panel, and C shares no memory with either.
func Tile[T Float](m, n, k int, alpha T, a []T, aRow, aCol int, b []T, bRow int, c []T, cRow int, add bool) {
	TileAhead(m, n, k, alpha, a, aRow, aCol, b, bRow, c, cRow, add, &Ahead{})
}

// TileAhead is Tile that also prefetches from the start of ahead, a line for each step of a full strip of rows, and
// takes what it fetched off it. Memory then works while the multipliers do.
func TileAhead[T Float](m, n, k int, alpha T, a []T, aRow, aCol int, b []T, bRow int, c []T, cRow int, add bool, ahead *Ahead) {
	r := of[T]()
	if m <= 0 || n <= 0 {
		return
	}
	if n > r.panel {
		panic("simd: tile wider than a panel")
	}
	if k > 0 {
		_, _ = a[(m-1)*aRow+(k-1)*aCol], b[(k-1)*bRow+n-1]
	}
	ahead.keep(r.tile(m, n, k, alpha, a, aRow, aCol, b, bRow, c[:(m-1)*cRow+n], cRow, add, ahead.next, ahead.apart, ahead.lines, ahead.runs))
}

func tileWithoutPrefetch[T Float](m, n, k int, alpha T, a []T, aRow, aCol int, b []T, bRow int, c []T, cRow int, add bool, _ uintptr, _, _, _ int) (left int) {
	tileGo(m, n, k, alpha, a, aRow, aCol, b, bRow, c, cRow, add)
	return 0
}

func tileGo[T Float](m, n, k int, alpha T, a []T, aRow, aCol int, b []T, bRow int, c []T, cRow int, add bool) {
	put := func(at int, sum T) {
		if sum *= alpha; add {
			sum += c[at]
		}
		c[at] = sum
	}
	for i := 0; i < m; i += 2 {
		below := min(i+1, m-1) - i // an odd last row is computed twice and stored once
		j := 0
		for ; j+4 <= n; j += 4 {
			sums := twoByFour(k, a, i*aRow, below*aRow, aCol, b, j, bRow)
			for at, sum := range sums[:4+4*below] {
				put((i+at/4)*cRow+j+at%4, sum)
			}
		}
		for ; j < n; j++ {
			for row := i; row <= i+below; row++ {
				var sum T
				for p := range k {
					sum += a[row*aRow+p*aCol] * b[p*bRow+j]
				}
				put(row*cRow+j, sum)
			}
		}
	}
}

// twoByFour is the largest block of sums that fits in scalar registers.
func twoByFour[T Float](k int, a []T, aAt, aRow, aCol int, b []T, bAt, bRow int) [8]T {
	var s0, s1, s2, s3, s4, s5, s6, s7 T
	for ; k > 0; k-- {
		x, y, row := a[aAt], a[aAt+aRow], (*[4]T)(b[bAt:bAt+4])
		s0, s4 = s0+x*row[0], s4+y*row[0]
		s1, s5 = s1+x*row[1], s5+y*row[1]
		s2, s6 = s2+x*row[2], s6+y*row[2]
		s3, s7 = s3+x*row[3], s7+y*row[3]
		aAt, bAt = aAt+aCol, bAt+bRow
	}
	return [8]T{s0, s1, s2, s3, s4, s5, s6, s7}
}

// Substitute solves L·X = B for a lower triangular m×m matrix L, where B has n columns, at most Panel.
// It overwrites B with X, and writes X to the panel x too. lower holds the rows of the triangle one
// after another, with the reciprocal of each diagonal element. If backward is set, the rows of B and of
// x are taken from the last up.
func Substitute(m, n int, lower, b []float64, bRow int, x []float64, backward bool) {
	if n > active.f64.panel {
		panic("simd: right-hand side wider than a panel")
	}
	if m > 0 && n > 0 {
		active.substitute(m, n, lower[:m*(m+1)/2], b[:(m-1)*bRow+n], bRow, x[:m*active.f64.panel], backward)
	}
}

func substituteGo(m, n int, lower, b []float64, bRow int, x []float64, backward bool) {
	first, step := 0, 1
	if backward {
		first, step = m-1, -1
	}
	for i := range m {
		var sums [goPanel]float64
		row := b[(first+i*step)*bRow:][:n]
		copy(sums[:], row)
		for p, weight := range lower[:i] {
			for j, v := range (*[goPanel]float64)(x[(first+p*step)*goPanel:]) {
				sums[j] -= weight * v
			}
		}
		solved := x[(first+i*step)*goPanel:][:goPanel]
		for j := range solved {
			solved[j] = sums[j] * lower[i]
		}
		copy(row, solved)
		lower = lower[i+1:]
	}
}

// SubtractRows takes from y a combination of the first rows of A, whose weights are step apart.
func SubtractRows(y, a []float64, stride int, weights []float64, step, rows int) {
	if rows > 0 && len(y) > 0 {
		active.subtractRows(y, a[:(rows-1)*stride+len(y)], stride, weights[:(rows-1)*step+1], step, rows)
	}
}

func subtractRowsGo(y, a []float64, stride int, weights []float64, step, rows int) {
	tileGo(1, len(y), rows, -1, weights, 0, step, a, stride, y, 0, true)
}

// MulVec sets y to A·x, where A is len(y)×len(x).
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

// CopyToPanels copies the rows×cols matrix src to dst Panel columns at a time, each such panel a contiguous matrix.
func CopyToPanels[T Float](dst, src []T, stride, rows, cols int) {
	r := of[T]()
	whole := cols - cols%r.panel
	if rows > 0 && whole > 0 {
		r.copyToPanels(dst[:whole*rows], src[:(rows-1)*stride+whole], stride, rows, whole/r.panel)
	}
	for i := 0; whole < cols && i < rows; i++ {
		copy(dst[whole*rows+i*r.panel:], src[i*stride+whole:i*stride+cols])
	}
}

func copyToPanelsGo[T Float](dst, src []T, stride, rows, panels int) {
	for i := range rows {
		for p := range panels {
			*(*[goPanel]T)(dst[(p*rows+i)*goPanel:]) = [goPanel]T(src[i*stride+p*goPanel:])
		}
	}
}

// Transpose writes the transpose of the rows×cols matrix src to dst, which it must not overlap.
func Transpose[T Float](dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	if rows <= 0 || cols <= 0 {
		return
	}
	dst, src = dst[:(cols-1)*dstStride+rows], src[:(rows-1)*srcStride+cols]
	r, side := of[T](), 16/Size[T]()
	if rows < r.strip || cols < side {
		for i := range rows {
			for j, v := range src[i*srcStride:][:cols] {
				dst[j*dstStride+i] = v
			}
		}
		return
	}
	// The last strip and the last columns overlap their neighbours in place of a ragged edge.
	for i := 0; i < rows; i += r.strip {
		i := min(i, rows-r.strip)
		r.transpose(dst[i:], dstStride, src[i*srcStride:], srcStride, cols-cols%side)
		if j := cols - side; cols%side != 0 {
			r.transpose(dst[j*dstStride+i:], dstStride, src[i*srcStride+j:], srcStride, side)
		}
	}
}

func transposeGo[T Float](dst []T, dstStride int, src []T, srcStride, cols int) {
	r0, r1, r2, r3 := src[:cols], src[srcStride:][:cols], src[2*srcStride:][:cols], src[3*srcStride:][:cols]
	for j := range r0 {
		*(*[4]T)(dst[j*dstStride:]) = [4]T{r0[j], r1[j], r2[j], r3[j]}
	}
}

// SymBlock is the side of the blocks that SymMulVec works in.
const SymBlock = 8

// SymMulVec adds to y the part of A·x that comes from the first rows of the symmetric matrix A and
// their mirror image. It reads the upper triangle and the whole of each diagonal block.
// rows and len(x) are multiples of SymBlock.
func SymMulVec(y, a []float64, stride, rows int, x []float64) {
	if rows%SymBlock != 0 || len(x)%SymBlock != 0 || rows > len(x) {
		panic("simd: symmetric product off the block grid")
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

// Rotate applies plane rotations to the rows of a panel, last first. The i-th pair (c, s) of turns
// takes rows i and i+1 from (x, y) to (cx − sy, sx + cy).
func Rotate(panel, turns []float64) {
	n := len(turns) / 2
	active.rotate(panel[:(n+1)*active.f64.panel], turns[:2*n])
}

func rotateGo(panel, turns []float64) {
	for i := len(turns)/2 - 1; i >= 0; i-- {
		c, s, pair := turns[2*i], turns[2*i+1], (*[2 * goPanel]float64)(panel[i*goPanel:])
		for j := range goPanel {
			x, y := pair[j], pair[goPanel+j]
			pair[j], pair[goPanel+j] = c*x-s*y, s*x+c*y
		}
	}
}
