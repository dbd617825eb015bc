package endpointagent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/sandbox"
)

const maxFile = 16 << 20

// These say why a file is not read as text.
var (
	errOutsize = fmt.Errorf("over the limit of %d MB", maxFile>>20)
	errBinary  = errors.New("not a text file")
)

func (a *Agent) planWrite(t *task, args machine.WriteFileArgs) (action, error) {
	return a.planChange(t, args.Path, "write:\n"+args.Content, func(root *os.Root, name string) (string, error) {
		return fmt.Sprintf("Wrote %d bytes.", len(args.Content)), save(root, name, args.Content)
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
	content, err := loadBytes(root, name)
	if err != nil {
		return "", err
	}
	return textOf(name, content)
}

func loadBytes(root *os.Root, name string) ([]byte, error) {
	f, err := open(root, name, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; glob finds a file by its name", name)
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, maxFile+1))
	if len(content) > maxFile {
		return nil, fmt.Errorf("%s is %w; use a command", name, errOutsize)
	}
	return content, err
}

func textOf(name string, content []byte) (string, error) {
	if slices.Contains(content, 0) {
		return "", fmt.Errorf("%s is %w", name, errBinary)
	}
	return string(content), nil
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
