package endpointagent

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
)

var numberedLine = regexp.MustCompile(`(?m)^\d+\|(.*)$`)

// look reads a file, and returns its lines as a model would copy them.
func (r *rig) look(path string) (lines []string) {
	u := r.use(machine.ReadFileTool, args{"path": path})
	require.False(r, u.Failed, u.Output)
	for _, found := range numberedLine.FindAllStringSubmatch(u.Output, -1) {
		lines = append(lines, found[1])
	}
	return lines
}

// useHaving uses a tool, with the server's word on what the model has seen.
func (r *rig) useHaving(seen machine.Seen, tool string, a args) machine.Update {
	id := r.queue(tool, a)
	r.change(id, func(c *machine.Call) { c.Seen = seen })
	return r.carryOut(id)
}

func contentOf(t *testing.T, dir, name string) string {
	content, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(content)
}

func TestAMaskedPasswordSurvivesAWrite(t *testing.T) {
	t.Parallel()
	const before = "url: postgres://shop:hunter2pass@db:5432/shop\nsample: mysql://root:password@db\nask: password\n"
	r, dir := rigWith(t, map[string]string{"db.yaml": before})
	shown := strings.Join(r.look("db.yaml"), "\n") + "\n"
	require.Contains(t, shown, "shop:[redacted]@db")
	r.ok(machine.WriteFileTool, args{"path": "db.yaml", "content": strings.Replace(shown, "5432", "6543", 1)})
	assert.Equal(t, strings.Replace(before, "5432", "6543", 1), contentOf(t, dir, "db.yaml"))
	r.ok(machine.EditFileTool, args{
		"path": "db.yaml", "old": "shop:[redacted]@db:6543", "new": "shop:[redacted]@db:5432",
	})
	assert.Equal(t, before, contentOf(t, dir, "db.yaml"))
	r.ok(machine.EditFileTool, args{"path": "db.yaml", "old": "shop:[redacted]@", "new": "shop:${PASSWORD}@"})
	assert.Contains(t, contentOf(t, dir, "db.yaml"), "shop:${PASSWORD}@db", "a secret can be replaced on purpose")
}

func TestAMaskIsNeverWrittenInItsSecretsPlace(t *testing.T) {
	t.Parallel()
	const before = "A=x://u:first-secret@h\nB=x://u:other-secret@h\n"
	const a, b = "A=x://u:[redacted]@h", "B=x://u:[redacted]@h"
	r, dir := rigWith(t, map[string]string{"env": before})
	r.look("env")
	for name, c := range map[string]struct {
		tool string
		args args
	}{
		"a copy":               {machine.WriteFileTool, args{"path": "copy", "content": a}},
		"a here-document":      {machine.RunTool, args{"command": "cat > env <<EOF\n" + a + "\nEOF"}},
		"a line repeated":      {machine.EditFileTool, args{"path": "env", "old": a, "new": a + "\n" + a}},
		"lines moved":          {machine.WriteFileTool, args{"path": "env", "content": b + "\n" + a + "\n"}},
		"lines swapped":        {machine.EditFileTool, args{"path": "env", "old": a + "\n" + b, "new": b + "\n" + a}},
		"two lines become one": {machine.EditFileTool, args{"path": "env", "old": a + "\n" + b, "new": "A2" + a[1:]}},
		"half a mask":          {machine.EditFileTool, args{"path": "env", "old": "A=x://u:[red", "new": "A=x://u:"}},
	} {
		u := r.useHaving(machine.Seen{Mask: true}, c.tool, c.args)
		assert.True(t, u.Failed, name)
		assert.Contains(t, u.Output, "edit_file", name)
		assert.Equal(t, before, contentOf(t, dir, "env"), name)
	}
	assert.NoFileExists(t, filepath.Join(dir, "copy"))
	// by one who was shown no mask
	r.ok(machine.WriteFileTool, args{"path": "docs", "content": "Logs show [redacted]."})
}

func TestAFileIsReplacedOnlyByOneWhoHasSeenAllOfItAsItIs(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("a line\n", defaultLines+1)
	r, dir := rigWith(t, map[string]string{
		"long": long, "small": "one\n", "stale": "one\n", "unread": "one\n", "binary": "\x00",
	})
	write := func(seen machine.Seen, path string) string {
		return r.useHaving(seen, machine.WriteFileTool, args{"path": path, "content": "new\n"}).Output
	}
	const wrote = "Wrote 4 bytes."
	var main machine.Seen
	assert.Equal(t, wrote, write(main, "small"))
	assert.Contains(t, write(main, "binary"), "remove it first")
	assert.Contains(t, write(main, "long"), "you have not read it")

	first := r.queue(machine.ReadFileTool, args{"path": "long"})
	r.carryOut(first)
	assert.Contains(t, write(main, "long"), fmt.Sprint("read on with line=", defaultLines+1))
	r.ok(machine.ReadFileTool, args{"path": "long", "line": defaultLines + 1})
	assert.Contains(t, write(machine.Seen{Cut: map[string]int{first: 70}}, "long"), "read on with line=70")
	assert.Contains(t, write(machine.Seen{Agent: "task_sub"}, "long"), "you have not read it")
	assert.Equal(t, long, contentOf(t, dir, "long"))
	r.restart()
	assert.Equal(t, wrote, write(main, "long"))

	r.look("stale")
	sh(t, dir, "echo mine | tee -a stale unread")
	r.ok(machine.EditFileTool, args{"path": "stale", "old": "one", "new": "two"})
	assert.Contains(t, write(main, "stale"), "has changed since")
	assert.Contains(t, write(main, "unread"), "you have not read it")
	assert.Equal(t, []string{"two", "mine"}, r.look("stale"))
	r.ok(machine.EditFileTool, args{"path": "stale", "old": "two", "new": "three"})
	assert.Equal(t, wrote, write(main, "stale"), "its own edit is no news to it")
}

func TestWhatBelongsToAViewIsNotWritten(t *testing.T) {
	t.Parallel()
	r, dir := rigWith(t, map[string]string{"a": "one\ntwo\n"})
	for _, content := range []string{"1|one\n2|three\n", "one [900 more bytes left out]\n", "one\n[…]\ntwo\n"} {
		r.fails(machine.WriteFileTool, args{"path": "a", "content": content})
	}
	assert.Equal(t, "one\ntwo\n", contentOf(t, dir, "a"))
}

func TestAChangeKeepsAFilesModeAndLinks(t *testing.T) {
	t.Parallel()
	r, dir := rigWith(t, map[string]string{"a": "one\n"})
	sh(t, dir, "chmod 750 a; ln a hard; ln -s a soft")
	r.look("soft")
	r.ok(machine.WriteFileTool, args{"path": "soft", "content": "two\n"})
	assert.Equal(t, "two\n-rwxr-x---", sh(t, dir, "test -L soft; cat hard; ls -l a | cut -c1-10"))
}

func TestAnEntryNeverGetsAnothersSecret(t *testing.T) {
	t.Parallel()
	const before = "- x://u:first-secret@h\n  env: staging\n- x://u:other-secret@h\n  env: prod\n"
	const staging, prod = "- x://u:[redacted]@h\n  env: staging\n", "- x://u:[redacted]@h\n  env: prod\n"
	r, dir := rigWith(t, map[string]string{"env": before})
	assert.Contains(t, r.fails(machine.EditFileTool, args{"path": "env", "old": staging + prod, "new": prod}),
		"unclear which secret")
	r.ok(machine.EditFileTool, args{"path": "env", "old": staging, "new": ""})
	assert.Equal(t, "- x://u:other-secret@h\n  env: prod\n", contentOf(t, dir, "env"))
}
