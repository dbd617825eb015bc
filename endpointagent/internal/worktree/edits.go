package worktree

import (
	"context"
	"fmt"
	"path/filepath"
)

// Edits are changes to the files of the owner's checkout that commit nothing.
type Edits struct {
	repo  Repo
	patch string
}

// PlanEdits merges the commits with the owner's files as they are. A plain patch would not do: where its
// lines have changed, git moves it to others that look the same. earlier is the commit last taken so, if any.
func (w Work) PlanEdits(ctx context.Context, earlier string) (Edits, error) {
	r, e := w.Repo, Edits{repo: w.Repo}
	names, err := r.git().run(ctx, "diff-tree", "-r", "-z", "--name-only", w.Base, w.Head, "--")
	if err != nil {
		return e, err
	}
	touched := map[string]bool{}
	for _, name := range records(names) {
		touched[filepath.Join(r.Checkout, name)] = true
	}
	theirs, err := r.Snapshot(ctx, func(path string) bool { return !touched[path] })
	if err != nil {
		return e, err
	}
	if earlier != "" && r.Has(ctx, earlier) {
		kept, err := r.gives(ctx, w.Base, earlier, theirs, theirs)
		if err != nil {
			return e, err
		}
		if kept {
			w.Base = earlier
		}
	}
	merged, err := r.apply(ctx, w.Base, w.Head, theirs)
	if err != nil {
		return e, fmt.Errorf("the owner's files have changed too: %w", err)
	}
	if e.patch, err = r.git().run(ctx, "diff-tree", "-r", "--patch", "--binary", theirs, merged, "--"); err != nil {
		return e, err
	}
	if len(e.patch) >= maxOutput-1 {
		return e, fmt.Errorf("the change is larger than %d MB", maxOutput>>20)
	}
	return e, e.apply(ctx, "--check")
}

// Made says whether the files have the changes already.
func (e Edits) Made() bool { return e.patch == "" }

// Do makes all of the changes, or none.
func (e Edits) Do(ctx context.Context) error { return e.apply(ctx) }

func (e Edits) apply(ctx context.Context, flags ...string) error {
	if e.Made() {
		return nil
	}
	g := e.repo.owners()
	g.stdin = e.patch + "\n"
	err := g.do(ctx, append([]string{"apply", "--whitespace=nowarn", "--no-ignore-whitespace"}, flags...)...)
	if err != nil {
		return fmt.Errorf("a file of the owner's is in the way: %w", err)
	}
	return nil
}
