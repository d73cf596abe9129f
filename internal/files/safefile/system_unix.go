//go:build unix

package safefile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// inherit gives the draft the owner, group, mode and access list of the file that it replaces, as far as the process and
// the file system allow. What fails leaves the draft more private, so it is no error.
func inherit(draft *os.File, path string, old fs.FileInfo) {
	was := old.Sys().(*syscall.Stat_t)
	if draft.Chown(int(was.Uid), int(was.Gid)) != nil {
		_ = draft.Chown(-1, int(was.Gid)) // only root gives a file away
	}
	now, err := draft.Stat()
	sameGroup := err == nil && now.Sys().(*syscall.Stat_t).Gid == was.Gid
	_ = draft.Chmod(inheritedMode(old.Mode().Perm(), sameGroup && copyAccessList(draft, path)))
}

// inheritedMode gives another group nothing. The old group then counts among the others, who keep only
// what it had.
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
