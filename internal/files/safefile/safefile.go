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

// Write replaces the file by what write produces, whole or not at all. On Unix, a replaced file keeps its
// owner, group and mode, and a new one can be read only by its owner.
// Writers of one file take turns, in this process or another, so write may build on the old contents.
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

	// The draft has one name, so that what a killed writer left goes with the next write.
	name := hidden(target, "tmp")
	_ = os.Remove(name)
	draft, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return cannotWrite(path, err)
	}
	buffered := bufio.NewWriterSize(draft, 1<<16)
	cause := write(buffered)
	// The buffer keeps the disk's first error, which tells it from one of write's own.
	if err = buffered.Flush(); err == nil && cause == nil {
		if old, err := os.Stat(target); err == nil {
			inherit(draft, target, old)
		}
		err = draft.Sync()
	}
	if err = cmp.Or(err, draft.Close(), ctx.Err()); err == nil && cause == nil {
		if err = os.Rename(name, target); err == nil {
			if err := syncFolder(filepath.Dir(target)); err != nil {
				return fmt.Errorf("%s was written, but may not last through a power cut: %w", path, err)
			}
			return nil
		}
	}
	_ = os.Remove(name)
	if err != nil {
		return cannotWrite(path, err)
	}
	return cause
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
