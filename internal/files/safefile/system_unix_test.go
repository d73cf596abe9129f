//go:build unix

package safefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func rewritten(t *testing.T, path string) fs.FileInfo {
	t.Helper()
	require.NoError(t, Write(t.Context(), path, writing("text", nil)))
	info, err := os.Stat(path)
	require.NoError(t, err)
	return info
}

func TestANewFileIsPrivateAndAReplacedOneKeepsItsMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	assert.Equal(t, fs.FileMode(0o600), rewritten(t, path).Mode())
	for _, mode := range []fs.FileMode{0o640, 0o666, 0o400} {
		require.NoError(t, os.Chmod(path, mode))
		assert.Equal(t, mode, rewritten(t, path).Mode())
	}
}

func TestAReplacedFileKeepsItsOwnerAndGroup(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	rewritten(t, path)
	if os.Chown(path, 1234, 5678) != nil {
		t.Skip("needs the right to change a file's owner")
	}
	now := rewritten(t, path).Sys().(*syscall.Stat_t)
	assert.Equal(t, []uint32{1234, 5678}, []uint32{now.Uid, now.Gid})
}

func TestAnotherGroupGainsNothing(t *testing.T) {
	for old, want := range map[fs.FileMode]fs.FileMode{0o660: 0o600, 0o664: 0o604, 0o604: 0o600} {
		assert.Equal(t, want, inheritedMode(old, false))
	}
}
