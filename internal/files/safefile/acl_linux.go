package safefile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const aclAttribute = "system.posix_acl_access"

// copyACL gives temp the POSIX access control list (ACL) of the file at path, or none, and reports whether it
// did. Under an ACL the mode's group bits are its mask, which would otherwise open the file to the wrong people.
func copyACL(temp *os.File, path string) bool {
	list := make([]byte, 1<<16)
	n, err := unix.Getxattr(path, aclAttribute, list)
	if err == nil {
		return unix.Fsetxattr(int(temp.Fd()), aclAttribute, list[:n], 0) == nil
	}
	absent := func(err error) bool {
		return err == nil || errors.Is(err, unix.ENODATA) || errors.Is(err, unix.ENOTSUP)
	}
	return absent(err) && absent(unix.Fremovexattr(int(temp.Fd()), aclAttribute)) // the folder may have given it one
}
