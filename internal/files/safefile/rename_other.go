//go:build !windows

package safefile

// isInUse is false outside Windows, where an open file can be replaced.
func isInUse(error) bool { return false }
