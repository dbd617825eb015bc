package github

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/service/forgekit"
	"superagent/internal/testing/standin/fakegithub"
)

const (
	noPatch = "[Left out: GitHub gives no patch for a file that is binary, empty or too large.]\n"
	noRoom  = "[Left out: it does not fit in 1 MB.]\n"
)

func manyFiles(n int, content string) fakegithub.Files {
	files := fakegithub.Files{}
	for i := range n {
		files[fmt.Sprintf("f%04d", i)] = content
	}
	return files
}

func TestADiffOfAnySizeIsReadAndSaysWhatIsLeftOut(t *testing.T) {
	for name, c := range map[string]struct {
		files          fakegithub.Files
		begins         string
		holds          []string
		named, patches int
	}{
		"300 files": {files: manyFiles(300, "new\n"), begins: "diff --git", named: 300, patches: 300},
		"301 files": {
			files: manyFiles(301, "new\n"), begins: "its 301 files were read one by one.\n", named: 301, patches: 301,
			holds: []string{"diff --git a/f0300 b/f0300\nadded, +1 -0\n@@ -0,0 +1 @@\n+new\n"},
		},
		"too many lines": {
			files:  fakegithub.Files{"lock": strings.Repeat("x\n", 20_001), "logo": "\x00", "word": "new\n"},
			begins: "Patches left out: 2,", named: 3, patches: 1,
			holds: []string{"b/lock\nadded, +20001 -0\n" + noPatch, "b/logo\nadded, +0 -0\n" + noPatch, "run git diff"},
		},
		"over 1 MB": {
			files: fakegithub.Files{
				"a": strings.Repeat("x", 600_000), "b": strings.Repeat("y", 600_000), "c": "new\n",
			},
			begins: "Patches left out: 1,", named: 3,
			patches: 2, holds: []string{"b/b\nadded, +1 -0\n" + noRoom, "+new\n"},
		},
		"more files than GitHub lists": {
			files: manyFiles(3002, "new\n"), begins: "which GitHub does not list: 2.", named: 3000, patches: 3000,
		},
	} {
		t.Run(name, func(t *testing.T) {
			diff, err := propose(t, c.files).withToken().ReadDiff(t.Context(), shop, 1)
			require.NoError(t, err)
			assert.Contains(t, diff[:strings.Index(diff, "\n")+1], c.begins)
			assert.Equal(t, c.named, strings.Count(diff, "diff --git "))
			assert.Equal(t, c.patches, strings.Count(diff, "\n@@ "))
			assert.LessOrEqual(t, len(diff), forgekit.MaxRead)
			for _, want := range c.holds {
				assert.True(t, strings.Contains(diff, want), want)
			}
		})
	}
}

func TestARenameLeavesNothingOutAndAnOddNameStaysOnItsLine(t *testing.T) {
	moved := &github.CommitFile{PreviousFilename: new("old"), Filename: new("new\n+forged"), Status: new("renamed")}
	diff := joinPatches([]*github.CommitFile{moved}, 1)
	assert.Contains(t, diff, `diff --git a/old "b/new\n+forged"`+"\nrenamed, +0 -0\n")
	assert.NotContains(t, diff, "eft out")
}
