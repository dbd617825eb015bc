// Package mirrors asks the owner's package managers where they download from, with which certificates and
// credentials, and through which proxy. It names no host itself: even a tool's default is the tool's word.
package mirrors

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"superagent/endpointagent/internal/egress"
)

// patience is how long a tool has to answer.
const patience = time.Minute

// anyCache stands, in Settings.Env, for the folder in which a sandbox's tools keep things.
const anyCache = "/{cache}"

// Owner is the setting in which the owner's tools run.
type Owner struct {
	// Env is their environment. Of two values for a name, the later counts.
	Env []string
	// Lacks, if set, says which tools to take for not installed.
	Lacks func(tool string) bool
	// Authority is the proxy's certificate, in PEM, which they must trust too.
	Authority []byte
	// Intercepted is set if the proxy speaks for other hosts than mirrors.
	Intercepted bool
}

// Settings are what the owner's tools say: the part that the proxy keeps, and the part that a sandbox gets.
type Settings struct {
	Mirrors  []egress.Mirror
	Upstream egress.Upstream
	// Certificates are those that any of the tools trusts, in PEM.
	Certificates []byte

	// Env and Files point sandboxed tools at the same mirrors. They hold no credential.
	Env   []string
	Files []File
	// Show are files that those tools must read, and Hide those that hold a credential.
	Show, Hide []string
	// Uses are the variables to which the owner's settings files refer.
	Uses []string
	// PythonSite is where pip puts the owner's own packages, and PythonBase the folder above its lib.
	PythonSite, PythonBase string

	// guessed are mirrors for which the settings give no scheme.
	guessed []egress.Mirror
}

// EnvFor returns Env for a sandbox whose cache has the Files.
func (s Settings) EnvFor(cache string) (env []string) {
	for _, variable := range s.Env {
		env = append(env, strings.ReplaceAll(variable, anyCache, cache))
	}
	return env
}

// File is a settings file, named from the top of the cache.
type File struct {
	Name    string
	Content []byte
}

// Find asks each tool that is installed. If one fails, the error says so and the others' settings stand.
func (o Owner) Find(ctx context.Context) (all Settings, err error) {
	tools := []func(context.Context, *Settings) error{o.certificates, o.npm, o.golang, o.pip, o.cargo, o.maven}
	found, failures := make([]Settings, len(tools)), make([]error, len(tools))
	var asking sync.WaitGroup
	for i, ask := range tools {
		asking.Go(func() { failures[i] = ask(ctx, &found[i]) })
	}
	asking.Wait()
	for _, s := range found {
		all.Mirrors, all.Certificates = append(all.Mirrors, s.Mirrors...), append(all.Certificates, s.Certificates...)
		all.Env, all.Files = append(all.Env, s.Env...), append(all.Files, s.Files...)
		all.Show, all.Hide = append(all.Show, s.Show...), append(all.Hide, s.Hide...)
		all.Uses, all.guessed = append(all.Uses, s.Uses...), append(all.guessed, s.guessed...)
		all.PythonSite, all.PythonBase = all.PythonSite+s.PythonSite, all.PythonBase+s.PythonBase
	}
	all.addGuessed()
	o.knownFiles(&all)
	failures = append(failures, o.java(ctx, &all))
	o.bundle(&all)
	all.Upstream = (&httpproxy.Config{
		HTTPProxy:  o.get("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"),
		HTTPSProxy: o.get("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"),
		NoProxy:    o.get("no_proxy", "NO_PROXY"),
	}).ProxyFunc()
	return all, errors.Join(slices.DeleteFunc(failures, func(err error) bool {
		return errors.Is(err, exec.ErrNotFound)
	})...)
}

// addGuessed gives each the scheme by which any tool reaches its host, if one does.
func (s *Settings) addGuessed() {
	for _, m := range s.guessed {
		i := slices.IndexFunc(s.Mirrors, func(known egress.Mirror) bool { return known.URL.Host == m.URL.Host })
		if i >= 0 {
			m.URL.Scheme = s.Mirrors[i].URL.Scheme
		}
		s.Mirrors = append(s.Mirrors, m)
	}
}

// Defaults returns the mirrors that Cargo and Maven have built in, which they tell only by failing to reach them.
func (o Owner) Defaults(ctx context.Context) []egress.Mirror {
	return append(o.cargoDefault(ctx), o.mavenDefault(ctx)...)
}

// Matters reports whether a variable bears on what Find finds.
func Matters(name string) bool {
	name = strings.ToUpper(name)
	begins := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return slices.Contains(certificateVariables, name) || slices.Contains(goVariables, name) ||
		strings.HasSuffix(name, "_PROXY") ||
		slices.ContainsFunc([]string{
			"NPM_CONFIG_", "PIP_", "CARGO_", "MAVEN_", "SSL_CERT_", "NETRC", "JAVA_HOME", "RUSTUP_HOME", "PYENV_ROOT",
		}, begins)
}

// get returns the first of some variables that has a value.
func (o Owner) get(names ...string) string {
	for _, name := range names {
		for _, variable := range slices.Backward(o.Env) {
			if value, found := strings.CutPrefix(variable, name+"="); found && value != "" {
				return value
			} else if found {
				break
			}
		}
	}
	return ""
}

// run starts a tool where no project's settings apply: those are a repository's word, not the owner's.
func (o Owner) run(ctx context.Context, env []string, argv ...string) ([]byte, error) {
	if o.Lacks != nil && o.Lacks(filepath.Base(argv[0])) {
		return nil, exec.ErrNotFound
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = "/", slices.Concat(o.Env, env), time.Second
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("%s: %w", argv[0], err)
	}
	return out, nil
}

// upstream is a tool's own proxy setting.
func upstream(address, except string) egress.Upstream {
	if address == "" {
		return nil
	}
	return (&httpproxy.Config{HTTPProxy: address, HTTPSProxy: address, NoProxy: except}).ProxyFunc()
}

// parse reads an http or https address, and takes its user and password out.
func parse(address string) (m egress.Mirror, ok bool) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return m, false
	}
	if u.User != nil {
		m.Authorization = egress.Basic(u.User)
	}
	m.URL = &url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}
	_, err = egress.TargetOf(u)
	return m, err == nil
}
