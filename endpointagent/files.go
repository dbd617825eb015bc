package endpointagent

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

const maxFile = 16 << 20

// These say why a file is not read as text.
var (
	errAbsent  = errors.New("does not exist; glob finds a file by its name")
	errOutsize = errors.New("over the limit")
	errBinary  = errors.New("not a text file")
)

func load(root *os.Root, name string) (string, error) {
	content, err := loadBytes(root, name, maxFile)
	if err != nil {
		return "", err
	}
	d, err := parseDocument(name, content, nil)
	return d.shown, err
}

func loadBytes(root *os.Root, name string, limit int) ([]byte, error) {
	f, err := open(root, name, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w", name, errAbsent)
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > int64(limit) {
		return nil, fmt.Errorf("%s is %w of %d MB; use a command", name, errOutsize, limit>>20)
	}
	return io.ReadAll(io.LimitReader(f, info.Size()))
}

// save writes in place, which keeps the file's mode, owner and links. If that fails, as on a full disk,
// it puts back what was there.
func save(root *os.Root, name string, before, after []byte) error {
	f, err := open(root, name, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	put := func(content []byte) error {
		if _, err := f.WriteAt(content, 0); err != nil {
			return err
		}
		return f.Truncate(int64(len(content)))
	}
	if err = put(after); err != nil {
		err = errors.Join(err, put(before))
	}
	return errors.Join(err, f.Close())
}
