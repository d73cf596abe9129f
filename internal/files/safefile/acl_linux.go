package safefile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const accessList = "system.posix_acl_access"

// copyAccessList gives the draft the access list of the file at path, or none, and reports whether it did. Under
// such a list the mode's group bits are its mask, which would otherwise open the file to the wrong people.
func copyAccessList(draft *os.File, path string) bool {
	list := make([]byte, 1<<16)
	n, err := unix.Getxattr(path, accessList, list)
	if err == nil {
		return unix.Fsetxattr(int(draft.Fd()), accessList, list[:n], 0) == nil
	}
	absent := func(err error) bool {
		return err == nil || errors.Is(err, unix.ENODATA) || errors.Is(err, unix.ENOTSUP)
	}
	return absent(err) && absent(unix.Fremovexattr(int(draft.Fd()), accessList)) // the folder may have given it one
}
