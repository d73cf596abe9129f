package kernels

import (
	"github.com/facekern/facekern/internal/fault"
)

// The kinds of error that facekern's packages return.
var (
	// ErrEmpty is a nil or empty matrix, or a model that was never fitted.
	ErrEmpty = fault.ErrEmpty
	// ErrNotFinite is a NaN or an infinity in the input, or values so large that the result overflows.
	ErrNotFinite = fault.ErrNotFinite
	// ErrShape is a size that does not match another.
	ErrShape = fault.ErrShape
	// ErrSetting is a setting out of range. The message names it.
	ErrSetting = fault.ErrSetting
	// ErrComponents is a request for more directions or neighbours than exist.
	ErrComponents = fault.ErrComponents
	// ErrClasses is a labelling that the method cannot learn from, such as a single class.
	ErrClasses = fault.ErrClasses
	// ErrNotPositiveDefinite is a singular or indefinite right-hand matrix.
	ErrNotPositiveDefinite = fault.ErrNotPositiveDefinite
	// ErrNoConvergence is an iteration that ran out of steps.
	ErrNoConvergence = fault.ErrNoConvergence
	// ErrTooLarge is a dense square problem past 16,384 on a side, or a result past 16 GiB. The message
	// suggests a remedy.
	ErrTooLarge = fault.ErrTooLarge
	// ErrFormat is stored data that is damaged, of another kind, or from a newer release.
	ErrFormat = fault.ErrFormat
)
