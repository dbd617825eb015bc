package control

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/gofrs/flock"
)

// Allowed is a list of what the owner has allowed always.
type Allowed struct{ path string }

// Hosts are those that commands may reach.
func (f Folder) Hosts() Allowed { return Allowed{f.path("hosts")} }

// Repos are the addresses that the machine may fetch.
func (f Folder) Repos() Allowed { return Allowed{f.path("repos")} }

// List returns it in order.
func (a Allowed) List() ([]string, error) {
	list, err := load[[]string](a.path + ".json")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return list, err
}

// Add allows one more.
func (a Allowed) Add(name string) error {
	return a.change(func(list []string) []string {
		return slices.Compact(slices.Sorted(slices.Values(append(list, name))))
	})
}

// Remove has the machine ask about one again.
func (a Allowed) Remove(name string) (found bool, err error) {
	err = a.change(func(list []string) []string {
		found = slices.Contains(list, name)
		return slices.DeleteFunc(list, func(other string) bool { return other == name })
	})
	return found, err
}

func (a Allowed) change(change func([]string) []string) error {
	lock := flock.New(a.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	list, err := a.List()
	if err != nil {
		return err
	}
	return save(a.path+".json", change(list))
}
