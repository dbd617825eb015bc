package endpointagent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"superagent/internal/machine"
)

// savedDir keeps what people share out of a task's commits, which others may read.
const savedDir = ".attachments"

func (a *Agent) planSaveFile(t *task, args machine.SaveFileArgs) (action, error) {
	file := t.call.File
	if file == nil {
		return action{}, errors.New("the file is no longer kept")
	}
	name := machine.FileName(file.Name)
	if slices.Contains([]string{"agents.md", "claude.md"}, strings.ToLower(name)) {
		name += ".txt" // or it would pass for the repository's instructions
	}
	path, size := cmp.Or(args.Path, filepath.Join(savedDir, name)), machine.FileSize(len(file.Data))
	what := fmt.Sprintf("save the attachment %s: %s, SHA-256 %x", name, size, sha256.Sum256(file.Data))
	return a.planChange(t, path, what, func(c change) (string, error) {
		if dir := filepath.Dir(c.place.name); args.Path == "" {
			if filepath.Base(dir) != savedDir {
				return "", fmt.Errorf("%s leads by a link to where git may see it; give the path of a new file", path)
			}
			if err := saveNew(c.root, filepath.Join(dir, ".gitignore"), []byte("*\n")); err != nil {
				return "", err
			}
		}
		return fmt.Sprintf("Saved %s as %s", size, path), saveNew(c.root, c.place.name, file.Data)
	})
}

// saveNew replaces nothing.
func saveNew(root *os.Root, name string, data []byte) error {
	there, err := loadBytes(root, name, machine.MaxReceived)
	switch {
	case errors.Is(err, errAbsent):
		if err = save(root, name, nil, data); err != nil {
			_ = root.Remove(name)
		}
		return err
	case err != nil || !bytes.Equal(there, data):
		return fmt.Errorf("%s is taken; give the path of a new file", name)
	}
	return nil
}

func (a *Agent) planSendFile(t *task, args machine.SendFileArgs) (action, error) {
	p, err := a.locate(t, args.Path)
	return action{touches: p.path(), do: func(ctx context.Context) machine.Update {
		var data []byte
		_, err := p.in(func(root *os.Root) (_ string, err error) {
			data, err = loadBytes(root, p.name, machine.MaxSent)
			return "", err
		})
		name := machine.FileName(a.clean(filepath.Base(args.Path)))
		switch {
		case errors.Is(err, errOutsize):
			err = fmt.Errorf("%s is over the limit of %s; compress or split it",
				name, machine.FileSize(machine.MaxSent))
		case err != nil:
		case len(data) == 0:
			err = fmt.Errorf("%s is empty", name)
		default:
			err = a.checkSendable(ctx, t, machine.File{Name: name, Data: data})
		}
		result := resultOf("", err)
		if err == nil {
			result.File = &machine.File{Name: name, Data: data}
		}
		return result
	}}, err
}
