package endpointagent

import (
	"bytes"
	"context"
	"crypto/x509"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"superagent/endpointagent/internal/egress"
	"superagent/endpointagent/internal/mirrors"
	"superagent/endpointagent/internal/sandbox"
)

// settingsAge is how long the word of the owner's tools is taken before they are asked again.
const settingsAge = 5 * time.Minute

// caches point tools away from the owner's own caches, whose contents the owner would later run.
var caches = []string{
	"XDG_CACHE_HOME", "GOCACHE", "GOPATH", "GOMODCACHE", "npm_config_cache", "PNPM_HOME", "YARN_CACHE_FOLDER",
	"COREPACK_HOME", "PIP_CACHE_DIR", "UV_CACHE_DIR", "GRADLE_USER_HOME",
}

// ownerLacks is set by tests, which would otherwise spend seconds on asking tools that they never use.
var ownerLacks func(tool string) bool

// downloads is how sandboxed commands fetch what the owner's own tools would.
type downloads struct {
	mirrors.Settings
	rules *egress.Rules
	found time.Time
}

// downloads asks the owner's tools when a command first needs them, since some are slow to answer.
func (a *Agent) downloads(ctx context.Context) (d *downloads, err error) {
	err = a.locks.with(ctx, "downloads", func() error {
		if a.fetching == nil || time.Since(a.fetching.found) > settingsAge {
			if d, err = a.findDownloads(context.WithoutCancel(ctx), a.fetching); err != nil {
				return err
			}
			a.fetching = d
		}
		d = a.fetching
		return nil
	})
	return d, err
}

func (a *Agent) findDownloads(ctx context.Context, earlier *downloads) (_ *downloads, err error) {
	policy := a.options.Policy
	rules := &egress.Rules{Hosts: policy.Hosts, Roots: x509.NewCertPool()}
	if earlier != nil { // running commands trust the one and add to the other
		rules.Authority, rules.Listings = earlier.rules.Authority, earlier.rules.Listings
	} else {
		rules.Listings = egress.OpenListings(filepath.Join(a.options.DataDir, "listings.json"))
		if rules.Authority, err = egress.NewAuthority(); err != nil {
			return nil, err
		}
	}
	owner := mirrors.Owner{
		Env: append(os.Environ(), policy.Env...), Authority: rules.Authority.PEM(),
		Intercepted: len(a.secrets.keys()) > 0, Lacks: ownerLacks,
	}
	settings, err := owner.Find(ctx)
	if err != nil {
		a.options.Log.Warn("some of a package manager's settings could not be read, "+
			"so its downloads may be asked about, or fail", "error", a.clean(err.Error()))
	}
	rules.Mirrors, rules.Upstream = settings.Mirrors, settings.Upstream
	rules.Defaults = sync.OnceValue(func() []egress.Mirror { return owner.Defaults(ctx) })
	rules.Roots.AppendCertsFromPEM(settings.Certificates)
	return &downloads{settings, rules, time.Now()}, nil
}

// equip shows a sandbox the tools' settings, and returns the variables that point its tools at their caches.
func (d *downloads) equip(f folders, t *task, s *sandbox.Spec) (env []string) {
	for _, name := range caches {
		env = append(env, name+"="+filepath.Join(f.cacheDir(t), strings.ToLower(name)))
	}
	for _, file := range d.Files {
		s.Add(sandbox.Read, filepath.Join(f.cacheDir(t), file.Name))
	}
	for _, path := range d.Show {
		if filepath.IsAbs(path) && !f.withholds(realPath(path)) {
			s.Add(sandbox.Read, realPath(path))
		}
	}
	for _, file := range d.Hide {
		for _, path := range f.names(file) {
			if s.Access(path) != sandbox.Hide && !slices.Contains(f.readable, realPath(file)) {
				s.Add(sandbox.Blank, path)
			}
		}
	}
	for _, local := range d.rules.Local() {
		s.Ports = append(s.Ports, local.Port)
	}
	return env
}

// pythonUser gives a task a place of its own for "pip install", from which the owner's packages are seen too.
func (d *downloads) pythonUser(base string) (env []string, err error) {
	site, found := strings.CutPrefix(d.PythonSite, d.PythonBase+"/")
	if !found {
		return nil, nil
	}
	owners := mirrors.File{
		Name: filepath.Join(filepath.Base(base), site, "owner.pth"), Content: []byte(d.PythonSite + "\n"),
	}
	return []string{"PYTHONUSERBASE=" + base, "PATH=" + filepath.Join(base, "bin") + ":" + os.Getenv("PATH")},
		writeFiles(filepath.Dir(base), owners)
}

// writeFiles writes in a folder that commands can change, so it follows no link out, and opens only plain files.
func writeFiles(dir string, files ...mirrors.File) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		if info, err := root.Lstat(file.Name); err == nil && info.Mode().IsRegular() &&
			info.Size() == int64(len(file.Content)) {
			if content, _ := root.ReadFile(file.Name); bytes.Equal(content, file.Content) {
				continue
			}
		}
		if err := errors.Join(root.RemoveAll(file.Name), root.MkdirAll(filepath.Dir(file.Name), 0o700)); err != nil {
			return err
		}
		if err := root.WriteFile(file.Name, file.Content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
