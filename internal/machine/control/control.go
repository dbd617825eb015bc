// Package control is where a machine's worker and its owner's command line meet: a
// few files in the data folder, which no task can reach and which need no port.
package control

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// format is the version of the data folder's layout.
const format = 1

// Folder is one machine's data folder.
type Folder struct{ dir string }

// Open makes the folder if need be, and refuses one that a newer program has written.
func Open(dir string) (Folder, error) {
	f := Folder{dir}
	if err := errors.Join(os.MkdirAll(f.path("asks"), 0o700), os.MkdirAll(f.path("stops"), 0o700)); err != nil {
		return f, err
	}
	found, err := load[int](f.path("format"))
	if errors.Is(err, fs.ErrNotExist) {
		return f, save(f.path("format"), format)
	}
	if found > format {
		return f, fmt.Errorf("the data folder %s has format %d, and this program knows only up to %d; upgrade it",
			dir, found, format)
	}
	return f, err
}

func (f Folder) path(name string) string { return filepath.Join(f.dir, name) }

// Paused says whether the owner wants no new call to begin.
func (f Folder) Paused() bool {
	_, err := os.Stat(f.path("paused"))
	return err == nil
}

// SetPaused pauses or resumes the machine. It holds through restarts.
func (f Folder) SetPaused(paused bool) error {
	if paused {
		return os.WriteFile(f.path("paused"), nil, 0o600)
	}
	if !f.Paused() {
		return nil
	}
	return os.Rename(f.path("paused"), f.path("resumed"))
}

// LastPause tells the pauses that have ended apart. It is zero before the first.
func (f Folder) LastPause() int64 {
	info, err := os.Stat(f.path("resumed"))
	if err != nil {
		return 0
	}
	return info.ModTime().UnixMilli()
}

// Status is what a worker says of itself.
type Status struct {
	Description string `json:"description"`
	// Problems are what does not work just now.
	Problems []string `json:"problems,omitempty"`
}

// Attend marks the worker as running, until leave is called or the process ends.
func (f Folder) Attend() (leave func(), err error) {
	lock := flock.New(f.path("status.lock"))
	return func() { _ = lock.Close() }, lock.RLock()
}

// SetStatus records a worker's status.
func (f Folder) SetStatus(s Status) error { return save(f.path("status.json"), s) }

// Status returns the worker's status, if it is running.
func (f Folder) Status() (s Status, running bool, err error) {
	lock := flock.New(f.path("status.lock"))
	if free, err := lock.TryLock(); free || err != nil {
		return s, false, errors.Join(err, lock.Close())
	}
	if s, err = load[Status](f.path("status.json")); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return s, true, err
}

func load[T any](path string) (value T, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return value, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

// save replaces a file in one step.
func save[T any](path string, value T) error {
	f, err := os.CreateTemp(filepath.Dir(path), "new")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	if err := errors.Join(json.NewEncoder(f).Encode(value), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
