package safefile

import (
	"errors"

	"golang.org/x/sys/windows"
)

// isInUse reports whether a rename may have failed because one of its files is open. Windows also denies
// access for lasting reasons, such as a read-only file, and the error does not tell them apart.
func isInUse(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}
