package endpointagent

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"superagent/endpointagent/internal/sandbox"
	"superagent/internal/machine"
)

// maxWidened is as many paths as an owner can be expected to read.
const maxWidened = 10

// widen puts a command in a sandbox that has some more paths, and returns the words for them.
func (a *Agent) widen(ctx context.Context, t *task, c *command, args machine.RunArgs) (words string, err error) {
	if n := len(args.Readable) + len(args.Writable); n > maxWidened {
		return "", fmt.Errorf("a command may ask for %d paths, and this asks for %d", maxWidened, n)
	}
	if err := a.confine(ctx, t, c); err != nil {
		return "", err
	}
	for _, wish := range []struct {
		verb   string
		access sandbox.Access
		paths  []string
	}{{"reading", sandbox.Read, args.Readable}, {"writing in", sandbox.Write, args.Writable}} {
		for _, path := range wish.paths {
			if path, err = a.folders.lendable(path); err != nil {
				return "", err
			}
			if c.sandbox.Access(path) != sandbox.Write {
				c.sandbox.Add(wish.access, path)
			}
			words += fmt.Sprintf("%s %q, ", wish.verb, path)
		}
	}
	c.Walls.Rules = c.sandbox.Rules
	return words, nil
}

// lendable returns the place that a path really names, so that this is what its owner is asked about.
func (f folders) lendable(path string) (string, error) {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome && f.home != "" {
		path = filepath.Join(f.home, rest)
	}
	resolved := realPath(path)
	switch {
	case !filepath.IsAbs(path):
		return "", fmt.Errorf("%q must start with / or ~/", path)
	case f.withholds(resolved):
		return "", fmt.Errorf("%s is hidden from tasks on this machine", path)
	case within(resolved, cmp.Or(f.home, "/")):
		return "", fmt.Errorf("%s holds all of the owner's home; ask for the folder that the command needs", path)
	case !exists(resolved):
		return "", fmt.Errorf("there is nothing at %s; ask for a folder that exists", path)
	}
	return resolved, nil
}
