package endpointagent

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"superagent/internal/machine"
)

// maxNames is the most files that a search lists.
const maxNames = 500

func (a *Agent) planGlob(t *task, args machine.GlobArgs) (action, error) {
	if args.Pattern == "" {
		return action{}, errors.New("the pattern is empty")
	}
	return a.planSearch(t, args.Path, args.Pattern, func(s *search, name string, _ fs.FileMode) error {
		return s.addName(name)
	})
}

// glob picks files by their paths below a folder.
type glob struct {
	dir, pattern string
	negated      bool
}

// parseGlob reads a glob as ripgrep does: one with no slash matches at any depth, and any other from dir on.
// The folders that it starts with join dir, so that nothing else is walked, and an ignored one can be named.
func parseGlob(dir, text string) (glob, error) {
	pattern, negated := strings.CutPrefix(text, "!")
	if !doublestar.ValidatePattern(pattern) {
		return glob{}, fmt.Errorf("bad glob %q: a bracket or brace is empty or unpaired, or it ends in a backslash",
			text)
	}
	if pattern == "" || strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	if !strings.Contains(pattern, "/") {
		return glob{dir, "**/" + pattern, negated}, nil
	}
	pattern = strings.TrimPrefix(pattern, "./")
	if dir != "" {
		pattern = strings.TrimPrefix(pattern, filepath.Clean(dir)+"/") // models often name the folder in both
	}
	if negated {
		return glob{dir, pattern, true}, nil
	}
	base, rest := doublestar.SplitPattern(pattern)
	if !filepath.IsAbs(base) {
		base = filepath.Join(dir, base)
	}
	return glob{dir: base, pattern: rest}, nil
}

// matches takes a negated glob that names a folder to mean all that is in it.
func (g glob) matches(below string) bool {
	if g.negated {
		return !doublestar.MatchUnvalidated(g.pattern, below) && !doublestar.MatchUnvalidated(g.pattern+"/**/*", below)
	}
	return doublestar.MatchUnvalidated(g.pattern, below)
}
