//go:build !unix

package safefile

import (
	"io/fs"
	"os"
)

// copyPermissions does nothing: on Windows a file takes its access control list from its folder.
func copyPermissions(*os.File, string, fs.FileInfo) {}

// syncFolder does nothing: Windows cannot sync a folder.
func syncFolder(string) error { return nil }
