package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"superagent/endpointagent/internal/sandbox"
)

// Share adds to a sandbox what it takes to commit in the worktree, and no more of the repository.
func (t Tree) Share(s *sandbox.Spec) error {
	common := func(name string) string { return filepath.Join(t.Repo.GitDir, name) }
	own := func(name string) string { return filepath.Join(t.gitDir(), name) }
	branches := filepath.Join("refs/heads", filepath.Dir(t.Branch))
	// Only what exists can be made read-only, and git takes these for absent when they are empty.
	var err error
	for _, dir := range []string{"objects/pack", "objects/info", branches, "logs/" + branches} {
		err = errors.Join(err, os.MkdirAll(common(dir), 0o755))
	}
	for _, path := range []string{common("packed-refs"), own("config.worktree")} {
		if f, made := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o644); made == nil {
			err = errors.Join(err, f.Close())
		} else if !errors.Is(made, os.ErrExist) {
			err = errors.Join(err, made)
		}
	}
	s.Add(sandbox.Locks, t.Repo.GitDir)
	s.Add(sandbox.Write, t.Dir, t.gitDir(), common("objects"), common(branches))
	s.Add(sandbox.Scratch, common("logs/"+branches))
	s.Add(sandbox.Read, filepath.Join(t.Dir, ".git"), common("objects/pack"), common("objects/info"),
		own("commondir"), own("gitdir"), own("config.worktree"))
	return err
}

// Pack copies loose objects, which a sandboxed command could delete, into a pack, which it cannot.
func (r Repo) Pack(ctx context.Context) error {
	return r.git().do(ctx, "maintenance", "run", "--quiet", "--task=loose-objects")
}
