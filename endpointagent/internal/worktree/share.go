package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"superagent/endpointagent/internal/sandbox"
)

// Share adds to a sandbox the worktree and its own part of the repository. To commit takes a Quarantine too.
func (t Tree) Share(s *sandbox.Spec) (err error) {
	own := func(name string) string { return filepath.Join(t.gitDir(), name) }
	// Only what exists can be made read-only, and git takes these for absent when they are empty.
	for _, path := range []string{filepath.Join(t.Repo.GitDir, "packed-refs"), own("config.worktree")} {
		err = errors.Join(err, ensureFile(path))
	}
	s.Add(sandbox.Locks, t.Repo.GitDir)
	s.Add(sandbox.Write, t.Dir, t.gitDir())
	s.Add(sandbox.Read, filepath.Join(t.Dir, ".git"), own("commondir"), own("gitdir"), own("config.worktree"))
	return err
}

// Changed is when git last wrote the worktree's HEAD or index, in nanoseconds.
func (t Tree) Changed() int64 {
	info, err := os.Stat(t.gitDir())
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}

// ShareInPlace stands in for Share on macOS, whose sandbox cannot show one folder in another's place, but
// can open a single name. Loose objects, which a command could delete there, are copied into a pack first.
func (q Quarantine) ShareInPlace(ctx context.Context, s *sandbox.Spec) (err error) {
	for _, dir := range []string{"objects/pack", "objects/info"} {
		err = errors.Join(err, os.MkdirAll(q.common(dir), 0o755))
		s.Add(sandbox.Read, q.common(dir))
	}
	s.Add(sandbox.Write, q.common("objects"))
	for _, name := range q.branches() {
		ref, log := q.common(taskRefs+name), q.common("logs/"+taskRefs+name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(ref), 0o755), os.MkdirAll(filepath.Dir(log), 0o755))
		s.Add(sandbox.Replace, ref, ref+".lock", log)
	}
	return errors.Join(err, q.Repo.git().do(ctx, "maintenance", "run", "--quiet", "--task=loose-objects"))
}

// Share shows the quarantine in the place of the repository's objects and its tasks' branches.
func (q Quarantine) Share(ctx context.Context, s *sandbox.Spec) (err error) {
	// The repository's own objects are read from beside their usual place, so a relative alternate of theirs holds.
	shared := q.common("shared-objects")
	for _, dir := range []string{"objects/pack", "objects/info", "logs", "branches"} {
		err = errors.Join(err, os.MkdirAll(q.own(dir), 0o700))
	}
	// A clone that a command makes borrows from that path, so outside the sandbox it leads to them too.
	err = errors.Join(err, borrow(q.own("objects"), shared), borrow(shared, "../objects"))
	s.Show(sandbox.Read, shared, q.common("objects"))
	s.Show(sandbox.Write, q.common("objects"), q.own("objects"))
	for _, dir := range []string{"objects/pack", "objects/info"} {
		s.Show(sandbox.Read, q.common(dir), q.own(dir))
	}
	if !isAbsent(q.common("reftable")) { // which keeps all branches in one file
		return err
	}
	err = errors.Join(err, os.MkdirAll(q.common(taskRefs), 0o755), os.MkdirAll(q.common("logs/"+taskRefs), 0o755))
	s.Show(sandbox.Write, q.common(taskRefs), q.own("branches"))
	// Git refuses to move a branch whose log it cannot write, which is clearer than a move that does not last.
	s.Show(sandbox.Read, q.common("logs/"+taskRefs), q.own("logs"))
	for _, name := range q.branches() {
		log := q.own("logs/" + name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(log), 0o700), ensureFile(log))
		s.Show(sandbox.Write, q.common("logs/"+taskRefs+name), log)
	}
	_, unsynced := q.Sync(ctx) // the job that made a move has been told what became of it
	return errors.Join(err, unsynced)
}

// borrow has git look in another folder for the objects that one lacks.
func borrow(objects, from string) error {
	file := filepath.Join(objects, "info", "alternates")
	if text, _ := os.ReadFile(file); string(text) == from+"\n" {
		return nil
	}
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(from+"\n"), 0o644))
}

func ensureFile(path string) error {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return f.Close()
}
