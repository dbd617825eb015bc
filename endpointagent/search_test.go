package endpointagent

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/config"
	"superagent/internal/machine"
)

func TestGrepSkipsWhatGitIgnores(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t,
		"echo built > .gitignore; mkdir -p src/deep; echo needle > src/deep/b.go; echo needle > c.md")
	r := newRig(t, openOn(checkout))
	r.run(`mkdir built; echo needle > built/d; yes many | head -300 > many`)
	grep := func(a args) string { return r.ok(machine.GrepTool, a) }
	assert.Equal(t, "c.md:1:needle\nsrc/deep/b.go:1:needle", grep(args{"pattern": "ne+dle"}))
	assert.Equal(t, "src/deep/b.go:1:needle", grep(args{"pattern": "needle", "glob": "*.go", "path": "src"}))
	assert.Equal(t, "built/d:1:needle", grep(args{"pattern": "needle", "path": "built"}))
	assert.Contains(t, grep(args{"pattern": "many"}), "stopped after 200")
	assert.Contains(t, r.fails(machine.GrepTool, args{"pattern": "("}), "bad pattern")
	assert.Regexp(t, `^No file .* matches the glob.\n\[what git ignores`, r.ok(machine.GlobTool, args{"pattern": "d"}))
	assert.Equal(t, "built/d", r.ok(machine.GlobTool, args{"pattern": "built/*"}))
}

func TestANamedFolderIsSearchedWholeThoughGitIgnoresAllButOneFileOfIt(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t,
		`printf 'logs/*\n!logs/.keep\n*.o\ndist\n' > .gitignore; mkdir logs cache src dist; touch logs/.keep
printf '*\n!.gitignore\n' > cache/.gitignore; echo needle | tee src/a.c dist/kept; git add -f dist/kept`)
	r := newRig(t, openOn(checkout))
	r.run("echo needle | tee logs/x cache/x dist/x src/a.o")
	for path, want := range map[string]string{
		"logs": "logs/x", "cache": "cache/x", "dist": "dist/kept\ndist/x", "src": "src/a.c", "": "dist/kept\nsrc/a.c",
	} {
		assert.Equal(t, want, r.ok(machine.GrepTool, args{"pattern": "needle", "path": path, "names_only": true}), path)
	}
}

func TestNoMatchesMeansIt(t *testing.T) {
	t.Parallel()
	r, _ := rigWith(t, map[string]string{
		"large":   strings.Repeat(strings.Repeat("x", 999)+"\n", 50_000) + "needle\n",
		"utf16":   "\xff\xfen\x00e\x00e\x00d\x00l\x00e\x00",
		"latin1":  "caf\xe9\n",
		"secret":  "postgres://shop:hunter2pass@db/shop\n",
		"pointer": lfsPointer + "sha256:00\nsize 9\n",
	})
	grep := func(path, pattern string) string {
		return r.ok(machine.GrepTool, args{"pattern": pattern, "path": path})
	}
	assert.Equal(t, "large:50001:needle", grep("large", "needle"))
	assert.Equal(t, "utf16:1:needle", grep("utf16", "needle"))
	assert.Equal(t, "utf16:1:needle", grep("utf16", `[^\n]+dle\r?$`))
	for _, pattern := range []string{`\r$`, `a(\n)+b`} {
		assert.Contains(t, r.fails(machine.GrepTool, args{"pattern": pattern}), "one at a time")
	}
	const unsure = `^No matches in what could be searched.\n\[.*`
	assert.Regexp(t, unsure+"not UTF-8", grep("latin1", "café"))
	assert.Regexp(t, unsure+"Git LFS", grep("pointer", "needle"))
	assert.Regexp(t, unsure+"secrets are masked", grep("secret", "hunter2"))
	assert.Equal(t, grep("secret", "hunter2"), grep("secret", "hunter3"), "a pattern cannot spell a secret out")
}

