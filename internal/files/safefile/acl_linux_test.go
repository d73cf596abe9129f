package safefile

import (
	"encoding/binary"
	"math"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestAReplacedFileKeepsItsAccessList(t *testing.T) {
	// Version 2, then a tag, permissions and an id for each of: the owner, user 1234, the group, the mask, the others.
	list, err := binary.Append([]byte{2, 0, 0, 0}, binary.LittleEndian, []struct {
		Tag, Permissions uint16
		ID               uint32
	}{{1, 6, math.MaxUint32}, {2, 4, 1234}, {4, 0, math.MaxUint32}, {16, 4, math.MaxUint32}, {32, 0, math.MaxUint32}})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "file")
	rewritten(t, path)
	if unix.Setxattr(path, aclAttribute, list, 0) != nil {
		t.Skip("needs a file system with access lists")
	}
	rewritten(t, path)
	kept := make([]byte, len(list))
	_, err = unix.Getxattr(path, aclAttribute, kept)
	require.NoError(t, err)
	assert.Equal(t, list, kept)
}
