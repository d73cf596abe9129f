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

func assertContents(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, string(got))
}

func TestAFailedWriteLeavesTheOldFileAlone(t *testing.T) {
	dir, failure := t.TempDir(), errors.New("no more")
	path := filepath.Join(dir, "file")
	require.NoError(t, Write(t.Context(), path, writing("old", nil)))
	assert.ErrorIs(t, Write(t.Context(), path, writing(string(make([]byte, 1<<20)), failure)), failure)
	assertContents(t, path, "old")
	entries, _ := os.ReadDir(dir)
	assert.Len(t, entries, 1)
}

func TestALinkKeepsPointingAtTheFile(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	require.NoError(t, os.Symlink("file", link))
	for _, text := range []string{"made", "replaced"} {
		require.NoError(t, Write(t.Context(), link, writing(text, nil)))
		assertContents(t, path, text)
	}
}

func TestTheNextWriteRemovesAStaleTemporaryFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	require.NoError(t, os.WriteFile(hidden(path, "tmp"), []byte("unfinished"), 0o644))
	require.NoError(t, Check(path))
	require.NoError(t, Write(t.Context(), path, writing("new", nil)))
	assertContents(t, path, "new")
	entries, _ := os.ReadDir(dir)
	assert.Len(t, entries, 1)
}

func TestOnlyFilesAreReplaced(t *testing.T) {
	dir := t.TempDir()
	assert.ErrorContains(t, Write(t.Context(), dir, writing("", nil)), "not a regular file")
	assert.ErrorContains(t, Check(""), "empty")
	assert.ErrorIs(t, Write(t.Context(), filepath.Join(dir, "absent", "file"), writing("", nil)), os.ErrNotExist)
}

func TestCancellingEndsAWaitAndDropsAWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	ctx, cancel := context.WithCancel(t.Context())
	err := Write(ctx, path, func(io.Writer) error {
		go cancel()
		assert.ErrorIs(t, Write(ctx, path, func(io.Writer) error { t.Error("entered twice"); return nil }), context.Canceled)
		return nil
	})
	assert.ErrorIs(t, err, context.Canceled)
	assert.NoFileExists(t, path)
}