func TestGlobAndGrepReadGlobsAlike(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for _, name := range strings.Fields("a.ts main.go src/b.tsx src/c.go src/deep/er/d.go vendor/src/e.go") {
		files[name] = "needle"
	}
	r, dir := rigWith(t, files)
	for _, c := range []struct{ path, glob, want string }{
		{"", "*.{ts,tsx}", "a.ts src/b.tsx"},
		{"", "src/**/*.go", "src/c.go src/deep/er/d.go"},
		{"", "**/src/*.go", "src/c.go vendor/src/e.go"},
		{"", "{src,vendor/src}/*.go", "src/c.go vendor/src/e.go"},
		{"", "./*.go", "main.go"},
		{"", "src/deep/", "src/deep/er/d.go"},
		{"", "!*.go", "a.ts src/b.tsx"},
		{"", "!src/**", "a.ts main.go vendor/src/e.go"},
		{"", "!vendor", "a.ts main.go src/b.tsx src/c.go src/deep/er/d.go"},
		{"", "!src", "a.ts main.go"},
		{"", "!src/deep", "a.ts main.go src/b.tsx src/c.go vendor/src/e.go"},
		{"", "!{deep,vendor}", "a.ts main.go src/b.tsx src/c.go"},
		{"", dir + "/src/*.go", "src/c.go"},
		{"src", "*.go", "src/c.go src/deep/er/d.go"},
		{"src", "deep/**", "src/deep/er/d.go"},
		{"src", "src/*.go", "src/c.go"},
		{"src/c.go", "*.go", "src/c.go"},
	} {
		want := strings.ReplaceAll(c.want, " ", "\n")
		assert.Equal(t, want, r.ok(machine.GlobTool, args{"path": c.path, "pattern": c.glob}), c)
		found := r.ok(machine.GrepTool, args{"path": c.path, "glob": c.glob, "pattern": "needle", "names_only": true})
		assert.Equal(t, want, found, c)
	}
	for glob, want := range map[string]string{
		"*.{ts": "bad glob", "a[": "bad glob", "lib/**": "lib does not exist", "../*": "outside what this machine lets",
	} {
		assert.Contains(t, r.fails(machine.GlobTool, args{"pattern": glob}), want)
		assert.Contains(t, r.fails(machine.GrepTool, args{"pattern": "needle", "glob": glob}), want)
	}
	assert.Contains(t, r.ok(machine.GrepTool, args{"pattern": "needle", "glob": "*.rs"}), "matches the glob")
	assert.Equal(t, "No matches.", r.ok(machine.GrepTool, args{"pattern": "thread"}))
}

func TestGrepShowsContextAsGrepDoes(t *testing.T) {
	t.Parallel()
	r, dir := rigWith(t, map[string]string{
		"a": "Hit\n2\n3\n4\n5\nhit\n7\nhit\nhit\n10\n11\nhit\n13\n14\n", "b": "1\nhit\n",
	})
	for _, context := range []int{1, 2, 20} {
		want := sh(t, dir, fmt.Sprint("grep -n -i -C ", context, " hit a b"))
		assert.Equal(t, want, r.ok(machine.GrepTool, args{"pattern": "hit", "context": context, "ignore_case": true}))
	}
	assert.Equal(t, "a:1:Hit", r.ok(machine.GrepTool, args{"pattern": "Hit"}))
	assert.Contains(t, r.fails(machine.GrepTool, args{"pattern": "hit", "context": -1}), "from 0 to 100")
}

func TestASearchSaysWhatItSkippedOrCut(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"some/binary": "needle\x00", "some/huge": strings.Repeat("x", maxSearched+1), "some/private": "needle",
		"some/wide": strings.Repeat("x", 1000) + "needle" + strings.Repeat("y", 1000),
	}
	for i := range maxNames + 1 {
		files[fmt.Sprint("many/", i)] = ""
	}
	r, dir := rigWith(t, files)
	sh(t, dir, "ln -s wide some/link")
	r.options.Policy.Hide = []string{dir + "/some/private"}
	r.restart()
	assert.Regexp(t, `^some/wide:1:\[900 bytes left out\] x+needley+ \[806 more bytes left out\]
\[what is hidden from tasks was left out\]
\[skipped as a link or a special file: some/link\]
\[skipped as binary: some/binary\]
\[skipped as over the limit of 64 MB: some/huge\]$`, r.ok(machine.GrepTool, args{"pattern": "needle", "path": "some"}))
	assert.Contains(t, r.ok(machine.GlobTool, args{"pattern": "many/*"}), "[stopped after 500 matches")
}

func TestCopyTakesRealGlobs(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, `printf '.env*\nconfig\ncerts\n' > .gitignore; mkdir -p config/sub certs/old app
touch .env .env.other app/.env app/.env.test config/a.json config/b.yaml config/c.txt config/sub/d.json certs/old/e`)
	policy := openOn(checkout)
	policy.Repos = []config.Repo{
		{Name: "acme/app", Copy: []string{"./.env", "**/.env.test", "config/*.{json,yaml}", "certs/"}},
	}
	copied := newRig(t, policy).run("git ls-files --others --ignored --exclude-standard")
	assert.Equal(t, ".env\napp/.env.test\ncerts/old/e\nconfig/a.json\nconfig/b.yaml", copied)
}
