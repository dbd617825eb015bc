package worktree

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Listing is what .gitignore lets through of a folder. Its names start at the top of the checkout.
type Listing struct {
	// Names are files, and nested repositories.
	Names      []string
	Unreadable []string
	// Ignored is set if the folder is one whose files are ignored, whatever exceptions there are.
	Ignored bool
}

var couldNotOpen = regexp.MustCompile(`could not open directory '(.*)/'`)

// List reads the folder sub of the checkout dir. A task may have made the checkout, so its .git goes unread.
func List(ctx context.Context, dir, sub string) (l Listing, err error) {
	scratch, err := os.MkdirTemp("", "git")
	if err != nil {
		return l, err
	}
	defer os.RemoveAll(scratch)
	if err := (git{gitDir: scratch}).do(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return l, err
	}
	var warnings string
	g := git{gitDir: scratch, workTree: dir, warnings: &warnings}
	if l.Names, err = g.files(ctx, "--others", "--exclude-standard", "--", ":(literal)"+sub); err != nil {
		return l, err
	}
	for _, found := range couldNotOpen.FindAllStringSubmatch(warnings, -1) {
		l.Unreadable = append(l.Unreadable, found[1])
	}
	l.Ignored = len(l.Names) == 0
	if l.Ignored || sub == "." {
		return l, nil
	}
	// Only a rule for the whole folder would match a name that nobody has thought of.
	ignored, err := g.find(ctx, "check-ignore", "--no-index", "--", "./"+sub+"/any-name-at-all")
	l.Ignored = ignored != ""
	return l, err
}

// Tracked is what git knows of a worktree that its folders do not show.
type Tracked struct {
	// Forced are the paths of files that git tracks, though .gitignore lists them.
	Forced []string
	Gaps   []Gap
}

// Gap is a part of the repository that a worktree lacks: a submodule, or a file outside a sparse checkout.
type Gap struct {
	Name, Path string
	Submodule  bool
	// Owners is where the owner has the submodule's files, if they do.
	Owners string
}

// Tracked reads the worktree's index.
func (t Tree) Tracked(ctx context.Context) (tracked Tracked, err error) {
	g := t.bareGit()
	forced, err := g.files(ctx, "--cached", "--ignored", "--exclude-standard")
	if err != nil {
		return tracked, err
	}
	for _, name := range forced {
		tracked.Forced = append(tracked.Forced, filepath.Join(t.Dir, name))
	}
	entries, err := g.files(ctx, "--stage", "-t")
	for _, entry := range entries {
		about, name, _ := strings.Cut(entry, "\t")
		gap := Gap{Name: name, Path: filepath.Join(t.Dir, name), Submodule: strings.Contains(about, " 160000 ")}
		if gap.Submodule && !IsRepo(gap.Path) || strings.HasPrefix(about, "S ") && isAbsent(gap.Path) {
			owners := filepath.Join(t.Repo.Checkout, name)
			if gap.Submodule && t.Repo.Checkout != "" && IsRepo(owners) {
				gap.Owners = owners
			}
			tracked.Gaps = append(tracked.Gaps, gap)
		}
	}
	tracked.Gaps = slices.Compact(tracked.Gaps) // a conflict lists a name several times
	return tracked, err
}

func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return err != nil
}
