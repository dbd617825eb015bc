package endpointagent

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
)

func TestPathsStayInsideTheRoots(t *testing.T) {
	root, outside := realPath(t.TempDir()), t.TempDir()
	data := filepath.Join(root, "data")
	require.NoError(t, os.Mkdir(data, 0o700))
	for name, target := range map[string]string{"out": outside, "in": data, "dangling": filepath.Join(data, "new")} {
		require.NoError(t, os.Symlink(target, filepath.Join(root, name)))
	}
	f, err := newFolders(config.Machine{Roots: []string{root}, Workspace: t.TempDir()}, []string{data})
	require.NoError(t, err)
	for _, path := range []string{
		"..", outside, "out/file", "data/token", "DATA/token", "in/token", "dangling", "dangling/x", "a/../../b",
	} {
		_, err := f.locate(root, path)
		assert.Error(t, err, path)
	}
	p, err := f.locate(root, "new/folder/file")
	require.NoError(t, err)
	assert.Equal(t, place{root, "new/folder/file"}, p)
}

func TestACallIsClaimedOnceEvenByALaterWorker(t *testing.T) {
	dir := t.TempDir()
	for i, wantFirst := range []bool{true, false} {
		j, err := openJournal(dir)
		require.NoError(t, err)
		e, first, err := j.claim("job_a")
		require.NoError(t, err)
		assert.Equal(t, wantFirst, first)
		if i > 0 {
			assert.Equal(t, unknownOutcome, e.result)
		}
		_, _, err = j.claim("../job_a")
		assert.Error(t, err)
	}
}
