package safefile

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func writing(text string, then error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, then)
	}
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, string(got))
}

func TestAFailedWriteLeavesTheOldFileAlone(t *testing.T) {
	dir, failure := t.TempDir(), errors.New("no more")
	path := filepath.Join(dir, "file")
	require.NoError(t, Write(path, writing("old", nil)))
	assert.ErrorIs(t, Write(path, writing(string(make([]byte, 1<<20)), failure)), failure)
	holds(t, path, "old")
	entries, _ := os.ReadDir(dir)
	assert.Len(t, entries, 1)
}

func TestALinkKeepsPointingAtTheFile(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	require.NoError(t, Write(path, writing("old", nil)))
	require.NoError(t, os.Symlink(path, link))
	require.NoError(t, Write(link, writing("new", nil)))
	holds(t, path, "new")
}

func TestOnlyFilesAreReplaced(t *testing.T) {
	dir := t.TempDir()
	assert.ErrorContains(t, Write(dir, writing("", nil)), "not a regular file")
	assert.ErrorIs(t, Write(filepath.Join(dir, "absent", "file"), writing("", nil)), os.ErrNotExist)
}

func TestWaitingForTheLockCanBeCancelled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	ctx, cancel := context.WithCancel(t.Context())
	err := Locked(t.Context(), path, func() error {
		go cancel()
		return Locked(ctx, path, func() error { return errors.New("entered twice") })
	})
	assert.ErrorIs(t, err, context.Canceled)
}
