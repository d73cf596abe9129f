// Package fault defines the sentinel errors that package kernels exports, so that the packages it imports can
// return them too.
package fault

import (
	"errors"
	"fmt"
)

// Package kernels documents each kind.
var (
	ErrEmpty               = errors.New("no data")
	ErrNotFinite           = errors.New("value is not finite")
	ErrShape               = errors.New("mismatched shapes")
	ErrSetting             = errors.New("bad setting")
	ErrComponents          = errors.New("too many components")
	ErrClasses             = errors.New("too few classes")
	ErrNotPositiveDefinite = errors.New("not positive definite")
	ErrNoConvergence       = errors.New("no convergence")
	ErrTooLarge            = errors.New("too large")
	ErrFormat              = errors.New("unreadable stored data")
)

// ErrWeightUnderflow is the ErrSetting of a graph whose weights all underflow.
var ErrWeightUnderflow = fmt.Errorf("%w", ErrSetting)

// New returns an error of the given kind, with details.
func New(kind error, format string, args ...any) error {
	return fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...))
}

// MaxOrder is the side of the largest dense square matrix that a fit or an eigenproblem may build.
// One such matrix is 2 GiB, and solving it takes minutes.
const MaxOrder = 16384

// CheckOrder refuses a dense n×n problem past MaxOrder, with the remedy in its message.
func CheckOrder(n int, remedy string) error {
	if n <= MaxOrder {
		return nil
	}
	return New(ErrTooLarge, "this needs dense %d×%d matrices of %.1f GB each, and the limit is %d×%d; %s",
		n, n, 8e-9*float64(n)*float64(n), MaxOrder, MaxOrder, remedy)
}

// MaxBytes is the most that one result may occupy.
const MaxBytes = 1 << 34

// CheckBytes refuses a result past MaxBytes, which would otherwise end the process.
func CheckBytes(bytes float64, what, remedy string) error {
	if bytes <= MaxBytes {
		return nil
	}
	return New(ErrTooLarge, "%s would take %.0f GiB, and the limit is %d; %s", what, bytes/(1<<30), MaxBytes>>30, remedy)
}
