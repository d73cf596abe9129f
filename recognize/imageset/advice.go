package imageset

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// containers are the formats, other than images and text, in which face sets and tables are distributed.
// None is read, so each has advice on converting it.
var containers = []struct {
	extensions string
	matches    func(head []byte) bool
	advice     string
}{
	{
		".mat", magic(0, "MATLAB "),
		"it is a MATLAB file; write its faces as images in a folder per person, or as a .npy array (scipy.io.loadmat reads it)",
	},
	{
		".npy .npz", magic(0, "\x93NUMPY"),
		"it is a NumPy file or a saved model; name the folder of images, or a list of them",
	},
	{
		".xlsx .xlsm .xls .ods .numbers", magic(0, "\xd0\xcf\x11\xe0"),
		"it is a spreadsheet; save it as CSV, with an image's path and then its person in each row",
	},
	{
		".zip .tar .gz .tgz .bz2 .xz .zst .7z .rar", magic(0, "PK\x03\x04", "\x1f\x8b", "\xfd7zXZ", "7z\xbc\xaf", "Rar!\x1a"),
		"it is an archive; unpack it and name the folder",
	},
}

// adviceFor says what to do with a container, and is empty for any other file. The extension comes first,
// because .xlsx and .npz files are zip archives too.
func adviceFor(path string, head []byte) string {
	extension := strings.ToLower(filepath.Ext(path))
	for _, c := range containers {
		if slices.Contains(strings.Fields(c.extensions), extension) {
			return c.advice
		}
	}
	for _, c := range containers {
		if c.matches(head) {
			return c.advice
		}
	}
	return ""
}

// refuseContainer returns the error that Open gives for a container, and nil for anything else.
func refuseContainer(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || hasImageExtension(path) {
		return nil
	}
	head, err := headOf(path)
	if advice := adviceFor(path, head); err == nil && advice != "" && sniff(head) == nil {
		return &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("%w: %s", ErrNotImage, advice)}
	}
	return nil
}
