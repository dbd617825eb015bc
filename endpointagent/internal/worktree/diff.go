package worktree

import (
	"context"
	"slices"
	"strings"
)

// patchFlags keep the repository's settings from changing how a diff looks.
var patchFlags = []string{
	"--stat", "--patch", "--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/",
}

// Diff shows the whole change since Base, with uncommitted and new files, and names what it cannot show.
func (t Tree) Diff(ctx context.Context) (string, error) {
	g, err := t.git(ctx)
	if err != nil {
		return "", err
	}
	var nested []string
	skip := func(name string) bool {
		if isNested(name) {
			nested = append(nested, name)
		}
		return isNested(name)
	}
	diff, err := g.withNewFiles(ctx, skip, func(g git) (string, error) {
		if err := g.doubtAssumed(ctx); err != nil {
			return "", err
		}
		files, err := g.run(ctx,
			slices.Concat([]string{"diff", "--ignore-submodules=all"}, patchFlags, []string{t.Base, "--"})...)
		if err != nil {
			return "", err
		}
		commits, err := g.onlyCommitted(ctx, t.Base)
		return files + commits, err
	})
	if len(nested) > 0 {
		diff += "\n[not shown, as repositories of their own: " + strings.Join(nested, ", ") + "]"
	}
	return strings.TrimPrefix(diff, "\n"), err
}

// doubtAssumed has git look at the files that it was told to assume unchanged.
func (g git) doubtAssumed(ctx context.Context) error {
	entries, err := g.files(ctx, "-v")
	for _, entry := range entries {
		if name, assumed := strings.CutPrefix(entry, "h "); assumed {
			g.stdin += name + "\x00"
		}
	}
	if err != nil || g.stdin == "" {
		return err
	}
	return g.do(ctx, "update-index", "--no-assume-unchanged", "-z", "--stdin")
}

// onlyCommitted shows what a push would send and the files do not show: a submodule that was moved, or a
// change that was committed and then taken back by hand.
func (g git) onlyCommitted(ctx context.Context, base string) (string, error) {
	committed, err := g.run(ctx, "diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", base, "HEAD", "--")
	if err != nil || committed == "" {
		return "", err
	}
	// Unlike --name-only, this leaves out a file that was only touched.
	counts, err := g.run(ctx, "diff", "-z", "--numstat", "--no-renames", "--no-textconv", "--ignore-submodules=all",
		base, "--")
	shown := map[string]bool{}
	for _, record := range records(counts) {
		fields := strings.SplitN(record, "\t", 3)
		shown[fields[len(fields)-1]] = true
	}
	hidden := slices.DeleteFunc(records(committed), func(name string) bool { return shown[name] })
	if err != nil || len(hidden) == 0 {
		return "", err
	}
	patch, err := g.withEnv("GIT_LITERAL_PATHSPECS=1").
		run(ctx, slices.Concat([]string{"diff-tree", "-r", "--ignore-submodules=none"},
			patchFlags, []string{base, "HEAD", "--"}, hidden)...)
	return "\n[The commits also hold this, which the files do not show:]\n" + patch, err
}
