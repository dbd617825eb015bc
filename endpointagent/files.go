package endpointagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/sandbox"
)

const (
	maxFile = 16 << 20
	// maxRead is the most that one read returns.
	maxRead      = 60_000
	defaultLines = 1000
)

func (a *Agent) planRead(t *task, args machine.ReadFileArgs) (action, error) {
	p, err := a.locate(t, args.Path)
	return p.action(func(root *os.Root) (string, error) {
		if info, err := root.Stat(p.name); err == nil && info.IsDir() {
			return list(root, p.name)
		}
		text, err := load(root, p.name)
		return excerpt(a.redactor.Text(text), max(args.Line, 1), cmp.Or(max(args.Lines, 0), defaultLines)), err
	}), err
}

func (a *Agent) planWrite(t *task, args machine.WriteFileArgs) (action, error) {
	return a.planChange(t, args.Path, "write:\n"+args.Content, func(root *os.Root, name string) (string, error) {
		return fmt.Sprintf("Wrote %d bytes.", len(args.Content)), save(root, name, args.Content)
	})
}

func (a *Agent) planEdit(t *task, args machine.EditFileArgs) (action, error) {
	change := fmt.Sprintf("replace (all: %t):\n%s\nwith:\n%s", args.All, args.Old, args.New)
	return a.planChange(t, args.Path, change, func(root *os.Root, name string) (string, error) {
		text, err := load(root, name)
		if err != nil {
			return "", err
		}
		edited, count, err := replace(text, args, a.redactor.Text)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("Replaced %d.", count), save(root, name, edited)
	})
}

// planChange asks before it changes anything that a command could not change unasked.
func (a *Agent) planChange(t *task, path, change string, do func(*os.Root, string) (string, error)) (action, error) {
	p, err := a.locate(t, path)
	if err == nil && (inGitDir(path) || inGitDir(p.path())) {
		return action{}, fmt.Errorf("%s belongs to git, and file tools may not change it", path)
	}
	h := t.homeOf(p.path())
	act := p.action(func(root *os.Root) (string, error) { return do(root, p.name) })
	act.what = "change " + p.path()
	own := h != nil && h.Source.Plain == ""
	if t.mode == config.Ask && !own || t.mode == config.Sandbox && a.limits(t).Access(p.path()) != sandbox.Write {
		act.question = &machine.Question{Reason: "May this file be changed?", Action: "in " + p.path() + "\n" + change}
	}
	return act, err
}

func (p place) action(fn func(*os.Root) (string, error)) action {
	return action{touches: p.path(), do: func(context.Context) machine.Update { return resultOf(p.in(fn)) }}
}

func load(root *os.Root, name string) (string, error) {
	f, err := open(root, name, os.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, maxFile+1))
	switch text := string(content); {
	case len(text) > maxFile:
		return "", fmt.Errorf("%s is over the limit of %d MB; use a command", name, maxFile>>20)
	case strings.Contains(text, "\x00"):
		return "", fmt.Errorf("%s is not a text file", name)
	default:
		return text, err
	}
}

func save(root *os.Root, name, text string) error {
	f, err := open(root, name, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	if err = f.Truncate(0); err == nil {
		_, err = f.WriteString(text)
	}
	return errors.Join(err, f.Close())
}

func list(root *os.Root, name string) (string, error) {
	dir, err := open(root, name, os.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	var out strings.Builder
	for _, e := range entries {
		if out.WriteString(e.Name()); e.IsDir() {
			out.WriteString("/")
		}
		out.WriteString("\n")
	}
	return excerpt(out.String(), 1, defaultLines), err
}

// excerpt returns some lines of text, and says how to read on.
func excerpt(text string, first, count int) string {
	var out strings.Builder
	n, total := 0, strings.Count(strings.TrimSuffix(text, "\n"), "\n")+1
	for line := range strings.Lines(text) {
		switch n++; {
		case n < first:
		case n >= first+count || (out.Len() > 0 && out.Len()+len(line) > maxRead):
			return fmt.Sprintf("%s[lines %d to %d of %d; read on with line=%d]", &out, first, n-1, total, n)
		case len(line) > maxRead:
			fmt.Fprintf(&out, "%s[the line goes on for %d bytes]\n", line[:maxRead], len(line)-maxRead)
		default:
			out.WriteString(line)
		}
	}
	if first > total {
		return fmt.Sprintf("[the file has only %d lines]", total)
	}
	return out.String()
}
