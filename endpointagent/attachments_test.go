package endpointagent

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/endpointagent/internal/redact"
	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/testing/testkit"
)

func (r *rig) saveAttachment(name, content string, a args) machine.Update {
	id := r.queue(machine.SaveFileTool, a)
	r.change(id, func(c *machine.Call) { c.File = &machine.File{Name: name, Data: []byte(content)} })
	return r.carryOut(id)
}

func TestAnAttachmentIsSavedOutOfGitsSightAndReplacesNothing(t *testing.T) {
	checkout, _ := project(t, "true")
	r := newRig(t, config.Machine{Mode: config.Open, Roots: []string{checkout}})
	for name, saved := range map[string]string{"../../.git/config": "_.._.git_config", "AGENTS.md": "AGENTS.md.txt"} {
		assert.Equal(t, "Saved 2 bytes as .attachments/"+saved, r.saveAttachment(name, "\x00\xff", nil).Output)
		assert.Contains(t, r.run("od -An -tx1 .attachments/"+saved), "00 ff")
	}
	assert.NotContains(t, r.run("git status --short"), "attachments")
	assert.False(t, r.saveAttachment("AGENTS.md", "\x00\xff", nil).Failed, "the same again")
	assert.Contains(t, r.saveAttachment("x", "new", args{"path": "a.txt"}).Output, "is taken")
	assert.Contains(t, r.saveAttachment("x", "new", args{"path": ".git/hooks/x"}).Output, "belongs to git")
	assert.True(t, r.saveAttachment("x", "new", args{"path": filepath.Join(t.TempDir(), "x")}).Failed)
	assert.Contains(t, r.fails(machine.SaveFileTool, nil), "no longer kept")

	r.run("rm -r .attachments; mkdir docs; ln -s docs .attachments")
	assert.Contains(t, r.saveAttachment("x", "new", nil).Output, "by a link")
	assert.NotContains(t, r.run("git status --short"), "docs")
}

func TestWhatIsHandedBackObeysTheRulesOfReading(t *testing.T) {
	const known = "correct-horse-battery"
	root, outside := realPath(t.TempDir()), filepath.Join(t.TempDir(), "diary")
	for path, content := range map[string]string{
		outside: "private", root + "/made.bin": "\x00\xff", root + "/empty": "", root + "/key.txt": known,
		root + "/key.bin": "\x00" + known, root + "/key.pdf": testkit.PDF("The key is " + known),
		root + "/shape.txt": "postgres://shop:hunter2pass@db/shop",
		root + "/big":       string(make([]byte, machine.MaxSent+1)),
	} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	sh(t, root, "ln -s "+outside+" link; yes "+known+" | head | gzip > key.gz; mkdir folder")
	r := newRig(t, config.Machine{Mode: config.Open, Roots: []string{root}})
	r.agent.redactor = redact.New(known)
	assert.Equal(t, &machine.File{Name: "made.bin", Data: []byte("\x00\xff")},
		r.use(machine.SendFileTool, args{"path": "made.bin"}).File)
	for path, why := range map[string]string{
		"key.txt": "holds a secret", "key.bin": "holds a secret", "key.pdf": "holds a secret", "key.gz": "holds a secret",
		"shape.txt": "holds a secret", "big": "over the limit of 10 MB", "empty": "is empty", "folder": "is a directory",
		"link": r.fails(machine.ReadFileTool, args{"path": "link"}), outside: r.fails(machine.ReadFileTool, args{"path": outside}),
	} {
		u := r.use(machine.SendFileTool, args{"path": path})
		assert.Contains(t, u.Output, why, path)
		assert.Nil(t, u.File, path)
	}
	assert.Equal(t, "1|[page 1]\n2|The key is "+machine.Mask, r.ok(machine.ReadFileTool, args{"path": "key.pdf"}))
}

func TestADocumentThatCouldNotBeSearchedInTimeIsNotHandedBack(t *testing.T) {
	root := realPath(t.TempDir())
	require.NoError(t, os.WriteFile(root+"/notes.pdf", []byte(testkit.PDF("Nothing secret")), 0o600))
	r := newRig(t, config.Machine{Mode: config.Open, Roots: []string{root}})
	r.slow = true
	u := r.use(machine.SendFileTool, args{"path": "notes.pdf"})
	assert.Contains(t, u.Output, "could not be searched for secrets to its end: it takes too long")
	assert.Nil(t, u.File)
}

func TestAnArchiveIsSearchedToItsEndOrNotHandedBack(t *testing.T) {
	const known = "correct-horse-battery"
	root := realPath(t.TempDir())
	// Gzips that are joined unpack as one. The secret lies across two pieces, 68 MB in.
	sh(t, root, fmt.Sprintf(`yes | head -c %d | gzip > piece; yes | head -c %d | gzip > short
		for i in $(seq 16); do cat piece; done > clean.gz; printf %s | gzip | cat clean.gz short - > key.gz
		cat clean.gz clean.gz clean.gz clean.gz short > huge.gz`, pieceSize, pieceSize-10, known))
	r := newRig(t, config.Machine{Mode: config.Open, Roots: []string{root}})
	r.agent.redactor = redact.New(known)
	assert.NotNil(t, r.use(machine.SendFileTool, args{"path": "clean.gz"}).File)
	assert.Contains(t, r.fails(machine.SendFileTool, args{"path": "key.gz"}), "holds a secret")
	assert.Contains(t, r.fails(machine.SendFileTool, args{"path": "huge.gz"}), "it unpacks to over 256 MB")

	const bzip2 = 12
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "notes", Method: bzip2})
	require.NoError(t, errors.Join(err, archive.Close(), os.WriteFile(root+"/other.zip", packed.Bytes(), 0o600)))
	assert.Contains(t, r.fails(machine.SendFileTool, args{"path": "other.zip"}), "another method than deflate")
}
