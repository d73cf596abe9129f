// Package safefile replaces files so that a kill, a full disk or a second writer loses nothing.
package safefile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// Resolve returns the file that writing to path would replace, or the reason that it cannot be written.
func Resolve(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(path))
		return path, err
	} else if err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	return filepath.EvalSymlinks(path)
}

// Write replaces the file by what write produces, whole or not at all. Only its owner can read it.
func Write(path string, write func(io.Writer) error) error {
	path, err := Resolve(path)
	if err != nil {
		return err
	}
	// The new file takes the mode of the old one, if there is one.
	if err := os.Chmod(path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	contents, pipe := io.Pipe()
	produced := make(chan error, 1)
	go func() {
		buffered := bufio.NewWriterSize(pipe, 1<<16)
		err := write(buffered)
		if err == nil {
			err = buffered.Flush()
		}
		pipe.CloseWithError(err)
		produced <- err
	}()
	err = atomic.WriteFile(path, contents)
	contents.CloseWithError(io.ErrClosedPipe)
	if cause := <-produced; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return cause
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// Locked runs work while no other process or goroutine is within Locked for the same file.
// The lock is a hidden file beside it, since the file itself gets replaced.
func Locked(ctx context.Context, path string, work func() error) error {
	path, err := Resolve(path)
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock"))
	defer lock.Close() //nolint:errcheck // the lock ends with the process anyway
	for {
		if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
			return err
		}
		held, err := lock.Stat()
		if err != nil {
			return err
		}
		// The last holder removes the file, so a lock counts only if its file still has the name.
		if named, err := os.Stat(lock.Path()); err == nil && os.SameFile(held, named) {
			break
		}
		if err := lock.Unlock(); err != nil {
			return err
		}
	}
	defer os.Remove(lock.Path()) //nolint:errcheck // Windows keeps an open file, which does no harm
	return work()
}
