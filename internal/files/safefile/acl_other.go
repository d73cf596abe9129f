//go:build unix && !linux

package safefile

import "os"

// copyACL does nothing: access control lists are kept only on Linux.
func copyACL(*os.File, string) bool { return true }
