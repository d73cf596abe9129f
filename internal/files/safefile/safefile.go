// Package safefile replaces files so that a kill, a full disk or a second writer loses nothing.
package safefile

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Check returns the reason that Write would refuse the path, so that it can be given before long work.
func Check(path string) error {
	target, err := resolve(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	probe, err := os.CreateTemp(filepath.Dir(target), filepath.Base(hidden(target, "")))
	if err != nil {
		return cannotWrite(path, err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Write replaces the file by what write produces, whole or not at all: it writes a temporary file in the same
// folder, syncs it and renames it. Writers of one file hold a lock, in this process or another, so write may
// build on the old contents.
//
// On Unix, a replaced file keeps its owner, group and mode, and a new one can be read only by its owner.
// On Windows, the file takes its folder's permissions, the rename is not guaranteed to be atomic, and
// Write waits up to renameTimeout for readers to close the old file.
func Write(ctx context.Context, path string, write func(io.Writer) error) error {
	target, err := resolve(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	unlock, err := lock(ctx, hidden(target, "lock"))
	if err != nil {
		return cannotWrite(path, err)
	}
	defer unlock()

	// The temporary name is fixed, so that the next write removes what a killed writer left.
	temp := hidden(target, "tmp")
	_ = os.Remove(temp)
	writeErr, err := writeTemp(temp, target, write)
	if err = cmp.Or(err, ctx.Err()); err == nil && writeErr == nil {
		err = retryRename(ctx, func() error { return os.Rename(temp, target) }, isInUse)
	}
	if err != nil || writeErr != nil {
		_ = os.Remove(temp)
		if err != nil {
			return cannotWrite(path, err)
		}
		return writeErr
	}
	if err := syncFolder(filepath.Dir(target)); err != nil {
		return fmt.Errorf("%s was written, but may not last through a power cut: %w", path, err)
	}
	return nil
}

// writeTemp creates the named file, fills it, gives it target's permissions and syncs it. It returns the error
// of write apart from that of the file system, which may have caused it.
func writeTemp(name, target string, write func(io.Writer) error) (writeErr, fileErr error) {
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewWriterSize(temp, 1<<16)
	writeErr = write(buffered)
	// Flush repeats the first error that the file gave to write.
	if fileErr = buffered.Flush(); fileErr == nil && writeErr == nil {
		if old, err := os.Stat(target); err == nil {
			copyPermissions(temp, target, old)
		}
		fileErr = temp.Sync()
	}
	return writeErr, cmp.Or(fileErr, temp.Close())
}

// resolve returns the file that writing to path would replace or create, through any links.
func resolve(path string) (string, error) {
	if path == "" {
		return "", errors.New("the name is empty")
	}
	info, err := os.Stat(path)
	switch {
	case err == nil && info.Mode().IsRegular():
		return filepath.EvalSymlinks(path)
	case err == nil:
		return "", errors.New("it is not a regular file")
	case !errors.Is(err, fs.ErrNotExist):
		return "", err
	}
	dir, base := filepath.Split(path)
	next, err := os.Readlink(path)
	if err != nil {
		dir, err = filepath.EvalSymlinks(cmp.Or(dir, "."))
		return filepath.Join(dir, base), err
	}
	if !filepath.IsAbs(next) {
		next = dir + next // Join would cancel ".." against a linked folder
	}
	return resolve(next)
}

// hidden returns dir/.name.extension for dir/name.
func hidden(path, extension string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+extension)
}

// cannotWrite names the caller's file, in place of the hidden one that failed.
func cannotWrite(path string, err error) error {
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
