package endpointagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"superagent/internal/machine"
	"superagent/internal/redact"
	"superagent/internal/worktree"
)

const (
	maxMatches   = 200
	maxMatchLine = 300
	grepTimeout  = time.Minute
)

var errEnough = errors.New("enough matches")

// search is one use of grep.
type search struct {
	pattern  *regexp.Regexp
	glob     string
	hides    func(path string) bool
	redactor redact.Redactor
	// home is the folder to which the names of files are relative.
	home    string
	root    *os.Root
	matches []string
}

func (a *Agent) planGrep(t *task, args machine.GrepArgs) (action, error) {
	pattern, err := regexp.Compile(args.Pattern)
	if err != nil {
		return action{}, fmt.Errorf("bad pattern: %w", err)
	}
	if _, err := path.Match(args.Glob, ""); err != nil {
		return action{}, fmt.Errorf("bad glob %q: %w", args.Glob, err)
	}
	p, err := a.locate(t, args.Path)
	return action{do: func(ctx context.Context) machine.Update {
		return resultOf(p.in(func(root *os.Root) (string, error) {
			s := search{pattern: pattern, glob: args.Glob, redactor: a.redactor, home: t.home().Dir, root: root}
			s.hides = func(path string) bool { return a.folders.keepsFrom([]string{p.root}, path) }
			return s.run(ctx, p.name)
		}))
	}}, err
}

func (s *search) run(ctx context.Context, name string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, grepTimeout)
	defer cancel()
	if _, err := s.root.Stat(name); err != nil {
		return "", err
	}
	switch err := s.visit(ctx, name, s.repoAround(name)); {
	case errors.Is(err, errEnough) || ctx.Err() != nil:
		s.matches = append(s.matches, fmt.Sprintf("[stopped after %d matches; narrow the search]", len(s.matches)))
	case err != nil:
		return "", err
	}
	return cmp.Or(strings.Join(s.matches, "\n"), "No matches."), nil
}

// repoAround returns the top of the checkout that holds name, or nothing.
func (s *search) repoAround(name string) string {
	for dir := name; dir != "."; {
		if dir = filepath.Dir(dir); worktree.IsRepo(s.path(dir)) {
			return dir
		}
	}
	return ""
}

// visit searches a file or a folder. If repo is set, its .gitignore files apply.
func (s *search) visit(ctx context.Context, name, repo string) error {
	info, err := s.root.Lstat(name)
	if err != nil || ctx.Err() != nil || filepath.Base(name) == ".git" || s.hides(s.path(name)) {
		return ctx.Err()
	}
	if info.Mode().IsRegular() {
		return s.scan(name)
	}
	if !info.IsDir() {
		return nil
	}
	names, err := s.list(ctx, name, repo)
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
		names, err = worktree.Unignored(ctx, s.path(repo), sub)
		for i, name := range names {
			names[i] = filepath.Join(repo, name)
		}
		// An ignored folder is searched all the same if it was asked for by name.
		if err != nil || len(names) > 0 || repo == dir {
			return names, err
		}
	}
	entries, _ := fs.ReadDir(s.root.FS(), dir)
	for _, e := range entries {
		names = append(names, filepath.Join(dir, e.Name()))
	}
	return names, nil
}

func (s *search) scan(name string) error {
	if !s.wants(name) {
		return nil
	}
	text, _ := load(s.root, name) // a binary or outsize file comes back empty
	if !s.anyLine(text) {
		return nil
	}
	text = s.redactor.Text(text) // or a pattern could spell a secret out
	shown, n := strings.TrimPrefix(s.path(name), s.home+"/"), 0
	for line := range strings.Lines(text) {
		n++
		if line = strings.TrimRight(line, "\r\n"); !s.pattern.MatchString(line) {
			continue
		}
		if len(s.matches) == maxMatches {
			return errEnough
		}
		s.matches = append(s.matches, fmt.Sprintf("%s:%d:%s", shown, n, clip(line, maxMatchLine)))
	}
	return nil
}

func (s *search) anyLine(text string) bool {
	for line := range strings.Lines(text) {
		if s.pattern.MatchString(strings.TrimRight(line, "\r\n")) {
			return true
		}
	}
	return false
}

// wants matches the glob against the end of a file's path.
func (s *search) wants(name string) bool {
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		if matched, _ := path.Match(cmp.Or(strings.TrimPrefix(s.glob, "**/"), "*"), name); matched {
			return true
		}
	}
	return false
}

func (s *search) path(name string) string { return filepath.Join(s.root.Name(), name) }
