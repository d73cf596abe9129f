package simd

// Rotate applies a sequence of Givens rotations to the rows of a panel in place, last first, as LAPACK's dlasr
// does. The i-th pair (c, s) of givens takes rows i and i+1 from (x, y) to (c·x − s·y, s·x + c·y).
func Rotate(panel, givens []float64) {
	n := len(givens) / 2
	active.rotate(panel[:(n+1)*active.f64.panel], givens[:2*n])
}

func rotateGo(panel, givens []float64) {
	for i := len(givens)/2 - 1; i >= 0; i-- {
		c, s, pair := givens[2*i], givens[2*i+1], (*[2 * goPanel]float64)(panel[i*goPanel:])
		for j := range goPanel {
			x, y := pair[j], pair[goPanel+j]
			pair[j], pair[goPanel+j] = c*x-s*y, s*x+c*y
		}
	}
}
