package endpointagent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// open opens a plain file or a folder, and does not wait on a pipe. It follows no link: locate
// has resolved those, and one that a command has made since could lead to a hidden folder.
func open(root *os.Root, name string, flag int) (*os.File, error) {
	first, rest, deeper := strings.Cut(filepath.Clean(name), "/")
	if !deeper {
		return openEntry(root, first, flag)
	}
	if flag&os.O_CREATE != 0 {
		if err := root.Mkdir(first, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	seen, err := root.Lstat(first)
	if err != nil {
		return nil, err
	}
	if !seen.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", first)
	}
	dir, err := root.OpenRoot(first)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if opened, err := dir.Stat("."); err != nil || !os.SameFile(seen, opened) {
		return nil, fmt.Errorf("%s changed while it was being opened", first)
	}
	return open(dir, rest, flag)
}

func openEntry(dir *os.Root, name string, flag int) (*os.File, error) {
	seen, err := dir.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) && flag&os.O_CREATE != 0 {
		return dir.OpenFile(name, flag|os.O_EXCL, 0o644)
	} else if err != nil {
		return nil, err
	}
	if !seen.Mode().IsRegular() && !seen.IsDir() {
		return nil, fmt.Errorf("%s is not a plain file", name)
	}
	f, err := dir.OpenFile(name, flag&^os.O_CREATE|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if opened, err := f.Stat(); err != nil || !os.SameFile(seen, opened) {
		return nil, errors.Join(fmt.Errorf("%s changed while it was being opened", name), f.Close())
	}
	return f, nil
}
