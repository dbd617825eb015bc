package worktree

import (
	"compress/zlib"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// maxObject bounds what a small file can inflate to. Forges take no file of a tenth of it.
const maxObject = 2 << 30

// admitObjects moves the quarantine's loose objects into the repository, and drops any that is not what its
// name says. Git would take such a one for the object of that name, and never write the true one.
func (q Quarantine) admitObjects(ctx context.Context) error {
	root, err := os.OpenRoot(q.own("objects"))
	if err != nil {
		return err
	}
	defer root.Close()
	packer, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed)
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch id := strings.Replace(name, "/", "", 1); {
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case entry.IsDir() && len(name) > 2:
			return fs.SkipDir
		case strings.Index(name, "/") != 2 || !objectName.MatchString(id):
			return nil
		default:
			if f, err := openPlain(root, name); err == nil {
				defer f.Close()
				if err := copyObject(f, id, q.common("objects/"+name), packer); err != nil {
					return err
				}
			}
			return root.Remove(name)
		}
	})
}

// copyObject compresses it anew, so that no byte of the result escapes the check. It fails only if it cannot write.
func copyObject(from io.Reader, id, to string, packer *zlib.Writer) error {
	if os.Chtimes(to, time.Now(), time.Now()) == nil { // it is there, and git must not prune it as old
		return nil
	}
	content, err := zlib.NewReader(from)
	if err != nil {
		return nil // it is no object
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(to), "tmp_obj_")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	sum := sha1.New()
	if len(id) == 2*sha256.Size {
		sum = sha256.New()
	}
	packer.Reset(draft)
	_, unread := io.Copy(io.MultiWriter(sum, packer), io.LimitReader(content, maxObject))
	err = errors.Join(packer.Close(), draft.Chmod(0o444), draft.Close()) // the first repeats any error in writing
	if err != nil || unread != nil || hex.EncodeToString(sum.Sum(nil)) != id {
		return err
	}
	return os.Rename(draft.Name(), to)
}
