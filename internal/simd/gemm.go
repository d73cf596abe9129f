package simd

// Panel returns the width of a panel: the block of columns that Tile, Substitute and Rotate hold in
// registers. It is a multiple of 8.
func Panel[T Float]() int { return of[T]().panel }

// Tile is the GEMM micro-kernel. It computes
//
//	C = alpha·A·B      if add is false,
//	C = alpha·A·B + C  if add is true,
//
// where A is m×k, B is k×n and n is at most Panel. A has a stride for each axis, so it may be transposed.
// C must not overlap A or B.
func Tile[T Float](m, n, k int, alpha T, a []T, aRow, aCol int, b []T, bRow int, c []T, cRow int, add bool) {
	TileAhead(m, n, k, alpha, a, aRow, aCol, b, bRow, c, cRow, add, &Ahead{})
}

// TileAhead is Tile with software prefetching, which overlaps memory latency with arithmetic. It fetches one
// cache line of ahead for each of the k steps of a full strip of rows, and advances ahead past what it fetched.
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
	ahead.keep(r.tile(m, n, k, alpha, a, aRow, aCol, b, bRow, c[:(m-1)*cRow+n], cRow, add, ahead.next, ahead.runStride, ahead.lines, ahead.runs))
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

// twoByFour returns a 2×4 block of A·B, the largest whose sums fit in scalar registers.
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

// CopyToPanels packs the rows×cols matrix src for Tile. Each Panel columns of it become a contiguous
// rows×Panel matrix in dst. The padding of the last one is left as it was.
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
