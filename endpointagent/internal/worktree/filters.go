package worktree

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Filter is a pair of the owner's programs that convert files on their way into git, and out of it.
type Filter struct {
	Name    string `json:"name"`
	Clean   string `json:"clean,omitempty"`
	Smudge  string `json:"smudge,omitempty"`
	Process string `json:"process,omitempty"`
}

// Filters returns those that the owner has set up, but for Git LFS, which would download.
func (r Repo) Filters(ctx context.Context) (filters []Filter, err error) {
	out, err := r.git().find(ctx, "config", "-z", "--get-regexp", `^filter\..+\.(clean|smudge|process)$`)
	for _, record := range records(out) {
		key, command, _ := strings.Cut(record, "\n")
		dot := strings.LastIndexByte(key, '.')
		name := key[len("filter."):dot]
		if name == "lfs" {
			continue
		}
		i := slices.IndexFunc(filters, func(f Filter) bool { return f.Name == name })
		if i < 0 {
			i, filters = len(filters), append(filters, Filter{Name: name})
		}
		switch key[dot+1:] {
		case "clean":
			filters[i].Clean = command
		case "smudge":
			filters[i].Smudge = command
		default:
			filters[i].Process = command
		}
	}
	return filters, err
}

func (f Filter) key(part string) string { return "filter." + f.Name + "." + part }

// atOwners starts a filter's command in the owner's checkout, as their own git does. A script that it names is
// then theirs, and not one that a task has changed.
const atOwners = `cd "$OWNERS_CHECKOUT" || exit; ` +
	`unset GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_CONFIG_COUNT; `

// bareGit is for commands that convert no file.
func (t Tree) bareGit() git {
	return git{gitDir: t.gitDir(), workTree: t.Dir, env: []string{"GIT_COMMON_DIR=" + t.Repo.GitDir}}
}

// git runs the filters that the worktree was made with, and no others.
func (t Tree) git(ctx context.Context) (git, error) {
	g := t.bareGit().withEnv("OWNERS_CHECKOUT=" + cmp.Or(t.Repo.Checkout, t.Repo.GitDir))
	keys, err := g.find(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\.`)
	for _, key := range records(keys) {
		g.settings = append(g.settings, setting{key, ""})
	}
	for _, f := range t.Filters {
		for _, s := range []setting{{"clean", f.Clean}, {"smudge", f.Smudge}, {"process", f.Process}} {
			if s.value != "" {
				g.settings = append(g.settings, setting{f.key(s.key), atOwners + s.value})
			}
		}
	}
	return g, err
}

// trustIndex has git take a new worktree's files for unchanged until they are touched. It doubts those written in
// the same second as its index, and converts them again. If that gives other bytes, "commit -a" commits them.
func (t Tree) trustIndex(ctx context.Context, g git) error {
	filters, err := t.Repo.Filters(ctx)
	if err != nil {
		return err
	}
	if len(filters) == 0 { // line endings and encodings are converted alike everywhere, so that can be tried here
		if changed, err := g.files(ctx, "--modified"); err != nil || len(changed) == 0 {
			return err
		}
	}
	select {
	case <-time.After(time.Until(time.Now().Truncate(time.Second).Add(time.Second))):
	case <-ctx.Done():
		return ctx.Err()
	}
	return os.Chtimes(filepath.Join(t.gitDir(), "index"), time.Time{}, time.Now())
}

// confined keeps git from trying what a sandbox would refuse.
var confined = []setting{
	{"gc.auto", "0"}, {"maintenance.auto", "false"}, {"commit.gpgSign", "false"}, {"rerere.enabled", "false"},
	{"core.quotePath", "false"},
}

// Confined is git's environment in a sandbox. A filter may not work there, and git must then fail,
// or it would commit the file unconverted.
func Confined(filters []Filter) []string {
	settings := slices.Clone(confined)
	for _, f := range filters {
		settings = append(settings, setting{f.key("required"), "true"})
		if f.Process == "" {
			settings = append(settings, setting{f.key("clean"), cmp.Or(f.Clean, "cat")},
				setting{f.key("smudge"), cmp.Or(f.Smudge, "cat")})
		}
	}
	return variables(settings)
}
