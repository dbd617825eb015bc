package endpointagent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"superagent/endpointagent/internal/worktree"
	"superagent/internal/machine"
)

const (
	searchTimeout = time.Minute
	// namedSkips is how many of the files skipped for one reason are named.
	namedSkips = 3
)

var errEnough = errors.New("enough matches")

// search is one walk through a folder, for grep or glob.
type search struct {
	glob  glob
	hides func(path string) bool
	// look is given each file that the glob matches.
	look func(s *search, name string, mode fs.FileMode) error
	// home is the folder to which the names that are shown are relative.
	home string
	root *os.Root
	// start is the name in root at which the walk begins.
	start string
	// forced are the paths of files that git tracks, though it is told to ignore them.
	forced []string
	// gaps says what the worktree lacks of the place that is searched.
	gaps string

	out             strings.Builder
	looked, matches int
	// skipped holds names by the reason.
	skipped map[string][]string
	// masked are the files whose secrets could not be searched.
	masked []string
	// ignoring is set once .gitignore files have applied.
	ignoring bool
	// hiding is set once a hidden path was passed over. Not even its name is shown.
	hiding bool
}

func (a *Agent) planSearch(t *task, dir, only string, look func(*search, string, fs.FileMode) error) (action, error) {
	g, err := parseGlob(dir, only)
	if err != nil {
		return action{}, err
	}
	p, err := a.locate(t, g.dir)
	return action{do: func(ctx context.Context) machine.Update {
		tracked, err := t.trackedAt(ctx, p.path())
		if err != nil {
			return resultOf("", err)
		}
		return resultOf(p.in(func(root *os.Root) (string, error) {
			s := search{
				glob: g, look: look, home: t.home().Dir, root: root, start: p.name, skipped: map[string][]string{},
			}
			s.hides = func(path string) bool { return a.folders.keepsFrom([]string{p.root}, path) }
			s.forced, s.gaps = tracked.Forced, describeGaps(tracked.Gaps)
			return s.run(ctx)
		}))
	}}, err
}

func (s *search) run(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	if _, err := s.root.Stat(s.start); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s does not exist%s", s.shown(s.start), s.gaps)
	}
	switch err := s.visit(ctx, s.start, s.repoAround(s.start)); {
	case errors.Is(err, errEnough):
		s.say("[stopped after %d matches; narrow the search]", s.matches)
	case ctx.Err() != nil:
		s.say("[stopped at the limit of one minute, with files still unsearched; narrow the search]")
	case err != nil:
		return "", err
	case s.looked == 0:
		s.say("No file in %s matches the glob.", s.shown(s.start))
	case s.matches == 0 && (len(s.skipped) > 0 || len(s.masked) > 0 || s.hiding || s.gaps != ""):
		s.say("No matches in what could be searched.")
	case s.matches == 0:
		s.say("No matches.")
	}
	if s.matches == 0 && len(s.masked) > 0 {
		s.say("[secrets are masked, and cannot be searched, in: %s]", someOf(s.masked))
	}
	if s.matches == 0 && s.ignoring {
		s.say("[what git ignores was left out; to search such a folder or file, give it as path]")
	}
	if s.hiding {
		s.say("[what is hidden from tasks was left out]")
	}
	for _, why := range slices.Sorted(maps.Keys(s.skipped)) {
		s.say("[skipped as %s: %s]", why, someOf(s.skipped[why]))
	}
	return strings.TrimSuffix(s.out.String(), "\n") + s.gaps, nil
}

// someOf names the first few, and counts the rest.
func someOf(names []string) string {
	if len(names) <= namedSkips {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, %d more", strings.Join(names[:namedSkips], ", "), len(names)-namedSkips)
}

// repoAround returns the top of the checkout that holds name, or nothing.
func (s *search) repoAround(name string) string {
	for dir := name; dir != "."; {
		dir = filepath.Dir(dir)
		if worktree.IsRepo(s.path(dir)) {
			return dir
		}
	}
	return ""
}

// visit searches a file or a folder. If repo is set, its .gitignore files apply.
func (s *search) visit(ctx context.Context, name, repo string) error {
	if ctx.Err() != nil || filepath.Base(name) == ".git" {
		return ctx.Err()
	}
	info, err := s.root.Lstat(name)
	switch {
	case err != nil:
		s.skip(name, "unreadable")
	case !info.IsDir() && !s.wants(name):
	case s.hides(s.path(name)):
		s.hiding = true
	case info.IsDir():
		return s.enter(ctx, name, repo)
	default:
		s.looked++
		return s.look(s, name, info.Mode())
	}
	return nil
}

func (s *search) enter(ctx context.Context, dir, repo string) error {
	names, err := s.list(ctx, dir, repo)
	for _, name := range names {
		if err := s.visit(ctx, name, ""); err != nil {
			return err
		}
	}
	return err
}

func (s *search) list(ctx context.Context, dir, repo string) (names []string, err error) {
	if worktree.IsRepo(s.path(dir)) {
		repo = dir
	}
	if repo != "" {
		sub, _ := filepath.Rel(repo, dir)
		listing, err := worktree.List(ctx, s.path(repo), sub)
		// An ignored folder is searched all the same if it was asked for by name.
		if err != nil || repo == dir || !listing.Ignored {
			for _, name := range listing.Names {
				names = append(names, filepath.Join(repo, name))
			}
			for _, name := range listing.Unreadable {
				s.skip(filepath.Join(repo, name), "unreadable")
			}
			s.ignoring = true
			return s.withForced(dir, names), err
		}
	}
	entries, err := fs.ReadDir(s.root.FS(), dir)
	for _, e := range entries {
		names = append(names, filepath.Join(dir, e.Name()))
	}
	if err != nil {
		s.skip(dir, "unreadable")
	}
	return names, nil
}

// withForced adds the files in dir that a listing by .gitignore alone would miss.
func (s *search) withForced(dir string, names []string) []string {
	for _, path := range s.forced {
		if within(s.path(dir), path) && exists(path) {
			names = append(names, strings.TrimPrefix(path, s.root.Name()+"/"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *search) wants(name string) bool {
	if name == s.start {
		return s.glob.matches(filepath.Base(name))
	}
	return s.glob.matches(strings.TrimPrefix(name, s.start+"/"))
}

// addName lists a file as a match.
func (s *search) addName(name string) error {
	if s.matches == maxNames || s.out.Len() > maxRead {
		return errEnough
	}
	s.matches++
	s.say("%s", s.shown(name))
	return nil
}

func (s *search) skip(name, why string) { s.skipped[why] = append(s.skipped[why], s.shown(name)) }

func (s *search) say(format string, args ...any) { fmt.Fprintf(&s.out, format+"\n", args...) }

func (s *search) path(name string) string { return filepath.Join(s.root.Name(), name) }

func (s *search) shown(name string) string { return strings.TrimPrefix(s.path(name), s.home+"/") }
