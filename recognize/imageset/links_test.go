package imageset_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScanFollowsLinksAndOpensNoPipes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and named pipes")
	}
	outer := tree(t, "set/bob/1.jpg, store/x/1.jpg, store/2.jpg")
	dir := filepath.Join(outer, "set")
	for link, target := range map[string]string{
		"cy": "../store/x", "bob/2": "../../store/2.jpg", "alias": "bob",
		"bob/loop": "..", "bob/above": "../..", "self": "self", "bob/lost.jpg": "nowhere",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	require.NoError(t, exec.Command("mkfifo", filepath.Join(dir, "bob/pipe"), filepath.Join(dir, "bob/pipe.jpg")).Run())

	set := scan(t, dir)
	assert.Equal(t, "bob/1.jpg, bob/2, bob/lost.jpg, cy/1.jpg", paths(dir, set))
	assert.Equal(t, 3, set.Skipped)
	assert.Len(t, set.Notes, 4)
}
