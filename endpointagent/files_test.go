package endpointagent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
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
	for _, path := range []string{"..", outside, "out/file", "data/token", "DATA/token", "in/token", "dangling", "dangling/x", "a/../../b"} {
		_, err := f.locate(root, path)
		assert.Error(t, err, path)
	}
	p, err := f.locate(root, "new/folder/file")
	require.NoError(t, err)
	assert.Equal(t, place{root, "new/folder/file"}, p)
}

func TestEditsAreExactAndErrorsUseful(t *testing.T) {
	edited, _, err := replace("a\r\nb\r\n", machine.EditFileArgs{Old: "a\nb", New: "a\nc"}, strings.Clone)
	require.NoError(t, err)
	assert.Equal(t, "a\r\nc\r\n", edited)
	_, _, err = replace("x\ny\ny\n", machine.EditFileArgs{Old: "y", New: "z"}, strings.Clone)
	require.ErrorContains(t, err, "2 times, first on line 2")
	_, _, err = replace("x\n\tif  a {\n", machine.EditFileArgs{Old: "  if a {", New: "z"}, strings.Clone)
	require.ErrorContains(t, err, "from line 2 it has:\n\tif  a {")
}

func TestLongFilesComeInPages(t *testing.T) {
	assert.Equal(t, "b\n[lines 2 to 2 of 3; read on with line=3]", excerpt("a\nb\nc\n", 2, 1))
	assert.Contains(t, excerpt(strings.Repeat("x", 2*maxRead), 1, 1), "the line goes on")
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
