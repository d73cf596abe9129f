//go:build !unix

package safefile

import (
	"io/fs"
	"os"
)

// inherit does nothing: on Windows a file takes its access list from its folder.
func inherit(*os.File, string, fs.FileInfo) {}

// syncFolder does nothing: Windows cannot sync a folder.
func syncFolder(string) error { return nil }
