package worktree

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Ignored lists the ignored files in the owner's checkout that match some globs, or are in a folder that one names.
func (r Repo) Ignored(ctx context.Context, globs []string) ([]string, error) {
	if r.Checkout == "" || len(globs) == 0 {
		return nil, nil
	}
	args := []string{"--others", "--ignored", "--exclude-standard", "--"}
	for _, glob := range globs {
		// Git knows no braces, so it is told only how the names start.
		glob = path.Clean(glob)
		args = append(args, glob[:strings.IndexAny(glob+"*", `*?[{\`)]+"*")
	}
	names, err := r.owners().files(ctx, args...)
	return slices.DeleteFunc(names, func(name string) bool {
		return isNested(name) || !slices.ContainsFunc(globs, func(glob string) bool {
			return covers(path.Clean(glob), name)
		})
	}), err
}

func covers(glob, name string) bool {
	namesFolder := !strings.ContainsAny(path.Base(glob), "*?")
	return name == glob || doublestar.MatchUnvalidated(glob, name) ||
		namesFolder && doublestar.MatchUnvalidated(glob+"/**", name)
}
