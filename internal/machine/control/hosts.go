package control

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/gofrs/flock"
)

// Hosts lists those that the owner has allowed always.
func (f Folder) Hosts() ([]string, error) {
	hosts, err := load[[]string](f.path("hosts.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return hosts, err
}

// AllowHost adds one.
func (f Folder) AllowHost(host string) error {
	return f.changeHosts(func(hosts []string) ([]string, error) {
		return slices.Compact(slices.Sorted(slices.Values(append(hosts, host)))), nil
	})
}

// ForgetHost has the machine ask about one again.
func (f Folder) ForgetHost(host string) error {
	return f.changeHosts(func(hosts []string) ([]string, error) {
		i := slices.Index(hosts, host)
		if i < 0 {
			return nil, fmt.Errorf("%q is not allowed always; hosts lists those that are", host)
		}
		return slices.Delete(hosts, i, i+1), nil
	})
}

func (f Folder) changeHosts(change func([]string) ([]string, error)) error {
	lock := flock.New(f.path("hosts.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	hosts, err := f.Hosts()
	if err != nil {
		return err
	}
	if hosts, err = change(hosts); err != nil {
		return err
	}
	return save(f.path("hosts.json"), hosts)
}
