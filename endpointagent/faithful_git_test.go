package endpointagent

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/config"
	"superagent/internal/machine"
)

const (
	encodedConf = `git config filter.code.clean base64; git config filter.code.smudge 'base64 -d'
echo '*.conf filter=code' > .gitattributes; echo port=1 > app.conf`
	committed = "git show --format= --name-only superagent/task_a"
)

func TestAFilteredFileIsReadAsTheOwnerReadsItAndEncodedOnce(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{config.Open, config.Sandbox} {
		checkout, _ := project(t, encodedConf)
		policy := sandboxOn(t, checkout)
		policy.Mode = mode
		r := newRig(t, policy)
		r.ok(machine.EditFileTool, args{"path": "a.txt", "old": "one", "new": "two"})
		r.run("touch app.conf; git commit -qam two")
		assert.Equal(t, "a.txt", sh(t, checkout, committed), mode)
		assert.NotContains(t, r.ok(machine.DiffTool, nil), "app.conf")

		r.ok(machine.EditFileTool, args{"path": "app.conf", "old": "port=1", "new": "port=2"})
		assert.Contains(t, r.ok(machine.DiffTool, nil), "app.conf")
		r.run("git commit -qam port")
		assert.Equal(t, "port=2", sh(t, checkout, "git show superagent/task_a:app.conf | base64 -d"), mode)
	}
}

func TestAFilterThatTheSandboxCannotRunCommitsNothingUnconverted(t *testing.T) {
	t.Parallel()
	hidden := realPath(t.TempDir())
	sh(t, hidden, `echo 'exec base64 "$@"' > code`)
	checkout, _ := project(t, encodedConf+"; git config filter.code.clean 'sh "+hidden+"/code'")
	policy := sandboxOn(t, checkout)
	policy.Hide = []string{hidden}
	r := newRig(t, policy)
	r.run("echo two > a.txt; git commit -qam two")
	assert.Contains(t, r.refuses("echo port=2 > app.conf; git commit -qam port"), "outside_sandbox")
	assert.Equal(t, "a.txt", sh(t, checkout, committed))
}

func TestAFileThatGitWouldConvertIsNotCommittedUntouched(t *testing.T) {
	t.Parallel()
	for name, rule := range map[string]string{
		"line endings":     "echo '*.bat text' > .gitattributes",
		"a one-way filter": "echo '*.bat filter=up' > .gitattributes; git config filter.up.clean 'tr a-z A-Z'",
	} {
		checkout, _ := project(t, `printf 'old\r\n' > run.bat`)
		sh(t, checkout, "touch -t 200001010000 run.bat; git update-index --refresh; "+rule+
			"; git add .gitattributes; git commit -qm rule")
		r := newRig(t, openOn(checkout))
		r.run("echo two > a.txt; git commit -qam two")
		assert.Equal(t, "a.txt", sh(t, checkout, committed), name)
	}
}

func TestAFilterRunsTheOwnersScriptAndNeverOnAStrangersFiles(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, `echo 'exec base64 "$@"' > code; `+encodedConf+`
git config filter.code.clean 'sh ./code'; git config filter.code.smudge 'sh "$(git rev-parse --show-toplevel)/code" -d'`)
	sh(t, checkout, "git push -q origin HEAD:refs/pull/7/head")
	r := newRig(t, openOn(checkout))
	planted := filepath.Join(t.TempDir(), "ran")
	r.run("echo 'touch " + planted + "' > code; echo port=2 >> app.conf; git config filter.code.clean 'touch " +
		planted + "'")
	assert.Contains(t, r.ok(machine.DiffTool, nil), "+"+sh(t, checkout, `printf 'port=1\nport=2\n' | base64`))
	assert.NoFileExists(t, planted)

	r.beTask("task_b")
	r.git.Repo, r.git.Pull, r.git.Stranger = "acme/app", 7, true
	assert.Equal(t, []string{sh(t, checkout, "git show main:app.conf")}, r.look("app.conf"))
	assert.NoFileExists(t, planted)
}

func TestDiffHidesNothing(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "echo one > b.txt")
	r := newRig(t, openOn(checkout))
	r.run(`echo undone > a.txt; git add a.txt; git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),module"; git commit -qm x
echo one > a.txt; git update-index --assume-unchanged b.txt; echo assumed > b.txt; git init -q nested; touch nested/x`)
	diff := r.ok(machine.DiffTool, nil)
	for _, want := range []string{"+undone", "+Subproject commit", "+assumed", "repositories of their own: nested/"} {
		assert.Contains(t, diff, want)
	}
}

func TestNamesAreShownAsTheyAre(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "echo one > résumé.md; echo same > 履歴書.txt")
	r := newRig(t, sandboxOn(t, checkout))
	status := r.run("echo two > résumé.md; git mv 履歴書.txt 職歴.txt; echo new > 🙂.md; git status -s")
	for _, shown := range []string{status, r.ok(machine.DiffTool, nil)} {
		for _, name := range []string{"résumé.md", "履歴書.txt", "職歴.txt", "🙂.md"} {
			assert.Contains(t, shown, name)
		}
		assert.NotContains(t, shown, `\3`)
	}
}

func TestATaskIsToldWhatItsWorktreeLacks(t *testing.T) {
	t.Parallel()
	_, library := project(t, "echo needle > lib.c")
	checkout, _ := project(t, "git -c protocol.file.allow=always submodule add -q "+library+" deps/lib")
	r := newRig(t, openOn(checkout))
	note := "not in this worktree: deps/lib (read the owner's copy, in " + checkout + "/deps/lib)"
	first := r.use(machine.GrepTool, args{"pattern": "needle"})
	assert.Contains(t, first.Guide, note)
	assert.NotContains(t, first.Output, "No matches.")
	for _, said := range []string{
		first.Output,
		r.ok(machine.GlobTool, args{"pattern": "*.c"}),
		r.ok(machine.ReadFileTool, args{"path": "deps/lib"}),
		r.fails(machine.ReadFileTool, args{"path": "deps/lib/lib.c"}),
		r.fails(machine.WriteFileTool, args{"path": "deps/lib/lib.c", "content": "lost to git"}),
	} {
		assert.Contains(t, said, note)
	}
	assert.Equal(t, "No matches.", r.ok(machine.GrepTool, args{"pattern": "needle", "path": "a.txt"}))
	r.run("git -c protocol.file.allow=always submodule update -q --init")
	assert.Equal(t, "deps/lib/lib.c:1:needle", r.ok(machine.GrepTool, args{"pattern": "needle"}))

	checkout, _ = project(t, "mkdir here away; touch here/a; echo needle > away/b")
	sh(t, checkout, "git sparse-checkout set here")
	r = newRig(t, openOn(checkout))
	assert.Regexp(t, `sparse checkout.*away/b`, r.ok(machine.GrepTool, args{"pattern": "needle"}))
}
