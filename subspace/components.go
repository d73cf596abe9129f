package subspace

import "github.com/facekern/facekern/internal/fault"

func checkComponents(name string, k int) error {
	if k < 0 {
		return fault.New(fault.ErrSetting, "%s is %d", name, k)
	}
	return nil
}

var errNoDirection = fault.New(fault.ErrComponents, "no direction exists, because the data does not vary in the way that the method needs, or varies by under 10⁻¹⁵⁰")

// numComponents returns how many of the available directions to keep: the requested number, or up to
// defaultK if that is zero.
func numComponents(requested, defaultK, available int) (int, error) {
	switch {
	case available == 0:
		return 0, errNoDirection
	case requested > available:
		return 0, errTooMany(requested, available)
	case requested == 0:
		return min(defaultK, available), nil
	}
	return requested, nil
}

func errTooMany(requested, available int) error {
	return fault.New(fault.ErrComponents, "%d asked for, but only %d exist", requested, available)
}

// pairsToSolve returns how many of n eigenpairs to compute. A request of zero means all.
func pairsToSolve(requested, n int) int {
	if requested == 0 {
		return n
	}
	return min(requested, n)
}
