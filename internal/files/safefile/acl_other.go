//go:build unix && !linux

package safefile

import "os"

// copyAccessList does nothing: access lists are kept on Linux alone.
func copyAccessList(*os.File, string) bool { return true }
