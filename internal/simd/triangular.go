package simd

// Substitute solves L·X = B by forward substitution, as BLAS dtrsm does. L is m×m and lower triangular, and B
// has n columns, at most Panel. lower holds L packed by rows, with each diagonal element replaced by its reciprocal.
//
// It overwrites B with X, and also writes X to x, whose stride is Panel. If backward is set, the rows of B and x are
// taken in reverse order, which is back substitution.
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
