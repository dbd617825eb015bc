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

	"superagent/internal/egress"
	"superagent/internal/mirrors"
	"superagent/internal/sandbox"
)

// settingsAge is how long the word of the owner's tools is taken before they are asked again.
const settingsAge = 5 * time.Minute

// bundleName is the file in the cache that holds the certificates which sandboxed tools trust.
const bundleName = "certificates.pem"

// caches point tools away from the owner's own caches, whose contents the owner would later run.
var caches = []string{
	"XDG_CACHE_HOME", "GOCACHE", "GOPATH", "GOMODCACHE", "npm_config_cache", "PNPM_HOME", "YARN_CACHE_FOLDER",
	"COREPACK_HOME", "PIP_CACHE_DIR", "UV_CACHE_DIR", "CARGO_HOME", "GRADLE_USER_HOME",
}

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
		return writeFiles(a.folders.cacheDir(), d.Files...)
	})
	return d, err
}

func (a *Agent) findDownloads(ctx context.Context, earlier *downloads) (*downloads, error) {
	policy := a.options.Policy
	owner := mirrors.Owner{Env: append(os.Environ(), policy.Env...), Cache: a.folders.cacheDir()}
	settings, err := owner.Find(ctx)
	if err != nil {
		a.options.Log.Warn("a package manager did not say where it downloads from, so its hosts will be asked about", "error", a.clean(err.Error()))
	}
	rules := &egress.Rules{
		Mirrors: settings.Mirrors, Upstream: settings.Upstream, Hosts: policy.Hosts, Open: policy.Network,
		Defaults: sync.OnceValue(func() []egress.Mirror { return owner.Defaults(ctx) }), Roots: x509.NewCertPool(),
	}
	rules.Roots.AppendCertsFromPEM(settings.Certificates)
	if earlier != nil { // running commands trust it
		rules.Authority = earlier.rules.Authority
	} else if rules.Authority, err = egress.NewAuthority(); err != nil {
		return nil, err
	}
	settings.Files = append(settings.Files, mirrors.File{Name: bundleName, Content: slices.Concat(settings.Certificates, rules.Authority.PEM())})
	return &downloads{settings, rules, time.Now()}, nil
}

// equip shows a sandbox the tools' settings, and returns the variables that point its tools at them.
func (d *downloads) equip(f folders, t *task, s *sandbox.Spec) (env []string, err error) {
	for _, name := range caches {
		env = append(env, name+"="+filepath.Join(f.cacheDir(), strings.ToLower(name)))
	}
	for _, file := range d.Files {
		s.Add(sandbox.Read, filepath.Join(f.cacheDir(), file.Name))
	}
	for _, path := range d.Show {
		if filepath.IsAbs(path) && !f.withholds(realPath(path)) {
			s.Add(sandbox.Read, realPath(path))
		}
	}
	for _, path := range d.Hide {
		s.Add(sandbox.Hide, realPath(path))
	}
	for _, local := range d.rules.Local() {
		s.Ports = append(s.Ports, local.Port)
	}
	python, err := d.pythonUser(filepath.Join(f.tempDir(t), "python"))
	return slices.Concat(env, d.Env, mirrors.Trusting(filepath.Join(f.cacheDir(), bundleName)), python), err
}

// pythonUser gives a task a place of its own for "pip install", from which the owner's packages are seen too.
func (d *downloads) pythonUser(base string) (env []string, err error) {
	site, found := strings.CutPrefix(d.PythonSite, d.PythonBase+"/")
	if !found {
		return nil, nil
	}
	owners := mirrors.File{Name: filepath.Join(filepath.Base(base), site, "owner.pth"), Content: []byte(d.PythonSite + "\n")}
	return []string{"PYTHONUSERBASE=" + base, "PATH=" + filepath.Join(base, "bin") + ":" + os.Getenv("PATH")}, writeFiles(filepath.Dir(base), owners)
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
		if info, err := root.Lstat(file.Name); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(file.Content)) {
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
