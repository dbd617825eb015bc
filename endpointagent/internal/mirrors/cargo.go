package mirrors

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"superagent/endpointagent/internal/egress"
)

// cargoConfig is the part of Cargo's settings that a sandbox gets.
type cargoConfig struct {
	Source map[string]struct {
		Registry    string `toml:"registry,omitempty"`
		Directory   string `toml:"directory,omitempty"`
		ReplaceWith string `toml:"replace-with,omitempty"`
	} `toml:"source,omitempty"`
	Registries map[string]cargoRegistry `toml:"registries,omitempty"`
}

// cargoToken is what a sandbox's Cargo sends, and the proxy replaces.
// Without one it would not ask a registry that wants a login.
const cargoToken = "added-by-the-proxy"

type cargoRegistry struct {
	Index string `toml:"index,omitempty"`
	Token string `toml:"token,omitempty"`
}

// ownCargoConfig is all that is read of the owner's.
type ownCargoConfig struct {
	cargoConfig
	HTTP struct{ Proxy, CAInfo string } `toml:"http"`
}

func (o Owner) cargoHome() string {
	return cmp.Or(o.get("CARGO_HOME"), filepath.Join(o.get("HOME"), ".cargo"))
}

// readCargoConfig reads the files themselves, since only nightly Cargo prints its settings.
func (o Owner) readCargoConfig() (c ownCargoConfig, tokens cargoConfig, err error) {
	home := o.cargoHome()
	read := func(name string) []byte {
		text, err := os.ReadFile(filepath.Join(home, name))
		if err != nil {
			text, _ = os.ReadFile(filepath.Join(home, name+".toml"))
		}
		return []byte(strings.TrimPrefix(string(text), "\ufeff"))
	}
	if errors.Join(toml.Unmarshal(read("config"), &c), toml.Unmarshal(read("credentials"), &tokens)) != nil {
		err = fmt.Errorf("cargo: the settings in %s are not TOML", home) // the parser's words may quote a token
	}
	c.HTTP.Proxy = cmp.Or(o.get("CARGO_HTTP_PROXY"), c.HTTP.Proxy)
	return c, tokens, err
}

func (o Owner) cargo(_ context.Context, s *Settings) error {
	// Cargo also reads the .cargo of each folder above a project, and the owner's home is one.
	for _, name := range []string{"config", "config.toml", "credentials", "credentials.toml"} {
		s.hide(filepath.Join(o.cargoHome(), name), filepath.Join(o.get("HOME"), ".cargo", name))
	}
	s.Env = append(s.Env, "CARGO_HOME="+filepath.Join(anyCache, "cargo_home"))
	own, tokens, err := o.readCargoConfig()
	if err != nil {
		return err
	}
	s.trust(own.HTTP.CAInfo)
	add := func(index, token string) string {
		address, sparse := strings.CutPrefix(index, "sparse+")
		m, ok := own.mirror(address)
		if !ok {
			return index
		}
		m.Authorization = cmp.Or(m.Authorization, token)
		s.Mirrors = append(s.Mirrors, m)
		if sparse {
			return "sparse+" + m.URL.String()
		}
		return m.URL.String()
	}
	for name, source := range own.Source {
		source.Registry = add(source.Registry, "")
		own.Source[name] = source
	}
	for name, registry := range own.Registries {
		variable := "CARGO_REGISTRIES_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		token := cmp.Or(o.get(variable+"_TOKEN"), tokens.Registries[name].Token, registry.Token)
		own.Registries[name] = cargoRegistry{
			Index: add(cmp.Or(o.get(variable+"_INDEX"), registry.Index), token), Token: cargoToken,
		}
	}
	s.Env = append(s.Env, "CARGO_REGISTRY_GLOBAL_CREDENTIAL_PROVIDERS=cargo:token")
	config, err := toml.Marshal(own.cargoConfig)
	s.Files = append(s.Files, File{"cargo_home/config.toml", config})
	return err
}

func (c ownCargoConfig) mirror(index string) (egress.Mirror, bool) {
	m, ok := parse(index)
	m.Upstream, m.Listing = upstream(c.HTTP.Proxy, ""), "config.json"
	m.Links = func(page []byte) []string {
		var listing struct{ DL string }
		_ = json.Unmarshal(page, &listing)           // an index in git has no such page
		folder, _, _ := strings.Cut(listing.DL, "{") // from there on it is a template
		return []string{folder}
	}
	return m, ok
}

var cargoIndex = regexp.MustCompile("`(https?://[^`]+/)config\\.json`")

// cargoDefault has Cargo look for a crate through a proxy of no known kind, so that it dials nothing.
func (o Owner) cargoDefault(ctx context.Context) []egress.Mirror {
	dir, err := os.MkdirTemp("", "cargo")
	if err != nil {
		return nil
	}
	defer os.RemoveAll(dir)
	manifest := filepath.Join(dir, "Cargo.toml")
	const probe = "package = {name = 'probe', version = '0.0.0'}\nlib.path = 'lib.rs'\ndependencies.any = '1'\n"
	if os.WriteFile(manifest, []byte(probe), 0o600) != nil {
		return nil
	}
	env := []string{
		"CARGO_HOME=" + dir, "CARGO_HTTP_PROXY=none://none",
		"NO_PROXY=", "no_proxy=", "CARGO_NET_RETRY=0", "RUSTUP_AUTO_INSTALL=0",
	}
	_, err = o.run(ctx, env, "cargo", "fetch", "--manifest-path", manifest)
	failure, ran := errors.AsType[*exec.ExitError](err)
	if !ran {
		return nil
	}
	own, _, _ := o.readCargoConfig()
	if match := cargoIndex.FindSubmatch(failure.Stderr); match != nil && own.Source["crates-io"].ReplaceWith == "" {
		if m, ok := own.mirror(string(match[1])); ok {
			return []egress.Mirror{m}
		}
	}
	return nil
}
