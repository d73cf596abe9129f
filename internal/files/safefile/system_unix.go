//go:build unix

package safefile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// copyPermissions gives temp the owner, group, mode and ACL of the file that it replaces, as far as the process
// and the file system allow. A failure leaves temp more private, so it is not an error.
func copyPermissions(temp *os.File, path string, old fs.FileInfo) {
	was := old.Sys().(*syscall.Stat_t)
	if temp.Chown(int(was.Uid), int(was.Gid)) != nil {
		_ = temp.Chown(-1, int(was.Gid)) // only root can change the owner
	}
	now, err := temp.Stat()
	sameGroup := err == nil && now.Sys().(*syscall.Stat_t).Gid == was.Gid
	_ = temp.Chmod(inheritedMode(old.Mode().Perm(), sameGroup && copyACL(temp, path)))
}

// inheritedMode returns the old mode if the group was kept. Otherwise the new group gets no permissions, and
// "others", who then include the old group, keep only those that the old group had too.
func inheritedMode(old fs.FileMode, sameGroup bool) fs.FileMode {
	if sameGroup {
		return old
	}
	return old&0o700 | old&(old>>3)&0o007
}

// syncFolder makes a rename last through a power cut, where the folder can be opened and synced at all.
func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err == nil {
		err = errors.Join(folder.Sync(), folder.Close())
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}
